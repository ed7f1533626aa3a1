"""Keeping the catalogue true to the files, in the background."""
