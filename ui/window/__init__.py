"""The music stand on screen."""
