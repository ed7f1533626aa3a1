"""Plots of alignments and of their errors. Figures are measured in inches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from ...models.errors import LeafturnError
from ...models.notation import BASS, MIDDLE_C, TREBLE, position_of
from ...models.performance import Performance
from ...models.sheet import CONFIDENT, Hand, Sheet
from ..alignment.align import Alignment
from ..evaluation.measures import share_within
from ..notes.results import NoteAlignment, Row
from ..scores.pages.document import Document
from .receipts import writing_output

FORMATS = (".png", ".pdf", ".svg")
PICTURE_DPI = 130
PICTURE_WIDTH = 16

BOOK_DPI = 150
A4_LONG = 11.7
A4_SHORT = 8.3
PAGES_IN_A_PICTURE = 12
PATH_HEIGHT = 5
PAGE_HEIGHT = 11
PAGE_PIXELS = 1500  # high
MOST_PAGE_TICKS = 30
PRINTED = "tab:green"
UNPRINTED = "tab:red"

ROLL_SECONDS = 40  # in a row
MOST_ROWS = 20
ROW_HEIGHT = 2.8
LEGEND_HEIGHT = 0.6
SHORTEST_DASH = 0.1  # seconds
PITCH_MARGIN = 2
STATUS_COLOURS = {
    "matched": "0.7",
    "inferred": "tab:cyan",
    "ornament": "tab:green",
    "extra": "tab:blue",
    "wrong": "tab:orange",
    "missing": "tab:red",
}

PANEL_WIDTH = 6.5
PANEL_HEIGHT = 4.5
WIDEST_PAGE_TOLERANCE = 2  # seconds
WIDEST_NOTE_TOLERANCE = 0.5
CURVE_POINTS = 201


def check_plot_name(path: Path | None) -> None:
    if path and path.suffix.lower() not in FORMATS:
        raise LeafturnError(f"{path}: a plot's name must end in {', '.join(FORMATS)}.")


def save(figure: Figure, path: Path) -> None:
    with writing_output(path) as partial:
        figure.savefig(partial, dpi=PICTURE_DPI)


def plot_alignment(
    path: Path, document: Document, sheet: Sheet, performance: Performance, alignment: Alignment
) -> None:
    """The path, and the played notes over their pages. A PDF holds every page; a picture holds the first few."""
    plot = _AlignmentPlot(document, sheet, performance, alignment)
    if path.suffix.lower() == ".pdf":
        plot.write_book(path)
    else:
        save(plot.picture(), path)


@dataclass
class _AlignmentPlot:
    document: Document
    sheet: Sheet
    performance: Performance
    alignment: Alignment

    @property
    def note_pages(self) -> np.ndarray:
        return self.sheet.strips["page"][self.alignment.along.astype(int)]

    def write_book(self, path: Path) -> None:
        with writing_output(path) as partial, PdfPages(partial) as book:
            figure = Figure((A4_LONG, A4_SHORT), layout="constrained")
            self._draw_path(figure.subplots())
            book.savefig(figure)
            for page in np.unique(self.note_pages).tolist():
                figure = Figure((A4_LONG * self.document.aspect(page), A4_LONG), layout="constrained")
                self._draw_page(figure.subplots(), page)
                book.savefig(figure, dpi=BOOK_DPI)

    def picture(self) -> Figure:
        """The path, above the pages in pairs."""
        pages = np.unique(self.note_pages).tolist()
        shown = pages[:PAGES_IN_A_PICTURE]
        heights = [PATH_HEIGHT] + [PAGE_HEIGHT] * ((len(shown) + 1) // 2)
        figure = Figure((PICTURE_WIDTH, sum(heights)), layout="constrained")
        grid = figure.add_gridspec(len(heights), 2, height_ratios=heights)
        self._draw_path(figure.add_subplot(grid[0, :]))
        if len(shown) < len(pages):
            figure.suptitle(f"The first {len(shown)} of {len(pages)} played pages. A plot named .pdf holds them all.")
        for index, page in enumerate(shown):
            row, side = divmod(index, 2)
            self._draw_page(figure.add_subplot(grid[1 + row, side]), page)
        return figure

    def _draw_path(self, axes: Axes) -> None:
        times = np.array([note.time for note in self.performance.notes])
        along = self.alignment.along
        sure = self.alignment.notes.fit > CONFIDENT
        axes.plot(times[sure], along[sure], ".", markersize=2, label="placed")
        axes.plot(times[~sure], along[~sure], ".", color="0.75", markersize=2, label="unsure")
        pages, first_strips = np.unique(self.sheet.strips["page"], return_index=True)
        every = len(pages) // MOST_PAGE_TICKS + 1
        axes.set_yticks(first_strips[::every], [f"page {page + 1}" for page in pages[::every]])
        axes.set(xlabel="Time (s)", ylim=(np.floor(along.min()), np.ceil(along.max())))
        axes.grid(axis="y")
        axes.legend(markerscale=5)

    def _draw_page(self, axes: Axes, page: int) -> None:
        image = self.document.render(page, PAGE_PIXELS)
        axes.imshow(image, extent=(0, 1, 1, 0), aspect=1 / self.document.aspect(page), alpha=0.6)
        spots: dict[str, list[tuple[float, float]]] = {PRINTED: [], UNPRINTED: []}
        for note in np.flatnonzero((self.note_pages == page) & (self.alignment.notes.fit > CONFIDENT)).tolist():
            colour, x, y = self._spot(note)
            spots[colour].append((x, y))
        for colour, label in ((PRINTED, "played as read"), (UNPRINTED, "other notes")):
            xs, ys = np.array(spots[colour]).reshape(-1, 2).T
            axes.plot(xs, ys, "s", color=colour, markersize=3.5, alpha=0.8, label=label)
        axes.legend(title=f"Page {page + 1}", loc="lower center", ncols=2, frameon=False, fontsize=8)
        axes.set(xlim=(0, 1), ylim=(1, 0))
        axes.axis("off")

    def _spot(self, note: int) -> tuple[str, float, float]:
        """A played note's colour, x and y: at its notehead's height, or else where it could have been printed."""
        sheet = self.sheet
        pitch = self.performance.notes[note].pitch
        along = self.alignment.along[note]
        strip_row = int(along)
        strip = sheet.strips[strip_row]
        x = strip["left"] + along % 1 * (strip["right"] - strip["left"])

        head_row = self.alignment.notes.heads[note]
        head = sheet.heads[head_row]
        if head_row >= 0 and head["pitch"] == pitch and sheet.columns["strip"][head["column"]] == strip_row:
            return PRINTED, x, head["y"]

        position = position_of(pitch)
        staves = sheet.staves[(sheet.staves["strip"] == strip_row) & (sheet.staves["hand"] != Hand.OTHER)]
        staff = staves[0 if position >= MIDDLE_C else -1]
        step = position - (BASS if staff["hand"] == Hand.LOWER else TREBLE)
        return UNPRINTED, x, np.interp(x, staff["x"], staff["y"]) - step * staff["space"] / 2


class _Dash(NamedTuple):
    """A note in a piano roll."""

    pitch: int
    start: float
    end: float


def plot_notes(path: Path, alignment: NoteAlignment) -> None:
    """A piano roll in rows of ROLL_SECONDS. A missing note stands where its neighbours would put it."""
    dashes = _dashes_by_status(alignment)
    every_dash = [dash for of_status in dashes.values() for dash in of_status]
    duration = max(dash.end for dash in every_dash)
    lowest = min(dash.pitch for dash in every_dash) - PITCH_MARGIN
    highest = max(dash.pitch for dash in every_dash) + PITCH_MARGIN

    rows = min(int(duration / ROLL_SECONDS) + 1, MOST_ROWS)
    figure = Figure((PICTURE_WIDTH, LEGEND_HEIGHT + ROW_HEIGHT * rows), layout="constrained")
    for row, axes in enumerate(figure.subplots(rows, squeeze=False)[:, 0]):
        first = duration * row / rows
        last = duration * (row + 1) / rows
        for status, colour in STATUS_COLOURS.items():
            shown = [dash for dash in dashes[status] if dash.end >= first and dash.start <= last]
            pitches, starts, ends = np.array(shown).reshape(-1, len(_Dash._fields)).T
            label = f"{status} ({len(dashes[status])})"
            axes.hlines(pitches, starts, ends, colour, linewidth=2 if status == "matched" else 3, label=label)
        axes.set(xlim=(first, last), ylim=(lowest, highest), ylabel="MIDI pitch")
    figure.axes[-1].set(xlabel="Time (s)")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(dashes))
    save(figure, path)


def _dashes_by_status(alignment: NoteAlignment) -> dict[str, list[_Dash]]:
    dashes: dict[str, list[_Dash]] = {status: [] for status in STATUS_COLOURS}
    for attempt in alignment.attempts:
        played = [(note["beat"], note["onset"]) for note in attempt["notes"] if note["onset"] is not None]
        beats, onsets = np.array(sorted(played)).T
        for note in attempt["notes"]:
            start = note["onset"] if note["onset"] is not None else np.interp(note["beat"], beats, onsets)
            dashes[note["status"]].append(_dash(note, start))
    dashes["ornament"] = [_dash(note, note["onset"]) for note in alignment.ornaments]
    dashes["extra"] = [_dash(note, note["onset"]) for note in alignment.extra]
    return dashes


def _dash(note: Row, start: float) -> _Dash:
    return _Dash(note.get("played_pitch", note["pitch"]), start, max(note["offset"] or 0, start + SHORTEST_DASH))


def plot_errors(path: Path, errors: Mapping[tuple[str, str], Sequence[np.ndarray]], *, by_case: bool) -> None:
    """Error rate against tolerance: a panel for each measure, and a curve for each method."""
    measures = list(dict.fromkeys(measure for measure, _ in errors))
    figure = Figure((PANEL_WIDTH * len(measures), PANEL_HEIGHT), layout="constrained")
    panels = dict(zip(measures, figure.subplots(1, len(measures), squeeze=False)[0]))
    for (measure, method), cases in errors.items():
        widest = WIDEST_PAGE_TOLERANCE if measure in ("beats", "bars") else WIDEST_NOTE_TOLERANCE
        tolerances = np.linspace(0, widest, CURVE_POINTS)
        error_rates = 100 - share_within(cases, tolerances, by_case=by_case)
        panels[measure].plot(1000 * tolerances, error_rates, label=method)
    for measure, axes in panels.items():
        axes.set(title=measure.capitalize(), xlabel="Tolerance (ms)", ylabel="Error rate (%)", ylim=(0, 100))
        axes.grid()
        axes.legend()
    save(figure, path)
