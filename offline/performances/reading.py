"""From a file of either kind, or a PrettyMIDI, to its Performance."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, Union

from ...models.errors import LeafturnError
from ...models.performance import Note, Pedal, Performance, Strikes
from .midi import is_midi, read_midi
from .midifile import SOFT, SOSTENUTO, SUSTAIN

if TYPE_CHECKING:
    from pretty_midi import PrettyMIDI

PerformanceLike: TypeAlias = Union[str, PathLike[str], Performance, "PrettyMIDI"]

PEDALS = (SUSTAIN, SOSTENUTO, SOFT)


def read_performance(path: PerformanceLike, *, live: bool = False) -> Performance:
    """Read a MIDI file, or transcribe a recording of a piano.

    Args:
        path: A MIDI file, a sound file or a video; or a `pretty_midi.PrettyMIDI`, whose instruments play as one.
            A Performance is returned as it is.
        live: Hear sound as the microphone does, and keep the time at which each note became known.

    Returns:
        The notes, with times in seconds on the file's clock. Drums are left out, unless nothing else plays.

    Raises:
        LeafturnError: The file is missing, damaged, cut off or beyond the limits, or is MIDI with no notes.
    """
    if isinstance(path, Performance):
        return path
    if not isinstance(path, str | PathLike):
        return _of_pretty_midi(path)
    if is_midi(Path(path)):
        return read_midi(Path(path))
    from .transcription import listen_to, transcribe  # its libraries are slow to load

    return listen_to(Path(path)) if live else transcribe(Path(path))


def _of_pretty_midi(midi: "PrettyMIDI") -> Performance:
    """Its times are kept as they are, where a file would round them to ticks."""
    playing = [instrument for instrument in midi.instruments if instrument.notes]
    playing = [instrument for instrument in playing if not instrument.is_drum] or playing
    if not playing:
        raise LeafturnError("The PrettyMIDI holds no notes.")
    keys = sorted(
        (Note(float(note.start), int(note.pitch), int(note.velocity)), float(note.end))
        for instrument in playing
        for note in instrument.notes
    )
    strikes = Strikes()
    notes, releases = zip(*(key for key in keys if strikes.is_new(key[0].pitch, key[0].time)))
    changes = [change for instrument in playing for change in instrument.control_changes if change.number in PEDALS]
    pedals = [Pedal(float(change.time), change.number, change.value) for change in changes]
    pedals.sort(key=lambda pedal: pedal.time)
    return Performance(list(notes), list(releases), float(midi.get_end_time()), pedals=pedals)
