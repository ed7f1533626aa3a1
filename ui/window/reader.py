"""A score on the stand: the music, and one quiet bar under it."""

import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from pygame import Rect

from ...follower import State
from ...follower.sources.playback import Playback
from ...models.performance import Note
from ..library.marks import columns_of, place_of
from . import menus, takes
from .bar import bar_area, draw_buttons, draw_signal
from .canvas import Action, Canvas
from .geometry import place_under
from .music import Music
from .pages import Pages
from .scene import Scene
from .score import Score

if TYPE_CHECKING:
    from .app import App

BUTTON_SECONDS = 4.0  # for which the buttons stay after the pointer moved
REMEMBER_AFTER = 3.0  # seconds of silence, so that the disk is never waited for in the middle of a phrase
STATES = {State.LISTENING: "Ready", State.FOLLOWING: "Following", State.UNSURE: "Looking for the place"}
SIGNS = {"loop": (("loop", -1), ("loop end", 1)), "jump": (("jump from", 1), ("jump to", -1))}


class Reader(Scene):
    def __init__(self, app: "App", score: Score) -> None:
        super().__init__(app)
        self.score, self.frozen = score, False
        self.music = Music(Pages(score.document, app.inputs.deliver))
        self._asking: list[str] = []  # for bars to be picked
        self._picked: list[int] = []
        self._when_picked: Callable[..., object] = print
        self._remembered = score.place
        self.commands: dict[str, tuple[str, Action]] = {  # by key: a button's label, if it has one, and the action
            "o": ("Scores", app.show_start),
            "c": ("Contents", partial(menus.contents, self)),
            "m": ("Marks", partial(menus.marks, self)),
            "v": ("View", partial(menus.view, app)),
            "i": ("Input", partial(menus.instrument, app)),
            "t": ("Takes", partial(takes.menu, self)),
            "f": ("Freeze", self.toggle_freeze),
            "h": ("Help", partial(menus.keys, app)),
            "g": ("", partial(menus.go_to_page, self)),
            "b": ("", partial(menus.toggle_bookmark, self)),
            "l": ("", partial(menus.toggle_loop, self)),
            "k": ("", partial(takes.keep, self)),
            "home": ("", partial(score.open_page, 0)),
            "end": ("", partial(score.open_page, len(score.document) - 1)),
            "]": ("", partial(self._step_bar, 1)),
            "[": ("", partial(self._step_bar, -1)),
        }

    def update(self, now: float) -> object:
        score, app = self.score, self.app
        if score.poll() and isinstance(app.inputs.source, Playback):
            app.inputs.source.start()
        if not self.frozen:
            score.stand.wait(now)
        app.trace(score.stand, now)
        if now > app.inputs.last_note + REMEMBER_AFTER and score.place != self._remembered:
            self._remembered = score.place
            score.remember_place()
        return (
            score.stand.position[:2],
            score.stand.view,
            self._status(),
            self._buttons_shown(now),
            self.music.moving(now) and now,
        )

    def hear(self, note: Note, now: float) -> None:
        if not self.frozen and not self._asking:
            self.score.stand.hear(note, now)
            self.app.trace(self.score.stand, now)

    def draw(self, canvas: Canvas, now: float) -> None:
        score, settings, bar = self.score, self.app.settings, bar_area(canvas)
        self.music.draw(canvas, Rect(0, 0, bar.width, bar.top), score.stand, settings, now)
        if score.ready:
            for mark in score.marks_of(*SIGNS):
                for column, sign in zip(columns_of(score.sheet, mark), SIGNS[mark.kind]):
                    self.music.draw_sign(canvas, score.sheet, column, *sign)
            for column in self._picked:
                self.music.draw_sign(canvas, score.sheet, column, "", -1)
            if (settings.cursor and not self.frozen) or self._asking:
                self.music.draw_cursor(canvas, score.stand)
        canvas.surface.fill(canvas.theme.desk, bar)
        if self._buttons_shown(now) or canvas.focus is not None:
            buttons = [(label, action) for label, action in self.commands.values() if label]
            turns = [("‹", partial(self.turn, -1)), ("›", partial(self.turn, 1))]
            draw_buttons(canvas, bar, [turns[0], *buttons, turns[1]], on="Freeze" * self.frozen)
            return
        inner, (text, warning) = bar.inflate(-2 * canvas.unit, 0), self._status()
        pages = "–".join(dict.fromkeys(str(pick(band.page + 1 for band in score.stand.view)) for pick in (min, max)))
        marked = "★ " * any(mark.places[0][0] == score.page for mark in score.marks_of("bookmark"))
        inner.width -= canvas.text(
            f"{marked}{pages} / {len(score.document)}   ≡", inner, canvas.theme.faint, "midright"
        ).width
        draw_signal(canvas, inner, self.app.inputs, text, warning, lit=score.stand.position.state == State.FOLLOWING)

    def press(self, key: str) -> bool:
        if self._asking and key in ("escape", "return"):
            self._asking = self._asking if key == "return" else []
            self._pick(self.score.stand.position.column)
        elif key in self.commands:
            self.commands[key][1]()
        else:
            return False
        return True

    def click(self, pixel: tuple[int, int]) -> None:
        """A bar means "I am here", and the margins turn the page."""
        sheet, window = self.score.sheet, self.app.canvas
        place = place_under(self.music.placed, pixel)
        column = sheet.column_near(*place) if place else None
        if pixel[1] >= bar_area(window).top:
            self._asking, self._picked = [], []
        elif place and column is not None and self._is_on_its_line(column, place[1], place[2]):
            bars = sheet.bars[sheet.bars["strip"] == sheet.columns["strip"][column]]
            column = min(int(bars["column"][max(bars["left"].searchsorted(place[1]) - 1, 0)]), len(sheet.columns) - 1)
            self._pick(column) if self._asking else self._move_to(column)
        elif abs(pixel[0] / window.rect.width - 0.5) > 0.25:
            self.turn(1 if pixel[0] > window.rect.centerx else -1)

    def turn(self, direction: int) -> None:
        self.score.stand.turn(direction, time.perf_counter())

    def toggle_freeze(self) -> None:
        self.frozen = not self.frozen

    def ask_for_bars(self, questions: list[str], then: Callable[..., object]) -> None:
        """Call `then` with the first column of each bar that the user picks."""
        self.app.panel = None
        if self.score.ready:
            self._asking, self._picked, self._when_picked = questions, [], then

    def bar_place(self, column: int, *, end: bool = False) -> tuple[int, float, float]:
        """The place of the first or the last column of a column's bar."""
        bars = self.score.sheet.columns["bar"]
        return place_of(self.score.sheet, int(bars.searchsorted(bars[column] + end)) - end)

    def close(self) -> None:
        self.score.reading.close()
        self.music.pages.close()
        self.score.remember_place()

    def _is_on_its_line(self, column: int, x: float, y: float) -> bool:
        strip = self.score.sheet.strips[self.score.sheet.columns["strip"][column]]
        return strip["left"] <= x <= strip["right"] and strip["above"] <= y <= strip["below"]

    def _move_to(self, column: int) -> None:
        if self.score.within and column not in self.score.within:
            self.app.say("Following is held to a loop or a piece. Let go of it in Marks")
        else:
            self.score.stand.move_to(column)

    def _step_bar(self, direction: int) -> None:
        if self.score.ready:
            bars, column = self.score.sheet.columns["bar"], self.score.stand.position.column
            other = int(bars.searchsorted(bars[column] + 1)) if direction > 0 else column - 1
            self._move_to(int(bars.searchsorted(bars[min(max(other, 0), len(bars) - 1)])))

    def _pick(self, column: int) -> None:
        self._picked = [*self._picked, column] if self._asking else []
        if self._asking and len(self._picked) == len(self._asking):
            picked, self._asking, self._picked = self._picked, [], []
            self._when_picked(*picked)

    def _buttons_shown(self, now: float) -> bool:
        pointed = self.app.pointed
        return (
            now < pointed + BUTTON_SECONDS
            and pointed > self.app.inputs.last_note
            and not self._asking
            and not self.app.notice
        )

    def _status(self) -> tuple[str, bool]:
        """What the bar says, and whether it is a warning."""
        score, source = self.score, self.app.inputs.source
        if self._asking:
            return f"{self._asking[len(self._picked)]}, or use [ ] and Enter. Esc cancels", True
        if problem := self.app.notice or score.reading.failure or self.music.pages.failure:
            return problem, True
        if not score.ready:
            return score.reading.progress, False
        if self.frozen:
            return "Frozen: pages turn only by hand", True
        if source.trouble:
            return source.status, True
        held = " in the loop" if score.marks_of("loop") else " in one piece" if score.within else ""
        shift = f"  ·  keyboard {self.app.settings.transposition:+}" * bool(self.app.settings.transposition)
        return f"{STATES[score.stand.position.state]}{held}  ·  {source.status}{shift}", False
