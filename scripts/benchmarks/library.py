"""A library of 500 scores: its speed and memory in the real window, and what playing opens. Run it on an idle machine.

python -m scripts.benchmarks.library WORK --scores KERN_FOLDER --scan SCAN.pdf [--real SCORE ...] [--takes TAKE ...]
"""

import argparse
import gc
import os
import random
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leafturn import Note, read_performance, read_sheet
from leafturn.follower.sources.source import Heard
from leafturn.offline.notes.score import ScoreNotes
from leafturn.offline.scores.cache import content_key
from leafturn.ui import headless
from leafturn.ui.cli import OBJECTS_BETWEEN_SWEEPS
from leafturn.ui.controller.commands import Search
from leafturn.ui.library.store import Store
from leafturn.ui.library.upkeep.chores import Chores
from leafturn.ui.library.upkeep.labour import Labour, Lane
from leafturn.ui.library.upkeep.study import reader_version
from leafturn.ui.window.app import App, open_app
from leafturn.ui.window.display import Display

from ..common.large_library import Book, add_as_read, books_of, cache_sheet, invented_study, write_books
from ..common.pieces import read_pieces
from ..common.report import megabytes, table
from ..training.follower.practice import PLAYERS, practise

PARTS = ("start", "window", "upkeep", "takes")
WINDOW = (1366, 768)
TYPED = ("chopin etude op 10 no 3", "ソナタ 2", "вальс", "שיר", "e")
VISITS = 24
STRANGER_EVERY = 4  # visits
LEFT_OUT_EVERY = 20  # pieces: the strangers, which are in no book
VISIT_NOTES = 64
PAUSE = 2.0  # seconds between visits
TO_SCREEN = """if True:
    import sys, time
    from leafturn.ui.cli import main
    from leafturn.ui.window.app import App

    def run(app):
        app.step()
        print(time.time() - float(sys.argv[1]), time.process_time())
        while app.controller.busy:
            app.step()
        print(time.time() - float(sys.argv[1]), time.process_time())

    App.run = run
    sys.exit(main([]))
"""

Row = tuple[str, str, str]


class Visit(NamedTuple):
    key: str | None  # None for music that is not in the library
    notes: list[Note]  # from time 0


class Times:
    """Seconds by the clock, and of the processor's time, which other programs lengthen less."""

    def __init__(self, processor: Callable[[], float] = time.process_time) -> None:
        self._processor = processor
        self._taken: list[np.ndarray] = []

    def now(self) -> np.ndarray:
        return np.array([time.perf_counter(), self._processor()])

    def add_since(self, began: np.ndarray) -> None:
        self._taken.append(self.now() - began)

    @contextmanager
    def timing(self) -> Iterator[None]:
        began = self.now()
        yield
        self.add_since(began)

    def row(self, name: str, percentile: int = 100) -> Row:
        worst = "at most" if percentile == 100 else f"at the {percentile}th percentile"
        figures = 1000 * np.percentile(self._taken, [50, percentile], axis=0).T
        clock, processor = (f"{median:.2f} ms; {high:.2f} ms {worst}" for median, high in figures)
        return f"{name} ({len(self._taken):,} times)", clock, processor


def start_rows() -> Iterator[Row]:
    for _ in range(2):  # the first start fills the cache, as reading the library would have
        output = subprocess.check_output([sys.executable, "-c", TO_SCREEN, str(time.time())], text=True)
    names = ("From starting Python to the library on screen", "Until playing can find a score")
    for name, line in zip(names, output.splitlines()[-2:]):
        clock, processor = map(float, line.split())
        yield name, f"{clock:.2f} s", f"{processor:.2f} s"


def upkeep_rows() -> Iterator[Row]:
    store = Store()
    chores = Chores(store, Labour())
    chores.refresh()
    chores.tend(scan=True)
    rng = random.Random(0)
    works = {
        "Making the catalogue again": chores.refresh,
        "Looking through the folders": partial(chores.tend, scan=True),
        "Recognising a new score": lambda: store.recognise(rng.randbytes(16).hex(), invented_study(10, rng)),
    }
    for name, work in works.items():
        times = Times()
        for _ in range(5):
            with times.timing():
                work()
        yield times.row(name)


