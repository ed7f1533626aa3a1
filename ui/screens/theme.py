"""The colours of day and of night, the type and the icons."""

from typing import NamedTuple

from lucide import lucide_icon

Colour = tuple[int, int, int]
WHITE = (255, 255, 255)
BLACK = (0, 0, 0)
STROKE = 1.8  # in an icon that is 24 across


class Theme(NamedTuple):
    paper: Colour
    desk: Colour
    card: Colour  # of menus and of fields
    button: Colour
    knob: Colour  # of a switch that is off
    rule: Colour
    text: Colour
    faint: Colour
    accent: Colour
    tint: Colour  # behind something in the accent's colour
    warning: Colour


DAY = Theme(
    paper=WHITE,
    desk=(246, 244, 240),
    card=WHITE,
    button=(234, 231, 225),
    knob=WHITE,
    rule=(220, 217, 210),
    text=(33, 33, 35),
    faint=(106, 104, 99),
    accent=(26, 106, 190),
    tint=(222, 234, 247),
    warning=(170, 84, 6),
)
NIGHT = Theme(
    paper=(20, 20, 22),
    desk=(12, 12, 13),
    card=(30, 30, 33),
    button=(44, 44, 48),
    knob=(148, 146, 140),
    rule=(54, 54, 58),
    text=(215, 210, 198),
    faint=(148, 146, 140),
    accent=(100, 165, 235),
    tint=(28, 46, 68),
    warning=(230, 160, 70),
)


def icon_drawing(name: str) -> str:
    """One of Lucide's, as SVG."""
    return lucide_icon(name, stroke_width=str(STROKE))
