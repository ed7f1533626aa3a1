"""Which played note is which score note: the route through the score, its attempts, and the pairs within each."""
