"""Pictures of every screen and layout, from the real window under Xvfb, with the demo and a hundred other scores."""

import argparse
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from PIL import ImageGrab

from leafturn import Note, open_document, read_sheet
from leafturn.follower.sources.source import Heard
from leafturn.offline.scores.pages.document import Document
from leafturn.ui.controller import commands
from leafturn.ui.controller.commands import Cancel, PointAt, Set, Show, Toggle, ToggleLoop, Topic
from leafturn.ui.controller.snapshot import Cover, ReviewSnapshot
from leafturn.ui.demo import Demo, prepare_demo
from leafturn.ui.library.marks import place_of
from leafturn.ui.library.store import Store
from leafturn.ui.window.app import App, open_app
from leafturn.ui.window.display import Display

from ..common import servers
from .sample_library import BOOK, READING_SECONDS, TAGS, make_library
from .sample_takes import write_practice
from .staging import LOOP_COLUMNS, NEAR_THE_SECOND_TURN, NEAR_THE_TURN, invented_repeat, notes_before

SIZES = ("1366x768", "1080x1920", "640x480", "3840x2160")
MENUS = (Topic.CONTENTS, Topic.MARKS, Topic.VIEW, Topic.INPUT, Topic.TAKES, Topic.HELP, Topic.GO_TO_BAR)
SETLISTS = {"Spring recital": slice(5, 60, 14), "Sunday": slice(7, 40, 9), "Lesson, second year": slice(20, 99, 10)}
LATELY_PLAYED = ("Valse", "Осенняя", BOOK, "秋", "Salley", "סונטה", "Kleine", "رقصة", "Πρελούδιο", "가을")
COLUMN_SECONDS = 0.25
LATER = 1000.0  # seconds, and so after a pause
SETTLING_SECONDS = 0.35  # longer than any glide
COPYING_SECONDS = 0.15  # for the X server to take a frame


def until(app: App, condition: Callable[[], object], seconds: float = 60) -> None:
    servers.wait_for(lambda: app.step() or condition(), "the window", seconds)


def covers(app: App) -> tuple[Cover, ...]:
    return app.painter.snapshot.scene.shelf.covers


def play(app: App, notes: Iterable[Note]) -> None:
    for note in notes:
        now = time.perf_counter()
        app.controller.hear(Heard(now, note), now)


def play_pages(app: App, document: Document, heads: slice, start: float) -> None:
    played = read_sheet(document).heads[["column", "pitch"]][heads].tolist()
    play(app, (Note(start + COLUMN_SECONDS * column, pitch) for column, pitch in played))


def first_scenes(app: App, folder: Path) -> Iterator[str]:
    """With an empty library. Like the others, it puts the window in each state in turn, and yields its name."""
    yield "empty"
    app.send(commands.ShowSetlists())
    yield "no-setlists"
    app.send(commands.ShowScores())
    app.send(Show(Topic.FOLDER, str(folder)))
    yield "add"
    app.send(commands.AddToLibrary((str(folder),)))
    until(app, lambda: len(covers(app)) > 10, READING_SECONDS)
    yield "reading"


