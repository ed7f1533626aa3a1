"""Labels for real scans, from the detector's own reading corrected by a performance that is aligned to it.

A played note says that a head is there and is not tied; a head that is passed over while its key is still down
is tied. Where neither the playing nor the detector is sure, nothing is learnt.
"""

import random
from pathlib import Path

import numpy as np
from PIL import Image

from leafturn.models.detector.symbols import SYMBOL, Kind, Symbols, Trait, of_kind, symbol
from leafturn.models.notation import natural_pitch
from leafturn.models.performance import Performance
from leafturn.models.sheet import Sheet
from leafturn.offline.alignment.backtrace import NotePath, back_trace
from leafturn.offline.omr.detection.ink import ink_of
from leafturn.offline.omr.detection.scanning import scan_pages
from leafturn.offline.omr.interpretation.assemble import assemble
from leafturn.offline.omr.leaf import Leaf
from leafturn.offline.performances.reading import read_performance
from leafturn.offline.scores.opening import open_document
from leafturn.offline.scores.symbolic.layout import DrawnStaff

from .lettering import Letterer
from .store import OVERSAMPLING, STORED_SPACE, LabelledPage

SURE = 0.75
JUMP_SIGNS = (Kind.SEGNO, Kind.CODA, Kind.DA_CAPO, Kind.DAL_SEGNO)


class Verdicts:
    """What a performance says about each head of a Sheet."""

    def __init__(self, sheet: Sheet, performance: Performance, path: NotePath) -> None:
        heads, pitches = sheet.heads, np.array([note.pitch for note in performance.notes])
        times, releases = np.array([note.time for note in performance.notes]), np.array(performance.releases)
        sure = path.confidence > 0.8
        taken = sure & (path.heads >= 0)
        self.error = np.full(len(heads), 99)  # the played pitch less the read one
        self.error[path.heads[taken]] = pitches[taken] - heads["pitch"][path.heads[taken]]
        self.played = np.bincount(sheet.columns["strip"][path.columns[sure]], minlength=len(sheet.strips)) > 8
        order = np.argsort(path.columns[sure], kind="stable")
        when = np.interp(heads["column"], path.columns[sure][order], times[sure][order])
        self.held = np.zeros(len(heads), bool)
        for row in np.flatnonzero(self.error == 99):
            down = (pitches == heads["pitch"][row]) & (times < when[row] - 0.08) & (releases > when[row] + 0.04)
            self.held[row] = down.any()
        self.unexplained = list(zip(path.columns[sure & ~taken], pitches[sure & ~taken]))


def head_labels(sheet: Sheet, verdicts: Verdicts, rows: np.ndarray, seen: Symbols, size: np.ndarray) -> Symbols:
    heads = sheet.heads[rows]
    places = np.stack([heads["x"], heads["y"]], 1) * size
    labels = seen[np.hypot(places[:, :1] - seen["x"], places[:, 1:] - seen["y"]).argmin(1)]
    struck, exact, held = np.abs(verdicts.error[rows]) <= 1, verdicts.error[rows] == 0, verdicts.held[rows]
    played = verdicts.played[sheet.columns["strip"][heads["column"]]]
    same_line = (heads["staff"][:, None] == heads["staff"]) & (heads["step"][:, None] == heads["step"])
    follows = (same_line & (heads["column"][:, None] > heads["column"])).any(1)
    traits, tied = labels["traits"], held & (heads["confidence"] > 0.5) & (follows | (heads["tied"] > 0.15))
    traits[struck, Trait.TIE_IN], traits[tied, Trait.TIE_IN] = 0, 1
    for row, head in enumerate(heads):
        later = np.flatnonzero(same_line[row] & (heads["column"] > head["column"]))
        if len(later) and (struck[later[0]] or tied[later[0]]):
            traits[row, Trait.TIE_OUT] = tied[later[0]]
    for trait, value in (
        (Trait.ON_LINE, heads["step"] % 2 == 0),
        (Trait.ABOVE_STAFF, heads["step"] > 4),
        (Trait.BELOW_STAFF, heads["step"] < -4),
    ):
        traits[exact, trait] = value[exact]
    traits[~exact, Trait.ON_LINE] = np.nan
    confirmed = struck | tied | (heads["confidence"] > 0.85)
    refuted = played & ~confirmed & ~held & (verdicts.error[rows] == 99) & (heads["confidence"] < SURE)
    labels["confidence"] = confirmed
    return labels[~refuted]


