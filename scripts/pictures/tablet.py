"""Pictures of every screen of the tablet's page, from headless Chromium, with the demo and some other scores."""

import argparse
import shutil
import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import Page

from leafturn import open_document, read_sheet
from leafturn.offline.scores.cache import cache_folder
from leafturn.ui.demo import Demo, prepare_demo
from leafturn.ui.library.catalogue import Item
from leafturn.ui.library.library import Library
from leafturn.ui.library.marks import MarkKind, place_of
from leafturn.ui.library.store import Store
from leafturn.ui.library.upkeep.labour import Labour

from ..common.servers import wait_for
from ..common.tablets import Computer, chromium, press, tablet, until_stocked
from .sample_library import BOOK, make_library
from .sample_takes import write_practice
from .screenshots import LOOP_COLUMNS, NEAR_THE_SECOND_TURN, NEAR_THE_TURN, READING_SECONDS, TAGS

SIZES = ("820x1180x2", "1180x820x2", "390x844x3")
EVERY = 6  # one in so many of the sample library's scores is enough
SETLISTS = {"Spring recital": slice(1, None, 4), "Sunday": slice(2, None, 7)}
SETTLED = "[...document.querySelectorAll('.blank')].every((sheet) => !sheet.parentNode.dataset.address)"
SETTLING_SECONDS = 0.6
FOR_THE_MANUAL = ("following-820.png", "library-1180.png")
BEZEL = 56  # pixels, at a ratio of 2


def stock(data: Path) -> None:
    """A library that has been read, and looks used."""
    folder = cache_folder() / "sample library" / "Piano music"
    make_library(folder)
    library = Library(Store(data), Labour(read_sheet))
    library.add([folder / f"{BOOK}.pdf", *sorted(folder.glob("*.pdf"), reverse=True)[::EVERY]])
    wait_for(lambda: library.tick(0, playing=False, open_key=None) or not library.busy, "the scores", READING_SECONDS)
    keys = [entry.key for entry in library.catalogue.entries]
    for number, key in enumerate(keys):
        library.edit(key, tags=[tag for tag, step in TAGS.items() if number % step == 0])
    for name, chosen in SETLISTS.items():
        library.set_items(library.add_setlist(name), [Item(key) for key in keys[chosen]])


def first_scenes(page: Page) -> Iterator[str]:
    """With an empty library. Like the others, it puts the page in each state in turn, and yields its name."""
    yield "empty"
    page.context.clear_cookies()
    page.reload()
    yield "unpaired"


def library_scenes(page: Page) -> Iterator[str]:
    page.wait_for_selector("#notice", state="hidden")
    yield "library"
    press(page, "Settings", "Night")
    yield "settings-night"
    press(page, "Close")
    yield "library-night"
    press(page, "Settings", "Night", "Close", "Filter")
    yield "filter"
    press(page, "Close")
    for name, text in (("nothing-found", "xyz"), ("search", "autumn")):
        page.fill("#search", text)
        yield name
    press(page, "Details")
    yield "details"
    press(page, "Title")
    yield "prompt"
    press(page, "Close")
    page.wait_for_selector(".card:not(.prompt)")
    press(page, "Open")
    page.wait_for_selector(".cursor")
    press(page, "Contents")
    yield "contents"
    press(page, "Pages")
    yield "pages"
    press(page, "Close", "Library", "Setlists")
    yield "setlists"
    press(page, "Spring recital")
    yield "setlist"
    press(page, "Add")
    yield "filling"
    press(page, "Done", "Close")


