"""What pencil marks cost a note, a frame, a stroke and an opening, in CPU time, with a window that draws nowhere."""

import argparse
import os
import tempfile
import time
import uuid
from collections.abc import Callable
from pathlib import Path

import numpy as np

from leafturn import open_document
from leafturn.follower.layout.geometry import Shape
from leafturn.follower.sources.source import Heard
from leafturn.models.performance import Note
from leafturn.offline.pencil.export import export
from leafturn.offline.pencil.marks import PencilMark, Tool, packed
from leafturn.offline.scores.pages.document import Document
from leafturn.ui.controller.controller import Controller
from leafturn.ui.controller.host import Host
from leafturn.ui.controller.pencil.commands import Write
from leafturn.ui.controller.pencil.nibs import Nib
from leafturn.ui.controller.snapshot import ScoreSnapshot
from leafturn.ui.library.pencil import Change, pencil_marks, store_change
from leafturn.ui.library.store import Store
from leafturn.ui.window.display import Display
from leafturn.ui.window.drawing.painter import Painter
from leafturn.ui.window.ink import inked

from ..common.report import table

SCREEN = Shape(1920, 1080)
NAME = "window"
POINTS = 30  # in a stroke
NOTES = 600
REPEATS = 20
HEADING = (
    "Marks a page",
    "In the book",
    "Note",
    "Note, 99%",
    "Frame",
    "Stroke",
    "Eraser",
    "Page's ink",
    "Load",
    "Export",
)


def milliseconds(work: Callable[[], object]) -> float:
    began = time.thread_time()
    work()
    return 1000 * (time.thread_time() - began)


def usual(work: Callable[[], object]) -> float:
    return float(np.median([milliseconds(work) for _ in range(REPEATS)]))


def scribble(rng: np.random.Generator) -> np.ndarray:
    """About as large as a written letter."""
    headings = rng.uniform(0, 7) + rng.normal(0, 0.5, POINTS).cumsum()
    return rng.uniform(0.1, 0.9, 2) + 0.002 * np.stack([np.cos(headings), np.sin(headings)], 1).cumsum(0)


def marks_for(document: Document, count: int, rng: np.random.Generator) -> list[PencilMark]:
    """One in twenty is the highlighter's."""
    marks = []
    for page in range(len(document)):
        for number in range(count):
            places = scribble(rng)
            look = (Tool.PEN, "#d42a20", 0.0017) if number % 20 else (Tool.HIGHLIGHTER, "#ffdd00", 0.015)
            marks.append(PencilMark(uuid.uuid4().hex, time.time(), *look, page, packed(places), (places[0, 1],) * 2))
    return marks


def measure(score: Path, count: int, display: Display, folder: Path) -> list[object]:
    rng = np.random.default_rng(0)
    document = open_document(score)
    store = Store(folder)
    marks = marks_for(document, count, rng)
    store_change(store, Change(document.content_key, marks))
    host = Host()
    sheet = host.read_sheet(document)
    with Controller(store, host, 0.0, raise_errors=True) as controller:
        controller.set_screen(NAME, SCREEN)
        controller.show_score(document, [score])
        painter = Painter(display.surface, controller.picture, lambda: None)

        def show(now: float) -> None:
            controller.tick(now)
            if (snapshot := controller.snapshot(NAME)) != painter.snapshot:
                painter.take(snapshot, document, now)

        def play(now: float, pitch: int) -> None:
            controller.hear(Heard(now, Note(now, pitch)), now)
            show(now)

        show(0.0)
        played = sheet.heads[["column", "pitch"]][:NOTES].tolist()
        notes = [milliseconds(lambda: play(0.2 * column, pitch)) for column, pitch in played]  # noqa: B023
        now = 0.2 * played[-1][0] + 1
        assert painter.music and painter.snapshot and isinstance(painter.snapshot.scene, ScoreSnapshot)
        painter.music.pages.wait()
        painter.music.pencil.pictures.wait()
        frame = usual(lambda: painter.draw(display.surface, now))
        paper = painter.snapshot.scene.music.layers[0].paper

        def write(tool: Tool) -> None:
            points = tuple(map(tuple, (scribble(rng) * (paper.width, paper.size.height)).tolist()))
            controller.handle(NAME, Write(uuid.uuid4().hex, paper, Nib(tool), points), now)

        eraser, stroke = usual(lambda: write(Tool.ERASER)), usual(lambda: write(Tool.PEN))
        scene = controller.snapshot(NAME).scene
        assert isinstance(scene, ScoreSnapshot)
        ink = scene.music.layers[0].ink
        assert ink
        drawing = milliseconds(lambda: inked(ink))
        painter.close()
    load = milliseconds(lambda: pencil_marks(store, document, None))
    exporting = milliseconds(lambda: export(document, marks, folder / "marked.pdf"))
    typical, worst = (f"{value:.2f}" for value in np.percentile(notes, [50, 99]))
    return [count, len(marks), typical, worst, frame, stroke, eraser, drawing, load, exporting]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("score", type=Path)
    parser.add_argument("--marks", type=int, nargs="+", default=[0, 100, 1000], help="on each page")
    options = parser.parse_args()
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    print("In milliseconds. A note includes its snapshot. The app does the last three, and storing, on other threads.")
    with Display(SCREEN) as display, tempfile.TemporaryDirectory() as folder:
        table(HEADING, (measure(options.score, count, display, Path(folder, str(count))) for count in options.marks))


if __name__ == "__main__":
    main()
