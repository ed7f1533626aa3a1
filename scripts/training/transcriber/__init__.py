"""The steps of `train_transcriber.py`."""
