"""OMR by rule: from detected symbols to pitches, columns, bars and jumps."""
