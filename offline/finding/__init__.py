"""Finding by playing: the index of a library, and the scores in a take."""
