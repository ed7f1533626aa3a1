"""An alignment in a file, whose name says which format."""

from os import PathLike
from pathlib import Path

from ....models.errors import LeafturnError
from ...alignment.align import Alignment
from ...notes.results import NoteAlignment, Row, playing_key
from ..matchfile import write_match
from ..midi import write_midi
from ..tables import write_csv, write_json, write_lines
from .beats import beat_times
from .labels import bars_of_notes, bars_of_path, beat_lines, label_lines
from .midi import to_pretty_midi

PAGE_FORMATS = (".json", ".csv", ".txt", ".lab")
NOTE_FORMATS = (*PAGE_FORMATS, ".beats", ".beats.csv", ".mid", ".midi", ".match")
# Every table of notes has all of these, so that the tables of several performances can be joined.
NOTE_COLUMNS = (
    *("id", "pass", "pitch", "score_onset", "beat", "beats", "onset", "offset", "velocity", "status", "played_pitch"),
    *("piece", "bar", "beat_in_bar", "staff", "voice"),
    *("confidence", "attempt", "retaken", "keystroke", "unison", "kind"),
)


def write_alignment(path: str | PathLike[str], alignment: Alignment | NoteAlignment) -> None:
    """Write what `leafturn align --output` writes. A file that is there is replaced, once the new one is whole.

    Args:
        path: Its name ends in `.json`, `.csv`, or `.txt` or `.lab` for bar labels. An alignment to notes also takes
            `.beats`, `.beats.csv`, `.mid` and `.match`.
        alignment: From `align` or `align_notes`.

    Returns:
        Nothing.

    Raises:
        LeafturnError: The name has another ending, or the file cannot be written.
    """
    path = Path(path)
    if isinstance(alignment, NoteAlignment):
        _write_notes(path, format_of(path, to_notes=True), alignment)
    else:
        _write_path(path, format_of(path, to_notes=False), alignment)


def format_of(path: Path, *, to_notes: bool) -> str:
    name = path.name.lower()
    ending = max(filter(name.endswith, NOTE_FORMATS), key=len, default="")
    formats = NOTE_FORMATS if to_notes else PAGE_FORMATS
    if ending not in formats:
        raise LeafturnError(f"{path}: for this score an output's name must end in {', '.join(formats)}.")
    return ending


def _write_path(path: Path, ending: str, alignment: Alignment) -> None:
    match ending:
        case ".json":
            write_json(path, {name: getattr(alignment, name) for name in ("method", "shift", "failures", "path")})
        case ".csv":
            write_csv(path, alignment.path)
        case _:
            write_lines(path, label_lines(bars_of_path(alignment.path, alignment.duration)))


def _write_notes(path: Path, ending: str, alignment: NoteAlignment) -> None:
    match ending:
        case ".json":
            write_json(path, _content(alignment))
        case ".csv":
            write_csv(path, _note_rows(alignment), NOTE_COLUMNS)
        case ".beats":
            write_lines(path, beat_lines(alignment))
        case ".beats.csv":
            write_csv(path, beat_times(alignment))
        case ".mid" | ".midi":
            write_midi(path, to_pretty_midi(alignment))
        case ".match":
            write_match(path, alignment)
        case _:
            write_lines(path, label_lines(bars_of_notes(alignment)))


def _content(alignment: NoteAlignment) -> Row:
    names = ("method", "shift", "failures", "notes", "extra", "ornaments", "attempts")
    content = {name: getattr(alignment, name) for name in names} | {"beats": beat_times(alignment)}
    return content if alignment.path is None else content | {"path": alignment.path}


def _note_rows(alignment: NoteAlignment) -> list[Row]:
    """The score's notes, then those of the attempts that were made again, the ornaments and the extra notes."""
    kept = set(map(playing_key, alignment.notes))
    retaken = [
        note | {"retaken": True}
        for attempt in alignment.attempts
        for note in attempt["notes"]
        if playing_key(note) not in kept
    ]
    ornaments = [note | {"status": "ornament"} for note in alignment.ornaments]
    return [*alignment.notes, *retaken, *ornaments, *(note | {"status": "extra"} for note in alignment.extra)]
