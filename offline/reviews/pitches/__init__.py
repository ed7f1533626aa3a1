"""Wrong notes: finding them, weighing them against the reading, and naming them."""
