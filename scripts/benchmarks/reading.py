"""The speed and memory of reading scores, and how soon one that is opened is followed. Run it on an idle machine.

python -m scripts.benchmarks.reading WORK --book BOOK.pdf --bench FOLDER [PART ...]
"""

import argparse
import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import mido
import numpy as np
import pypdfium2
from PIL import ImageGrab

from leafturn import Performance, open_document, read_sheet
from leafturn.follower.layout.geometry import Shape
from leafturn.follower.position import State
from leafturn.follower.sources.source import Heard
from leafturn.ui.controller.commands import Command, GoToItem, GoToPage, Open, PlaySetlist
from leafturn.ui.controller.controller import Controller
from leafturn.ui.library.catalogue import Item, Part
from leafturn.ui.library.library import Library
from leafturn.ui.library.marks import Place
from leafturn.ui.library.store import Store
from leafturn.ui.library.upkeep.labour import Labour
from leafturn.ui.live.host import LiveHost
from leafturn.ui.live.loop import Loop

from ..common import servers
from ..common.long_books import book_of, scans_of
from ..common.parts import Rows, run_parts, whole_process
from ..common.practice import practice, save
from ..common.report import megabytes
from ..common.servers import PROGRAM

LONG = 400  # pages
MIDDLE = 199
ELSEWHERE = 299
PLAYED_PAGES = 3
PLAYED_SECONDS = 15
LOOK_SECONDS = 0.005
TABLET = "tablet"
SCREEN = (1366, 768)


def pages(options: argparse.Namespace) -> Rows:
    """The whole command, with its start, for the book. The scans are short scores, read in one process."""
    with _new_user(options):
        count = len(open_document(options.book))
        seconds, peak = whole_process("prepare", options.book)
        yield f"Preparing {count} engraved pages", f"{seconds:.1f} s, {seconds / count:.3f} s a page, {peak:.0f} MB"
        scores = sorted((options.bench / "scores").glob("*.pdf"))[::6]
        read_sheet(scores.pop())
        started = time.perf_counter()
        count = sum(len(read_sheet(score).leaves) for score in scores)
        seconds = time.perf_counter() - started
        yield f"Reading {count} scanned pages, in {len(scores)} short scores", f"{seconds / count:.3f} s a page"


def books(options: argparse.Namespace) -> Rows:
    for kind, book in (("engraved pages", book_of(options, LONG)), ("grainy scans", scans_of(options, LONG))):
        with _new_user(options):
            seconds, peak = whole_process("prepare", book)
            work = f"Preparing {LONG} {kind} ({book.stat().st_size / 1e6:.0f} MB)"
            yield work, f"{seconds:.0f} s, {seconds / LONG:.3f} s a page, {peak:.0f} MB"
            yield "Opening them once prepared", _in_window(options, book, MIDDLE)


def opening(options: argparse.Namespace) -> Rows:
    """From starting Python, with nothing read."""
    for book, page in ((book_of(options, 5), 0), (options.book, 1), (book_of(options, LONG), MIDDLE)):
        with _new_user(options):
            count = len(open_document(book))
            yield f"Opening {count} unread pages, at page {page + 1}", _in_window(options, book, page)


def opening_scans(options: argparse.Namespace) -> Rows:
    book = scans_of(options, LONG)
    with _new_user(options):
        yield f"Opening {LONG} unread grainy scans, at page {MIDDLE + 1}", _in_window(options, book, MIDDLE)
    with _new_user(options), servers.screen(*SCREEN) as environment:

        def page_shows() -> bool:
            grey = np.asarray(ImageGrab.grab((300, 100, 1000, 600), xdisplay=environment["DISPLAY"]).convert("L"))
            return 0.01 < (grey < 128).mean() < 0.5

        started = time.perf_counter()
        with servers.running(PROGRAM, book, env=os.environ | environment):
            servers.wait_for(page_shows, "the first page")
            yield "The same, until the first page shows", f"{time.perf_counter() - started:.1f} s"


def first_run(options: argparse.Namespace) -> Rows:
    """Numba gets an empty cache. Python's bytecode is there, as pip leaves it."""
    book = book_of(options, LONG)
    _playing(options, book, MIDDLE)
    with TemporaryDirectory(dir=options.work) as compiled:
        os.environ["NUMBA_CACHE_DIR"] = compiled
        with _new_user(options):
            yield "The first run after pip", _in_window(options, book, MIDDLE)
        shutil.rmtree(compiled)
        yield "The set-up's `leafturn prepare`", f"{whole_process('prepare')[0]:.0f} s"
        with _new_user(options):
            yield "The first run after it", _in_window(options, book, MIDDLE)


def meanwhile(options: argparse.Namespace) -> Rows:
    """The playing goes on until the book has been read."""
    book = book_of(options, LONG)
    elsewhere, playing = _playing(options, book, ELSEWHERE), _playing(options, book, MIDDLE)
    with _new_user(options), _at_tablet() as tablet:
        _leave_at(options, book, ELSEWHERE)
        yield f"Opening {LONG} unread pages from the library", tablet.until_ready(Open((str(book),)))
        next(state for state, _ in tablet.play(elsewhere) if state == State.FOLLOWING)
        yield "Going to a far page meanwhile", tablet.until_ready(GoToPage(MIDDLE))
        yield tablet.play_until_read(playing)


