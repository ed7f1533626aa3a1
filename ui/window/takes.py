"""Keeping, reviewing and deleting takes."""

import time
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs
from pygame import Rect

from ...follower import Stand
from ...offline import align, read_performance
from ...offline.alignment.align import METHODS
from ...offline.exports.books import write_pdf
from ...offline.exports.painting import Painted
from ...offline.reviews.review import review
from ..terminal import counted
from .bar import bar_area, draw_buttons
from .canvas import Canvas
from .music import Music
from .pages import Pages
from .panels import Menu, Row
from .scene import Scene

if TYPE_CHECKING:
    from .reader import Reader

STAMP_LENGTH = len("2000-01-01 00.00.00")


def keep(reader: "Reader") -> None:
    app = reader.app
    if app.inputs.unkept_notes:
        app.inputs.keep_take(app.store.new_take(reader.score.key))
        app.say("The take is kept")
    else:
        app.say("Nothing has been played on a keyboard since the last take")


def menu(reader: "Reader") -> None:
    app = reader.app

    def rows() -> list[Row]:
        notes = app.inputs.unkept_notes
        new = [
            Row("Keep what was just played", partial(keep, reader), counted(notes, "note")),
            Row("Start afresh", app.inputs.start_take),
        ]
        kept = [
            Row(path.stem[:STAMP_LENGTH], partial(_take_menu, reader, path), "Review or delete…")
            for path in app.store.takes(reader.score.key)
        ]
        return [*(new if notes else [Row("Play on a keyboard, then keep it here as a take.")]), *kept]

    app.show(Menu("Takes", rows))


def start_review(reader: "Reader", take: Path, method: str) -> None:
    app, score = reader.app, reader.score

    def painted() -> Painted:
        path = align(score.sheet, read_performance(take), method=method, document=score.document).path
        return Painted(score.document, score.sheet, review(score.sheet, path))

    def show(pages: Painted) -> None:
        if app.scene is reader:
            app.scene = ReviewScene(reader, pages, take)

    app.panel = None
    app.in_background("Reviewing the take", painted, show)


def _take_menu(reader: "Reader", take: Path) -> None:
    app, score = reader.app, reader.score

    def delete() -> None:
        take.unlink(missing_ok=True)
        menu(reader)

    def confirm() -> None:
        app.show(
            Menu(
                "Delete this take for good?", lambda: [Row("Keep it", partial(menu, reader)), Row("Delete it", delete)]
            )
        )

    labels = ["Review", *(f"Review with the research method '{method}'" for method in METHODS[1:])]
    reviews = [
        Row(label, partial(start_review, reader, take, method)) for label, method in zip(labels, METHODS) if score.ready
    ]
    app.show(Menu(take.stem[:STAMP_LENGTH], lambda: [*reviews[:1], Row("Delete…", confirm), *reviews[1:]]))


class ReviewScene(Scene):
    def __init__(self, reader: "Reader", painted: Painted, take: Path) -> None:
        super().__init__(reader.app)
        self._reader, self._painted, self._take = reader, painted, take
        self._music, self._stand = Music(Pages(painted, reader.app.inputs.deliver)), Stand(reader.score.sheet)
        self._stand.open_at(int(reader.score.sheet.leaves["page"].searchsorted(painted.played_pages[0])), 0)

    def update(self, now: float) -> object:
        return self._music.moving(now) and now

    def draw(self, canvas: Canvas, now: float) -> None:
        bar = bar_area(canvas)
        self._music.draw(canvas, Rect(0, 0, bar.width, bar.top), self._stand, self.app.settings, now)
        canvas.surface.fill(canvas.theme.desk, bar)
        if self.app.notice:
            canvas.text(self.app.notice, bar, canvas.theme.warning, "center")
        else:
            buttons = [("Back to the score", self._back), ("Export as PDF", self._export)]
            draw_buttons(canvas, bar, [("‹", partial(self.turn, -1)), *buttons, ("›", partial(self.turn, 1))])

    def press(self, key: str) -> bool:
        if key == "escape":
            self._back()
        return key == "escape"

    def turn(self, direction: int) -> None:
        self._stand.turn(direction, time.perf_counter())

    def close(self) -> None:
        self._back()
        self._reader.close()

    def _back(self) -> None:
        self._music.pages.close()
        self.app.scene = self._reader

    def _export(self) -> None:
        score = self._reader.score
        names = (f"{score.title} review {self._take.stem[:STAMP_LENGTH]}{f' ({n})' * (n > 1)}.pdf" for n in count(1))
        folder = platformdirs.user_documents_path()
        folder.mkdir(parents=True, exist_ok=True)
        path = next(path for name in names if not (path := folder / name).exists())
        self.app.in_background(
            "Exporting", partial(write_pdf, path, self._painted.played()), lambda _: self.app.say(f"Wrote {path}")
        )
