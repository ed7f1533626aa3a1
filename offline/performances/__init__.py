"""Performances in files: MIDI, and sound that is transcribed."""
