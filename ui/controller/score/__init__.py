"""An open score: its reading and marks, its pages on each screen, and finding and picking its bars."""
