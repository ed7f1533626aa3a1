"""What the pencil can be set to."""

from typing import NamedTuple

from PIL import ImageColor

from ....offline.pencil.marks import HIGHLIGHT_OPACITY, Tool


class Colour(NamedTuple):
    name: str
    day: str  # which is stored and exported
    night: str


INKS = (
    Colour("Red", "#d42a20", "#ff8578"),
    Colour("Blue", "#1a56d6", "#85b4ff"),
    Colour("Green", "#12803c", "#6fd695"),
    Colour("Black", "#2b2b30", "#f4f1e8"),
)
HIGHLIGHTS = (
    Colour("Yellow", "#ffdd00", "#57490a"),
    Colour("Green", "#3ddc5a", "#17502a"),
    Colour("Pink", "#ff5fa8", "#62254a"),
    Colour("Blue", "#38b6ff", "#174668"),
)
AT_NIGHT = {colour.day: colour.night for colour in (*INKS, *HIGHLIGHTS)}
GRADES = ("Fine", "Medium", "Broad")
SIZES = {  # for each grade, in staff spaces, so that a mark suits the print
    Tool.PEN: (0.16, 0.28, 0.5),
    Tool.HIGHLIGHTER: (1.4, 2.6, 4.6),
    Tool.TEXT: (1.9, 2.6, 3.6),
    Tool.FINGERING: (1.8, 2.4, 3.2),
    Tool.ERASER: (0.8, 2.0, 5.0),
}
FINGERS = range(1, 6)


def colours_of(tool: Tool) -> tuple[Colour, ...]:
    return HIGHLIGHTS if tool == Tool.HIGHLIGHTER else INKS


class Nib(NamedTuple):
    tool: Tool = Tool.PEN
    colour: int = 0  # among the tool's own
    grade: int = 1
    finger: int = 1

    @property
    def exists(self) -> bool:
        choices = (SIZES, range(len(colours_of(self.tool))), range(len(GRADES)), FINGERS)
        return all(chosen in among for chosen, among in zip(self, choices))

    @property
    def ink(self) -> str:
        return colours_of(self.tool)[self.colour].day

    @property
    def spaces(self) -> float:
        return SIZES[self.tool][self.grade]


def shown_colour(tool: Tool, colour: str, *, night: bool) -> str:
    """A highlighter's is multiplied with the page by day. At night the lighter of the two shows."""
    if night:
        return AT_NIGHT.get(colour, colour)
    if tool != Tool.HIGHLIGHTER:
        return colour
    return "#" + bytes(round(255 - HIGHLIGHT_OPACITY * (255 - value)) for value in ImageColor.getrgb(colour)).hex()
