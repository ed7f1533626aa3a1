"""`leafturn devices`."""

from argparse import Namespace

from ...follower.sources.keyboard import midi_system
from ...follower.sources.microphone import microphones
from ...offline import LeafturnError
from ..terminal import tell


def run(options: Namespace) -> None:
    system = midi_system()
    absent = ["none: there is no MIDI system here"]
    try:
        inputs = microphones()
    except LeafturnError as error:
        inputs = [f"none. {error}"]
    for title, names in {
        "MIDI inputs (--midi NAME)": system.inputs() if system else absent,
        "MIDI outputs (for MIDI thru)": system.outputs() if system else absent,
        "Microphones (--mic NAME)": inputs,
    }.items():
        tell(f"{title}:", *(f"  {name}" for name in names or ["none"]))
