"""The window and its loop: notes and events in, one scene and perhaps a panel out."""

import json
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from string import ascii_lowercase
from typing import Any, TextIO, TypeVar

import pygame
from natsort import natsorted, ns

from ...follower import Stand
from ...follower.sources.playback import Playback
from ...follower.sources.source import Heard
from ...models.errors import PasswordNeededError, describe, printable
from ...offline import open_document
from ...offline.scores.pages.document import Document
from ..library.store import Store
from . import menus
from .canvas import DAY, NIGHT, Action, Canvas
from .display import Display, speaker
from .inputs import PEDALS, Inputs, switch_name
from .panels import Menu, Panel, Prompt, Row
from .reader import Reader
from .scene import Scene
from .score import Score
from .start import Start

T = TypeVar("T")
POLL_SECONDS = 0.025  # for the mouse and the keys; a note wakes the loop at once
NOTICE_SECONDS = 5.0
AWAKE_SECONDS = 300.0  # after the last note, for which the screen may not sleep
WHEEL_SECONDS = 0.3  # a touchpad sends many events for one stroke
FORWARD, BACK = ("right", "down", "page down", "space"), ("left", "up", "page up")
ZOOM_STEP = 0.1


class App:
    def __init__(self, display: Display, store: Store, device: str | None = None, trace: TextIO | None = None) -> None:
        self.display, self.store, self.settings = display, store, store.settings()
        self._device, self._trace, self._began = device, trace, time.perf_counter()
        self.inputs, self.scene = Inputs(), Scene(self)
        self.panel: Panel | None = None
        self.canvas = Canvas(display.surface, DAY)
        self.running, self.notice, self.pointed = True, "", time.perf_counter()
        self._notice_ends, self._wheeled = 0.0, 0.0
        self._focus: int | None = None
        self._teaching: tuple[str, Panel] | None = None
        self._dropped: list[Path] = []
        self._worker = ThreadPoolExecutor(1)
        self._jobs: list[tuple[Future, Callable[[Any], object]]] = []
        self._drawn: object = None

    def run(self) -> None:
        try:
            while self.running:
                self.step()
        finally:
            self.display.window.hide()
            self.inputs.source.close()
            self._worker.shutdown(cancel_futures=True)
            self.scene.close()

    def step(self) -> None:
        changed = False
        for heard in self.inputs.wait(POLL_SECONDS):
            changed |= heard is None or self._guarded(partial(self._hear, heard)) is True
        for event in pygame.event.get():
            self._guarded(partial(self._handle, event))
            changed |= event.type != pygame.MOUSEMOTION
        for job in [job for job in self._jobs if job[0].done()]:
            self._jobs.remove(job)
            self.notice, changed = "", True
            self._guarded(lambda job=job: job[1](job[0].result()))
        now = time.perf_counter()
        self.notice = self.notice if now < self._notice_ends or self._jobs else ""
        self.display.keep_awake(now < self.inputs.last_note + AWAKE_SECONDS)
        state = (
            self._guarded(partial(self.scene.update, now)),
            self.notice,
            round(12 * (self.inputs.source.level or 0)),
        )
        if changed or state != self._drawn:
            self._drawn = state
            self._draw(now)

    def open(self, paths: Sequence[Path], password: str | None = None) -> None:
        def opened() -> Document | None:
            with suppress(PasswordNeededError):
                document = open_document(paths, password=password)
                _ = document.content_key
                return document
            return None

        def show(document: Document | None) -> None:
            if document is None:
                self.ask_password(paths, wrong=password is not None)
            else:
                self.read(document, paths)

        self.panel = None
        self.in_background("Opening", opened, show)

    def ask_password(self, paths: Sequence[Path], *, wrong: bool = False) -> None:
        self.show(Prompt(f"{'Wrong password' if wrong else 'Password'} for {paths[0].name}", partial(self.open, paths)))

    def read(self, document: Document, paths: Sequence[Path]) -> None:
        score = Score(document, paths, self.store, self._device, self.inputs.deliver)
        self._change_scene(Reader(self, score), f"{score.title} – leafturn")

    def show_start(self) -> None:
        self._change_scene(Start(self), "leafturn")

    def play_demo(self) -> None:
        from ..demo import Demo, prepare_demo

        def play(demo: Demo) -> None:
            self.read(open_document(demo.score), [demo.score])
            self.inputs.use(Playback(self.inputs.deliver, demo.performance, "the demo", speaker(demo.sound)))

        self.in_background("Engraving the demo", prepare_demo, play)

    def show(self, panel: Panel) -> None:
        self.panel, self._focus = panel, None if self._focus is None else 0

    def say(self, text: str) -> None:
        self.notice, self._notice_ends = text, time.perf_counter() + NOTICE_SECONDS

    def in_background(self, doing: str, work: Callable[[], T], then: Callable[[T], object]) -> None:
        self.say(doing + "…")
        self._jobs.append((self._worker.submit(work), then))

    def set(self, name: str, value: object) -> None:
        self.settings = replace(self.settings, **{name: value})
        self.store.set(name, value)

    def toggle(self, name: str) -> None:
        self.set(name, not getattr(self.settings, name))

    def zoom(self, direction: int) -> None:
        """Whole pages are as large as they can be, so anything larger or smaller scrolls."""
        if self.settings.layout != "scroll" and isinstance(self.scene, Reader) and self.scene.music.placed:
            self.set("zoom", self.scene.music.placed[0].shown.width / self.canvas.rect.width)
        self.set("layout", "scroll")
        self.set("zoom", round(min(max(self.settings.zoom + direction * ZOOM_STEP, 0.3), 1.0), 2))

    def teach(self, setting: str) -> None:
        panel = Menu(PEDALS[setting], lambda: [Row("Press the MIDI pedal, button or key that should do this.")])
        self.show(panel)
        self._teaching = (setting, panel)

    def trace(self, stand: Stand, now: float) -> None:
        began = getattr(self.inputs.source, "began", self._began) or now  # a replay has its file's clock
        if self._trace and (point := stand.news(max(now - began, 0))):
            print(json.dumps(point), file=self._trace, flush=True)

    def _change_scene(self, scene: Scene, title: str) -> None:
        old = self.scene
        self._guarded(old.close)
        self.scene, self.panel, self._focus, self.pointed = scene, None, None, time.perf_counter()
        self.display.window.title = printable(title)
        self.inputs.start_take()
        if isinstance(self.inputs.source, Playback):
            self.inputs.use_keyboard(self.settings.midi, self.settings.thru)

    def _guarded(self, action: Action) -> object:
        """Whatever goes wrong is told to the user, and the music stays on the stand."""
        try:
            return action()
        except Exception as error:
            self.say(describe(error))
            return None

    def _hear(self, heard: Heard) -> bool:
        """Whether it was a command, and not playing."""
        settings, message = self.settings, heard.message
        pressed = message is not None and self.inputs.pressed(message)
        if pressed and self._teaching and self.panel is self._teaching[1]:
            self.set(self._teaching[0], pressed)
            menus.instrument(self)
            return True
        taught = {getattr(settings, name): name for name in PEDALS}
        if message is not None and (name := switch_name(message)) and name in taught:
            if pressed and taught[name] == "pedal_freeze":
                self.scene.press("f")
            elif pressed:
                self.scene.turn(1 if taught[name] == "pedal_next" else -1)
            return bool(pressed)
        self.inputs.note_down(heard, settings)
        shift = settings.transposition if message is not None else 0
        if heard.note and 0 <= heard.note.pitch - shift < 128:
            self.scene.hear(heard.note._replace(pitch=heard.note.pitch - shift), time.perf_counter())
        return False

    def _handle(self, event: pygame.Event) -> None:
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self.running = False
        elif self.panel and self.panel.handle(event):
            return
        elif event.type == pygame.KEYDOWN:
            self._press(pygame.key.name(event.key), event)
        elif event.type == pygame.MOUSEMOTION:
            self.pointed = time.perf_counter()
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._click(self.display.pixel(event.pos))
        elif event.type == pygame.MOUSEWHEEL and event.y and time.perf_counter() > self._wheeled + WHEEL_SECONDS:
            self._wheeled = time.perf_counter()
            self.scene.turn(-1 if event.y > 0 else 1)
        elif event.type == pygame.DROPFILE:
            self._dropped.append(Path(event.file))
        elif event.type == pygame.DROPCOMPLETE and self._dropped:
            paths, self._dropped = natsorted(self._dropped, alg=ns.PATH | ns.IGNORECASE), []
            self.open(paths)

    def _click(self, pixel: tuple[int, int]) -> None:
        self._focus, self.pointed = None, time.perf_counter()
        if actions := [action for area, action in self.canvas.targets if area.collidepoint(pixel)]:
            actions[-1]()
        elif not self.panel:
            self.scene.click(pixel)
        elif not self.panel.card.collidepoint(pixel):
            self.panel = None

    def _press(self, key: str, event: pygame.Event) -> None:
        targets, symbol = self.canvas.targets, getattr(event, "unicode", "")
        key = symbol if symbol and symbol in "[]+=-?" else key  # these are on other keys in other countries
        if not (key and key.isascii()) and pygame.KSCAN_A <= event.scancode <= pygame.KSCAN_Z:
            key = ascii_lowercase[event.scancode - pygame.KSCAN_A]  # a Greek or Cyrillic layout has no such letters
        if key == "q" and event.mod & (pygame.KMOD_CTRL | pygame.KMOD_META):
            self.running = False
        elif key == "tab" or (self.panel and key in ("up", "down")):
            step = -1 if key == "up" or event.mod & pygame.KMOD_SHIFT else 1
            self._focus = 0 if self._focus is None else (self._focus + step) % max(len(targets), 1)
        elif key in ("return", "enter") and self._focus is not None and self._focus < len(targets):
            targets[self._focus][1]()
            self._focus = self._focus if self.panel else None
        elif key == "escape" and (self.panel or self._focus is not None):
            self.panel = self._focus = None
        elif self.panel or self.scene.press(key):
            return
        elif key in FORWARD or key in BACK:
            self.scene.turn(1 if key in FORWARD else -1)
        elif key in ("+", "=", "-"):
            self.zoom(-1 if key == "-" else 1)
        elif key == "n":
            self.toggle("night")
        elif key == "f11" or (key == "escape" and self.display.full_screen):
            self.display.toggle_full_screen()
        elif key in ("h", "?", "f1"):
            menus.keys(self)

    def _draw(self, now: float) -> None:
        theme = NIGHT if self.settings.night else DAY
        self.canvas = Canvas(self.display.surface, theme, None if self.panel else self._focus)
        self.scene.draw(self.canvas, now)
        if self.panel:
            self.canvas = Canvas(self.display.surface, theme, self._focus)
            self.panel.draw(self.canvas, partial(setattr, self, "panel", None))
        self.display.window.flip()
