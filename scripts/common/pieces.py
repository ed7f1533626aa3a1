"""A folder of kern, engraved once."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from leafturn import LeafturnError
from leafturn.offline.notes.score import ScoreNotes, read_score_notes

from .inputs import files_in
from .keeping import pickled


def read_pieces(scores: Path, work: Path) -> list[ScoreNotes]:
    """All that can be engraved. They are kept in `work`."""
    return pickled(work / "all-pieces.pickle", lambda: list(engraved(files_in(scores, "*.krn"))))


def engraved(paths: Iterable[Path]) -> Iterator[ScoreNotes]:
    """Those that cannot be are passed over."""
    for path in paths:
        with suppress(LeafturnError):
            yield read_score_notes(path)
