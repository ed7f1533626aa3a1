"""Pictures of every screen and layout, from the real window under Xvfb, showing the demo piece."""

import argparse
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from PIL import ImageGrab

from leafturn import open_document, read_sheet
from leafturn.follower.sources.source import Heard
from leafturn.offline.exports.midi import write_notes
from leafturn.ui.controller import commands
from leafturn.ui.controller.commands import Cancel, PointAt, Set, Show, Toggle, ToggleLoop, Topic
from leafturn.ui.controller.snapshot import ReviewSnapshot
from leafturn.ui.demo import Demo, prepare_demo
from leafturn.ui.library.marks import place_of
from leafturn.ui.library.store import Store
from leafturn.ui.window.app import App, open_app
from leafturn.ui.window.display import Display

from ..common import servers

SIZES = ("1366x768", "1080x1920", "3840x2160")
MENUS = (Topic.CONTENTS, Topic.MARKS, Topic.VIEW, Topic.INPUT, Topic.TAKES, Topic.HELP, Topic.GO_TO_PAGE)
NEAR_THE_TURN = 27.6  # seconds into the demo
NEAR_THE_SECOND_TURN = 58.0
LOOP_COLUMNS = (24, 42)
# A take with stops and restarts. Each pass is a stretch of the demo in seconds, a delay, and a slowing.
PASSES = ((0, 19, 0, 1), (12.9, 19, 9, 1), (12.9, 25, 12, 1.3), (25, 44, 24, 0.9))


def write_practice(path: Path, demo: Demo) -> None:
    notes = []
    for start, end, delay, slowing in PASSES:
        for note in demo.performance.notes:
            if start <= note.time < end:
                struck = note.time * slowing + delay
                notes.append((struck, struck + 0.2, note.pitch, note.velocity))
    write_notes(path, notes)


def scenes(app: App, store: Store, demo: Demo) -> Iterator[str]:
    """Put the window in each state in turn, and yield its name."""
    document = open_document(demo.score)
    sheet = read_sheet(demo.score)

    def play_from_the_start(seconds: float = NEAR_THE_TURN) -> None:
        app.send(commands.GoToPage(0))
        app.send(PointAt(place_of(sheet, 0)))
        for note in demo.performance.notes:
            if note.time < seconds:
                now = time.perf_counter()
                app.controller.hear(Heard(now, note), now)

    app.controller.show_score(document, [demo.score])
    servers.wait_for(lambda: app.step() or app.controller.position, "the score")
    app.send(commands.ShowButtons())
    yield "buttons"
    play_from_the_start()
    yield "following"
    for layout in ("half", "two", "scroll"):
        app.send(Set("layout", layout))
        play_from_the_start()
        yield layout
    app.send(Set("layout", "auto"))
    # The demo has no repeat of its own.
    app.send(commands.AddJump())
    second_page_ends = int((sheet.strips["page"][sheet.columns["strip"]] < 2).sum()) - 1
    for column in (second_page_ends, 0):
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
    take = store.new_take(document.content_key)
    write_practice(take, demo)
    for topic in MENUS:
        app.send(Show(topic))
        yield topic.replace(" ", "-")
    app.send(commands.ReviewTake(take.name, "columns"))
    servers.wait_for(lambda: app.step() or isinstance(app.painter.snapshot.scene, ReviewSnapshot), "the review")
    yield "review"
    app.send(commands.UseKeyboard())
    app.send(commands.ShowStart())
    yield "start"
    app.send(Show(Topic.FOLDER))
    yield "open"
    app.send(Cancel())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", nargs="+", default=SIZES, metavar="WIDTHxHEIGHT")
    parser.add_argument("--locked", type=Path, help="a PDF with a password, for a picture of the prompt")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    demo = prepare_demo()
    for size in options.sizes:
        width, height = map(int, size.split("x"))
        with servers.screen(width, height) as environment, tempfile.TemporaryDirectory() as data:
            os.environ.update(environment)
            store = Store(Path(data))
            with Display((width, height)) as display, open_app(display, store) as app:
                for name in scenes(app, store, demo):
                    photograph(app, options.folder / f"{name}-{width}.png")
                if options.locked:
                    app.send(commands.Open((str(options.locked),)))
                    photograph(app, options.folder / f"password-{width}.png")


def photograph(app: App, path: Path) -> None:
    """Once pages are rendered and glides have ended."""
    settled = time.perf_counter() + 0.6
    while time.perf_counter() < settled:
        app.step()
    if app.painter.music:
        app.painter.music.pages.wait()
    app.host.wake()
    app.step()
    time.sleep(0.15)  # the X server has yet to copy the frame
    ImageGrab.grab().save(path, compress_level=1)


if __name__ == "__main__":
    main()
