"""Training pages that Verovio engraves, from kern or from invented music, with glyphs of many fonts."""
