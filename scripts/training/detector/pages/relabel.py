"""Labels for real scans, from the detector's own reading corrected by a performance that is aligned to it.

A played note says that a head is there and is not tied; a head that is passed over while its key is still down
is tied. Where neither the playing nor the detector is sure, nothing is learnt.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from leafturn.models.detector.symbols import SYMBOL, Kind, Symbols, Trait, of_kind, symbol
from leafturn.models.notation import OUTER_LINE, natural_pitch
from leafturn.models.performance import Performance
from leafturn.models.sheet import CONFIDENT, Sheet, Table
from leafturn.offline.alignment.backtrace import NotePath, back_trace
from leafturn.offline.omr.detection.ink import ink_of
from leafturn.offline.omr.detection.scanning import scan_pages
from leafturn.offline.omr.interpretation.assemble import assemble
from leafturn.offline.omr.leaf import Leaf
from leafturn.offline.performances.reading import read_performance
from leafturn.offline.scores.opening import open_document
from leafturn.offline.scores.symbolic.layout import DrawnStaff

from ..store import OVERSAMPLING, STORED_SPACE, WHITE, LabelledPage
from .clutter import add_side_fingerings
from .lettering import Letterer
from .signs import add_signs, add_tall_endings

SURE_PATH = 0.8  # the confidence from which an aligned note is believed
UNPLAYED = 99  # the error of a head that no note was taken for
FEW_NOTES = 8  # a strip with more aligned notes was played
# A key is held over a head if it is down so many seconds before that head's time, and after it.
HELD_BEFORE = 0.08
HELD_AFTER = 0.04

# The detector's confidences.
CERTAIN_HEAD = 0.85  # needs no playing
SURE_HEAD = 0.75  # is not refuted by the playing
TIE_HINT = 0.15
SURE_TRAIT = 0.35  # away from a half
SURE_ACCIDENTAL = 0.7
SURE_MARKING = 0.7  # a trill, an octave line, an ending or the like
SURE_JUMP_SIGN = 0.8  # these performances never jump
CONFIRMED_GAIN = 2  # on an accidental whose head was played as read
DOUBTED = 0.1  # enough to be kept, as a blank
JUMP_SIGNS = (Kind.SEGNO, Kind.CODA, Kind.DA_CAPO, Kind.DAL_SEGNO)

# In staff spaces.
NEAREST_ACCIDENTAL = 0.5  # before its head
FARTHEST_ACCIDENTAL = 4
ACCIDENTAL_RISE = 0.4
HEAD_BLANKS = (-1, 0, 1, 2, 3)  # after the column of a note that no head explains
ACCIDENTAL_BLANKS = (1.4, 2.6)  # before a head that was played a semitone out
METER_BLANKS = ((-0.6, -1), (0.6, -1), (0, 0), (-0.6, 1), (0.6, 1))  # across and down from a meter's centre

STEPS = np.arange(-13, 14)  # on which an unseen head may stand
SIGNS_PLENTY = 0.5  # against an engraved page


class Verdicts:
    """What a performance says about each head of a Sheet.

    Attributes:
        error: For each head, the played pitch less the read one, or UNPLAYED.
        held: For each head, whether it was passed over while its key was down.
        played: For each strip, whether the performance went through it.
        unexplained: The column and pitch of each played note that has no head.
    """

    def __init__(self, sheet: Sheet, performance: Performance, path: NotePath) -> None:
        heads = sheet.heads
        pitches = np.array([note.pitch for note in performance.notes])
        times = np.array([note.time for note in performance.notes])
        releases = np.array(performance.releases)
        sure = path.confidence > SURE_PATH
        taken = sure & (path.heads >= 0)

        self.error = np.full(len(heads), UNPLAYED)
        self.error[path.heads[taken]] = pitches[taken] - heads["pitch"][path.heads[taken]]
        notes_by_strip = np.bincount(sheet.columns["strip"][path.columns[sure]], minlength=len(sheet.strips))
        self.played = notes_by_strip > FEW_NOTES
        self.unexplained = list(zip(path.columns[sure & ~taken], pitches[sure & ~taken]))

        order = np.argsort(path.columns[sure], kind="stable")
        head_times = np.interp(heads["column"], path.columns[sure][order], times[sure][order])
        self.held = np.zeros(len(heads), bool)
        for row in np.flatnonzero(self.error == UNPLAYED):
            down = (times < head_times[row] - HELD_BEFORE) & (releases > head_times[row] + HELD_AFTER)
            self.held[row] = (down & (pitches == heads["pitch"][row])).any()


@dataclass
class PageLabeller:
    """Labels one page, in the pixels of its stored picture."""

    sheet: Sheet
    verdicts: Verdicts
    page: int
    size: np.ndarray  # the picture's width and height

    def __post_init__(self) -> None:
        self.columns_on_page = self.sheet.strips["page"][self.sheet.columns["strip"]] == self.page
        rows = np.flatnonzero(self.columns_on_page[self.sheet.heads["column"]])
        self.heads = self.sheet.heads[rows]
        self.errors = self.verdicts.error[rows]
        self.held = self.verdicts.held[rows]
        self.head_xs, self.head_ys = self.in_pixels(self.heads["x"], self.heads["y"])

    def in_pixels(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        width, height = self.size
        return x * width, y * height

    def seen_on(self, leaf: Leaf) -> Symbols:
        """What the detector saw, with each trait made certain or unknown."""
        seen = leaf.symbols.copy()
        seen["x"], seen["y"] = self.in_pixels(*leaf.to_page(seen["x"], seen["y"]))
        seen["width"] *= OVERSAMPLING
        seen["height"] *= OVERSAMPLING
        traits = seen["traits"]
        seen["traits"] = np.where(np.abs(traits - 0.5) > SURE_TRAIT, np.rint(traits), np.nan)
        return seen

    def head_labels(self, seen: Symbols) -> Symbols:
        """A label for each head that is confirmed, none for one that is refuted, and a blank for the others."""
        heads = self.heads
        seen = of_kind(seen, Kind.FILLED, Kind.WHOLE)
        labels = seen[np.hypot(self.head_xs[:, None] - seen["x"], self.head_ys[:, None] - seen["y"]).argmin(1)]
        struck = np.abs(self.errors) <= 1
        tied = self._label_ties(labels["traits"], struck)
        self._label_steps(labels["traits"])

        confirmed = struck | tied | (heads["confidence"] > CERTAIN_HEAD)
        strip_was_played = self.verdicts.played[self.sheet.columns["strip"][heads["column"]]]
        passed_over = strip_was_played & (self.errors == UNPLAYED) & ~self.held
        refuted = passed_over & ~confirmed & (heads["confidence"] < SURE_HEAD)
        labels["confidence"] = confirmed
        return labels[~refuted]

    def _label_ties(self, traits: np.ndarray, struck: np.ndarray) -> np.ndarray:
        """Returns which heads are tied from an earlier one."""
        heads = self.heads
        same_step = (heads["staff"][:, None] == heads["staff"]) & (heads["step"][:, None] == heads["step"])
        has_earlier = (same_step & (heads["column"][:, None] > heads["column"])).any(1)
        tied = self.held & (heads["confidence"] > CONFIDENT) & (has_earlier | (heads["tied"] > TIE_HINT))
        traits[struck, Trait.TIE_IN] = 0
        traits[tied, Trait.TIE_IN] = 1
        for row, head in enumerate(heads):
            later = np.flatnonzero(same_step[row] & (heads["column"] > head["column"]))
            if len(later) and (struck[later[0]] or tied[later[0]]):
                traits[row, Trait.TIE_OUT] = tied[later[0]]
        return tied

    def _label_steps(self, traits: np.ndarray) -> None:
        """A head that was played as read is on the step that was read."""
        exact = self.errors == 0
        steps = self.heads["step"][exact]
        traits[exact, Trait.ON_LINE] = steps % 2 == 0
        traits[exact, Trait.ABOVE_STAFF] = steps > OUTER_LINE
        traits[exact, Trait.BELOW_STAFF] = steps < -OUTER_LINE
        traits[~exact, Trait.ON_LINE] = np.nan

    def sign_labels(self, seen: Symbols) -> Symbols:
        signs = of_kind(seen, Kind.SHARP, Kind.FINE)
        for sign in signs:
            if sign["kind"] <= Kind.DOUBLE_FLAT and sign["traits"][Trait.IN_KEY] != 1:
                sign["confidence"] = self._accidental_confidence(sign)
        signs = signs[signs["confidence"] > 0]
        signs = signs[~np.isin(signs["kind"], JUMP_SIGNS) | (signs["confidence"] > SURE_JUMP_SIGN)]
        signs["confidence"] = signs["confidence"] > np.where(signs["kind"] >= Kind.TRILL, SURE_MARKING, CONFIDENT)
        return signs

    def _accidental_confidence(self, sign: np.void) -> float:
        """An accidental stands or falls with the pitch of the head after it."""
        across = (self.head_xs - sign["x"]) / STORED_SPACE
        rise = np.abs(self.head_ys - sign["y"]) / STORED_SPACE
        after = (across > NEAREST_ACCIDENTAL) & (across < FARTHEST_ACCIDENTAL) & (rise < ACCIDENTAL_RISE)
        error = abs(self.errors[after][0]) if after.any() else None
        is_double = sign["kind"] > Kind.NATURAL
        if error == 0 and sign["kind"] != Kind.NATURAL:
            return sign["confidence"] * CONFIRMED_GAIN
        if error in (1, 2, None) and (is_double or sign["confidence"] < SURE_ACCIDENTAL):
            return 0
        return DOUBTED if is_double else sign["confidence"]

    def blanks(self, seen: Symbols) -> Symbols:
        """Where the playing suggests a head or an accidental that was not seen, and where a meter is spelt out."""
        labels = np.array([*self._unseen_heads(), *self._unseen_accidentals(), *_meter_signs(seen)], SYMBOL)
        labels["confidence"] = 0
        return labels

    def _unseen_heads(self) -> Iterator[np.void]:
        for column, pitch in self.verdicts.unexplained:
            if self.columns_on_page[column]:
                for x, y in self._places_for(column, pitch):
                    for offset in HEAD_BLANKS:
                        yield symbol(Kind.FILLED, x + offset * STORED_SPACE, y)

    def _places_for(self, column: int, pitch: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Every x and y in a column at which a pitch could be printed."""
        sheet = self.sheet
        x = sheet.columns["x"][column]
        for row in np.flatnonzero(sheet.staves["strip"] == sheet.columns["strip"][column]):
            staff = sheet.staves[row]
            heads = sheet.heads[sheet.heads["staff"] == row]
            clef = heads["clef"][np.abs(heads["x"] - x).argmin()] if len(heads) else 0
            for step in STEPS[np.abs(natural_pitch(STEPS + clef) - pitch) <= 1]:
                yield self.in_pixels(x, np.interp(x, staff["x"], staff["y"]) - step * staff["space"] / 2)

    def _unseen_accidentals(self) -> Iterator[np.void]:
        semitone_out = np.abs(self.errors) == 1
        for x, y in zip(self.head_xs[semitone_out], self.head_ys[semitone_out]):
            for kind in (Kind.SHARP, Kind.FLAT, Kind.NATURAL):
                for offset in ACCIDENTAL_BLANKS:
                    yield symbol(kind, x - offset * STORED_SPACE, y)


