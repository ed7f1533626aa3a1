"""What the app does, with no screen of its own."""