def visits_to(books: Sequence[Book], strangers: Sequence[ScoreNotes]) -> list[Visit]:
    """Each plays a few bars of some piece, from any bar, in concert style."""
    rng = np.random.default_rng(0)
    visits = []
    for number in range(1, VISITS + 1):
        book = books[rng.integers(len(books))] if number % STRANGER_EVERY else None
        pieces = book.pieces if book else strangers
        piece = pieces[rng.integers(len(pieces))]
        first = piece.sheet.bars["column"][rng.integers(len(piece.sheet.bars) // 2)]
        rest = ScoreNotes(piece.notes[piece.notes["column"] >= first], piece.sheet)
        notes = practise(rest, PLAYERS["concert"], 30, rng).performance().notes[:VISIT_NOTES]
        from_zero = [note._replace(time=note.time - notes[0].time) for note in notes]
        visits.append(Visit(book and content_key([book.path]), from_zero))
    return visits


class Sitting:
    """Playing at the window in real time, from another thread, as a keyboard does."""

    def __init__(self, app: App) -> None:
        self.hearing = Times(time.thread_time)
        self.searching = Times(time.thread_time)
        self.page_up = Times()
        self._app = app
        self._notes = 0
        self._last_note = self._decided = self.page_up.now()
        self._hear, app.controller.hear = app.controller.hear, self._timed_hear
        self._submit, app.host.submit = app.host.submit, self._timed_submit

    def _timed_hear(self, heard: Heard, now: float) -> None:
        self._notes += 1
        self._last_note = self.page_up.now()
        with self.hearing.timing():
            self._hear(heard, now)

    def _timed_submit(self, work: Callable, lane: Lane = Lane.ASKED) -> object:
        if lane == Lane.ASKED:  # to open what was found
            self._decided = self._last_note
        return self._submit(self.searching.timing()(work) if lane == Lane.SEARCH else work, lane)

    def play(self, visit: Visit) -> list[tuple[str, int]]:
        """Returns the key of each score that opened, and the notes that it took."""
        self._notes = 0
        keyboard = threading.Thread(target=self._strike, args=(visit.notes,))
        keyboard.start()
        opened = []
        last = shown = self._open_key()
        while keyboard.is_alive():
            was_rendered = self._is_rendered()
            self._app.step()
            if self._open_key() != last:
                last = self._open_key()
                opened.append((last, self._notes))
            elif shown != last and was_rendered:  # so this step has drawn it
                shown = last
                self.page_up.add_since(self._decided)
        return opened

    def _strike(self, notes: list[Note]) -> None:
        began = time.perf_counter()
        for note in notes:
            time.sleep(max(began + note.time - time.perf_counter(), 0))
            self._app.host.deliver(Heard(began + note.time, note._replace(time=began + note.time)))
        time.sleep(PAUSE)

    def _open_key(self) -> str | None:
        document = self._app.controller.document
        return None if document is None else document.content_key

    def _is_rendered(self) -> bool:
        painter = self._app.painter
        return bool(painter.music) and all(
            painter.music.pages.get(part.size) for part in painter.snapshot.scene.music.bands
        )


def window_rows(visits: list[Visit]) -> list[Row]:
    """It is run in a process of its own, for the memory's sake."""
    gc.set_threshold(OBJECTS_BETWEEN_SWEEPS)  # as the program does
    with Display(WINDOW) as display, open_app(display, Store()) as app:
        while app.controller.busy:
            app.step()
        typing = Times(time.thread_time)
        for text in [*(words[:end] for words in TYPED for end in range(1, len(words) + 1)), ""]:
            app.host.wake()
            with typing.timing():
                app.send(Search(text))
                app.step()
        sitting = Sitting(app)
        openings = [(visit.key, sitting.play(visit)) for visit in visits]
    counts = [notes for key, opened in openings for other, notes in opened if other == key]
    wrong = sum(other != key for key, opened in openings for other, _ in opened)
    wanted = sum(key is not None for key, _ in openings)
    found = f"{len(counts)} of {wanted}, after {np.median(counts):.0f} notes at the median; {wrong} others"
    return [
        typing.row("A letter typed, until its results are drawn"),
        sitting.hearing.row("A note in the controller", 99),
        sitting.searching.row("A note in the search, on its own thread", 99),
        sitting.page_up.row("From the deciding note to the page on screen"),
        (f"Scores opened, in {len(visits)} visits", found, ""),
        ("Memory at its peak", f"{megabytes(os.getpid(), 'VmHWM'):.0f} MB", ""),
    ]


def take_rows(takes: Sequence[Path]) -> Iterator[tuple[str, int, str]]:
    for take in takes:
        performance = read_performance(take, live=True)
        points = []
        headless.follow_library(Store(), None, [], performance, points.append)
        firsts = (next(run) for score, run in groupby(points, lambda point: point["score"]) if score)
        opened = ", ".join(f"{Path(point['score']).name} at {point['time']:.0f} s" for point in firsts)
        yield take.name, len(performance.notes), opened or "nothing"


def prepare(options: argparse.Namespace) -> list[Visit]:
    """Make the library unless it is there, and let leafturn use a fresh copy of it."""
    work = options.work.resolve() / reader_version()
    real = {path.resolve(): read_sheet(path) for path in options.real}  # through the user's own cache
    pieces = read_pieces(options.scores, options.work)
    os.environ |= {"LEAFTURN_CACHE": str(work / "cache"), "LEAFTURN_DATA": str(work / "data")}
    strangers = pieces[::LEFT_OUT_EVERY]
    books = books_of([piece for number, piece in enumerate(pieces) if number % LEFT_OUT_EVERY], work / "music")
    if not (work / "filled").exists():
        write_books(books, options.scan)
        add_as_read(Store(work / "filling"), [work / "music"])
        (work / "filling").rename(work / "filled")
    shutil.rmtree(work / "data", ignore_errors=True)
    shutil.copytree(work / "filled", work / "data")
    for path, sheet in real.items():
        cache_sheet(path, sheet)
    add_as_read(Store(), list(real))
    return visits_to(books, strangers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path, help="a folder for the library, which is kept for the next run")
    parser.add_argument("--scores", type=Path, required=True, help="a folder of piano music in kern")
    parser.add_argument("--scan", type=Path, required=True, help="a PDF, whose last page stands for every page")
    parser.add_argument("--real", type=Path, nargs="+", default=[], help="scores to add to the library")
    parser.add_argument("--takes", type=Path, nargs="+", default=[], help="sittings: the scores they open are listed")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
    visits = prepare(options)

    def rows() -> Iterator[Row]:
        if "start" in options.only:
            yield from start_rows()
        if "window" in options.only:
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                yield from process.submit(window_rows, visits).result()
        if "upkeep" in options.only:
            yield from upkeep_rows()

    chores = Chores(Store(), Labour())
    chores.refresh()
    entries = chores.catalogue.entries
    table((f"{len(entries)} scores, {sum(entry.pages for entry in entries):,} pages", "Clock", "Processor"), rows())
    if options.takes and "takes" in options.only:
        table(("Take", "Notes", "Opened"), take_rows(options.takes))


if __name__ == "__main__":
    main()
