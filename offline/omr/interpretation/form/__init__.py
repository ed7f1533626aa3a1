"""The form of a score: its bars and their numbers, its pieces, and the order of playing."""
