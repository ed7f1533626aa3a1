"""The version of each stage of reading a score, which names its entries in the cache.

Raise a stage's number with any change to what it gives. That stage and those after it are then run again, and those
before it are not: a better rule for keys or repeats reruns no network.
"""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

DETECTION = 1  # rendering, deskewing and the detector's inference
SYSTEMS = 3  # finding staves, joining them into systems, and giving each symbol its staff
ENGRAVING = 5  # what Verovio is given, and its options
INTERPRETATION = 12  # omr/interpretation, reading an engraving's symbols, and the Sheet's tables


def rendering_version() -> str:
    """Of the keys that pages get from their pixels."""
    return str(DETECTION)


@cache
def detection_version(weights: Path) -> str:
    return f"{DETECTION}-{hashlib.sha256(weights.read_bytes()).hexdigest()[:8]}"


def systems_version(weights: Path) -> str:
    return f"{detection_version(weights)}-{SYSTEMS}"


@cache
def engraving_version() -> str:
    return f"{ENGRAVING}-{version('verovio')}"  # another Verovio may break the lines elsewhere


def sheet_version(weights: Path) -> str:
    """It covers both ways of reading, so that it can be told without opening the score."""
    return f"{systems_version(weights)}-{engraving_version()}-{INTERPRETATION}"
