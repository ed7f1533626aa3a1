"""The controller. The window, `--headless`, the demo's pictures and the tests all drive this one object."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Self

from ...follower.layout.geometry import LayoutKind, Shape
from ...follower.position import Position
from ...follower.sources.source import Heard
from ...models.errors import LeafturnError, describe, printable
from ...models.performance import Performance
from ...offline.scores.pages.document import Document
from ..library.devices import Device
from ..library.marks import Place
from ..library.settings import SETTING_NAMES
from ..library.store import Store
from . import commands, remote
from .commands import Command, Show, Topic
from .found import FoundScores
from .host import Host
from .instrument.pedals import Switches, taught_command
from .menus.general import general_menu
from .menus.tablet import tablet_menu
from .pencil.commands import PencilCommand
from .pencil.pencil import Pencil
from .scenes.scene import Export, Render, Scene
from .score.leafing import Leafing
from .session import ScreenState, Session, Trace
from .sharing import Sharing
from .snapshot import Menu, Picture, Prompt, ScoreSnapshot, Snapshot
from .stage import Stage

AWAKE_SECONDS = 300.0  # after the last note, for which a screen may not sleep
DEVICE_AWAKE_SECONDS = 1800.0  # also after a touch: a tablet that has slept must be unlocked
ZOOM_STEP = 0.1
LEAST_ZOOM = 0.3
MOST_ZOOM = 1.0
MOST_DIGITS = 6  # of a number that is typed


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
        name_scores: Each point has the `score` that it is in, as a path. The library is traced too, with None.
        raise_errors: Raise what goes wrong. By default it is shown as a notice, and the music stays on the stand.
    """

    def __init__(
        self,
        store: Store,
        host: Host,
        now: float,
        *,
        trace: Trace | None = None,
        name_scores: bool = False,
        raise_errors: bool = False,
    ) -> None:
        self._session = Session(store, host, now, self._naming_scores(trace) if trace and name_scores else trace)
        self._raise_errors = raise_errors
        self._stage = Stage(self._session, trace_library=name_scores)
        self._found = FoundScores(self._session, self._stage)
        self.sharing = Sharing(self._session)
        self._pencil = Pencil(self._session, self._stage)
        self._catalogue = self._session.library.catalogue  # that the menus were made from
        self._switches = Switches()
        self._last_used: str | None = None  # the screen that a pedal turns
        self._stage.trace()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Let go of the instrument, and store where the score was left."""
        try:
            self._pencil.close()
            self._scene.close()
        finally:
            self._session.close()

    @property
    def document(self) -> Document | None:
        """The pages that the snapshots' bands are cut from."""
        return self._scene.document

    @property
    def position(self) -> Position | None:
        """The follower's answer, while a score that has been read is on the screens."""
        return self._scene.position

    @property
    def busy(self) -> bool:
        """Whether the library is still being read or indexed, or a find is being confirmed."""
        return self._session.library.busy or self._found.busy

    @property
    def sounding(self) -> bool:
        """Whether a take is being played back, so that the cursor goes by the clock."""
        return self._scene.sounding

    def picture(self, picture: Picture) -> Render:
        """What renders one of the present snapshots' pictures."""
        return self._scene.picture(picture)

    def leafing(self, name: str) -> Leafing | None:
        """What a screen would show if it were turned by hand."""
        screen = self._session.screens[name]
        leafing = self._scene.leafing(screen)
        return self._pencil.leafing(screen, leafing) if leafing else None

    def export(self) -> Export | None:
        """What writes the review that is up, or else a copy of the open score with its pencil marks."""
        return self._scene.export() or self._pencil.export()

    def set_screen(self, name: str, shape: Shape, device: Device | None = None) -> None:
        """Add a screen, or give one another shape. One on a paired `device` may do only what `remote` allows."""
        screens = self._session.screens
        if name not in screens:
            screens[name] = ScreenState(name, shape, pointed=self._session.now)
            if device:
                screens[name].device = device.id
                screens[name].own_settings = dict(device.settings)
        screens[name].shape = shape
        self._scene.fit_screens()

    def remove_screen(self, name: str) -> None:
        del self._session.screens[name]
        if self._last_used == name:
            self._last_used = None
        self._scene.fit_screens()

    def snapshot(self, name: str) -> Snapshot:
        """What a screen should show. Asking changes nothing. A device is sent what `remote.for_device` leaves."""
        session = self._session
        screen = session.screens[name]
        scene = self._scene.snapshot(screen)
        if isinstance(scene, ScoreSnapshot) and (offer := self._found.offer):
            scene = scene._replace(offer=offer)
        snapshot = Snapshot(
            title=printable(self._scene.title),
            scene=scene,
            panel=screen.panel,
            night=session.settings.night,
            full_screen=screen.full_screen,
            awake=self._scene.keeps_awake or session.now < self._awake_until(screen),
        )
        return self._pencil.on(screen, snapshot)

    def handle(self, name: str, command: Command, now: float) -> None:
        """Carry out a command from the screen with this name."""
        self._session.now = now
        screen = self._session.screens[name]
        screen.used = now
        if isinstance(command, commands.ShowButtons):
            screen.pointed = now
            screen.pointed_in_playing = self._session.playing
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
                self._found.hear(note)

    def tick(self, now: float) -> None:
        """Let time pass, and take up the work that has been finished. Call it often."""
        self._session.now = now
        with self._reporting():
            self._session.tick()
        with self._reporting():
            self._take_up_catalogue()
            self._found.tick()
            if self.sharing.tick():
                self._remake_menus()
        with self._reporting():
            if self._at_library and self._session.instrument.replaying and not self.busy:
                self._session.instrument.start_replay(now)
            self._scene.tick()
        with self._reporting():
            self._pencil.tick()

    def show_score(self, document: Document, paths: Sequence[Path], at: Place | None = None) -> None:
        """Put a document that is already open on the stand, as `Open` does. `paths` are how the user named it."""
        self._stage.show_score(document, paths, at)

    def play(self, performance: Performance, name: str) -> None:
        """Listen to a performance in place of the instrument, once it can be followed, until another is opened."""
        self._session.instrument.use_replay(performance, name)

    def listen(self, command: commands.UseKeyboard | commands.UseMicrophone) -> None:
        """For a computer that has no screen of its own to send this from."""
        if isinstance(command, commands.UseMicrophone):
            self._session.instrument.use_microphone(command.name)
        else:
            self._use_keyboard(command.name)

    @property
    def _scene(self) -> Scene:
        return self._stage.scene

    @property
    def _at_library(self) -> bool:
        return self._scene is self._stage.library

    def _awake_until(self, screen: ScreenState) -> float:
        last_note = self._session.instrument.last_note
        if screen.device is None:
            return last_note + AWAKE_SECONDS
        return max(last_note, screen.pointed, screen.used) + DEVICE_AWAKE_SECONDS

    def _naming_scores(self, trace: Trace) -> Trace:
        return lambda point: trace({**point, "score": str(score.paths[0]) if (score := self._stage.score) else None})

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
        if (screen.device is not None and not remote.allowed(command)) or self.sharing.handle(screen, command):
            return
        self._pencil.before(screen, command)
        match command:
            case Show():
                self._show(screen, command)
            case PencilCommand():
                self._pencil.handle(screen, command)
            case commands.Choose(row=row):
                self._choose(screen, row)
            case commands.Answer(text=text):
                self._answer(screen, text)
            case commands.Cancel():
                self._cancel(screen)
            case commands.ToggleFullScreen():
                screen.full_screen = not screen.full_screen
            case commands.Set(name=name, value=value):
                self._set_on(screen, name, value)
            case commands.Toggle(name=name):
                self._set_on(screen, name, not getattr(session.settings_on(screen), name, None))
            case commands.Zoom(direction=direction):
                self._zoom(screen, direction)
            case commands.UseKeyboard() | commands.UseMicrophone():
                self.listen(command)
            case commands.GoBack():
                self._found.go_back()
            case _:
                self._stage.handle(screen, command)

    # Menus and prompts

    def _show(self, screen: ScreenState, show: Show) -> None:
        if show.topic == Topic.TABLET:
            screen.show(tablet_menu(self.sharing), show)
        else:
            panel = general_menu(self._session, screen, show) or self._pencil.menu(screen, show)
            screen.show(panel or self._scene.menu(screen, show), show)

    def _take_up_catalogue(self) -> None:
        if self._catalogue is not self._session.library.catalogue:
            self._catalogue = self._session.library.catalogue
            if self._at_library:
                self._remake_menus()

    def _remake_menus(self, but: ScreenState | None = None) -> None:
        for screen in self._session.screens.values():
            if screen.showing and screen is not but:
                self._show(screen, screen.showing)

    def _choose(self, screen: ScreenState, row: int) -> None:
        menu = screen.panel
        if isinstance(menu, Menu) and 0 <= row < len(menu.rows) and (command := menu.rows[row].command):
            if menu.once:
                screen.close_panel()
            self._carry_out(screen, command)

    def _answer(self, screen: ScreenState, text: str) -> None:
        prompt = screen.panel
        if not isinstance(prompt, Prompt):
            return
        self._leave_prompt(screen, prompt)
        if not prompt.digits:
            self._carry_out(screen, prompt.command.having(**{prompt.field: text if prompt.secret else text.strip()}))
        elif text.isdecimal():
            self._carry_out(screen, prompt.command.having(**{prompt.field: int(text[:MOST_DIGITS])}))

    def _leave_prompt(self, screen: ScreenState, prompt: Prompt) -> None:
        screen.close_panel()
        screen.showing = prompt.back

    def _cancel(self, screen: ScreenState) -> None:
        if isinstance(screen.panel, Prompt):
            self._leave_prompt(screen, screen.panel)
        elif screen.panel:
            screen.close_panel()
        elif not (self._pencil.cancel(screen) or self._stage.cancel(screen)):
            screen.full_screen = False

    # Settings and the instrument

    def _set_on(self, screen: ScreenState, name: str, value: object) -> None:
        if screen.device is None or name not in screen.own_settings:
            self._set(name, value)
            return
        screen.own_settings[name] = value
        self._scene.fit_screens()
        self.sharing.devices.set_settings(screen.device, screen.own_settings)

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
        settings = self._session.settings_on(screen)
        filled = self._scene.width_filled(screen)
        if filled is None:
            return
        zoom = settings.zoom if settings.layout == LayoutKind.SCROLL else filled
        self._set_on(screen, "zoom", round(min(max(zoom + direction * ZOOM_STEP, LEAST_ZOOM), MOST_ZOOM), 2))
        self._set_on(screen, "layout", LayoutKind.SCROLL)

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
            self._press_pedal(command)
        return command is not None

    def _press_pedal(self, command: Command) -> None:
        screens = self._session.screens
        if (meant := self._scene.pedal(self._last_used, command)) and screens:
            self._carry_out(screens[self._last_used or next(iter(screens))], meant)
