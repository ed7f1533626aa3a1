"""Plots of alignments and of their errors."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from ...models.errors import LeafturnError
from ...models.notation import BASS, TREBLE, natural_pitch
from ...models.performance import Performance
from ...models.sheet import CONFIDENT, Hand, Sheet
from ..alignment.align import Alignment
from ..evaluation.measures import share_within
from ..files.writing import replacing
from ..notes.align import NoteAlignment
from ..scores.pages.document import Document

FORMATS = (".png", ".pdf", ".svg")
PAGES_IN_A_PICTURE = 12
ROLL_SECONDS, MOST_ROWS = 40, 20
STATUS_COLOURS = {
    "matched": "0.7",
    "inferred": "tab:cyan",
    "extra": "tab:blue",
    "wrong": "tab:orange",
    "missing": "tab:red",
}
PRINTED, UNPRINTED = "tab:green", "tab:red"


def check_plot_name(path: Path | None) -> None:
    if path and path.suffix.lower() not in FORMATS:
        raise LeafturnError(f"{path}: a plot's name must end in {', '.join(FORMATS)}.")


def save(figure: Figure, path: Path) -> None:
    with replacing(path) as partial:
        figure.savefig(partial, dpi=130)


def plot_alignment(
    path: Path, document: Document, sheet: Sheet, performance: Performance, alignment: Alignment
) -> None:
    """The path, and the played notes over their pages. A PDF holds every page; a picture holds the first few."""
    pages = np.unique(sheet.strips["page"][alignment.along.astype(int)]).tolist()
    if path.suffix.lower() == ".pdf":
        with replacing(path) as partial, PdfPages(partial) as book:
            _draw_path((figure := Figure((11.7, 8.3), layout="constrained")).subplots(), sheet, performance, alignment)
            book.savefig(figure)
            for page in pages:
                figure = Figure((11.7 * document.aspect(page), 11.7), layout="constrained")
                _draw_page(figure.subplots(), page, document, sheet, performance, alignment)
                book.savefig(figure, dpi=150)
        return
    shown = pages[:PAGES_IN_A_PICTURE]
    rows = (len(shown) + 1) // 2
    figure = Figure((16, 5 + 11 * rows), layout="constrained")
    grid = figure.add_gridspec(1 + rows, 2, height_ratios=[5, *[11] * rows])
    _draw_path(figure.add_subplot(grid[0, :]), sheet, performance, alignment)
    if len(shown) < len(pages):
        figure.suptitle(f"The first {len(shown)} of {len(pages)} played pages. A plot named .pdf holds them all.")
    for index, page in enumerate(shown):
        _draw_page(figure.add_subplot(grid[1 + index // 2, index % 2]), page, document, sheet, performance, alignment)
    save(figure, path)


def _draw_path(axes: Axes, sheet: Sheet, performance: Performance, alignment: Alignment) -> None:
    times, sure = np.array([note.time for note in performance.notes]), alignment.notes.fit > CONFIDENT
    axes.plot(times[sure], alignment.along[sure], ".", markersize=2, label="placed")
    axes.plot(times[~sure], alignment.along[~sure], ".", color="0.75", markersize=2, label="unsure")
    pages, firsts = np.unique(sheet.strips["page"], return_index=True)
    limits = np.floor(alignment.along.min()), np.ceil(alignment.along.max())
    thinned = slice(None, None, len(pages) // 30 + 1)
    axes.set_yticks(firsts[thinned], [f"page {page + 1}" for page in pages[thinned]])
    axes.set(xlabel="Time (s)", ylim=limits)
    axes.grid(axis="y")
    axes.legend(markerscale=5)


def _draw_page(
    axes: Axes, page: int, document: Document, sheet: Sheet, performance: Performance, alignment: Alignment
) -> None:
    axes.imshow(document.render(page, 1500), extent=(0, 1, 1, 0), aspect=1 / document.aspect(page), alpha=0.6)
    spots: dict[str, list[tuple[float, float]]] = {PRINTED: [], UNPRINTED: []}
    for index in np.flatnonzero(
        (sheet.strips["page"][alignment.along.astype(int)] == page) & (alignment.notes.fit > CONFIDENT)
    ):
        place = alignment.along[index]
        pitch = performance.notes[index].pitch
        row = alignment.notes.heads[index]
        strip = sheet.strips[int(place)]
        x, head = strip["left"] + place % 1 * (strip["right"] - strip["left"]), sheet.heads[row]
        if row >= 0 and head["pitch"] == pitch and sheet.columns["strip"][head["column"]] == int(place):
            spots[PRINTED].append((x, head["y"]))
            continue
        staves = sheet.staves[(sheet.staves["strip"] == int(place)) & (sheet.staves["hand"] != Hand.OTHER)]
        staff = staves[0 if pitch >= 60 else -1]
        step = (
            np.searchsorted(natural_pitch(np.arange(80)), pitch, "right")
            - 1
            - (BASS if staff["hand"] == Hand.LOWER else TREBLE)
        )
        spots[UNPRINTED].append((x, np.interp(x, staff["x"], staff["y"]) - step * staff["space"] / 2))
    for colour, label in ((PRINTED, "played as read"), (UNPRINTED, "other notes")):
        axes.plot(*np.array(spots[colour]).reshape(-1, 2).T, "s", color=colour, markersize=3.5, alpha=0.8, label=label)
    axes.legend(title=f"Page {page + 1}", loc="lower center", ncols=2, frameon=False, fontsize=8)
    axes.set(xlim=(0, 1), ylim=(1, 0))
    axes.axis("off")


def plot_notes(path: Path, alignment: NoteAlignment) -> None:
    """A piano roll in rows of ROLL_SECONDS. A missing note stands where its neighbours would put it."""
    beats, onsets = np.array([(note["beat"], note["onset"]) for note in alignment.notes if note["onset"] is not None]).T
    bars = {status: [] for status in STATUS_COLOURS}
    for note in [*alignment.notes, *alignment.extra]:
        start = note["onset"] if note["onset"] is not None else np.interp(note["beat"], beats, onsets)
        bars[note.get("status", "extra")].append(
            (note.get("played_pitch", note["pitch"]), start, max(note["offset"] or 0, start + 0.1))
        )
    pitches, _, ends = np.array([bar for kind in bars.values() for bar in kind]).T
    rows = min(int(ends.max() / ROLL_SECONDS) + 1, MOST_ROWS)
    figure = Figure((16, 0.6 + 2.8 * rows), layout="constrained")
    for row, axes in enumerate(figure.subplots(rows, squeeze=False)[:, 0]):
        first, last = ends.max() * row / rows, ends.max() * (row + 1) / rows
        for status, colour in STATUS_COLOURS.items():
            shown = np.array([bar for bar in bars[status] if bar[2] >= first and bar[1] <= last]).reshape(-1, 3)
            axes.hlines(
                *shown.T, colour, linewidth=2 if status == "matched" else 3, label=f"{status} ({len(bars[status])})"
            )
        axes.set(
            xlim=(first, last),
            ylim=(pitches.min() - 2, pitches.max() + 2),
            ylabel="MIDI pitch",
            xlabel="Time (s)" * (row == rows - 1),
        )
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(bars))
    save(figure, path)


def plot_errors(path: Path, errors: dict[tuple[str, str], Sequence[np.ndarray]], *, by_case: bool) -> None:
    """Error rate against tolerance: a panel for each measure, and a curve for each method."""
    measures = list(dict.fromkeys(measure for measure, _ in errors))
    figure = Figure((6.5 * len(measures), 4.5), layout="constrained")
    panels = dict(zip(measures, figure.subplots(1, len(measures), squeeze=False)[0]))
    for (measure, method), cases in errors.items():
        tolerances = np.linspace(0, 2 if measure in ("beats", "bars") else 0.5, 201)
        panels[measure].plot(1000 * tolerances, 100 - share_within(cases, tolerances, by_case=by_case), label=method)
    for measure, axes in panels.items():
        axes.set(title=measure.capitalize(), xlabel="Tolerance (ms)", ylabel="Error rate (%)", ylim=(0, 100))
        axes.grid()
        axes.legend()
    save(figure, path)