def score_scenes(page: Page, computer: Computer, demo: Demo) -> Iterator[str]:
    sheet = read_sheet(demo.score)
    key = open_document(demo.score).content_key

    def play_from_the_start(seconds: float = NEAR_THE_TURN, column: int = 0) -> None:
        document = open_document(demo.score)
        computer.do(lambda: computer.controller.show_score(document, [demo.score], place_of(sheet, column)))
        wait_for(lambda: computer.do(lambda: computer.controller.position), "the score")
        for note in demo.performance.notes:
            if note.time < seconds:
                computer.strike(note)
        computer.do(lambda: None)  # they have all been heard

    play_from_the_start()
    yield "following"
    page.tap("#wake")
    yield "buttons"
    for menu in ("Marks", "Input", "View"):
        press(page, menu)
        yield menu.lower()
        press(page, "Close")
    press(page, "View", "Scrolling lines", "Close")
    play_from_the_start()
    yield "scroll"
    press(page, "View", "To suit the screen", "Close")
    # The demo has no repeat of its own.
    second_page_ends = int((sheet.strips["page"][sheet.columns["strip"]] < 2).sum()) - 1
    computer.store.add_mark(key, MarkKind.JUMP, place_of(sheet, second_page_ends), place_of(sheet, 0))
    play_from_the_start(NEAR_THE_SECOND_TURN)
    yield "inset"
    computer.store.remove_mark(key, computer.store.marks(key)[0])
    computer.store.add_mark(key, MarkKind.LOOP, *(place_of(sheet, column) for column in LOOP_COLUMNS))
    play_from_the_start(seconds=0, column=LOOP_COLUMNS[0] + 2)
    press(page, "View", "Night", "Close")
    yield "loop-night"
    press(page, "View", "Night", "Close")
    until_stocked(page)
    page.context.set_offline(True)
    page.keyboard.press("PageDown")
    page.wait_for_selector("body.alone")
    yield "alone"
    page.context.set_offline(False)
    page.wait_for_selector("body:not(.alone)")
    write_practice(computer.store, key, demo)
    press(page, "Takes")
    yield "takes"
    page.locator(".card li:has(h3) + li .row").first.tap()
    page.get_by_text("The same wrong note every time", exact=True).wait_for()
    yield "review-summary"
    press(page, "Progress")
    yield "review-progress"
    press(page, "Back", "Pages")
    yield "review"


def photograph_each(page: Page, scenes: Iterator[str], folder: Path, only: list[str]) -> None:
    for name in scenes:
        page.wait_for_timeout(1000 * SETTLING_SECONDS)
        if not only or name in only:
            if page.locator("body:not(.alone) .cursor").count():
                until_stocked(page)
            wait_for(lambda: page.evaluate(SETTLED), "the covers")
            page.screenshot(path=folder / f"{name}-{page.evaluate('innerWidth')}.png")


def side_by_side(screens: list[Image.Image]) -> Image.Image:
    """Each in a plain frame, on nothing."""
    height = max(screen.height for screen in screens) + 2 * BEZEL
    picture = Image.new("RGBA", (sum(screen.width + 4 * BEZEL for screen in screens) - 2 * BEZEL, height))
    left = 0
    for screen in screens:
        top = height - screen.height - 2 * BEZEL
        frame = (left, top, left + screen.width + 2 * BEZEL - 1, height - 1)
        ImageDraw.Draw(picture).rounded_rectangle(frame, 1.5 * BEZEL, "#2b2b2e")
        corners = Image.new("L", screen.size)
        ImageDraw.Draw(corners).rounded_rectangle((0, 0, *screen.size), BEZEL / 2, "white")
        picture.paste(screen, (left + BEZEL, top + BEZEL), corners)
        left += screen.width + 4 * BEZEL
    return picture.reduce(2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", nargs="+", default=SIZES, metavar="WIDTHxHEIGHTxRATIO")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME")
    options = parser.parse_args()
    demo = prepare_demo()
    stocked = cache_folder() / "sample library" / "data for tablets"
    if not stocked.exists():
        with tempfile.TemporaryDirectory() as scratch:
            stock(Path(scratch))
            shutil.copytree(scratch, stocked)
    with chromium() as browser:
        for size in options.sizes:
            width, height, ratio = map(int, size.split("x"))
            with tempfile.TemporaryDirectory() as scratch:
                for used in (False, True):
                    data = shutil.copytree(stocked, Path(scratch, "used")) if used else Path(scratch, "new")
                    with (
                        Computer(Store(data)) as computer,
                        tablet(browser, computer.invite(), (width, height), ratio) as page,
                    ):
                        page.wait_for_selector("#library")
                        scenes = (
                            chain(library_scenes(page), score_scenes(page, computer, demo))
                            if used
                            else first_scenes(page)
                        )
                        photograph_each(page, scenes, options.folder, options.only)
    chosen = [options.folder / name for name in FOR_THE_MANUAL]
    if all(path.exists() for path in chosen):
        side_by_side([Image.open(path) for path in chosen]).save(options.folder / "tablet.png", optimize=True)


if __name__ == "__main__":
    main()
