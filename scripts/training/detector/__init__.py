"""The steps of `scripts/train_detector.py`."""
