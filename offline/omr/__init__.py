"""Optical music recognition (OMR): `detection` finds symbols, and `interpretation` makes a Sheet of them."""
