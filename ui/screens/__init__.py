"""What the window and the tablet draw alike, and the keys that they share. None of it needs pygame."""
