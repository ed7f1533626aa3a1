"""What a screen can ask of the controller. Commands are plain values, and one that does not apply does nothing."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self, dataclass_transform

from ..library.marks import Place

FORWARD = 1
BACK = -1
MARGIN = 0.25  # of the screen's width on either side, where a tap beside the music turns


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Command:
    """Each subclass is a frozen dataclass."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True)(cls)

    def having(self, **fields: object) -> Self:
        """A copy with other values."""
        return type(self)(**vars(self) | fields)


# Menus and prompts


class Topic(StrEnum):
    """A menu or a prompt. The comments say what its subject is, where it has one."""

    HELP = "help"
    VIEW = "view"
    INPUT = "input"
    MICROPHONE = "microphone"
    THRU = "thru"
    TEACH = "teach"  # the setting that the next pedal is stored in
    SETTINGS = "settings"
    TABLET = "tablet"  # showing it starts the sharing
    # Of the library
    FOLDER = "folder"  # its path, or nothing for the folder last used
    FOLDERS = "folders"
    PROBLEMS = "problems"
    FILTER = "filter"
    ORDER = "order"
    SCORE = "score"  # its key, as for the next seven
    TITLE = "title"
    COMPOSER = "composer"
    TAGS = "tags"
    NEW_TAG = "new tag"
    SETLISTS_OF = "setlists of"
    PIECES = "pieces"
    REMOVE_SCORE = "remove score"
    NEW_SETLIST = "new setlist"  # the key of its first score, or nothing
    SETLIST = "setlist"  # its id, as for the next two
    RENAME_SETLIST = "rename setlist"
    DELETE_SETLIST = "delete setlist"
    # Of the music on the stand
    CONTENTS = "contents"
    PAGES = "pages"
    GO_TO_PAGE = "go to page"
    GO_TO_BAR = "go to bar"
    MARKS = "marks"
    PENCIL = "pencil"
    NAME_BOOKMARK = "name bookmark"  # its id
    NUMBER_BAR = "number bar"
    TAKES = "takes"
    DELETE_TAKE = "delete take"  # its file's name, or nothing for all of them
    # Of a review
    REVIEW = "review"
    REVIEW_BAR = "review bar"  # its row
    RECURRING = "recurring"
    WRONG_NOTE = "wrong note"  # its head's row and its pitch
    PROGRESS = "progress"
    LISTEN_THROUGH = "listen through"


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
    """Leave the innermost of: a menu, the pencil, opening, picking bars, a search, the review, full screen."""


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


# Tablets


class StopSharing(Command):
    pass


class RemoveDevice(Command):
    device: int


class Upload(Command):
    """A device carries this out by itself: it asks for a file, and sends it."""


# Scores


class ShowLibrary(Command):
    pass


class GoBack(Command):
    """To what was on the stand before a score was found by playing."""


class Open(Command):
    paths: tuple[str, ...]
    password: str | None = field(default=None, repr=False)


class OpenEntry(Command):
    """Open a score of the library: where it was left, or at a piece or a bookmark."""

    key: str
    at: Place | None = None
    password: str | None = field(default=None, repr=False)


class Drop(Command):
    """One score is opened. A folder of scores, or several, join the library."""

    paths: tuple[str, ...]


class PlayDemo(Command):
    pass


# The library, whose scores are known by their keys


class ShowScores(Command):
    """All of them, or those with a tag or by a composer."""

    tag: str = ""
    composer: str = ""


class ShowSetlists(Command):
    pass


class Search(Command):
    text: str


class AddToLibrary(Command):
    paths: tuple[str, ...]  # of folders or files


class RemoveFolder(Command):
    """From the library. Its files stay."""

    path: str


class RemoveScore(Command):
    """From the library. Its file, marks and takes stay."""

    key: str


class Describe(Command):
    """None changes nothing, and "" goes back to what the file says."""

    key: str
    title: str | None = None
    composer: str | None = None


class Tag(Command):
    key: str
    tag: str = ""
    on: bool = True


# Setlists, which are known by their ids. Their items count from 0


class NewSetlist(Command):
    name: str = ""
    first_key: str = ""


class RenameSetlist(Command):
    setlist: int
    name: str = ""


class DeleteSetlist(Command):
    setlist: int


class FillSetlist(Command):
    """From now on, a cover that is pressed on this screen goes into the setlist. None ends that."""

    setlist: int | None


class ToggleItem(Command):
    """Add a score, or the piece at a place in it, to the end of a setlist. If it is there, take it out."""

    setlist: int
    key: str
    at: Place | None = None


class MoveItem(Command):
    setlist: int
    item: int
    direction: int  # FORWARD is towards the end


class RemoveItem(Command):
    setlist: int
    item: int


class PlaySetlist(Command):
    setlist: int
    item: int = 0


# Moving about


class Turn(Command):
    direction: int  # FORWARD or BACK


class GoToPage(Command):
    page: int  # from 0. Pages outside the score mean its first or its last


class GoToPageNumber(Command):
    number: int = 1  # from 1, as it is typed


class GoToBar(Command):
    """In the piece that the cursor is in."""

    number: int = 1


class GoToItem(Command):
    """Of the setlist that is being played."""

    item: int


class GoToEnd(Command):
    pass


class GoToPiece(Command):
    piece: int


class PointAt(Command):
    """A click or a tap. A bar means "I am here", or is picked; near the screen's sides, anything else turns."""

    place: Place | None  # None beside the pages
    across: float = 0.5  # as a fraction of the screen's width

    @property
    def turn(self) -> int | None:
        """FORWARD or BACK, if it is on no bar."""
        return BACK if self.across < MARGIN else FORWARD if self.across > 1 - MARGIN else None


class StepBar(Command):
    direction: int


class ToggleFreeze(Command):
    pass


# Marks


class ToggleBookmark(Command):
    pass


class NameBookmark(Command):
    id: int
    name: str = ""


class NumberBar(Command):
    """Give the cursor's bar this number. The later bars of its piece follow."""

    number: int = 1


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
    """Forget the take that is being played."""


class DeleteTake(Command):
    take: str


class DeleteTakes(Command):
    """All those of the open score."""


class ReviewTake(Command):
    take: str


class ExportReview(Command):
    pass
