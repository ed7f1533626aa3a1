"""The user's settings."""

from dataclasses import dataclass, fields

from ...follower.layout.geometry import LayoutKind
from ...follower.turner import USUAL_LEAD


@dataclass(frozen=True)
class Settings:
    layout: str = LayoutKind.AUTO
    zoom: float = 1.0  # the share of the screen's width that a scroll fills
    crop: bool = True
    night: bool = False
    cursor: bool = True
    lead: float = USUAL_LEAD  # seconds for which a line is on screen before it is played
    midi: str | None = None  # None is every keyboard. The microphone is never remembered: it must be asked for
    thru: str | None = None
    listen_through: str | None = None  # a MIDI output, or "" for the speakers. None is the keyboard, if there is one
    transposition: int = 0  # semitones by which the keyboard sends higher than the page
    pedal_next: str | None = None  # such as "control 67" or "note 21"
    pedal_previous: str | None = None
    pedal_freeze: str | None = None
    keep_takes: bool = True  # every sitting, by itself
    find_by_playing: bool = True
    order: str = "used"  # of the library's covers: "used", "title", "composer" or "added"


SETTING_NAMES = tuple(field.name for field in fields(Settings))
SCORE_SETTINGS = ("layout", "zoom")  # each score has its own. The others hold for all
SCREEN_SETTINGS = ("layout", "zoom", "crop")  # each paired device has its own, for all scores
