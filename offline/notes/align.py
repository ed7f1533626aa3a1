"""When each note of a symbolic score was played, and which were left out or added."""

from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING

from ...follower.dtw.shifts import unshifted
from ...models.errors import LeafturnError
from ..alignment.align import WrongPieceError
from ..performances.reading import PerformanceLike
from .listing import as_played, listed
from .matcher.failures import find_failures
from .matcher.matching import match
from .recording import Recording
from .results import NoteAlignment
from .score import Score, read_score
from .warping.methods import by_seba, by_tafe
from .warping.unheard import with_unheard

if TYPE_CHECKING:
    from pretty_midi import PrettyMIDI

METHODS = ("matcher", "eife", "tafe", "seba")


def align_notes(
    score: "str | PathLike[str] | PrettyMIDI | Score",
    performance: PerformanceLike,
    *,
    method: str | None = None,
    transcription: PerformanceLike | None = None,
) -> NoteAlignment:
    """Find when each note of a symbolic score was played.

    Args:
        score: MIDI, MusicXML, MXL, MEI or kern; a `pretty_midi.PrettyMIDI`; or a score from `read_score`.
        performance: A MIDI file, a recording, a PrettyMIDI or a Performance.
        method: "matcher", or "eife", "tafe" or "seba" of Simonetta et al. (2021). The default is the matcher for MIDI,
            EIFE for a piano, and SEBA for other instruments.
        transcription: Another transcriber's notes for the recording, in place of ours: a MIDI file or a PrettyMIDI.

    Returns:
        The score's notes with their times, and the notes that were played besides.

    Raises:
        WrongPieceError: The performance does not fit the score.
        LeafturnError: A file cannot be read, or the method is unknown.
    """
    if method not in (None, *METHODS):
        raise LeafturnError(f"There is no method '{method}' for aligning to notes. Choose from {', '.join(METHODS)}.")
    written = score if isinstance(score, Score) else read_score(score)
    recording = Recording(performance, transcription)
    if method == "seba":  # which finds no shift, and needs a transcription only to tell which repeats were taken
        unfolded = match(written, recording.heard.notes).score if len(written.jumps) else written
        return listed(method, written, unfolded, [by_seba(unfolded, recording.sound)], [], None, 0)

    matching = match(written, recording.heard.notes)
    method = method or recording.default_method
    if method == "seba":  # the transcriber knows only pianos, so SEBA itself says whether this is the piece
        shift, takes = (matching.shift, matching.takes) if matching.is_this_piece else (0, [])
        timed = [by_seba(matching.score, recording.sound, shift, takes)]
        return listed(method, written, matching.score, timed, [], None, shift)

    if not matching.is_this_piece and recording.default_method == "seba":
        by_seba(matching.score, recording.sound)  # which refuses another piece
        matching = match(written, recording.heard.notes, is_whole=True)
    if not matching.is_this_piece:
        raise WrongPieceError("The performance is not of this score: no passage of it fits for long. Check both files.")
    heard = replace(recording.heard, notes=[unshifted(note, matching.shift) for note in recording.heard.notes])
    if method == "tafe":
        timed = [by_tafe(matching.score, heard.surely_played(), matching.takes)]
        return listed(method, written, matching.score, timed, [], heard, matching.shift)
    timed = [as_played(take, heard) for take in matching.takes]
    if method == "eife":
        timed = [with_unheard(*attempt, recording.sound, matching.shift) for attempt in zip(timed, matching.takes)]
    return listed(method, written, matching.score, timed, find_failures(matching), heard, matching.shift)
