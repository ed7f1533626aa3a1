"""A review as pictures, as a PDF and as JSON."""
