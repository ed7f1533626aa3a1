"""Reading scores into a Sheet, and aligning whole performances to it."""
