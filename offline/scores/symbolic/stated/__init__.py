"""What a symbolic score states, read from its file and never from the engraver's picture of it."""
