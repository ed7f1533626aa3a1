"""Following a live player and turning the pages."""
