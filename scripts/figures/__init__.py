"""Accuracy that the benchmark's judge does not measure."""
