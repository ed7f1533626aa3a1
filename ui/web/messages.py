"""All that a device can say. Each message is checked as it is parsed, and stands for one command at most."""

from functools import cache, reduce
from operator import or_
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from ...follower.layout.geometry import Shape
from ..controller import commands
from ..controller.commands import Command
from ..controller.pencil import commands as pencil
from ..controller.pencil.nibs import Nib
from ..controller.pencil.paper import Paper
from ..controller.snapshot import LibrarySnapshot, Snapshot
from ..screens.keys import command_for
from ..screens.music import place_under

MOST_BYTES = 64 * 1024
LONGEST_SIDE = 4096  # pixels. The page knows this too

Side = Annotated[int, Meta(ge=64, le=LONGEST_SIDE)]
Pixel = Annotated[int, Meta(ge=0, le=LONGEST_SIDE)]
Text = Annotated[str, Meta(max_length=500)]
Word = Annotated[str, Meta(max_length=64)]


class Message(msgspec.Struct, tag_field="kind", tag=str.lower, forbid_unknown_fields=True):
    """Each direct subclass is accepted, as an object whose `kind` is its name in small letters."""

    def command(self, shown: Snapshot) -> Command | None:
        """`shown` is what the device was last sent."""
        return None


class Seen(Message):
    """One more of the server's messages has arrived."""


class Press(Message):
    id: Word


class Room(Message):
    """The first message, and another whenever the room for music changes."""

    width: Side
    height: Side
    full_screen: bool = True
    replaces: Word = ""  # the link that was lost, which the server may still take to be alive
    edition: Word = ""  # of the pages that were turned by hand while the network was down
    page: Annotated[int, Meta(ge=0, le=10**6)] = 0  # the one that was reached

    @property
    def shape(self) -> Shape:
        return Shape(self.width, self.height)


class Tap(Message):
    x: Pixel
    y: Pixel
    across: Annotated[float, Meta(ge=0, le=1)]

    def command(self, shown: Snapshot) -> Command | None:
        if isinstance(shown.scene, LibrarySnapshot):
            return None
        return commands.PointAt(place_under(shown.scene.music, (self.x, self.y)), self.across)


class Swipe(Message):
    direction: Literal[-1, 1]

    def command(self, shown: Snapshot) -> Command:
        return commands.Turn(self.direction)


class Key(Message):
    name: Word

    def command(self, shown: Snapshot) -> Command | None:
        return commands.Cancel() if self.name == "escape" else command_for(self.name, shown)


class Search(Message):
    text: Text

    def command(self, shown: Snapshot) -> Command:
        return commands.Search(self.text)


class Answer(Message):
    text: Text

    def command(self, shown: Snapshot) -> Command:
        return commands.Answer(self.text)


class Gesture(Message):
    name: Literal["cancel", "show buttons", "stop picking", "leave full screen"]

    def command(self, shown: Snapshot) -> Command | None:
        return {
            "cancel": commands.Cancel(),
            "show buttons": commands.ShowButtons(),
            "stop picking": commands.StopPicking(),
            "leave full screen": commands.ToggleFullScreen() if shown.full_screen else None,
        }[self.name]


class Pencil(Message):
    """Take it out, when a pen touches the music or the network is back."""

    nib: Nib

    def command(self, shown: Snapshot) -> Command:
        return pencil.TakePencil(*self.nib)


class Hold(Message):
    def command(self, shown: Snapshot) -> Command:
        return pencil.HoldStill()


class Write(Message):
    """A device sends it until it is acknowledged. So a faulty gesture is refused by itself, and ends no connection."""

    id: Word
    gesture: str  # JSON: the paper, the nib and the points
    joins: bool

    def command(self, shown: Snapshot) -> Command:
        try:
            gesture = msgspec.json.decode(self.gesture, type=tuple[Paper, Nib, tuple[tuple[float, float], ...]])
        except msgspec.DecodeError:
            return pencil.RefuseWrite(self.id)
        return pencil.Write(self.id, *gesture, self.joins)


def parsed(text: str) -> Message:
    """Raises msgspec.DecodeError."""
    return _decoder().decode(text)


@cache
def _decoder() -> msgspec.json.Decoder[Message]:
    return msgspec.json.Decoder(reduce(or_, Message.__subclasses__()))
