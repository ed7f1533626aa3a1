"""The start screen: recent scores, opening a file, the demo, and the choice of instrument."""

from collections import Counter
from pathlib import Path

from ..commands import Command, Open, PlayDemo, Show, Topic, Turn, UseKeyboard, UseMicrophone
from ..menus.folders import folder_menu
from ..session import ScreenState, Session
from ..snapshot import Button, Cover, Panel, StartSnapshot, Status
from .scene import Scene

MOST_RECENT = 60
BLINK_SECONDS = 0.15  # for which the lamp shows a note
ARRIVING_SECONDS = 5.0  # after a note, for which notes are said to be arriving
WELCOME = "Open a score, or drop one here. Then play, and the pages turn."


class StartScene(Scene):
    def __init__(self, session: Session) -> None:
        self._session = session
        self._turns: Counter[str] = Counter()  # by screen
        session.use_settings_of(None)
        self._recent = tuple(
            Cover(entry.key, entry.title, Open(entry.paths))
            for entry in session.library.catalogue.entries[:MOST_RECENT]
            if entry.available
        )

    def snapshot(self, screen: ScreenState) -> StartSnapshot:
        notice = self._session.notice
        microphone_on = self._session.instrument.microphone is not None
        buttons = (
            Button("Open…", Show(Topic.FOLDER)),
            Button("Demo", PlayDemo()),
            Button("Keyboard", UseKeyboard(), on=not microphone_on),
            Button("Microphone", UseMicrophone(), on=microphone_on),
            Button("Input…", Show(Topic.INPUT)),
        )
        headline = Status(notice or WELCOME, warning=bool(notice))
        return StartSnapshot(headline, buttons, self._status(), self._recent, self._turns[screen.name])

    def handle(self, screen: ScreenState, command: Command) -> None:
        self.pedal(screen.name, command)

    def pedal(self, screen: str | None, command: Command) -> None:
        if isinstance(command, Turn):
            self._turns[screen or next(iter(self._session.screens), "")] += command.direction

    def menu(self, screen: ScreenState, show: Show) -> Panel | None:
        if show.topic != Topic.FOLDER:
            return None
        return folder_menu(Path(show.subject) if show.subject else self._last_folder())

    def _last_folder(self) -> Path:
        return Path(self._recent[0].command.paths[0]).parent if self._recent else Path.home()

    def _status(self) -> Status:
        instrument = self._session.instrument
        source = instrument.source
        silence = self._session.now - instrument.last_note
        text = source.status
        if not source.trouble:
            text += "  ·  notes are arriving" if silence < ARRIVING_SECONDS else "  ·  play a note to try it"
        return Status(text, warning=source.trouble, lit=silence < BLINK_SECONDS, level=instrument.level)
