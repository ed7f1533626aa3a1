"""The menus that need no score: help, view and input."""

from ....follower.layout.geometry import LayoutKind
from ....follower.turner import USUAL_LEAD
from ...library.settings import Settings
from ..commands import Set, Show, Toggle, ToggleFullScreen, Topic, UseMicrophone, Zoom
from ..instrument.pedals import PEDALS
from ..session import ScreenState, Session
from ..snapshot import Button, Menu, Row

MOST_TRANSPOSITION = 36  # semitones
LAYOUTS = {
    LayoutKind.AUTO: "To suit the screen",
    LayoutKind.HALF: "Half-page turns",
    LayoutKind.TWO: "Two pages",
    LayoutKind.SCROLL: "Scrolling lines",
}
LEADS = {USUAL_LEAD / 2: "Turn late", USUAL_LEAD: "Turn in good time", USUAL_LEAD * 2: "Turn early"}
VIEW_SWITCHES = {"crop": "Fill the screen", "night": "Night", "cursor": "Show the cursor"}
KEYS = {
    "Turning": {
        "Next page": "→  ↓  Page Down  Space",
        "Previous page": "←  ↑  Page Up",
        "By touch": "Tap a margin, or swipe",
        "First page, last page": "Home  End",
        "Go to a page, a bar; see all pages": "G  J  P",
    },
    "Playing": {
        "I am here": "Click a bar, or [ and ]",
        "Freeze following": "F",
        "Mark or clear a loop": "L",
        "No repeats today": "R",
        "Bookmark this page": "B",
        "End the take, and keep it": "K",
        "Back from a score that opened by itself": "Backspace",
    },
    "Menus": {
        "Library, contents, marks": "O  C  M",
        "View, input, takes": "V  I  T",
        "Night, full screen": "N  F11",
        "Zoom": "+  −",
        "Choose a button, and press it": "Tab  Enter",
        "Close a menu, quit": "Esc  Ctrl+Q",
    },
    "In the library": {
        "Search": "Just type",
        "Choose a score, and open it": "←  ↑  →  ↓  Enter",
        "Add scores, settings, night": "Ctrl+O  Ctrl+,  Ctrl+N",
    },
}


def general_menu(session: Session, screen: ScreenState, show: Show) -> Menu | None:
    """None for the topics that belong to a scene."""
    match show.topic:
        case Topic.HELP:
            return _keys()
        case Topic.VIEW:
            return _view(session.settings, screen)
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


def _keys() -> Menu:
    rows = []
    for heading, keys in KEYS.items():
        rows += [Row(heading, heading=True), *(Row(what, value=how) for what, how in keys.items())]
    return Menu("Keys", tuple(rows))


def _view(settings: Settings, screen: ScreenState) -> Menu:
    rows = [Row(label, Set("layout", layout), chosen=settings.layout == layout) for layout, label in LAYOUTS.items()]
    rows.append(Row("Turning", heading=True))
    rows += [
        Row(f"{label}: {lead:.0f} seconds ahead", Set("lead", lead), chosen=settings.lead == lead)
        for lead, label in LEADS.items()
    ]
    rows.append(Row("Screen", heading=True))
    rows.append(Row("Size", buttons=(Button("Smaller", Zoom(-1), "zoom-out"), Button("Larger", Zoom(1), "zoom-in"))))
    rows += [Row(label, Toggle(name), on=getattr(settings, name)) for name, label in VIEW_SWITCHES.items()]
    rows.append(Row("Full screen", ToggleFullScreen(), on=screen.full_screen))
    return Menu("View", tuple(rows))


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
    rows.append(Row("Microphone…", Show(Topic.MICROPHONE), icon="mic", chosen=microphone_on))
    rows.append(Row("Keyboard", heading=True))
    rows.append(Row("MIDI thru…", Show(Topic.THRU), settings.thru or "Off"))
    rows += _transposition_rows(settings.transposition)
    rows.append(Row("Pedals", heading=True))
    for setting, pedal in PEDALS.items():
        if taught := getattr(settings, setting):
            rows.append(Row(f"Forget the pedal for: {pedal.label}", Set(setting, None), taught))
        else:
            rows.append(Row(f"Teach a pedal or key: {pedal.label}", Show(Topic.TEACH, setting)))
    return Menu("Input", tuple(rows))


def _transposition_rows(semitones: int) -> list[Row]:
    higher = Set("transposition", min(semitones + 1, MOST_TRANSPOSITION))
    lower = Set("transposition", max(semitones - 1, -MOST_TRANSPOSITION))
    return [
        Row("The keyboard sends a semitone higher", higher, f"{semitones:+}" if semitones > 0 else ""),
        Row("The keyboard sends a semitone lower", lower, f"{semitones:+}" if semitones < 0 else ""),
    ]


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
