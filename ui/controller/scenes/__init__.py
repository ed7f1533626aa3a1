"""What fills the screens: the library, a score, a setlist or a review."""
