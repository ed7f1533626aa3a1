"""The icon that opens leafturn with no terminal: what it runs, and how each system is given it."""
