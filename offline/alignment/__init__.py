"""Dynamic time warping between played notes and printed columns."""
