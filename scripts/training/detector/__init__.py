"""The steps of `scripts/training/train_detector.py`."""
