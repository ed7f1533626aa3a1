"""Pictures to look at, and those of the manual."""
