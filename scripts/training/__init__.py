"""Making the models' weights."""
