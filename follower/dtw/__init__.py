"""The DTW that takes one step a note. Begin at `warp`."""
