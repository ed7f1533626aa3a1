"""Pictures of every screen of the tablet's page, from headless Chromium, with the demo and some other scores."""

import argparse
import shutil
import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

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
from .sample_library import DAMAGED, READING_SECONDS, TAGS, make_library
from .sample_takes import write_practice
from .staging import LOOP_COLUMNS, NEAR_THE_SECOND_TURN, NEAR_THE_TURN, invented_repeat, notes_before

SIZES = ("820x1180x2", "1180x820x2", "390x844x3")
EVERY = 5  # one in so many of the sample library's scores is enough
SETLISTS = {"Spring recital": slice(1, None, 4), "Sunday": slice(2, None, 7)}
SETTLED = "[...document.querySelectorAll('.blank')].every((sheet) => !sheet.parentNode.dataset.address)"
SETTLING_SECONDS = 0.6


def stocked_store(data: Path) -> Store:
    """In a new folder: a library that has been read, and looks used."""
    stocked = cache_folder() / "sample library" / "data for tablets"
    if not stocked.exists():
        with tempfile.TemporaryDirectory() as scratch:
            _stock(Store(Path(scratch)))
            shutil.copytree(scratch, stocked)
    return Store(shutil.copytree(stocked, data))


def _stock(store: Store) -> None:
    library = Library(store, Labour(read_sheet))
    library.add([path for path in make_library(EVERY).glob("*.pdf") if path.name != DAMAGED])
    wait_for(lambda: library.tick(0, playing=False, open_key=None) or not library.busy, "the scores", READING_SECONDS)
    keys = [entry.key for entry in library.catalogue.entries]
    for number, key in enumerate(keys):
        library.edit(key, tags=[tag for tag, step in TAGS.items() if number % step == 0])
    for name, chosen in SETLISTS.items():
        library.set_items(library.add_setlist(name), [Item(key) for key in keys[chosen]])


def play_demo(computer: Computer, demo: Demo, seconds: float, column: int = 0) -> None:
    """Open it afresh at a column, and play its first seconds."""
    document, place = open_document(demo.score), place_of(read_sheet(demo.score), column)
    computer.do(lambda: computer.controller.show_score(document, [demo.score], place))
    wait_for(lambda: computer.do(lambda: computer.controller.position), "the score", READING_SECONDS)
    for note in notes_before(demo, seconds):
        computer.strike(note)
    computer.do(lambda: None)  # they have all been heard


def review_latest_take(page: Page) -> None:
    """From the list of takes, until the earlier ones have been gone through too."""
    page.locator(".card li:has(h3) + li .row").first.tap()
    page.get_by_text("The same wrong note every time", exact=True).wait_for()


def settle(page: Page) -> None:
    page.wait_for_timeout(1000 * SETTLING_SECONDS)
    if page.locator("body:not(.alone) #library[hidden]").count():
        until_stocked(page)
    wait_for(lambda: page.evaluate(SETTLED), "the covers")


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
    play_demo(computer, demo, NEAR_THE_TURN)
    yield "following"
    page.tap("#wake")
    yield "buttons"
    for menu in ("Marks", "Input", "View"):
        press(page, menu)
        yield menu.lower()
        press(page, "Close")
    press(page, "View", "Scrolling lines", "Close")
    play_demo(computer, demo, NEAR_THE_TURN)
    yield "scroll"
    press(page, "View", "To suit the screen", "Close")
    computer.store.add_mark(key, MarkKind.JUMP, *(place_of(sheet, column) for column in invented_repeat(sheet)))
    play_demo(computer, demo, NEAR_THE_SECOND_TURN)
    yield "inset"
    computer.store.remove_mark(key, computer.store.marks(key)[0])
    computer.store.add_mark(key, MarkKind.LOOP, *(place_of(sheet, column) for column in LOOP_COLUMNS))
    play_demo(computer, demo, seconds=0, column=LOOP_COLUMNS[0] + 2)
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
    review_latest_take(page)
    yield "review-summary"
    press(page, "Progress")
    yield "review-progress"
    press(page, "Back", "Pages")
    yield "review"


def photograph_each(page: Page, scenes: Iterator[str], folder: Path, only: list[str]) -> None:
    for name in scenes:
        settle(page)
        if not only or name in only:
            page.screenshot(path=folder / f"{name}-{page.evaluate('innerWidth')}.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", nargs="+", default=SIZES, metavar="WIDTHxHEIGHTxRATIO")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME")
    options = parser.parse_args()
    demo = prepare_demo()
    with chromium() as browser:
        for size in options.sizes:
            width, height, ratio = map(int, size.split("x"))
            for used in (False, True):
                with (
                    tempfile.TemporaryDirectory() as scratch,
                    Computer((stocked_store if used else Store)(Path(scratch, "data"))) as computer,
                    tablet(browser, computer.invite(), (width, height), ratio) as page,
                ):
                    page.wait_for_selector("#library")
                    in_use = chain(library_scenes(page), score_scenes(page, computer, demo))
                    photograph_each(page, in_use if used else first_scenes(page), options.folder, options.only)


if __name__ == "__main__":
    main()
