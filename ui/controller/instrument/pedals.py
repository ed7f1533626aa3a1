"""MIDI pedals, buttons and keys as switches, which can be taught a command."""

from typing import Any, NamedTuple

from ...library.settings import Settings
from ..commands import BACK, FORWARD, Command, ToggleFreeze, Turn

HIGH_RESOLUTION_VELOCITY = 88  # a controller that some keyboards send before every note
BANK_SELECT = (0, 32)
# A half pedal hovers, so it must come well up before it counts again.
DOWN = 64
UP = 40


class Pedal(NamedTuple):
    label: str
    command: Command


PEDALS = {  # by the setting that holds the switch's name
    "pedal_next": Pedal("Next page", Turn(FORWARD)),
    "pedal_previous": Pedal("Previous page", Turn(BACK)),
    "pedal_freeze": Pedal("Freeze", ToggleFreeze()),
}


class Switch(NamedTuple):
    name: str  # such as "control 67"
    pressed: bool  # by this very message


class Switches:
    def __init__(self) -> None:
        self._down: set[str] = set()

    def read(self, message: Any) -> Switch | None:
        """The switch that a MIDI message comes from, if it comes from one."""
        match message.type:
            case "note_on" | "note_off":
                return Switch(f"note {message.note}", message.type == "note_on" and message.velocity > 0)
            case "program_change":
                return Switch(f"program {message.program}", True)
            case "control_change" if message.control not in (HIGH_RESOLUTION_VELOCITY, *BANK_SELECT):
                name = f"control {message.control}"
                pressed = message.value >= DOWN and name not in self._down
                if pressed:
                    self._down.add(name)
                elif message.value < UP:
                    self._down.discard(name)
                return Switch(name, pressed)
        return None


def taught_command(switch: Switch, settings: Settings) -> Command | None:
    taught = {getattr(settings, setting): pedal.command for setting, pedal in PEDALS.items()}
    return taught.get(switch.name)
