"""The ids in a match file, as the score has them."""

from collections import Counter
from collections.abc import Container

from ...models.sheet import Table
from ..exports.matchfile import NUMBERED_PASS


def score_id(published: str, ids: Container[str]) -> str | None:
    """Old files have bare numbers where their scores have n1, n2 and so on."""
    bare = NUMBERED_PASS.sub("", published)
    return next((name for name in (published, bare, f"n{published}", f"n{bare}") if name in ids), None)


def share_known(pairs: Table, notes: Table) -> float:
    """The share of true pairs whose id names a score note of that pitch, under the likeliest transposition."""
    pitches = dict(zip(notes["name"], notes["pitch"].tolist()))
    named = [(score_id(ids[0], pitches), pitch) for ids, pitch, _ in pairs.tolist()]
    shifts = Counter(pitch - pitches[name] for name, pitch in named if name is not None)
    return max(shifts.values(), default=0) / len(pairs)
