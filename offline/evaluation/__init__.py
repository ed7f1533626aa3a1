"""Cases with truth, and how far an alignment is from it."""
