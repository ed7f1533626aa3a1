"""An alignment as other programs want it: tables, beats, labels, MIDI, and partitura's pairs."""
