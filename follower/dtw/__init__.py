"""The online DTW, which takes one step for each played note. Begin at `online`."""
