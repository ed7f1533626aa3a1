"""The methods of Simonetta et al. (2021) that time notes by dynamic time warping, frame by frame."""
