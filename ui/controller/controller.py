"""The controller. The window, `--headless`, the demo's pictures and the tests all drive this one object."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np

from ...follower.layout.geometry import LayoutKind, Shape
from ...follower.position import Position
from ...follower.sources.source import Heard
from ...models.errors import LeafturnError, PasswordNeededError, describe, printable
from ...models.performance import Performance
from ...offline.scores.opening import open_document
from ...offline.scores.pages.document import Document
from ..library.settings import SETTING_NAMES
from ..library.store import Store
from . import commands
from .commands import Command, Show, Topic
from .host import Host
from .instrument.pedals import Switches, taught_command
from .menus.general import general_menu
from .scenes.review import PaintedTake, ReviewScene, paint_take
from .scenes.scene import Scene
from .scenes.score import ScoreScene
from .scenes.start import StartScene
from .session import ScreenState, Session, Trace
from .snapshot import Menu, Prompt, Snapshot

AWAKE_SECONDS = 300.0  # after the last note, for which a screen may not sleep
ZOOM_STEP = 0.1
LEAST_ZOOM = 0.3
MOST_ZOOM = 1.0


class Controller:
    """All that the app does. It draws nothing, has no clock or thread, and is called from one thread only.

    In go `handle` (a screen's command), `hear` (the instrument) and `tick` (the time). Out comes a `snapshot` for
    each screen. All screens share the score, the follower and the settings; each has its own turner and menu.
    Every `now` is in seconds on the clock of the notes, and never goes back.

    Args:
        store: What the user has stored.
        host: Does the slow work and opens the devices.
        now: The present.
        trace: Is given each point of the first screen's trace.
        raise_errors: Raise what goes wrong. By default it is shown as a notice, and the music stays on the stand.
    """

    def __init__(
        self, store: Store, host: Host, now: float, *, trace: Trace | None = None, raise_errors: bool = False
    ) -> None:
        self._session = Session(store, host, now, trace)
        self._raise_errors = raise_errors
        self._scene: Scene = StartScene(self._session)
        self._switches = Switches()
        self._last_used: str | None = None  # the screen that a pedal turns

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Let go of the instrument, and store the sitting and where the score was left."""
        self._session.close()
        self._scene.close()

    @property
    def document(self) -> Document | None:
        """The pages that the snapshots' bands are cut from."""
        return self._scene.document

    @property
    def position(self) -> Position | None:
        """The follower's answer, while a score that has been read is on the screens."""
        return self._scene.position

    def set_screen(self, name: str, shape: Shape) -> None:
        """Add a screen, or give one another shape."""
        screens = self._session.screens
        if name not in screens:
            screens[name] = ScreenState(name, shape, pointed=self._session.now)
        screens[name].shape = shape
        self._scene.fit_screens()

    def remove_screen(self, name: str) -> None:
        del self._session.screens[name]
        if self._last_used == name:
            self._last_used = None
        self._scene.fit_screens()

    def snapshot(self, name: str) -> Snapshot:
        """What a screen should show. Asking changes nothing."""
        session = self._session
        screen = session.screens[name]
        return Snapshot(
            title=printable(self._scene.title),
            scene=self._scene.snapshot(screen),
            panel=screen.panel,
            night=session.settings.night,
            full_screen=screen.full_screen,
            awake=session.now < session.instrument.last_note + AWAKE_SECONDS,
        )

    def handle(self, name: str, command: Command, now: float) -> None:
        """Carry out a command from the screen with this name."""
        self._session.now = now
        screen = self._session.screens[name]
        if isinstance(command, commands.ShowButtons):
            screen.pointed = now
            return
        self._last_used = name
        with self._reporting():
            self._carry_out(screen, command)
        with self._reporting():
            self._remake_menus(but=screen if isinstance(command, Show) else None)

    def hear(self, heard: Heard, now: float) -> None:
        """Take in a note, or any other message of a keyboard."""
        session = self._session
        session.now = now
        with self._reporting():
            if heard.message is not None and self._is_pedal(heard):
                return
            if note := session.instrument.take_in(heard, session.settings.transposition, now):
                self._scene.hear(note)

    def tick(self, now: float) -> None:
        """Let time pass, and take up the work that has been finished. Call it some tens of times a second."""
        self._session.now = now
        with self._reporting():
            self._session.tick()
        with self._reporting():
            self._scene.tick()

    def show_score(self, document: Document, paths: Sequence[Path]) -> None:
        """Put a document that is already open on the stand, as `Open` does. `paths` are how the user named it."""
        self._change_scene(ScoreScene(self._session, document, paths))

    def play(self, performance: Performance, name: str, sound: np.ndarray | None = None) -> None:
        """Listen to a performance in place of the instrument, from when the score is read until it is closed."""
        self._session.instrument.use_replay(performance, name, sound)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self._raise_errors:
                raise
            self._session.say(describe(error))

    def _carry_out(self, screen: ScreenState, command: Command) -> None:
        session = self._session
        match command:
            case Show():
                self._show(screen, command)
            case commands.Choose(row=row):
                self._choose(screen, row)
            case commands.Answer(text=text):
                self._answer(screen, text)
            case commands.Cancel():
                self._cancel(screen)
            case commands.ToggleFullScreen():
                screen.full_screen = not screen.full_screen
            case commands.Set(name=name, value=value):
                self._set(name, value)
            case commands.Toggle(name=name):
                self._set(name, not getattr(session.settings, name, None))
            case commands.Zoom(direction=direction):
                self._zoom(screen, direction)
            case commands.UseKeyboard(name=name):
                self._use_keyboard(name)
            case commands.UseMicrophone(name=name):
                session.instrument.use_microphone(name)
            case commands.ShowStart():
                self._change_scene(StartScene(session))
            case commands.Open():
                self._open(screen, command)
            case commands.PlayDemo():
                self._play_demo()
            case commands.ReviewTake():
                self._review(screen, command)
            case _:
                self._scene.handle(screen, command)

    # Menus and prompts

    def _show(self, screen: ScreenState, show: Show) -> None:
        screen.show(general_menu(self._session, screen, show) or self._scene.menu(screen, show), show)

    def _remake_menus(self, but: ScreenState | None = None) -> None:
        for screen in self._session.screens.values():
            if screen.showing and screen is not but:
                self._show(screen, screen.showing)

    def _choose(self, screen: ScreenState, row: int) -> None:
        rows = screen.panel.rows if isinstance(screen.panel, Menu) else ()
        if 0 <= row < len(rows) and (command := rows[row].command):
            self._carry_out(screen, command)

    def _answer(self, screen: ScreenState, text: str) -> None:
        prompt = screen.panel
        if not isinstance(prompt, Prompt):
            return
        screen.close_panel()
        if isinstance(prompt.command, commands.Open):
            self._carry_out(screen, replace(prompt.command, password=text))
        elif text.isdecimal():
            self._carry_out(screen, replace(prompt.command, page=int(text) - 1))

    def _cancel(self, screen: ScreenState) -> None:
        if screen.panel:
            screen.close_panel()
        elif isinstance(self._scene, ReviewScene):
            self._scene = self._scene.score_scene
            self._scene.fit_screens()
        elif not self._scene.cancel():
            screen.full_screen = False

    # Settings and the instrument

    def _set(self, name: str, value: object) -> None:
        """It is stored last, so that it takes effect even on a full disk."""
        session = self._session
        if name not in SETTING_NAMES:
            raise LeafturnError(f"There is no setting called '{name}'.")
        session.settings = replace(session.settings, **{name: value})
        self._scene.fit_screens()
        if name in ("midi", "thru"):
            self._use_keyboard()
        session.store.set(name, value, session.score_key)

    def _zoom(self, screen: ScreenState, direction: int) -> None:
        """Whole pages are as large as they can be, so anything larger or smaller scrolls."""
        settings = self._session.settings
        filled = self._scene.width_filled(screen)
        if filled is None:
            return
        zoom = settings.zoom if settings.layout == LayoutKind.SCROLL else filled
        self._set("zoom", round(min(max(zoom + direction * ZOOM_STEP, LEAST_ZOOM), MOST_ZOOM), 2))
        self._set("layout", LayoutKind.SCROLL)

    def _use_keyboard(self, name: str | None = None) -> None:
        settings = self._session.settings
        self._session.instrument.use_keyboard(name or settings.midi, settings.thru)

    def _is_pedal(self, heard: Heard) -> bool:
        """Learn or obey a pedal. What a taught one sends is not playing."""
        switch = self._switches.read(heard.message)
        if switch is None:
            return False
        for screen in self._session.screens.values():
            if switch.pressed and screen.showing and screen.showing.topic == Topic.TEACH:
                self._set(screen.showing.subject, switch.name)
                screen.showing = Show(Topic.INPUT)
                self._remake_menus()
                return True
        command = taught_command(switch, self._session.settings)
        if command and switch.pressed:
            self._scene.pedal(self._last_used, command)
        return command is not None

    # Changing the scene

    def _change_scene(self, scene: Scene) -> None:
        session = self._session
        with self._reporting():
            self._scene.close()
        self._scene = scene
        for screen in session.screens.values():
            screen.close_panel()
            screen.pointed = session.now
        if scene.document is None:
            session.play_from(None)
        if session.instrument.replaying:
            self._use_keyboard()

    def _open(self, screen: ScreenState, command: commands.Open) -> None:
        paths = [Path(path) for path in command.paths]

        def open_unless_locked() -> Document | None:
            try:
                document = open_document(paths, password=command.password)
            except PasswordNeededError:
                return None
            _ = document.content_key  # hashing a thick book is slow too
            return document

        def show(document: Document | None) -> None:
            if document is not None:
                self.show_score(document, paths)
                return
            asking = "Password" if command.password is None else "Wrong password"
            screen.show(Prompt(f"{asking} for {paths[0].name}", commands.Open(command.paths)))

        screen.close_panel()
        self._session.in_background("Opening", open_unless_locked, show)

    def _play_demo(self) -> None:
        from ..demo import Demo, prepare_demo  # its libraries are slow to load

        def play(demo: Demo) -> None:
            self.show_score(open_document(demo.score), [demo.score])
            self.play(demo.performance, "the demo", demo.sound)

        self._session.in_background("Engraving the demo", prepare_demo, play)

    def _review(self, screen: ScreenState, command: commands.ReviewTake) -> None:
        scene = self._scene
        if not isinstance(scene, ScoreScene) or not scene.score.ready:
            return
        take = scene.score.take(command.take)

        def show(painted: PaintedTake) -> None:
            if self._scene is scene:
                self._scene = ReviewScene(self._session, scene, painted)

        screen.close_panel()
        self._session.in_background("Reviewing the take", lambda: paint_take(scene.score, take, command.method), show)
