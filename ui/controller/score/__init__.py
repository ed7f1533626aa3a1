"""An open score: its loading, marks and takes, its pages on each screen, and finding and picking its bars."""
