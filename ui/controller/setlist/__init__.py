"""A setlist that is being played: opening its items, reading them, and joining them into one book."""