def stock(app: App) -> None:
    """Read the library, and make it look used."""
    until(app, lambda: not app.controller.busy, READING_SECONDS)
    keys = [cover.command.key for cover in covers(app)]
    for tag, step in TAGS.items():
        for key in keys[step // 2 :: step]:
            app.send(commands.Tag(key, tag))
    for name, chosen in SETLISTS.items():
        app.send(commands.NewSetlist(name))
        for cover in covers(app)[chosen]:
            app.send(cover.command)
        app.send(commands.FillSetlist(None))
        app.send(commands.ShowScores())
    for title in reversed(LATELY_PLAYED):
        app.send(commands.Search(title))
        app.send(covers(app)[0].command)
        until(app, lambda: app.controller.position)
        app.send(commands.ShowLibrary())


def library_scenes(app: App) -> Iterator[str]:
    until(app, lambda: not app.controller.busy, READING_SECONDS)
    yield "library"
    app.send(Toggle("night"))
    yield "library-night"
    app.send(Show(Topic.SETTINGS))
    yield "settings-night"
    app.send(Toggle("night"))
    for topic in (Topic.FOLDERS, Topic.PROBLEMS, Topic.FILTER, Topic.ORDER):
        app.send(Show(topic))
        yield topic
    app.send(Cancel())
    for name, text in (("search", "noct"), ("nothing-found", "xyz"), ("search-hebrew", "אופוס 27")):
        app.send(commands.Search(text))
        yield name
    app.send(commands.Search(BOOK))
    book = covers(app)[0].command
    app.send(commands.Search(""))
    for topic in (Topic.SCORE, Topic.TITLE, Topic.TAGS, Topic.SETLISTS_OF, Topic.PIECES, Topic.REMOVE_SCORE):
        app.send(Show(topic, book.key))
        yield topic.replace(" ", "-")
    app.send(commands.ShowScores())
    app.send(commands.ShowSetlists())
    yield "setlists"
    setlist = covers(app)[0]
    playing = setlist.more.command
    app.send(commands.FillSetlist(playing.setlist))
    yield "filling"
    app.send(commands.FillSetlist(None))
    yield "setlist"
    app.send(playing)
    until(app, lambda: app.controller.position)
    first, _ = app.controller.document.sources[0]
    play_pages(app, first, slice(-12), start=0)
    yield "setlist-turn"
    app.send(Show(Topic.CONTENTS))
    yield "setlist-contents"
    app.send(book)
    until(app, lambda: app.controller.position and app.painter.snapshot.title.startswith(BOOK))
    app.send(Show(Topic.CONTENTS))
    yield "book-contents"
    app.send(Show(Topic.PAGES))
    yield "pages"
    app.send(commands.ShowLibrary())
    play_pages(app, first, slice(80), start=LATER)
    until(app, lambda: app.controller.position)
    yield "found"


def score_scenes(app: App, store: Store, demo: Demo) -> Iterator[str]:
    document = open_document(demo.score)
    sheet = read_sheet(demo.score)

    def play_from_the_start(seconds: float = NEAR_THE_TURN) -> None:
        app.send(commands.GoToPage(0))
        app.send(PointAt(place_of(sheet, 0)))
        play(app, notes_before(demo, seconds))

    app.controller.show_score(document, [demo.score])
    until(app, lambda: app.controller.position)
    app.send(commands.ShowButtons())
    yield "buttons"
    play_from_the_start()
    yield "following"
    for layout in ("half", "two", "scroll"):
        app.send(Set("layout", layout))
        play_from_the_start()
        yield layout
    app.send(Set("layout", "auto"))
    app.send(commands.AddJump())
    for column in invented_repeat(sheet):
        app.send(PointAt(place_of(sheet, column)))
    play_from_the_start(NEAR_THE_SECOND_TURN)
    yield "inset"
    app.send(Toggle("night"))
    yield "inset-night"
    app.send(Toggle("night"))
    app.send(commands.RemoveMark(store.marks(document.content_key)[0].id))
    play_from_the_start()
    app.send(ToggleLoop())
    for column, name in zip(LOOP_COLUMNS, ("picking", "loop")):
        app.send(PointAt(place_of(sheet, column)))
        yield name
    app.send(Toggle("night"))
    yield "night"
    app.send(Toggle("night"))
    app.send(ToggleLoop())
    take = write_practice(store, document.content_key, demo)
    app.send(commands.ToggleBookmark())
    app.send(commands.NameBookmark(store.marks(document.content_key)[-1].id, "Back to the tune"))
    for topic in MENUS:
        app.send(Show(topic))
        yield topic.replace(" ", "-")
    yield from review_scenes(app, take)


def review_scenes(app: App, take: Path) -> Iterator[str]:
    app.send(commands.ReviewTake(take.name))
    until(app, lambda: isinstance(app.painter.snapshot.scene, ReviewSnapshot))
    app.send(Show(Topic.PROGRESS))
    until(app, lambda: app.painter.snapshot.panel.title == "Progress" and len(app.painter.snapshot.panel.rows) > 1)
    yield "review-progress"
    for topic, subject in ((Topic.REVIEW, ""), (Topic.REVIEW_BAR, "10"), (Topic.RECURRING, "")):
        app.send(Show(topic, subject))
        yield f"review-{topic.split()[-1]}"
    app.send(commands.Choose(1))
    yield "review-question"
    app.send(Cancel())
    yield "review"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", nargs="+", default=SIZES, metavar="WIDTHxHEIGHT")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    demo = prepare_demo()
    folder = make_library()
    with tempfile.TemporaryDirectory() as scratch:
        for size in options.sizes:
            width, height = map(int, size.split("x"))
            with servers.screen(width, height) as environment:
                os.environ.update(environment)
                photograph_all((width, height), folder, demo, Path(scratch), options.folder)


def photograph_all(size: tuple[int, int], music: Path, demo: Demo, scratch: Path, pictures: Path) -> None:
    """The first size stocks a library, and each begins with a copy of that."""
    stocked = scratch / "stocked"
    stocking = not stocked.exists()
    with opened(stocked if stocking else scratch / f"empty {size}", size) as app:
        photograph_each(app, first_scenes(app, music), pictures)
        if stocking:
            stock(app)
    data = shutil.copytree(stocked, scratch / f"full {size}")
    with opened(data, size) as app:
        photograph_each(app, chain(library_scenes(app), score_scenes(app, Store(data), demo)), pictures)


@contextmanager
def opened(data: Path, size: tuple[int, int]) -> Iterator[App]:
    with Display(size) as display, open_app(display, Store(data)) as app:
        yield app


def photograph_each(app: App, scenes: Iterable[str], folder: Path) -> None:
    for name in scenes:
        photograph(app, folder / f"{name}-{app.display.surface.width}.png")


def photograph(app: App, path: Path) -> None:
    """Once pages are rendered and glides have ended."""
    settled = time.perf_counter() + SETTLING_SECONDS
    while time.perf_counter() < settled:
        app.step()
    if app.painter.music:
        app.painter.music.pages.wait()
    app.painter.thumbnails.wait()
    app.host.wake()
    app.step()
    time.sleep(COPYING_SECONDS)
    ImageGrab.grab().save(path, compress_level=1)


if __name__ == "__main__":
    main()
