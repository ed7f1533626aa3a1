"""The piano transcriber. Only `network` and `inference` import torch."""
