"""Trained networks, their weights and their inference."""
