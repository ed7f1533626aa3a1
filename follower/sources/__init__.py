"""Where notes come from: keyboards, microphones and files."""
