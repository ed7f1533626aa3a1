"""Score files as page images."""