def setlist(options: argparse.Namespace) -> Rows:
    """Of scores that were added a moment ago: a page in the middle of a long book, then a whole book and a scan."""
    scores = [book_of(options, LONG), options.book, min((options.bench / "scores").glob("*.pdf"))]
    playing = _playing(options, scores[0], MIDDLE)
    with _new_user(options):
        keys = [_leave_at(options, score, 0) for score in scores]
        library = Library(Store(), Labour())
        number = library.add_setlist("Recital")
        library.set_items(number, [Item(keys[0], Part("", Place(MIDDLE, 0.0, 0.0))), *map(Item, keys[1:])])
        with _at_tablet() as tablet:
            yield f"An unread setlist, from page {MIDDLE + 1} of {LONG}", tablet.until_ready(PlaySetlist(number))
            yield "Going to its last item meanwhile", tablet.until_ready(GoToItem(len(keys) - 1))
            yield "Going back to its first", tablet.until_ready(GoToItem(0))
            yield tablet.play_until_read(playing)


class _Tablet:
    """The one screen of a controller that is up."""

    def __init__(self, controller: Controller, loop: Loop) -> None:
        self._controller = controller
        self._loop = loop
        controller.set_screen(TABLET, Shape(1000, 1400))

    def until_ready(self, command: Command) -> str:
        """Until the cursor is on the page that the command leads to."""
        started = time.perf_counter()
        self._controller.handle(TABLET, command, started)
        while not (self._controller.position and self._controller.snapshot(TABLET).scene.music.cursor):
            self._loop.round()
        return f"ready after {time.perf_counter() - started:.1f} s"

    def play(self, performance: Performance) -> Iterator[tuple[State | None, float]]:
        """The state after each note, with its delay in seconds."""
        controller = self._controller
        began = time.perf_counter()
        for note in performance.notes:
            due = began + note.time
            while time.perf_counter() < due:
                self._loop.listen(LOOK_SECONDS)
                self._loop.tick(time.perf_counter())
            message = mido.Message("note_on", note=note.pitch)
            controller.hear(Heard(due, note._replace(time=due), message), time.perf_counter())
            controller.snapshot(TABLET)
            yield controller.position and controller.position.state, time.perf_counter() - due

    def play_until_read(self, performance: Performance) -> tuple[str, str]:
        heard = list(self.play(performance))
        while "Reading" in self._controller.snapshot(TABLET).scene.status.text:
            heard += self.play(performance)
        delays = 1000 * np.array([delay for _, delay in heard])
        following = np.mean([state == State.FOLLOWING for state, _ in heard])
        lateness = f"{np.percentile(delays, 99):.0f} ms late at the 99th percentile, {delays.max():.0f} ms at most"
        return f"{len(heard)} notes until all is read", f"{following:.1%} followed; {lateness}"


@contextmanager
def _at_tablet() -> Iterator[_Tablet]:
    with LiveHost() as host, Controller(Store(), host, time.perf_counter()) as controller:
        yield _Tablet(controller, Loop(controller, host))


@contextmanager
def _new_user(options: argparse.Namespace) -> Iterator[None]:
    with TemporaryDirectory(dir=options.work) as home:
        os.environ |= {"LEAFTURN_CACHE": f"{home}/cache", "LEAFTURN_DATA": f"{home}/data"}
        yield


def _playing(options: argparse.Namespace, book: Path, page: int) -> Performance:
    """Of a few pages from this one on."""
    own = options.work / f"{book.stem}-from-{page}.pdf"
    if not own.exists():
        with pypdfium2.PdfDocument(book) as source, pypdfium2.PdfDocument.new() as part:
            part.import_pages(source, list(range(page, page + PLAYED_PAGES)))
            part.save(own)
    with _aside(options):
        return practice(read_sheet(own), PLAYED_SECONDS, restarts=False)


def _leave_at(options: argparse.Namespace, book: Path, page: int) -> str:
    """So that it is in the library, and opens there. Returns its key."""
    with _aside(options):
        document = open_document(book)
        store = Store()
        store.opened(document.content_key, [book], len(document))
        store.leave(document.content_key, Place(page, 0.0, 0.0))
    return document.content_key


def _aside(options: argparse.Namespace) -> AbstractContextManager:
    """The benchmark's own work must save the program none."""
    return patch.dict(os.environ, LEAFTURN_CACHE=str(options.work / "aside"))


def _in_window(options: argparse.Namespace, book: Path, page: int) -> str:
    """A replay begins as soon as its page can be followed, and is found after some notes."""
    take = save(options.work / "take.mid", _playing(options, book, page))
    trace = options.work / "trace.jsonl"
    trace.unlink(missing_ok=True)
    if page > 1:
        _leave_at(options, book, page)

    def points() -> list[tuple[str, int]]:
        lines = trace.read_text().split("\n")[:-1] if trace.exists() else []
        return [(point["state"], point["page"]) for point in map(json.loads, lines)]

    with servers.screen(*SCREEN) as environment:
        started = time.perf_counter()
        command = (PROGRAM, book, "--replay", take, "--trace", trace)
        with servers.running(*command, env=os.environ | environment) as process:
            servers.wait_for(points, "the cursor")
            ready = time.perf_counter() - started
            servers.wait_for(lambda: ("following", page) in points(), "the place")
            found = time.perf_counter() - started
            size = megabytes(process.pid)
    return f"ready after {ready:.1f} s, following after {found:.1f} s; the window has {size:.0f} MB"


if __name__ == "__main__":
    run_parts(__doc__, [pages, books, opening, opening_scans, first_run, meanwhile, setlist])
