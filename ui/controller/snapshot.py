"""What one screen shows at one moment. All of it is immutable, and made of numbers, text and commands."""

from typing import NamedTuple

from ...follower.layout.geometry import Box, LayoutKind, ShownBand
from ...follower.layout.spreading import PageSize
from ...follower.position import State
from .commands import Command, GoToPage, Open


class Button(NamedTuple):
    label: str
    command: Command
    on: bool = False


class Row(NamedTuple):
    """A row with no command is only read."""

    label: str
    command: Command | None = None
    value: str = ""


class Menu(NamedTuple):
    title: str
    rows: tuple[Row, ...]


class Prompt(NamedTuple):
    """Asks for what its command lacks: a password, which is not shown, or with `digits` a page's number."""

    title: str
    command: Open | GoToPage
    digits: bool = False


Panel = Menu | Prompt


class Status(NamedTuple):
    text: str
    warning: bool = False
    lit: bool = False  # the lamp beside the text
    level: float | None = None  # of the microphone while it is on, from 0 to 1


class Cursor(NamedTuple):
    box: Box
    bar: int  # its number in its piece
    state: State
    echoes: tuple[Box, ...] = ()  # on the line's own page, while `box` is in the inset


class Sign(NamedTuple):
    """A bracket before or after the column in `box`."""

    box: Box
    label: str
    after: bool


class Seam(NamedTuple):
    """A rule between two bands, where the music above is not continued on the same page below."""

    box: Box  # of no height
    page_above: int
    page_below: int
    goes_on: bool  # the music does lead on, from one page to the next


class Frame(NamedTuple):
    """Round the inset."""

    box: Box
    label: str


class Music(NamedTuple):
    document: str  # differs whenever the pictures of `Controller.document` do
    layout: LayoutKind
    bands: tuple[ShownBand, ...]
    seams: tuple[Seam, ...]
    ahead: tuple[PageSize, ...]  # pages that may come next, the likeliest first
    inset: Frame | None = None
    cursor: Cursor | None = None  # None while it is hidden or off this screen
    signs: tuple[Sign, ...] = ()
    loop: tuple[Box, ...] = ()  # its bars on each line


class Cover(NamedTuple):
    key: str  # of the score's content, and so of its thumbnail
    title: str
    command: Open


class StartSnapshot(NamedTuple):
    headline: Status
    buttons: tuple[Button, ...]
    status: Status
    recent: tuple[Cover, ...]
    turns: int  # forward less back, so far. Only the screen knows how many covers a turn moves


class ScoreSnapshot(NamedTuple):
    music: Music
    status: Status
    page_label: str
    buttons: tuple[Button, ...]
    buttons_shown: bool  # in place of the status


class ReviewSnapshot(NamedTuple):
    music: Music
    notice: str  # shown in place of the buttons
    buttons: tuple[Button, ...]


SceneSnapshot = StartSnapshot | ScoreSnapshot | ReviewSnapshot


class Snapshot(NamedTuple):
    title: str
    scene: SceneSnapshot
    panel: Panel | None
    night: bool
    full_screen: bool
    awake: bool  # the screen should not be let sleep
