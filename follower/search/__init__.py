"""Finding which score of a library is being played, and where."""
