"""`leafturn devices`."""

from argparse import Namespace

from ...follower.sources.microphone import microphones
from ...follower.sources.ports import midi_system
from ...models.errors import LeafturnError
from ..terminal import tell


def run(options: Namespace) -> None:
    system = midi_system()
    absent = ["none: there is no MIDI system here"]
    try:
        microphone_names = microphones()
    except LeafturnError as error:
        microphone_names = [f"none. {error}"]
    _list("MIDI inputs (--midi NAME)", system.inputs() if system else absent)
    if system and not system.lists_bluetooth:
        tell("  (Windows lists no Bluetooth keyboards here. Use a cable.)")
    _list("MIDI outputs (for MIDI thru)", system.outputs() if system else absent)
    _list("Microphones (--mic NAME)", microphone_names)


def _list(title: str, names: list[str]) -> None:
    tell(f"{title}:", *(f"  {name}" for name in names or ["none"]))