def _meter_signs(seen: Symbols) -> Iterator[np.void]:
    """Every sign that a time signature might hold. The playing does not say which it does."""
    for meter in of_kind(seen, Kind.METER):
        for kind in range(Kind.COMMON_TIME, Kind.DIGIT_9 + 1):
            for across, down in np.array(METER_BLANKS) * STORED_SPACE:
                yield symbol(Kind(kind), meter["x"] + across, meter["y"] + down)


def relabel(score: Path, played: Path, weights: Path, folder: Path) -> None:
    """Store each page of a scan that has music, with its labels."""
    document = open_document(score)
    performance = read_performance(played)
    pages = [scan.leaves for scan in scan_pages(document, range(len(document)), weights=weights)]
    sheet = assemble(pages, [document.aspect(page) for page in range(len(document))])
    verdicts = Verdicts(sheet, performance, back_trace(sheet, performance.notes))
    for page in np.unique(sheet.strips["page"]).tolist():
        staves = sheet.staves[sheet.strips["page"][sheet.staves["strip"]] == page]
        grey = document.render(page, round(STORED_SPACE / np.median(staves["space"])), for_reading=True)
        labeller = PageLabeller(sheet, verdicts, page, np.array(grey.size))
        rng = random.Random(f"{score.stem}{page}")
        _labelled_page(grey, labeller, pages[page], staves, rng).save(folder / f"{score.stem}-{page}")


def _labelled_page(
    grey: Image.Image, labeller: PageLabeller, leaves: list[Leaf], staves: Table, rng: random.Random
) -> LabelledPage:
    seen = np.concatenate([labeller.seen_on(leaf) for leaf in leaves])
    heads = labeller.head_labels(seen)
    labels = np.concatenate([heads, labeller.sign_labels(seen), labeller.blanks(seen)])

    # Real pages with no endings or da capos would teach the net that real pages have none.
    evenly_lit = (WHITE - WHITE * ink_of(np.asarray(grey))).astype(np.uint8)
    letterer = Letterer(Image.fromarray(evenly_lit), rng)
    for staff in staves:
        xs, middle = labeller.in_pixels(staff["x"], staff["y"].mean())
        drawn = DrawnStaff(left=xs[0], right=xs[-1], middle=middle, space=STORED_SPACE)
        add_signs(letterer, drawn, labels, SIGNS_PLENTY)
        add_tall_endings(letterer, drawn, labels)
    add_side_fingerings(letterer, heads)
    return letterer.finished(labels)
