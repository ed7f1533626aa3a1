"""What one screen shows at one moment. All of it is immutable, and made of numbers, text and commands."""

from typing import NamedTuple

from ...follower.layout.geometry import Box, LayoutKind, ShownBand
from ...follower.layout.spreading import PageSize
from ...follower.position import State
from .commands import Command, Show
from .pencil.ink import Ink, Layer
from .pencil.nibs import Nib

WHOLE_PAGE = (0.0, 0.0, 1.0, 1.0)


class Picture(NamedTuple):
    """A cover, or part of a page of the open score. `Controller.picture` renders it."""

    source: str  # the key of its score
    page: int = 0
    crop: tuple[float, float, float, float] = WHOLE_PAGE  # left, top, right and bottom, as fractions of the page
    stage: str = ""  # differs once a reading may have put the page upright


class Button(NamedTuple):
    label: str
    command: Command
    icon: str = ""  # here and elsewhere, by its name among Lucide's
    on: bool = False
    main: bool = False  # the likeliest thing to do next
    warning: bool = False
    useful: bool = True  # or else it would do nothing now
    colour: str = ""  # of a swatch, in place of an icon
    dot: int = 0  # its size from 1 to 3, in place of an icon


class Row(NamedTuple):
    """A row with no command is only read."""

    label: str
    command: Command | None = None
    value: str = ""
    icon: str = ""
    detail: str = ""  # in smaller letters, under the label
    number: int | None = None  # in a list whose order matters
    on: bool | None = None  # for a switch
    chosen: bool = False  # among its neighbours
    cover: Picture | None = None  # a small one, before the label
    picture: Picture | None = None  # a large one, which says more than the label
    keys: tuple[str, ...] = ()  # of the keyboard, at its end
    buttons: tuple[Button, ...] = ()  # at its end, as icons
    heading: bool = False  # of the rows that follow
    qr: str = ""  # a link, shown as a code for a camera


class Menu(NamedTuple):
    title: str
    rows: tuple[Row, ...]
    back: Show | None = None  # the menu that it was reached from
    buttons: tuple[Button, ...] = ()  # at its foot
    tiles: bool = False  # the rows are pictures in a grid
    once: bool = False  # it closes when a row is chosen


class Prompt(NamedTuple):
    """Asks for one field of its command: some text, or with `digits` a number."""

    title: str
    command: Command
    field: str
    text: str = ""  # to begin with
    hint: str = ""
    digits: bool = False
    secret: bool = False
    back: Show | None = None  # shown once it is answered or given up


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
    layers: tuple[Layer, ...] = ()  # of pencil marks
    ink_ahead: tuple[Ink, ...] = ()  # of the pages ahead


class Cover(NamedTuple):
    """Of a score, a piece in a book, or a setlist."""

    title: str
    detail: str
    picture: Picture | None
    command: Command
    more: Button | None = None
    badge: str = ""  # a word or two across its corner
    warning: bool = False  # the badge is one
    stacked: bool = False  # it stands for several scores
    number: int | None = None  # in the setlist that is being filled, or 0 if it is not in it


class Empty(NamedTuple):
    """Stands where there are no covers."""

    icon: str
    title: str
    text: str
    buttons: tuple[Button, ...]


class Shelf(NamedTuple):
    """The part of the library that one screen shows."""

    tabs: tuple[Button, ...]
    query: str
    search_hint: str  # empty while there is nothing to search
    buttons: tuple[Button, ...]
    heading: str
    tags: tuple[Button, ...]  # the commonest first: a screen shows as many as fit
    arranging: tuple[Button, ...]
    covers: tuple[Cover, ...]
    empty: Empty | None
    listing: str  # differs whenever the covers are another list, to be looked at from its top


class Progress(NamedTuple):
    text: str
    remaining: str
    share: float  # from 0 to 1


class LibrarySnapshot(NamedTuple):
    shelf: Shelf
    status: Status
    progress: Progress | None
    buttons: tuple[Button, ...]  # beside the status
    notice: str
    chosen: int | None  # the cover that the pedals have reached


class PencilBar(NamedTuple):
    """It has buttons while the pencil is out on this screen, and then stands in place of the bar."""

    nib: Nib
    colour: str  # as it shows
    spaces: float  # its size, in staff spaces
    tools: tuple[Button, ...] = ()
    options: tuple[Button, ...] = ()
    others: tuple[Button, ...] = ()
    notice: str = ""

    @property
    def out(self) -> bool:
        return bool(self.tools)


class ScoreSnapshot(NamedTuple):
    music: Music
    status: Status
    title: str
    page_label: str
    buttons: tuple[Button, ...]
    buttons_shown: bool
    offer: Button | None = None  # beside the status, whether the buttons are shown or not
    pencil: PencilBar | None = None


class ReviewSnapshot(NamedTuple):
    music: Music
    status: Status
    buttons: tuple[Button, ...]


SceneSnapshot = LibrarySnapshot | ScoreSnapshot | ReviewSnapshot


class Snapshot(NamedTuple):
    title: str
    scene: SceneSnapshot
    panel: Panel | None
    night: bool
    full_screen: bool
    awake: bool  # the screen should not be let sleep
    written: str = ""  # the id of this screen's last Write that is safely stored
