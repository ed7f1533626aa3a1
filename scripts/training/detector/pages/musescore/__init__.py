"""Training pages that MuseScore 3 engraves. Most of the music that amateurs share comes from it."""
