"""The menus that need no score: help, view and input."""

from ....follower.layout.geometry import LayoutKind
from ....follower.turner import USUAL_LEAD
from ...library.settings import Settings
from ..commands import Set, Show, Toggle, ToggleFullScreen, Topic, UseMicrophone, Zoom
from ..instrument.pedals import PEDALS
from ..session import ScreenState, Session
from ..snapshot import Button, Menu, Row
from .keys import keys_menu
from .tablet import TABLET_ROW

MOST_TRANSPOSITION = 36  # semitones
LAYOUTS = {  # each with its icon, as are the switches
    LayoutKind.AUTO: ("To suit the screen", "wand-sparkles"),
    LayoutKind.HALF: ("Half-page turns", "rows-2"),
    LayoutKind.TWO: ("Two pages", "book-open"),
    LayoutKind.SCROLL: ("Scrolling lines", "scroll-text"),
}
VIEW_SWITCHES = {
    "crop": ("Fill the screen", "crop"),
    "night": ("Night", "moon"),
    "cursor": ("Show the cursor", "text-cursor"),
}
LEADS = {USUAL_LEAD / 2: "Turn late", USUAL_LEAD: "Turn in good time", USUAL_LEAD * 2: "Turn early"}


def general_menu(session: Session, screen: ScreenState, show: Show) -> Menu | None:
    """None for the topics that belong to a scene."""
    match show.topic:
        case Topic.HELP:
            return keys_menu()
        case Topic.VIEW:
            return _view(session.settings_on(screen), screen)
        case Topic.INPUT:
            return _input(session)
        case Topic.MICROPHONE:
            return _microphone(session)
        case Topic.THRU:
            return _thru(session)
        case Topic.TEACH if show.subject in PEDALS:
            rows = (Row("Press the MIDI pedal, button or key that should do this."),)
            return Menu(PEDALS[show.subject].label, rows, Show(Topic.INPUT))
    return None


def _view(settings: Settings, screen: ScreenState) -> Menu:
    rows = [
        Row(label, Set("layout", layout), icon=icon, chosen=settings.layout == layout)
        for layout, (label, icon) in LAYOUTS.items()
    ]
    rows.append(Row("Turning", heading=True))
    rows += [
        Row(label, Set("lead", lead), f"{lead:.0f} seconds ahead", "timer", chosen=settings.lead == lead)
        for lead, label in LEADS.items()
    ]
    rows.append(Row("Screen", heading=True))
    sizes = (Button("Smaller", Zoom(-1), "minus"), Button("Larger", Zoom(1), "plus"))
    rows.append(Row("Size", icon="zoom-in", buttons=sizes))
    rows += [
        Row(label, Toggle(name), icon=icon, on=getattr(settings, name)) for name, (label, icon) in VIEW_SWITCHES.items()
    ]
    rows.append(Row("Full screen", ToggleFullScreen(), icon="maximize", on=screen.full_screen))
    return Menu("View", (*rows, TABLET_ROW))


def _input(session: Session) -> Menu:
    settings = session.settings
    microphone_on = session.instrument.microphone is not None
    rows = [
        Row(
            name or "Any MIDI keyboard",
            Set("midi", name),
            icon="piano",
            chosen=not microphone_on and settings.midi == name,
        )
        for name in (None, *session.host.midi_inputs())
    ]
    rows.append(Row("Microphone", Show(Topic.MICROPHONE), icon="mic", chosen=microphone_on))
    rows.append(Row("Keyboard", heading=True))
    rows.append(Row("MIDI thru", Show(Topic.THRU), settings.thru or "Off", "cable"))
    rows.append(_transposition_row(settings.transposition))
    rows.append(Row("Pedals, buttons or keys", heading=True))
    rows += [_pedal_row(setting, getattr(settings, setting)) for setting in PEDALS]
    return Menu("Input", tuple(rows))


def _transposition_row(semitones: int) -> Row:
    buttons = (
        Button("Lower", Set("transposition", max(semitones - 1, -MOST_TRANSPOSITION)), "minus"),
        Button("Higher", Set("transposition", min(semitones + 1, MOST_TRANSPOSITION)), "plus"),
    )
    detail = "Semitones above the page. It is also noticed as you play."
    value = f"{semitones:+}" if semitones else "0"
    return Row("Transposition", value=value, icon="arrow-up-down", detail=detail, buttons=buttons)


def _pedal_row(setting: str, taught: str | None) -> Row:
    row = Row(PEDALS[setting].label, Show(Topic.TEACH, setting), taught or "Teach", "footprints")
    return row._replace(buttons=(Button("Forget", Set(setting, None), "x"),)) if taught else row


def _microphone(session: Session) -> Menu:
    rows = (
        Row(name or "The system's choice", UseMicrophone(name), chosen=session.instrument.microphone == name)
        for name in ("", *session.host.microphones())
    )
    return Menu("Microphone", tuple(rows), Show(Topic.INPUT))


def _thru(session: Session) -> Menu:
    rows = (
        Row(name or "Off", Set("thru", name), chosen=session.settings.thru == name)
        for name in (None, *session.host.midi_outputs())
    )
    return Menu("Pass the playing on to", tuple(rows), Show(Topic.INPUT))
