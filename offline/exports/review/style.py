"""The colours and the lettering that a review's pages, charts and summary share."""

from functools import cache
from io import BytesIO
from typing import NamedTuple

from PIL import ImageDraw, ImageFont

from ...files.fonts import bundled_fonts
from ...lettering.typefaces import MUSIC, shipped_font
from ...reviews.timing.tempo import Beat

Colour = tuple[int, int, int]

TEXT = (40, 40, 40)
FAINT = (110, 110, 110)
STEADY = (20, 110, 70)
SLOW = (25, 90, 200)
FAST = (190, 90, 0)
WRONG = (215, 20, 40)
RECURRING = (140, 40, 190)
PRACTISE = (135, 100, 0)
# Tints, which are multiplied into the paper.
SLOW_TINT = (185, 212, 255)
FAST_TINT = (255, 205, 165)
WRONG_TINT = (255, 205, 210)
STOP_TINT = (255, 180, 175)
PRACTISE_TINT = (255, 244, 165)

NOTE_SIGNS = {1: "\U0001d15d", 2: "\U0001d15e", 4: "\U0001d15f", 8: "\U0001d160", 16: "\U0001d161", 32: "\U0001d162"}
NOTE_SIZE = 0.95  # against the letters beside it
REGULAR = "DejaVuSans.ttf"
BOLD = "DejaVuSans-Bold.ttf"


class Run(NamedTuple):
    text: str
    colour: Colour
    face: str = REGULAR


@cache
def font(face: str, size: float) -> ImageFont.FreeTypeFont:
    if face == MUSIC:
        return ImageFont.truetype(BytesIO(shipped_font(MUSIC)), max(NOTE_SIZE * size, 1))
    return ImageFont.truetype(bundled_fonts(face)[0], max(size, 1))


def tempo_runs(tempo: float, beat: Beat, colour: Colour) -> tuple[Run, ...]:
    """A metronome mark."""
    if beat.unit not in NOTE_SIGNS:
        return (Run(f"{tempo:.0f}/min", colour),)
    return Run(NOTE_SIGNS[beat.unit], colour, MUSIC), Run(f"{'.' * beat.dotted}={tempo:.0f}", colour)


def width_of(runs: tuple[Run, ...], size: float) -> float:
    return sum(font(run.face, size).getlength(run.text) for run in runs)


def write(pen: ImageDraw.ImageDraw, x: float, baseline: float, runs: tuple[Run, ...], size: float) -> None:
    for run in runs:
        pen.text((x, baseline), run.text, run.colour, font(run.face, size), "ls")
        x += width_of((run,), size)
