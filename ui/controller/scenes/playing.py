"""What a score and a setlist have in common on the stand: following, turning, pointing and the status."""

from abc import abstractmethod
from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from ....follower.position import Position, State
from ....follower.stand import Stand
from ....models.performance import Note
from ....offline.scores.pages.document import Document
from ...wording import dotted, shifted
from .. import commands
from ..commands import BACK, FORWARD, Command, Show, Topic, Turn
from ..host import GETTING_READY
from ..pencil.commands import TakePencil
from ..score.bars import bar_at, neighbouring_bar
from ..score.leafing import Leafing
from ..score.pages import Pages
from ..session import ScreenState, Session
from ..snapshot import Button, Cursor, Music, Picture, ScoreSnapshot, Status
from .scene import Render, Scene, render_part

BUTTON_SECONDS = 4.0  # for which the buttons stay after the pointer moved
STATES = {State.LISTENING: "Ready", State.FOLLOWING: "Following", State.UNSURE: "Looking for the place"}
STOP_ASKING = Button("Cancel", commands.StopPicking(), "x")
FROZEN = "Frozen: pages turn only by hand"


def tools(*own: Button) -> dict[bool, tuple[Button, ...]]:
    """The bar's buttons round a scene's own, by whether following is frozen."""
    return {
        frozen: (
            Button("Previous", Turn(BACK), "chevron-left"),
            Button("Library", commands.ShowLibrary(), "library-big"),
            *own,
            Button("Pencil", TakePencil(), "pencil"),
            Button("View", Show(Topic.VIEW), "eye"),
            Button("Input", Show(Topic.INPUT), "piano"),
            Button("Freeze", commands.ToggleFreeze(), "snowflake", on=frozen),
            Button("Help", Show(Topic.HELP), "circle-question-mark"),
            Button("Next", Turn(FORWARD), "chevron-right"),
        )
        for frozen in (False, True)
    }


class LaidOut(NamedTuple):
    inputs: tuple
    music: Music
    page_label: str


