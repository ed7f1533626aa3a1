"""Notes as pretty_midi holds and writes them."""

from collections.abc import Iterable
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

from ...models.performance import Pedal, Performance
from .receipts import writing_output

if TYPE_CHECKING:
    from pretty_midi import PrettyMIDI

TICKS_PER_BEAT = 1000
TICKS_PER_SECOND = 2000  # at MIDI's default tempo
MOST_TICKS = 9_900_000  # pretty_midi takes a file of ten million for a damaged one
SHORTEST = 0.01  # seconds, of a note
PIANO = 0  # its General MIDI program

TimedNote = tuple[float, float, int, int]  # start, end, pitch and velocity


def midi_of(notes: Iterable[TimedNote], pedals: Iterable[Pedal] = ()) -> "PrettyMIDI":
    """One piano, on which a key is let go before it is struck again. Hours of playing get coarser ticks."""
    import pretty_midi  # slow to load

    piano = pretty_midi.Instrument(PIANO, name="Piano")
    next_start: dict[int, float] = {}  # by pitch
    for start, end, pitch, velocity in sorted(notes, reverse=True):
        following = next_start.get(pitch, inf)
        if following - start >= SHORTEST:  # of a unison, one note is enough
            end = min(max(end, start + SHORTEST), following)
            piano.notes.append(pretty_midi.Note(int(velocity), int(pitch), float(start), float(end)))
            next_start[pitch] = start
    piano.notes.reverse()
    piano.control_changes = [pretty_midi.ControlChange(pedal.control, pedal.value, pedal.time) for pedal in pedals]
    coarsening = max(1, piano.get_end_time() * TICKS_PER_SECOND / MOST_TICKS)
    midi = pretty_midi.PrettyMIDI(resolution=int(TICKS_PER_BEAT / coarsening))
    midi.instruments.append(piano)
    return midi


def midi_of_performance(performance: Performance) -> "PrettyMIDI":
    """Without the notes that a transcriber doubts."""
    played = performance.surely_played()
    notes = [(note.time, end, note.pitch, note.velocity) for note, end in zip(played.notes, played.releases)]
    return midi_of(notes, performance.pedals)


def write_midi(path: Path, midi: "PrettyMIDI") -> None:
    with writing_output(path) as partial:
        midi.write(str(partial))


def write_notes(path: Path, notes: Iterable[TimedNote]) -> None:
    write_midi(path, midi_of(notes))
