"""Pencil marks: what they are, their shapes on any page, and their export as a PDF's annotations."""
