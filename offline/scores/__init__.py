"""Scores in files: their pages, their engraving, and the cache of what was read."""
