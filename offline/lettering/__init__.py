"""The user's own text, in any script: which font has each letter, its direction, its lines and its outlines."""
