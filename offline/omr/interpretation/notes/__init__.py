"""The notes of a line: their pitches, which are struck together, and those that a sign stands for."""
