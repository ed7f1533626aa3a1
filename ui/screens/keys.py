"""What each key does. Page pedals are keyboards too."""

from ...offline.pencil.marks import Tool
from ..controller import commands
from ..controller.commands import BACK, FORWARD, Command, Show, Topic, Turn
from ..controller.pencil import commands as pencil
from ..controller.pencil.nibs import FINGERS
from ..controller.snapshot import LibrarySnapshot, ReviewSnapshot, ScoreSnapshot, Snapshot

EVERYWHERE: dict[str, Command] = {
    **dict.fromkeys(("right", "down", "page down", "space"), Turn(FORWARD)),
    **dict.fromkeys(("left", "up", "page up"), Turn(BACK)),
    **dict.fromkeys(("+", "="), commands.Zoom(1)),
    **dict.fromkeys(("h", "?", "f1"), Show(Topic.HELP)),
    "-": commands.Zoom(-1),
    "n": commands.Toggle("night"),
    "f11": commands.ToggleFullScreen(),
}
SCENE_KEYS: dict[type, dict[str, Command]] = {
    LibrarySnapshot: {"ctrl+o": Show(Topic.FOLDER), "ctrl+,": Show(Topic.SETTINGS), "ctrl+n": commands.Toggle("night")},
    ReviewSnapshot: {"o": commands.ShowLibrary()},
    ScoreSnapshot: {
        "o": commands.ShowLibrary(),
        "c": Show(Topic.CONTENTS),
        "m": Show(Topic.MARKS),
        "v": Show(Topic.VIEW),
        "i": Show(Topic.INPUT),
        "t": Show(Topic.TAKES),
        "g": Show(Topic.GO_TO_PAGE),
        "p": Show(Topic.PAGES),
        "j": Show(Topic.GO_TO_BAR),
        "backspace": commands.GoBack(),
        "f": commands.ToggleFreeze(),
        "b": commands.ToggleBookmark(),
        "l": commands.ToggleLoop(),
        "r": commands.ToggleRepeats(),
        "k": commands.KeepTake(),
        "home": commands.GoToPage(0),
        "end": commands.GoToEnd(),
        "]": commands.StepBar(FORWARD),
        "[": commands.StepBar(BACK),
        "return": commands.PickBar(),
        "d": pencil.TogglePencil(),
        "e": pencil.TakePencil(Tool.ERASER),
        "ctrl+z": pencil.Undo(),
        "ctrl+y": pencil.Redo(),
        **{str(finger): pencil.TakePencil(Tool.FINGERING, finger=finger) for finger in FINGERS},
    },
}


def command_for(key: str, snapshot: Snapshot) -> Command | None:
    """For a key such as "left", "]" or "ctrl+o". While a menu is open, the keys are the screen's own affair."""
    if snapshot.panel:
        return None
    return SCENE_KEYS.get(type(snapshot.scene), {}).get(key) or EVERYWHERE.get(key)
