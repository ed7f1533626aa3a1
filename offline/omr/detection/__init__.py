"""OMR on pixels: deskew a page, find its staves, and detect its symbols."""