def blanks(sheet: Sheet, verdicts: Verdicts, page: int, size: np.ndarray) -> Symbols:
    """Places where the playing suggests a head or an accidental that was not seen."""
    found = []
    on_page = sheet.strips["page"][sheet.columns["strip"]] == page
    for column, pitch in verdicts.unexplained:
        for staff in np.flatnonzero(sheet.staves["strip"] == sheet.columns["strip"][column]) if on_page[column] else []:
            line = sheet.staves[staff]
            x = sheet.columns["x"][column]
            own = sheet.heads[sheet.heads["staff"] == staff]
            steps = np.arange(-13, 14)
            clef = own["clef"][np.abs(own["x"] - x).argmin()] if len(own) else 0
            for step in steps[np.abs(natural_pitch(steps + clef) - pitch) <= 1]:
                y = np.interp(x, line["x"], line["y"]) - step * line["space"] / 2
                found += [
                    symbol(Kind.FILLED, x * size[0] + side * STORED_SPACE, y * size[1]) for side in (-1, 0, 1, 2, 3)
                ]
    for head, error in zip(sheet.heads, verdicts.error):
        if abs(error) == 1 and on_page[head["column"]]:
            x, y = head["x"] * size[0], head["y"] * size[1]
            found += [
                symbol(Kind(kind), x - side * STORED_SPACE, y)
                for kind in range(Kind.SHARP, Kind.DOUBLE_SHARP)
                for side in (1.4, 2.6)
            ]
    labels = np.array(found, SYMBOL)
    labels["confidence"] = 0
    return labels


def in_page_pixels(leaf: Leaf, size: np.ndarray) -> Symbols:
    seen = leaf.symbols.copy()
    seen["x"], seen["y"] = np.array(leaf.to_page(seen["x"], seen["y"])) * size[:, None]
    seen["width"] *= OVERSAMPLING
    seen["height"] *= OVERSAMPLING
    traits = seen["traits"]
    traits[:] = np.where(np.abs(traits - 0.5) > 0.35, np.rint(traits), np.nan)
    return seen


def sign_labels(seen: Symbols, heads: np.ndarray, errors: np.ndarray, size: np.ndarray) -> Symbols:
    """An accidental stands or falls with the pitch of the head after it."""
    signs = of_kind(seen, Kind.SHARP, Kind.FINE)
    for sign in signs:
        if sign["kind"] <= Kind.DOUBLE_FLAT and sign["traits"][Trait.IN_KEY] != 1:
            across = (heads["x"] * size[0] - sign["x"]) / STORED_SPACE
            down = (heads["y"] * size[1] - sign["y"]) / STORED_SPACE
            after = np.flatnonzero((across > 0.5) & (across < 4) & (np.abs(down) < 0.4))
            error = abs(errors[after[0]]) if len(after) else None
            if error == 0 and sign["kind"] != Kind.NATURAL:
                sign["confidence"] *= 2
            elif error in (1, 2, None) and (sign["kind"] > Kind.NATURAL or sign["confidence"] < 0.7):
                sign["confidence"] = 0
            elif sign["kind"] > Kind.NATURAL:
                sign["confidence"] = 0.1
    signs = signs[signs["confidence"] > 0]
    signs = signs[~np.isin(signs["kind"], JUMP_SIGNS) | (signs["confidence"] > 0.8)]  # these performances never jump
    signs["confidence"] = signs["confidence"] > np.where(signs["kind"] >= Kind.TRILL, 0.7, 0.5)
    return signs


def relabel(score: Path, played: Path, weights: Path, folder: Path) -> None:
    document, performance = open_document(score), read_performance(played)
    pages = [scan.leaves for scan in scan_pages(document, range(len(document)), weights=weights)]
    sheet = assemble(pages, [document.aspect(page) for page in range(len(document))])
    verdicts = Verdicts(sheet, performance, back_trace(sheet, performance.notes))
    for page in np.unique(sheet.strips["page"]).tolist():
        staves = sheet.staves[sheet.strips["page"][sheet.staves["strip"]] == page]
        grey = document.render(page, round(STORED_SPACE / np.median(staves["space"])), for_reading=True)
        size = np.array(grey.size)
        seen = np.concatenate([in_page_pixels(leaf, size) for leaf in pages[page]])
        rows = np.flatnonzero(sheet.strips["page"][sheet.columns["strip"][sheet.heads["column"]]] == page)
        heads = head_labels(sheet, verdicts, rows, of_kind(seen, Kind.FILLED, Kind.WHOLE), size)
        labels = np.concatenate(
            [
                heads,
                sign_labels(seen, sheet.heads[rows], verdicts.error[rows], size),
                blanks(sheet, verdicts, page, size),
            ]
        )
        # Real pages with no endings or da capos would teach the net that real pages have none.
        letterer = Letterer(
            Image.fromarray((255 - 255 * ink_of(np.asarray(grey))).astype(np.uint8)),
            random.Random(f"{score.stem}{page}"),
        )
        for staff in staves:
            drawn = DrawnStaff(
                staff["x"][0] * size[0], staff["x"][-1] * size[0], staff["y"].mean() * size[1], STORED_SPACE
            )
            letterer.jump_signs(drawn, labels, 0.5)
            letterer.tall_endings(drawn, labels)
        letterer.side_fingerings(heads)
        LabelledPage(np.asarray(letterer.page), np.concatenate([labels, np.array(letterer.added, SYMBOL)])).save(
            folder / f"{score.stem}-{page}"
        )
