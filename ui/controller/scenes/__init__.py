"""What fills the screens: the start screen, a score or a review."""
