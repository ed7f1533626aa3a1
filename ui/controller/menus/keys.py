"""The list of keys."""

from ..snapshot import Menu, Row

KEYS = {
    "Turning": {
        "Next page, or tap the right margin, or swipe": ("→", "↓", "Page Down", "Space"),
        "Previous page": ("←", "↑", "Page Up"),
        "First page, last page": ("Home", "End"),
        "Go to a page": ("G",),
        "Go to a bar": ("J",),
        "See all the pages": ("P",),
    },
    "Playing": {
        "I am here: tap a bar, or step to it": ("[", "]"),
        "Freeze following": ("F",),
        "Mark or clear a loop": ("L",),
        "No repeats today": ("R",),
        "Bookmark this page": ("B",),
        "End the take, and keep it": ("K",),
        "Back from a score that opened by itself": ("Backspace",),
    },
    "The pencil": {
        "Take it out, or put it away": ("D",),
        "A fingering: pick the finger, and tap": ("1", "2", "3", "4", "5"),
        "Eraser": ("E",),
        "Undo, redo": ("Ctrl+Z", "Ctrl+Y"),
    },
    "Menus and the screen": {
        "Library": ("O",),
        "Contents": ("C",),
        "Marks": ("M",),
        "Takes": ("T",),
        "View": ("V",),
        "Input": ("I",),
        "Night": ("N",),
        "Larger, smaller": ("+", "−"),
        "Full screen": ("F11",),
        "Choose a button, and press it": ("Tab", "Enter"),
        "Close a menu": ("Esc",),
        "Quit": ("Ctrl+Q",),
    },
    "In the library, where typing searches": {
        "Choose a score, and open it": ("←", "↑", "→", "↓", "Enter"),
        "Add scores": ("Ctrl+O",),
        "Settings": ("Ctrl+,",),
        "Night": ("Ctrl+N",),
    },
}


def keys_menu() -> Menu:
    rows = []
    for heading, actions in KEYS.items():
        rows += [Row(heading, heading=True), *(Row(action, keys=keys) for action, keys in actions.items())]
    return Menu("Keys", tuple(rows))
