"""Alignments and readings as files and pictures."""
