"""The symbol detector. Only `network` and `inference` import torch."""
