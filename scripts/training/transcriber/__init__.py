"""The steps of `scripts/train_transcriber.py`."""
