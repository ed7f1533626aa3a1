"""What the live and the offline stage share: the Sheet, notes, errors, and the two trained networks."""
