"""The start screen: recent scores, opening a file, the demo, and the choice of instrument."""

import os
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pygame
from natsort import natsorted, ns
from PIL import Image
from pygame import Rect, Surface

from ...models.errors import LeafturnError
from ...offline.files.kinds import PICTURES, SCORES
from ...offline.files.writing import replacing
from ...offline.scores.cache import cache_folder
from ...offline.scores.opening import open_document
from ..library.store import Recent
from . import menus
from .bar import blinking, draw_signal
from .canvas import Canvas
from .pages import surface_of
from .panels import Menu, Row
from .scene import Scene
from .score import title_of

if TYPE_CHECKING:
    from .app import App

THUMBNAIL_HEIGHT = 700
MOST_RECENT = 60


class Start(Scene):
    def __init__(self, app: "App") -> None:
        super().__init__(app)
        self._recent = [score for score in app.store.recent()[:MOST_RECENT] if all(map(os.path.exists, score.paths))]
        self._thumbnails: dict[str, Surface] = {}
        self._first, self._room, self._closed = 0, 1, False
        self._thread = threading.Thread(target=self._load_thumbnails, daemon=True)
        self._thread.start()

    def update(self, now: float) -> object:
        return len(self._thumbnails), blinking(self.app.inputs), self.app.inputs.source.status

    def draw(self, canvas: Canvas, now: float) -> None:
        app, unit, theme = self.app, canvas.unit, canvas.theme
        canvas.surface.fill(theme.desk)
        area = canvas.rect.inflate(-max(4 * unit, canvas.rect.width - 84 * unit), -4 * unit)

        def line(top: float, height: float) -> Rect:
            return Rect(area.left, area.top + round(top * unit), area.width, round(height * unit))

        canvas.text("leafturn", line(0, 3), scale=2.4)
        canvas.text(
            app.notice or "Open a score, or drop one here. Then play, and the pages turn.",
            line(3.3, 2),
            theme.warning if app.notice else theme.faint,
        )
        listening = app.inputs.microphone is not None
        buttons = [
            ("Open…", partial(self.browse, None), False),
            ("Demo", app.play_demo, False),
            ("Keyboard", lambda: app.inputs.use_keyboard(app.settings.midi, app.settings.thru), not listening),
            ("Microphone", partial(app.inputs.use_microphone, ""), listening),
            ("Input…", partial(menus.instrument, app), False),
        ]
        width = min(11 * unit, area.width // len(buttons))
        for index, (label, action, on) in enumerate(buttons):
            canvas.button(
                label, Rect(area.left + index * width, line(6, 3).top, width - unit // 2, 3 * unit), action, on=on
            )
        source = app.inputs.source
        heard = "  ·  notes are arriving" if now < app.inputs.last_note + 5 else "  ·  play a note to try it"
        draw_signal(
            canvas,
            line(9.6, 2),
            app.inputs,
            source.status + heard * (not source.trouble),
            source.trouble,
            lit=blinking(app.inputs),
        )
        if self._recent:
            canvas.text("Recent", line(12.6, 2), scale=1.2)
            self._draw_recent(canvas, line(15.4, area.height / unit - 15.4))

    def press(self, key: str) -> bool:
        if key == "o":
            self.browse(None)
        return key == "o"

    def turn(self, direction: int) -> None:
        if 0 <= self._first + direction * self._room < len(self._recent) or direction < 0:
            self._first = max(self._first + direction * self._room, 0)

    def browse(self, folder: Path | None) -> None:
        folder = folder or (self._recent[0].paths[0].parent if self._recent else Path.home())
        entries = natsorted(
            (path for path in folder.iterdir() if not path.name.startswith(".")), alg=ns.PATH | ns.IGNORECASE
        )
        rows = [Row("↑  Up", partial(self.browse, folder.parent))] * (folder != folder.parent)
        if sum(path.suffix.lower() in PICTURES for path in entries) > 1:
            rows.append(Row("All these pictures as one score", partial(self.app.open, [folder])))
        rows += [Row(path.name, partial(self.app.open, [path])) for path in entries if path.suffix.lower() in SCORES]
        rows += [Row(path.name, partial(self.browse, path), "Folder") for path in entries if os.path.isdir(path)]
        self.app.show(Menu(str(folder), lambda: rows))

    def close(self) -> None:
        self._closed = True
        self._thread.join()

    def _draw_recent(self, canvas: Canvas, area: Rect) -> None:
        unit = canvas.unit
        across, down = max(area.width // (12 * unit), 1), max(area.height // (15 * unit), 1)
        width, height = area.width // across, min(area.height // down, 19 * unit)
        self._room = across * down
        for index, score in enumerate(self._recent[self._first : self._first + self._room]):
            card = Rect(
                area.left + index % across * width, area.top + index // across * height, width - unit, height - unit
            )
            picture = Rect(card.topleft, (card.width, max(card.height - 2 * unit, 1)))
            canvas.box(picture, (255, 255, 255))
            if thumbnail := self._thumbnails.get(score.key):
                fitted = thumbnail.get_rect().fit(picture.inflate(-unit // 2, -unit // 2))
                canvas.surface.blit(pygame.transform.smoothscale(thumbnail, fitted.size), fitted)
            if self.app.settings.night:
                canvas.wash(picture, (0, 0, 0), 0.45)
            canvas.text(
                title_of(score.paths), Rect(picture.bottomleft, (card.width, 2 * unit)), anchor="center", scale=0.85
            )
            canvas.target(card, partial(self.app.open, score.paths))
        for side, label in enumerate("‹›" if len(self._recent) > self._room else ""):
            place = Rect(area.right - (8 - 3.5 * side) * unit, area.top - 3 * unit, 3 * unit, 2.4 * unit)
            canvas.button(label, place, partial(self.turn, 2 * side - 1))

    def _load_thumbnails(self) -> None:
        for score in self._recent:
            if self._closed:
                return
            with suppress(LeafturnError, OSError, MemoryError):  # a locked score keeps its pages to itself
                self._thumbnails[score.key] = surface_of(_thumbnail(score))


def _thumbnail(score: Recent) -> Image.Image:
    path = cache_folder() / "thumbnails" / f"{score.key}.png"
    with suppress(Exception), Image.open(path, formats=["PNG"]) as cached:  # damage raises many types
        return cached.convert("RGB")
    image = open_document(score.paths).render(0, THUMBNAIL_HEIGHT)
    with suppress(LeafturnError, OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as partial_path:
            image.save(partial_path)
    return image
