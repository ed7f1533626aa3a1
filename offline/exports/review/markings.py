"""What a review marks on one page, and where. All of it is in pixels of the page at the height LAID_OUT."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from PIL import Image

from ....models.sheet import Record
from ...pencil.marks import PencilMark, Tool
from ...pencil.shapes import shape_of
from ...reviews.pitches.spelling import played_name
from ...reviews.pitches.wrong_notes import Verdict, WrongNote
from ...reviews.review import Review
from ...reviews.timing.tempo import beat_of
from . import style
from .labels import Area, Paper
from .style import BOLD, Colour, Run

LAID_OUT = 1600
LETTERS = (20, 16, 13)  # their size, and those for crowded places
BAR_LETTERS = LETTERS[1:]  # every bar has a label, and faults must stand out among them
LETTER_HEIGHT = 0.95  # of their size, above the baseline,
DESCENT = 0.2  # and below it
NOTE_REACH = (60, 110)  # across and down, within which a wrong note's name stands
STOP_REACH = 90
NEAR = 9  # from its ring, beyond which a name needs a thread to it
RING_ROOM = 3.5  # round a head
STOP_WIDTH = 16
ABOVE_STAFF = 14  # where a label is wanted
INDENT = 80  # at a line's start, where the page may have a bar number of its own
UNEVEN = 1.12  # times as fast as usual, or as slow, from which a bar is tinted,
FULL_COLOUR = 1.5  # and from which it is in full


class Tint(NamedTuple):
    area: Area
    colour: Colour


class Ring(NamedTuple):
    area: Area
    colour: Colour
    dashed: bool


class Label(NamedTuple):
    area: Area
    runs: tuple[Run, ...]
    size: int
    thread: tuple[float, float, float, float] | None = None


class Markings:
    """The most important labels are placed first. One that finds no blank paper is shortened, or left out."""

    def __init__(self, review: Review, page: int, picture: Image.Image, pencilled: Iterable[PencilMark]) -> None:
        self.tints: list[Tint] = []
        self.rings: list[Ring] = []
        self.labels: list[Label] = []
        self._review = review
        self._sheet = sheet = review.sheet
        self._strip_of = sheet.bars["strip"]
        self._width, self._height = picture.size
        self._paper = Paper(picture)
        for mark in pencilled:
            if mark.page == page and mark.tool != Tool.HIGHLIGHTER:
                least, greatest = shape_of(mark, mark.places * picture.size, *picture.size).bounds()
                self._paper.reserve(Area(*least, *greatest))
        self._times_played = review.times_played
        self._usual_times = np.median(self._times_played[self._times_played > 0])

        on_page = sheet.strips["page"][self._strip_of] == page
        bar_of = sheet.columns["bar"]
        bars = np.flatnonzero(on_page & (self._times_played > 0)).tolist()
        for bar in bars:
            self._tint_bar(bar)
        by_head = defaultdict(list)
        for note in review.wrong:
            if on_page[bar_of[sheet.heads["column"][note.head]]]:
                by_head[note.head].append(note)
        rings = [self._ring(notes) for notes in by_head.values()]
        for notes, ring in zip(by_head.values(), rings):
            self._name(notes, ring)
        for number, passage in enumerate(review.passages, 1):
            if on_page[passage.bars.start]:
                self._head_passage(number, passage.bars.start)
        for bar in bars:
            self._mark_trouble(bar)
        for bar in bars:
            self._label_bar(bar)

    def _line(self, strip: int) -> Area:
        """The paper that goes with a line, wherever a screen cuts the page or moves its lines apart."""
        strips = self._sheet.strips
        own = strips[strip]
        leaf = self._sheet.leaves[own["leaf"]]
        same_leaf = strips[strips["leaf"] == own["leaf"]]
        higher = same_leaf["bottom"][same_leaf["top"] < own["top"]].max(initial=-np.inf)
        lower = same_leaf["top"][same_leaf["top"] > own["top"]].min(initial=np.inf)
        top = max(own["above"], (higher + own["top"]) / 2)
        bottom = min(own["below"], (lower + own["bottom"]) / 2)
        return self._area(max(own["left"], leaf["left"]), top, min(own["right"], leaf["right"]), bottom)

    def _area(self, left: float, top: float, right: float, bottom: float) -> Area:
        return Area(left * self._width, top * self._height, right * self._width, bottom * self._height)

    def _bar_area(self, row: int) -> Area:
        bar = self._sheet.bars[row]
        strip = self._sheet.strips[bar["strip"]]
        return self._area(bar["left"], strip["top"], max(bar["right"], bar["left"]), strip["bottom"])

    def _add(
        self,
        choices: Sequence[tuple[Run, ...]],
        near: tuple[float, float],
        zones: Sequence[Area],
        strip: int,
        sizes: Sequence[int] = LETTERS,
    ) -> Label | None:
        """The first of the choices for which there is room, in the first of the zones that has any."""
        line = self._line(strip)
        zones = [Area(*np.maximum(zone[:2], line[:2]), *np.minimum(zone[2:], line[2:])) for zone in zones]
        for runs, zone, size in product(choices, zones, sizes):
            width = style.width_of(runs, size)
            centre = (max(near[0], zone.left + width / 2), near[1])
            if area := self._paper.place(width, size * (LETTER_HEIGHT + DESCENT), centre, zone):
                self.labels.append(Label(area, runs, size))
                return self.labels[-1]
        return None

    def _start_of(self, bar: int, *, below: bool = False) -> tuple[float, float]:
        """Where a bar's label is wanted."""
        area = self._bar_area(bar)
        opens_line = area.left < self._line(self._strip_of[bar]).left + INDENT
        return area.left + INDENT * opens_line, area.bottom + ABOVE_STAFF if below else area.top - ABOVE_STAFF

    def _tint_bar(self, bar: int) -> None:
        speed = self._review.speed[bar]
        if bar in self._review.troubled:
            self.tints.append(Tint(self._bar_area(bar), style.WRONG_TINT))
        elif any(bar in passage.bars for passage in self._review.passages):
            self.tints.append(Tint(self._bar_area(bar), style.PRACTISE_TINT))
        elif abs(np.log(speed)) > np.log(UNEVEN):
            strength = min(abs(np.log(speed)) / np.log(FULL_COLOUR), 1)
            red, green, blue = 255 - strength * (255 - np.array(style.FAST_TINT if speed > 1 else style.SLOW_TINT))
            self.tints.append(Tint(self._bar_area(bar), (round(red), round(green), round(blue))))

    def _ring(self, notes: list[WrongNote]) -> Ring:
        head: Record = self._sheet.heads[notes[0].head]
        x, y = head["x"] * self._width, head["y"] * self._height
        across = abs(head["width"]) * self._width / 2 + RING_ROOM
        down = abs(head["height"]) * self._height / 2 + RING_ROOM
        recurring = any(note.verdict == Verdict.RECURRING for note in notes)
        colour = style.RECURRING if recurring else style.WRONG
        ring = Ring(Area(x - across, y - down, x + across, y + down), colour, dashed=recurring)
        self._paper.reserve(ring.area)
        self.rings.append(ring)
        return ring

    def _name(self, notes: list[WrongNote], ring: Ring) -> None:
        """What was played, the commonest first."""
        head = self._sheet.heads[notes[0].head]
        notes = sorted(notes, key=lambda note: -len(note.notes))
        names = [played_name(head, note.pitch) + "?" * (note.verdict == Verdict.RECURRING) for note in notes]
        whole = " ".join(name + _times(len(note.notes)) for name, note in zip(names, notes))
        x, y = (ring.area.left + ring.area.right) / 2, (ring.area.top + ring.area.bottom) / 2
        within = Area(x - NOTE_REACH[0], y - NOTE_REACH[1], x + NOTE_REACH[0], y + NOTE_REACH[1])
        choices = [(Run(text, ring.colour, BOLD),) for text in (whole, names[0])]
        if label := self._add(choices, (x, y), [within], self._sheet.columns["strip"][head["column"]]):
            self.labels[-1] = label._replace(thread=_thread(ring.area, label.area))

    def _head_passage(self, number: int, bar: int) -> None:
        runs = (Run(f"Practise {number}", style.PRACTISE, BOLD),)
        area = self._bar_area(bar)
        within = Area(area.left, 0, area.right + STOP_REACH, self._height)
        self._add([runs], self._start_of(bar), [within], self._strip_of[bar])

    def _mark_trouble(self, bar: int) -> None:
        """Stops of one kind are marked together, where most of them were."""
        sheet = self._sheet
        area = self._bar_area(bar)
        stops = [stop for stop in self._review.stops if sheet.columns["bar"][stop.column] == bar]
        for restart, words in ((False, "stop"), (True, "went back")):
            columns = Counter(stop.column for stop in stops if (stop.restart is not None) == restart)
            if columns:
                x = sheet.columns["x"][columns.most_common(1)[0][0]] * self._width
                band = area._replace(left=x - STOP_WIDTH / 2, right=x + STOP_WIDTH / 2)
                self.tints.append(Tint(band, style.STOP_TINT))
                within = Area(x - STOP_REACH, 0, x + STOP_REACH, self._height)
                runs = (Run(words + _times(columns.total()), style.WRONG),)
                self._add([runs], (x, area.bottom + ABOVE_STAFF), [within], self._strip_of[bar])
        if bar in self._review.troubled:
            choices = [(Run(words, style.WRONG),) for words in ("wrong notes", "slips")]
            within = area._replace(top=0, bottom=self._height)
            self._add(choices, self._start_of(bar, below=True), [within], self._strip_of[bar])

    def _label_bar(self, bar: int) -> None:
        """Its number, its tempo, and how often it was played if that is more than usual."""
        tempo, speed = self._review.tempo[bar], self._review.speed[bar]
        number = (Run(f"{self._sheet.bars['number'][bar]} ", style.FAINT, BOLD),)
        colour = style.FAST if speed > UNEVEN else style.SLOW if speed < 1 / UNEVEN else style.STEADY
        mark = () if np.isnan(tempo) else style.tempo_runs(tempo, beat_of(self._sheet, bar), colour)
        played = int(self._times_played[bar])
        times = (Run(_times(played), style.FAINT),) if played > self._usual_times else ()
        choices = [runs for runs in (number + mark + times, number + mark, mark, number) if runs]
        area = self._bar_area(bar)
        above = area._replace(top=0, bottom=area.top)  # comes first, so that a line's tempos are read in one row
        anywhere = above._replace(bottom=self._height)
        self._add(choices, self._start_of(bar), [above, anywhere], self._strip_of[bar], BAR_LETTERS)


def _thread(ring: Area, label: Area) -> tuple[float, float, float, float] | None:
    """From the ring's rim to the nearest point of its label. None if they stand close."""
    centre = np.mean([ring[:2], ring[2:]], axis=0)
    radii = ring[2:] - centre
    end = centre.clip(label[:2], label[2:])
    start = centre + (end - centre) / np.hypot(*((end - centre) / radii))
    return (*start.tolist(), *end.tolist()) if np.hypot(*(end - start)) > NEAR else None


def _times(count: int) -> str:
    return f" ×{count}" if count > 1 else ""
