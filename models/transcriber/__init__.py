"""The piano transcriber. Only `network` imports torch."""
