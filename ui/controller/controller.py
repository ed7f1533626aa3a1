"""The controller. The window, `--headless`, the demo's pictures and the tests all drive this one object."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ...follower.layout.geometry import LayoutKind, Shape
from ...follower.position import Position
from ...follower.sources.source import Heard
from ...models.errors import LeafturnError, PasswordNeededError, describe, printable
from ...models.performance import Note, Performance
from ...offline.files.kinds import PICTURES, SCORES
from ...offline.scores.opening import open_document
from ...offline.scores.pages.document import Document
from ..library.catalogue import Catalogue
from ..library.marks import Place, place_of
from ..library.settings import SETTING_NAMES
from ..library.store import Store
from ..wording import without_folders
from . import commands
from .commands import Command, Show, Topic
from .finding import Findable, Finding, Found
from .host import Host, Reading
from .instrument.pedals import Switches, taught_command
from .menus.general import general_menu
from .menus.setlists import setlist_of
from .scenes.library import LibraryScene
from .scenes.playing import PlayingScene
from .scenes.review import PaintedTake, ReviewScene, paint_take
from .scenes.scene import Render, Scene
from .scenes.score import ScoreScene
from .scenes.setlist import SetlistScene, prepare
from .score.open_score import OpenScore
from .session import ScreenState, Session, Trace
from .snapshot import Button, Menu, Picture, Prompt, ScoreSnapshot, Snapshot

AWAKE_SECONDS = 300.0  # after the last note, for which a screen may not sleep
ZOOM_STEP = 0.1
LEAST_ZOOM = 0.3
MOST_ZOOM = 1.0
MOST_DIGITS = 6  # of a number that is typed
OFFER_SECONDS = 60.0  # for which the way back from a score that was found is shown


class WayBack(NamedTuple):
    """To what was on the stand before a score was found by playing."""

    score: OpenScore | None  # None for the library
    offer: Button
    offered_until: float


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
        self._library = LibraryScene(self._session)
        self._scene: Scene = self._library
        self._finding = Finding(host)
        self._catalogue: Catalogue | None = None  # that the menus and the finding know of
        self._way_back: WayBack | None = None
        self._switches = Switches()
        self._last_used: str | None = None  # the screen that a pedal turns
        self._name_scores = name_scores
        self._trace_scene()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Let go of the instrument, and store where the score was left."""
        try:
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
        library = self._session.library
        return library.busy or self._finding.busy or library.catalogue is not self._catalogue

    def picture(self, picture: Picture) -> Render:
        """What renders one of the present snapshots' pictures."""
        return self._scene.picture(picture)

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
        scene = self._scene.snapshot(screen)
        if isinstance(scene, ScoreSnapshot) and self._way_back and session.now < self._way_back.offered_until:
            scene = scene._replace(offer=self._way_back.offer)
        return Snapshot(
            title=printable(self._scene.title),
            scene=scene,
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
                self._listen_for_another(note)

    def tick(self, now: float) -> None:
        """Let time pass, and take up the work that has been finished. Call it some tens of times a second."""
        self._session.now = now
        with self._reporting():
            self._session.tick()
        with self._reporting():
            self._take_up_catalogue()
            if (found := self._finding.tick()) and self._may_find:
                self._show_found(found)
        with self._reporting():
            if self._scene is self._library and self._session.instrument.replaying and not self.busy:
                self._session.instrument.start_replay(now)
            self._scene.tick()

    def show_score(self, document: Document, paths: Sequence[Path], at: Place | None = None) -> None:
        """Put a document that is already open on the stand, as `Open` does. `paths` are how the user named it."""
        self._change_scene(lambda: ScoreScene(self._session, OpenScore(self._session, document, paths, at=at)))

    def play(self, performance: Performance, name: str, sound: np.ndarray | None = None) -> None:
        """Listen to a performance in place of the instrument, once all is read and until the user opens another."""
        self._session.instrument.use_replay(performance, name, sound)

    def _naming_scores(self, trace: Trace) -> Trace:
        return lambda point: trace({**point, "score": str(self._score.paths[0]) if self._score else None})

    @property
    def _score(self) -> OpenScore | None:
        return self._scene.score if isinstance(self._scene, ScoreScene) else None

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
            case commands.ShowLibrary():
                self._show_library()
            case commands.GoBack():
                self._go_back()
            case commands.Open(paths=paths):
                self._open(screen, command, paths)
            case commands.OpenEntry(key=key, at=at):
                if entry := session.library.catalogue.entry(key):
                    self._open(screen, command, entry.paths, at)
            case commands.Drop(paths=paths):
                self._carry_out(screen, commands.Open(paths) if _is_one_score(paths) else commands.AddToLibrary(paths))
            case commands.AddToLibrary(paths=paths):
                screen.close_panel()
                session.library.add(paths)
                session.say(f"Added {Path(paths[0]).name}{' and the rest' * (len(paths) > 1)} to the library")
            case commands.PlaySetlist():
                self._play_setlist(screen, command)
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
        elif isinstance(self._scene, ReviewScene):
            self._scene = self._scene.score_scene
            self._scene.fit_screens()
        elif not self._scene.cancel(screen):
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
        if name == "find_by_playing":
            self._catalogue = None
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

    # Finding by playing

    @property
    def _may_find(self) -> bool:
        session = self._session
        in_menu = any(screen.panel for screen in session.screens.values())
        return session.settings.find_by_playing and self._scene.may_be_replaced and not in_menu

    def _listen_for_another(self, note: Note) -> None:
        if self._may_find:
            self._finding.hear(note, self._score.key if self._score else None, self._scene.position)
        else:
            self._finding.rest()

    def _take_up_catalogue(self) -> None:
        session = self._session
        if session.library.catalogue is self._catalogue:
            return
        self._catalogue = session.library.catalogue
        entries = self._catalogue.entries if session.settings.find_by_playing else ()
        findable = (entry for entry in entries if entry.read and entry.available)
        self._finding.set_scores([Findable(entry.key, tuple(map(Path, entry.paths))) for entry in findable])
        if self._scene is self._library:
            self._remake_menus()

    def _show_found(self, found: Found) -> None:
        session = self._session
        before = self._score

        def open_there() -> ScoreScene:
            found.document.put_right(found.sheet)
            at = place_of(found.sheet, found.column)
            score = OpenScore(
                session,
                found.document,
                found.paths,
                at=at,
                reading=Reading(found.sheet),
                played_since=found.notes[0].time,
            )
            scene = ScoreScene(session, score)
            scene.follow_from(found.column, found.notes)
            return scene

        self._replace_scene(open_there)
        offer = Button(f"Back to {before.title if before else 'the library'}", commands.GoBack(), "undo-2")
        self._way_back = WayBack(before, offer, session.now + OFFER_SECONDS)

    def _go_back(self) -> None:
        if self._way_back is None:
            return
        self._finding.take_back()
        if score := self._way_back.score:
            self.show_score(score.document, score.paths)
        else:
            self._show_library()

    # Changing the scene

    def _change_scene(self, make: Callable[[], Scene]) -> None:
        """At the user's wish."""
        self._finding.rest()
        if self._session.instrument.replaying:
            self._use_keyboard()
        self._replace_scene(make)
        for screen in self._session.screens.values():
            screen.pointed = self._session.now

    def _replace_scene(self, make: Callable[[], Scene]) -> None:
        """The old one stores its place before the new one looks for it. If none can be made, the library stands in."""
        with self._reporting():
            self._scene.close()
        self._scene = self._library
        self._way_back = None
        for screen in self._session.screens.values():
            screen.close_panel()
        self._scene = make()
        self._trace_scene()

    def _trace_scene(self) -> None:
        if isinstance(self._scene, PlayingScene):
            self._session.trace(self._scene.stand.trace_point)
        elif self._name_scores:
            self._session.trace(lambda time: {"time": time, "visible": []})

    def _show_library(self) -> None:
        self._change_scene(lambda: self._library)
        self._session.play_from(None)
        self._session.use_settings_of(None)

    def _open(
        self,
        screen: ScreenState,
        command: commands.Open | commands.OpenEntry,
        names: Sequence[str],
        at: Place | None = None,
    ) -> None:
        paths = [Path(name) for name in names]

        def open_unless_locked() -> Document | None:
            try:
                document = open_document(paths, password=command.password)
            except PasswordNeededError:
                return None
            except LeafturnError as error:
                raise LeafturnError(without_folders(str(error), paths)) from error
            _ = document.content_key  # hashing a thick book is slow too
            return document

        def show(document: Document | None) -> None:
            if document is not None:
                self.show_score(document, paths, at)
                return
            asking = "Password" if command.password is None else "Wrong password"
            screen.show(Prompt(f"{asking} for {paths[0].name}", command.having(password=None), "password", secret=True))

        screen.close_panel()
        self._session.in_background("Opening", open_unless_locked, show)

    def _play_setlist(self, screen: ScreenState, command: commands.PlaySetlist) -> None:
        session = self._session
        catalogue = session.library.catalogue
        setlist = setlist_of(catalogue, command.setlist)
        if setlist and setlist.items:
            screen.close_panel()
            session.in_background(
                f"Preparing {setlist.name}",
                lambda: prepare(setlist, catalogue),
                lambda programme: self._change_scene(lambda: SetlistScene(session, programme, command.item)),
            )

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


def _is_one_score(names: Sequence[str]) -> bool:
    """A file, several pictures, or a folder that holds only pictures."""
    paths = [Path(name) for name in names]
    if len(paths) > 1:
        return all(path.suffix.lower() in PICTURES for path in paths)
    if not paths[0].is_dir():
        return True
    inside = [path for path in paths[0].iterdir() if path.is_dir() or path.suffix.lower() in SCORES]
    return len(inside) > 1 and _is_one_score(list(map(str, inside)))
