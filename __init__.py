"""leafturn: score following and page turning for any PDF, scan or photo of piano music.

    >>> import leafturn
    >>> follower = leafturn.Follower(leafturn.read_sheet("score.pdf"))
    >>> position = follower.hear(leafturn.Note(time=0.0, pitch=60))

Conventions: times are in seconds, pitches are MIDI numbers, and pages, columns and pieces count from 0. `x` and `y`
are fractions of the upright page, from its top left. Bad input raises `LeafturnError`.

The public names are listed in `__init__.pyi`. Each is imported on first use, so that the command starts at once.
"""

import lazy_loader

__version__ = "0.5.1"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
