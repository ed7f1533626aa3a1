"""Aligning a performance to a symbolic score, note by note."""
