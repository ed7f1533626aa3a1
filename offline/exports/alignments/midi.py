"""A performance, or a score at the times at which it was played, as a PrettyMIDI."""

from typing import TYPE_CHECKING

from ....models.performance import Performance
from ...notes.results import INFERRED_VELOCITY, NoteAlignment
from ..midi import midi_of, midi_of_performance

if TYPE_CHECKING:
    from pretty_midi import PrettyMIDI


def to_pretty_midi(music: Performance | NoteAlignment) -> "PrettyMIDI":
    """Give what `leafturn transcribe` or `leafturn align` would write as MIDI.

    Args:
        music: A performance, of which the notes that a transcriber doubts are left out. Or an alignment, which gives
            the score's notes at the times at which they were played, in every attempt. Its wrong notes are put right,
            and its missing notes, extra notes and ornaments are left out.

    Returns:
        One piano, with any pedalling. Times are in seconds on the performance's clock.
    """
    if isinstance(music, Performance):
        return midi_of_performance(music)
    notes = [
        (note["onset"], note["offset"], note["pitch"], note.get("velocity", INFERRED_VELOCITY))
        for attempt in music.attempts
        for note in attempt["notes"]
        if note["onset"] is not None
    ]
    return midi_of(notes, music.performance.pedals if music.performance else ())
