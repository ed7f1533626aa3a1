"""Whose each staff of a line is."""

import numpy as np

from .....models.sheet import Hand
from ...leaf import Line


def hand_of(line: Line, staff: int) -> Hand:
    if line.staves["optional"][staff]:
        return Hand.OTHER
    return Hand.LOWER if staff == line.piano[-1] and len(line.piano) > 1 else Hand.UPPER


def ranks_of(line: Line) -> list[int]:
    """What tells each staff from line to line.

    The piano's count up from 0 at the bottom, with a lone staff as the upper of two. Other players' count down from -1.
    """
    ranks = -np.cumsum(line.staves["optional"])
    ranks[line.piano[::-1]] = np.arange(len(line.piano)) + (len(line.piano) == 1)
    return ranks.tolist()
