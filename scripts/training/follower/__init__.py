"""The steps of `fit_costs`."""
