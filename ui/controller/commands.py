"""What a screen can ask of the controller. Commands are plain values, and one that does not apply does nothing."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import dataclass_transform

from ..library.marks import Place

FORWARD = 1
BACK = -1


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Command:
    """Each subclass is a frozen dataclass."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True)(cls)


# Menus and prompts


class Topic(StrEnum):
    """A menu or a prompt. The comments say what its subject is, where it has one."""

    HELP = "help"
    VIEW = "view"
    INPUT = "input"
    MICROPHONE = "microphone"
    THRU = "thru"
    TEACH = "teach"  # the setting that the next pedal is stored in
    FOLDER = "folder"  # its path, or nothing for the folder last used
    CONTENTS = "contents"
    GO_TO_PAGE = "go to page"
    MARKS = "marks"
    TAKES = "takes"
    TAKE = "take"  # its file's name
    DELETE_TAKE = "delete take"  # the same


class Show(Command):
    """Open a menu or a prompt on this screen."""

    topic: Topic
    subject: str = ""


class Choose(Command):
    """Carry out a row of this screen's menu, counting from 0."""

    row: int


class Answer(Command):
    """Answer this screen's prompt."""

    text: str = field(repr=False)


class Cancel(Command):
    """Leave the innermost of: the menu, picking bars, the review, full screen."""


# This screen


class ShowButtons(Command):
    """The pointer has moved."""


class ToggleFullScreen(Command):
    pass


class PageFailed(Command):
    """A page could not be rendered."""

    message: str


# Settings and the instrument


class Set(Command):
    """Change and store one of the Settings."""

    name: str
    value: str | float | bool | None


class Toggle(Command):
    name: str


class Zoom(Command):
    direction: int  # 1 is larger, and -1 smaller


class UseKeyboard(Command):
    name: str | None = None  # for this run only. By default, the one in the settings


class UseMicrophone(Command):
    name: str = ""  # by default, the system's choice


# Scores


class ShowStart(Command):
    pass


class Open(Command):
    paths: tuple[str, ...]
    password: str | None = field(default=None, repr=False)


class PlayDemo(Command):
    pass


# Moving about


class Turn(Command):
    direction: int  # FORWARD or BACK


class GoToPage(Command):
    page: int  # from 0. Pages outside the score mean its first or its last


class GoToEnd(Command):
    pass


class GoToPiece(Command):
    piece: int


class PointAt(Command):
    """A click or a tap. A bar means "I am here", or is picked; near the screen's sides, anything else turns."""

    place: Place | None  # None beside the pages
    across: float = 0.5  # as a fraction of the screen's width


class StepBar(Command):
    direction: int


class ToggleFreeze(Command):
    pass


# Marks


class ToggleBookmark(Command):
    pass


class ToggleLoop(Command):
    """Clear the loop that is on, or begin to pick the bars of a new one."""


class ResumeLoop(Command):
    """Take up the loop that the player has left."""


class ToggleRepeats(Command):
    """Expect the written repeats to be left out while this score is open, or to be played again."""


class ToggleHold(Command):
    """Follow only the piece being played, or all of them again."""


class AddJump(Command):
    """Begin to pick its bars."""


class PickBar(Command):
    """Pick the bar that StepBar has reached."""


class StopPicking(Command):
    pass


class RemoveJump(Command):
    """Remove a jump that was read, by its columns."""

    source: int
    target: int


class RemoveMark(Command):
    id: int


# Takes, which are known by their files' names


class KeepTake(Command):
    pass


class StartTake(Command):
    """Forget the playing that has not been kept."""


class DeleteTake(Command):
    take: str


class ReviewTake(Command):
    take: str
    method: str


class ExportReview(Command):
    pass