class PlayingScene(Scene):
    def __init__(self, session: Session, buttons: dict[bool, tuple[Button, ...]]) -> None:
        self._session = session
        self._buttons = buttons
        self._frozen = False
        self._transcribed = False  # the last note came from sound
        self._page_failure = ""
        self._written_on = False  # a screen is being held still for the pencil
        self._laid_out: dict[str, LaidOut] = {}

    @property
    @abstractmethod
    def document(self) -> Document: ...

    @property
    @abstractmethod
    def pages(self) -> Pages: ...

    @property
    def stand(self) -> Stand:
        return self.pages.stand

    @property
    def ready(self) -> bool:
        """Whether there is music to follow yet."""
        return len(self.stand.sheet.columns) > 0

    @property
    def position(self) -> Position | None:
        return self.stand.position if self.ready else None

    def hear(self, note: Note) -> None:
        self._transcribed = note.certainty < 1
        if self._listening:
            self.stand.hear(note, self._session.now)
            self._after_note(note)
            self._fit_to_reading()
            self._session.trace(self.stand.trace_point)

    def tick(self) -> None:
        session = self._session
        if self.ready:
            session.instrument.start_replay(session.now)
        self._turn_if_due()
        self._fit_to_reading()
        session.trace(self.stand.trace_point)

    def handle(self, screen: ScreenState, command: Command) -> None:
        self._handle(screen, command)
        self._fit_to_reading()

    def hold(self, screens: Collection[str]) -> None:
        """These are being written on, so nothing on them may move."""
        was_written_on, self._written_on = self._written_on, bool(screens)
        self.stand.hold(screens)
        if was_written_on:
            self._turn_if_due()

    def pedal(self, screen: str | None, command: Command) -> None:
        if isinstance(command, Turn):
            self._turn(screen, command.direction)
        elif isinstance(command, commands.ToggleFreeze):
            self._frozen = not self._frozen

    def picture(self, picture: Picture) -> Render:
        return partial(render_part, self.document, picture)

    def fit_screens(self) -> None:
        self.pages.fit_screens()
        self._laid_out.clear()
        self._turn_if_due()

    def _turn_if_due(self) -> None:
        """Called at once for a screen that was let go or laid out anew, so that no frame lacks the next line."""
        if self._listening:
            self.stand.wait(self._session.now)

    def leafing(self, screen: ScreenState) -> Leafing:
        return self.pages.leafing(screen)

    def width_filled(self, screen: ScreenState) -> float:
        return self.pages.width_filled(screen)

    def snapshot(self, screen: ScreenState) -> ScoreSnapshot:
        session = self._session
        laid_out = self._lay_out(screen)
        text, warning = self._status(screen)
        lately_pointed = session.now < screen.pointed + BUTTON_SECONDS
        begun_since = session.instrument.last_note >= screen.pointed and not screen.pointed_in_playing
        return ScoreSnapshot(
            music=laid_out.music,
            status=Status(text, warning, self.stand.position.state == State.FOLLOWING, session.instrument.level),
            title=self._playing_title(screen),
            page_label=laid_out.page_label,
            buttons=self._buttons[self._frozen],
            buttons_shown=lately_pointed and not (begun_since or self._asking or session.notice),
            offer=STOP_ASKING if self._asking else None,
        )

    # What a scene adds to

    @property
    def _asking(self) -> str:
        """What the player is being asked to point at, during which nothing is followed."""
        return ""

    @property
    def _bars_are_numbered(self) -> bool:
        """Those round the cursor, which takes the whole of their score."""
        return self.ready and not self.pages.growing

    def _after_note(self, note: Note) -> None:
        return

    def _handle(self, screen: ScreenState, command: Command) -> None:
        match command:
            case Turn() | commands.ToggleFreeze():
                self.pedal(screen.name, command)
            case commands.GoToPage(page=page):
                self._go_to_page(screen, page)
            case commands.GoToEnd():
                self._go_to_page(screen, len(self.document) - 1)
            case commands.PointAt(place=place):
                bar = bar_at(self.stand.sheet, place) if place else None
                if bar is not None:
                    self._point_at(bar)
                elif command.turn:
                    self._turn(screen.name, command.turn)
            case commands.StepBar(direction=direction) if self.ready:
                self._point_at(neighbouring_bar(self.stand.sheet, self.stand.position.column, direction))
            case commands.GoToBar(number=number) if self._bars_are_numbered:
                self._go_to_bar(number)
            case commands.PageFailed(message=message):
                self._page_failure = message

    def _turn(self, screen: str | None, direction: int) -> None:
        self.stand.turn(direction, self._session.now, screen, browsing=bool(self._asking))

    def _go_to_page(self, screen: ScreenState, page: int) -> None:
        screen.close_panel()
        self.pages.open_page(page, screen.name, browsing=bool(self._asking))

    def _point_at(self, column: int) -> None:
        self.stand.move_to(column)

    def _cursor_column(self) -> int | None:
        """None while the cursor is hidden."""
        return self.stand.position.column if self._session.settings.cursor and not self._frozen else None

    def _own_page(self, page: int) -> int:
        """In its own file."""
        return page

    def _marking(self) -> tuple:
        """All that `_marked` and `_page_label` depend on, besides the music and the position."""
        return ()

    @abstractmethod
    def _marked(self, screen: ScreenState, music: Music) -> Music: ...

    @abstractmethod
    def _playing_title(self, screen: ScreenState) -> str: ...

    @abstractmethod
    def _page_label(self, screen: ScreenState) -> str: ...

    @abstractmethod
    def _failure(self) -> str:
        """Why nothing more will be followed, if that is so."""

    @abstractmethod
    def _progress(self) -> str:
        """Of the reading, while there is one."""

    @abstractmethod
    def _remarks(self, state: str) -> tuple[list[str], bool]:
        """The status's first words while all is well, and whether they are a warning."""

    # The same for all

    @property
    def _listening(self) -> bool:
        return not self._frozen and not self._asking

    def _fit_to_reading(self) -> None:
        if not self._written_on:
            self.pages.fit_to_reading()

    def _go_to_bar(self, number: int) -> None:
        sheet = self.stand.sheet
        bar = sheet.bar_numbered(int(sheet.point(self.stand.position.column)["piece"]), number)
        if bar is None:
            self._session.say(f"This piece has no bar {number}")
        else:
            self._point_at(min(int(sheet.bars["column"][bar]), len(sheet.columns) - 1))

    def _lay_out(self, screen: ScreenState) -> LaidOut:
        """An idle screen asks for the same again and again, so the last answer is kept with all that it came from."""
        music = self.pages.music(screen)
        position = self.stand.position
        column = self._cursor_column()
        inputs = (music, self.ready, position.column, position.state, column, self._marking())
        laid_out = self._laid_out.get(screen.name)
        if laid_out is None or laid_out.inputs != inputs:
            if self.ready:
                music = self._marked(screen, music)._replace(cursor=self._cursor(music, column))
            laid_out = LaidOut(inputs, music, self._page_label(screen))
            self._laid_out[screen.name] = laid_out
        return laid_out

    def _cursor(self, music: Music, column: int | None) -> Cursor | None:
        return None if column is None else self.pages.cursor(music, column, self.stand.position.state)

    def _status(self, screen: ScreenState) -> tuple[str, bool]:
        """What is said under the music, and whether it is a warning."""
        session = self._session
        source = session.instrument.source
        if problem := self._asking or session.notice or self._page_failure or self._failure():
            return problem, True
        progress = self._progress()
        if self._frozen:
            return dotted(FROZEN, progress), True
        if source.trouble:
            return dotted(progress, source.status), True  # the longer comes last, where a narrow bar cuts it off
        if self._waits_for_reading(screen):
            return progress or GETTING_READY, False
        parts, warning = self._remarks(STATES[self.stand.position.state])
        parts.append(progress)
        if unread := self._unread_here(screen):
            parts, warning = [*parts, unread], True
        if shift := self._shift():
            parts.append(shifted(shift, keyboard=not self._transcribed))
        return dotted(*parts, source.status), warning

    def _waits_for_reading(self, screen: ScreenState) -> bool:
        has_lines = bool(self.stand.layout_on(screen.name).strips)
        return not self.ready or not (has_lines or self.pages.pending.isdisjoint(self.pages.shown(screen.name)))

    def _shift(self) -> int:
        """What was noticed, and what the user has said of the keyboard."""
        instrument = self._session.instrument
        at_keyboard = instrument.microphone is None and not instrument.replaying
        return self.stand.position.shift + (self._session.settings.transposition if at_keyboard else 0)

    def _unread_here(self, screen: ScreenState) -> str:
        sheet = self.stand.sheet
        unread = self.pages.unreadable()
        pages = [page for page in self.pages.shown(screen.name) if page in unread]
        if not pages:
            return ""
        in_part = sheet.column_near(pages[0], 0, 0) is not None
        return f"Page {self._own_page(pages[0]) + 1} could {'be read only in part' if in_part else 'not be read'}"
