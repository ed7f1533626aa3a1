"""Words, fingerings and pencil, drawn on a training page with no labels, for the detector to ignore."""

import numpy as np

from leafturn.models.detector.symbols import Symbols
from leafturn.offline.scores.symbolic.layout import DrawnStaff

from ..store import STORED_SPACE as SPACE
from .lettering import ABOVE, BELOW, BLACK, Letterer

PLAIN_WORDS = (
    "cresc.|dim.|dolce|poco a poco|legato|rit.|a tempo|sempre|espressivo|Allegro|Andante|Adagio|Trio.|ten.|"
    "Menuetto|con moto|decresc.|sotto voce|Ped.|loco|un peu|marcato|Presto|Tempo I.|smorz.|ff|pp|sf|fz|mf|"
    "Finale|Più mosso|leggiero|calando|m.d.|m.s.|L.H.|Var. II|Op. 30|Nº 6|Edition 9087|Rondo|con fuoco|3|6|12"
)
DASHES_CHANCE = 0.15  # that dashes follow the words
DASHES_LENGTH = 25 * SPACE

FINGERS = "12345"
# The share of a fingering's box that may be inked already.
INK_UNDER_FINGERING = 0.12
INK_UNDER_SIDE_FINGERING = 0.2


def add_words(letterer: Letterer, staff: DrawnStaff) -> None:
    rng = letterer.rng
    words = rng.choice(PLAIN_WORDS.split("|"))
    font = letterer.font(rng.choice([letterer.italic, letterer.upright]), 1.6, 3.2)
    left = rng.uniform(staff.left, staff.right - 10 * SPACE)
    right = left + font.getlength(words)
    y = letterer.free_height(staff, left, right, rng.choice([ABOVE, BELOW]), half=0.6 * SPACE)
    if y is None:
        return
    letterer.write(left, y, words, font, "lm")
    if rng.random() < DASHES_CHANCE:
        dash_y = y + SPACE / 4
        for x in np.arange(right + SPACE, right + DASHES_LENGTH, rng.uniform(2.5, 6) * SPACE):
            letterer.pen.line((x, dash_y, x + SPACE / 2, dash_y), BLACK, width=2)


def add_fingerings(letterer: Letterer, heads: Symbols) -> None:
    """Above or below some of the heads."""
    rng = letterer.rng
    share = rng.choice([0, 0.1, 0.3, 0.5])
    font = letterer.font(letterer.upright, 1.3, 1.9)
    for head in heads:
        side = rng.choice([ABOVE, ABOVE, BELOW])
        x = head["x"]
        y = head["y"] + side * rng.uniform(1.3, 4.5) * SPACE
        if rng.random() < share and letterer.is_clear(x - 7, y - 9, x + 7, y + 9, INK_UNDER_FINGERING):
            letterer.write(x, y, rng.choice(FINGERS), font, "mm")


def add_side_fingerings(letterer: Letterer, heads: Symbols) -> None:
    """Where an accidental would stand."""
    rng = letterer.rng
    share = rng.choice([0.02, 0.06, 0.15])
    font = letterer.font(letterer.upright, 1.2, 1.8)
    for head in heads:
        x = head["x"] - rng.uniform(1.15, 1.5) * SPACE
        y = head["y"] + rng.uniform(-3, 3)
        if rng.random() < share and letterer.is_clear(x - 12, y - 10, x + 6, y + 10, INK_UNDER_SIDE_FINGERING):
            letterer.write(x, y, rng.choice(FINGERS), font, "mm")


def add_pencil(letterer: Letterer) -> None:
    """A curling stroke, anywhere on the page."""
    rng = letterer.rng
    turns = [rng.gauss(0.15, 0.3) for _ in range(rng.randint(8, 60))]  # in radians
    headings = np.cumsum(turns) + rng.uniform(0, 6)
    moves = np.stack([np.cos(headings), np.sin(headings)], 1) * rng.uniform(2, 9)
    start = (rng.uniform(0, letterer.page.width), rng.uniform(0, letterer.page.height))
    points = np.cumsum(moves, 0) + start
    grey = rng.choice([BLACK, 90, 140])
    letterer.pen.line(points.ravel().tolist(), grey, width=rng.choice([1, 2, 3]))
