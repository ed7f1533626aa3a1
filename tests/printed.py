"""Pages as a perfect detector would see them, for testing the rules that read them."""

import numpy as np

from leafturn.models.detector.symbols import SPACE, SYMBOL, Kind, Trait, symbol
from leafturn.models.words import Word
from leafturn.offline.omr.detection.deskew import GRID
from leafturn.offline.omr.interpretation.assemble import assemble
from leafturn.offline.omr.leaf import STAFF, UNSTATED, Leaf, new_staff

# In staff spaces.
WIDTH, HEIGHT, MARGIN = 140, 200, 8
STAFF_PITCH, LINE_PITCH = 11, 30
NOTE_ROOM = 4
HEADS = {"h": Kind.HALF, "w": Kind.WHOLE}
SHARP_STEPS = (4, 1, 5, 2, -1, 3, 0)  # in the treble clef


class Page:
    """Written from left to right: `line` begins a line, and the other methods add to it at `x`."""

    def __init__(self):
        self.staves, self.symbols, self.owners, self.words, self.bounds = [], [], [], [], []

    def line(self, *, clefs="GF", sharps=(0, 0), meter=None, indent=0):
        self.left = self.x = MARGIN + indent
        self.middle = 25 + LINE_PITCH * len(self.bounds)
        self.bounds.append((SPACE * (self.middle - 9), SPACE * (self.middle + STAFF_PITCH + 9)))
        for staff in (0, 1):
            middle = SPACE * (self.middle + STAFF_PITCH * staff)
            system = len(self.bounds) - 1
            self.staves.append(new_staff(left=SPACE * self.x, right=0, space=SPACE, middle=middle, system=system))
        for staff, clef in enumerate(clefs):
            self.sign(Kind[f"{clef}_CLEF"], staff, across=2)
        self.x += 4 * bool(clefs)
        self.key(sharps)
        return self.meter(*meter) if meter else self

    def sign(self, kind, staff=0, *, across=0.0, step=0, confidence=0.9, trait=None):
        middle = self.middle + STAFF_PITCH * staff
        sign = symbol(kind, SPACE * (self.x + across), SPACE * (middle - step / 2), SPACE, SPACE)
        sign["confidence"] = confidence
        sign["traits"][Trait.ON_LINE] = step % 2 == 0
        if trait is not None:
            sign["traits"][trait] = 1
        self.symbols.append(sign)
        self.owners.append(len(self.staves) - 2 + staff)
        return self

    def key(self, sharps):
        for staff, count in enumerate(sharps):
            for index, step in enumerate(SHARP_STEPS[:count]):
                self.sign(Kind.SHARP, staff, across=1 + index, step=step - 2 * staff, trait=Trait.IN_KEY)
        self.x += max(sharps)
        return self

    def meter(self, beats, unit=None):
        for staff in (0, 1):
            self.sign(Kind.METER, staff, across=2)
            if unit is None:
                self.sign(beats, staff, across=2)
                continue
            for number, step in ((str(beats), 2), (str(unit), -2)):
                for index, digit in enumerate(number):
                    self.sign(
                        Kind.DIGIT_0 + int(digit), staff, across=2.75 + 1.5 * (index - len(number) / 2), step=step
                    )
        self.x += 3
        return self

    def notes(self, upper="", lower=""):
        """A word for each column: a step, with h or w for a hollow head; or a dot for no head."""
        for staff, text in enumerate((upper, lower)):
            for index, word in enumerate(text.split()):
                if word != ".":
                    kind = HEADS.get(word[-1], Kind.FILLED)
                    self.sign(kind, staff, across=1.5 + NOTE_ROOM * index, step=int(word.rstrip("hw")))
        self.x += NOTE_ROOM * max(len(upper.split()), len(lower.split()))
        return self

    def bar(self, upper="0 1 2 3", lower="", end="|", times=1):
        """`end` is |, ||, |. (final), :| or nothing."""
        for _ in range(times):
            self.notes(upper, lower)
            self.x += 1
            for staff in (0, 1):
                self.staves[staff - 2]["right"] = SPACE * self.x
                if end:
                    self.sign({"|": Kind.BARLINE, "||": Kind.DOUBLE_BARLINE}.get(end, Kind.HEAVY_BARLINE), staff)
                if end == ":|":
                    self.sign(Kind.REPEAT_DOTS, staff, across=-1)
        return self

    def text(self, text, *, left=None, above=3, size=2.0, font="Serif"):
        """By default at `x`. `left` counts from the line's start, and `above` from its top line."""
        x = self.x if left is None else self.left + left
        bottom = self.middle - 2 - above
        box = (x / WIDTH, (bottom - 0.7 * size) / HEIGHT, (x + len(text) * size / 2) / WIDTH, bottom / HEIGHT)
        self.words.append(Word(text, *box, size / HEIGHT, font))
        return self

    def leaf(self):
        xs, ys = (np.arange(GRID / 2, SPACE * size + GRID, GRID) / (SPACE * size) for size in (WIDTH, HEIGHT))
        return Leaf(
            span=np.array([0.0, 1.0]),
            grid=np.stack(np.meshgrid(xs, ys), -1),
            staves=np.array(self.staves, STAFF),
            bounds=np.array(self.bounds),
            symbols=np.array(self.symbols, SYMBOL),
            owners=np.array(self.owners),
            pitches=np.full(len(self.symbols), UNSTATED),
        )


def read(*pages):
    return assemble([[page.leaf()] for page in pages], [WIDTH / HEIGHT] * len(pages), [page.words for page in pages])


def likely_jumps(sheet, least=0.2):
    """From which bar to which, counted from 1, and of what kind."""
    bars = sheet.columns["bar"] + 1
    return {(bars[j["source"]], bars[j["target"]], j["kind"]) for j in sheet.jumps if j["confidence"] > least}


def pitches_by_bar(sheet):
    """For each bar, the pitches of each column."""
    bars = [[] for _ in sheet.bars]
    for column, bar in enumerate(sheet.columns["bar"]):
        bars[bar].append(sheet.heads["pitch"][sheet.heads["column"] == column].tolist())
    return bars
