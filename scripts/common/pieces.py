"""A folder of kern, engraved once."""

import pickle
from contextlib import suppress
from pathlib import Path

from leafturn import LeafturnError
from leafturn.offline.notes.score import ScoreNotes, read_score_notes


def read_pieces(scores: Path, work: Path) -> list[ScoreNotes]:
    """All that can be engraved. They are kept in `work`."""
    kept = work / "all-pieces.pickle"
    if not kept.exists():
        pieces = []
        for path in sorted(scores.rglob("*.krn")):
            with suppress(LeafturnError):
                pieces.append(read_score_notes(path))
        work.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(pickle.dumps(pieces))
    return pickle.loads(kept.read_bytes())
