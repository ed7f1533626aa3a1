"""What the user has stored."""
