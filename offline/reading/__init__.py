"""From a page image to lines of music: staves, symbols, pitches, bars and jumps."""
