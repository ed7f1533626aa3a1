"""The README's picture: three tablets, with the library, a half-page turn and a review."""

import argparse
import io
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from playwright.sync_api import Page

from leafturn import Sheet, open_document, read_sheet
from leafturn.models.sheet import Hand, Table
from leafturn.offline.pencil.marks import PencilMark, Tool, packed
from leafturn.ui.controller.pencil.nibs import Nib
from leafturn.ui.demo import Demo, prepare_demo
from leafturn.ui.library.pencil import Change, store_change

from ..common.tablets import Computer, chromium, press, tablet
from .sample_takes import write_practice
from .staging import NEAR_THE_TURN
from .tablet import play_demo, review_latest_take, settle, stocked_store

SCREEN = (820, 1180)
RATIO = 2
# In the screens' own pixels.
BEZEL = 48
GAP = 72
FRAME_COLOUR = "#2b2b2e"
REDUCTION = 3
COLOURS = 256

BLUE = 1  # among the pencil's inks
FINGERINGS = {17: "1235", 19: "432124"}  # of the tune, by bar
RINGED_BAR = 18
WORDS = {17: "dolce"}


def pencil_marks(sheet: Sheet) -> Iterator[PencilMark]:
    """As a teacher might leave them on the first page."""
    space = float(sheet.staves["space"][0])
    across = space / float(sheet.leaves["aspect"][0])

    def mark(nib: Nib, places: list[tuple[float, float]], line: float, text: str = "") -> PencilMark:
        size = nib.spaces * space
        return PencilMark(uuid.uuid4().hex, 0, nib.tool, nib.ink, size, 0, packed(places), (line, line), text)

    for bar, fingers in FINGERINGS.items():
        for head, finger in zip(_tune_in(sheet, bar), fingers):
            top = sheet.strips["top"][sheet.columns["strip"][head["column"]]]
            place = (head["x"], min(top - 2.5 * space, head["y"] - 2 * space))
            yield mark(Nib(Tool.FINGERING, BLUE), [place], top, finger)
    for bar, words in WORDS.items():
        _, x, y = sheet.columns[["bar", "x", "y"]][_tune_in(sheet, bar)[0]["column"]]
        yield mark(Nib(Tool.TEXT, BLUE), [(x + 3 * across, y)], y, words)
    head = _tune_in(sheet, RINGED_BAR)[0]
    angles = np.linspace(0, 2.2 * np.pi, 30)
    radii = np.linspace(2.1, 2.6, 30)  # a hand never closes a ring
    xs = head["x"] + across * (radii * np.cos(angles) - 0.5)
    ys = head["y"] + space * 0.8 * radii * np.sin(angles)
    yield mark(Nib(Tool.PEN, BLUE), list(zip(xs, ys)), head["y"])


def _tune_in(sheet: Sheet, number: int) -> Table:
    heads = sheet.heads[sheet.heads["hand"] == Hand.UPPER]
    return heads[sheet.columns["bar"][heads["column"]] == sheet.bar_numbered(0, number)]


def screens(page: Page, computer: Computer, demo: Demo) -> Iterator[Image.Image]:
    def photographed() -> Image.Image:
        settle(page)
        return Image.open(io.BytesIO(page.screenshot()))

    page.wait_for_selector(".cover")
    page.wait_for_selector("#notice", state="hidden")
    yield photographed()
    key = open_document(demo.score).content_key
    play_demo(computer, demo, 0)
    store_change(computer.store, Change(key, list(pencil_marks(read_sheet(demo.score)))))
    play_demo(computer, demo, NEAR_THE_TURN)
    yield photographed()
    write_practice(computer.store, key, demo)
    press(page, "Takes")
    review_latest_take(page)
    press(page, "Pages")
    yield photographed()


def side_by_side(pictures: list[Image.Image]) -> Image.Image:
    """Each in a plain frame, on nothing."""
    width, height = (side + 2 * BEZEL for side in pictures[0].size)
    row = Image.new("RGBA", (len(pictures) * (width + GAP) - GAP, height))
    corners = Image.new("L", pictures[0].size)
    ImageDraw.Draw(corners).rounded_rectangle((0, 0, *corners.size), BEZEL / 2, "white")
    for picture, left in zip(pictures, range(0, row.width, width + GAP)):
        ImageDraw.Draw(row).rounded_rectangle((left, 0, left + width - 1, height - 1), 1.5 * BEZEL, FRAME_COLOUR)
        row.paste(picture, (left + BEZEL, BEZEL), corners)
    return row.reduce(REDUCTION)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path, help="such as docs/pictures/tablet.png")
    options = parser.parse_args()
    demo = prepare_demo()
    with (
        tempfile.TemporaryDirectory() as scratch,
        Computer(stocked_store(Path(scratch, "data"))) as computer,
        chromium() as browser,
        tablet(browser, computer.invite(), SCREEN, RATIO) as page,
    ):
        picture = side_by_side(list(screens(page, computer, demo)))
    picture.quantize(COLOURS).save(options.picture, optimize=True)


if __name__ == "__main__":
    main()
