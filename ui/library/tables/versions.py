"""A version is one content of a file, and a score is the versions that hold the same music.

All that the user makes is stored with the version on which it was made, and is never rewritten. It is carried to the
pages of another version when it is asked for, so whatever is on a page that is gone comes back with that page.
"""

import json
import time
from collections.abc import Sequence
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple

from ....models.sheet import DIGITS
from ....offline.scores.fingerprints import frame_of
from ..marks import Place

# In a statement with the parameter :key, the keys of all versions of that score.
VERSIONS = "(SELECT key FROM versions WHERE score = (SELECT score FROM versions WHERE key = :key))"
NEW_SCORE = "(SELECT coalesce(max(score), 0) + 1 FROM versions)"
SAME_FRAME = 0.005  # of a page: ink that has moved less has only been compressed again


def paths_text(paths: Sequence[Path | str]) -> str:
    """JSON, which also holds the bytes of a name that are not text."""
    return json.dumps([str(path) for path in paths])


def require_version(database: Connection, key: str) -> None:
    """A new version is a score by itself until its pages are recognised."""
    database.execute(
        f"INSERT OR IGNORE INTO versions (key, score, added) VALUES (?, {NEW_SCORE}, ?)", (key, time.time())
    )


def keys_of(database: Connection, key: str) -> list[str]:
    """Of all the score's versions, with this one last."""
    others = database.execute(f"SELECT key FROM {VERSIONS} WHERE key != :key", {"key": key})
    return [*(other for (other,) in others), key]


class Carrying(NamedTuple):
    """From one version's page to the same in another, whose margins may have been cropped or widened."""

    page: int
    scale: tuple[float, float] = (1, 1)  # of x and y
    shift: tuple[float, float] = (0, 0)

    @property
    def moves(self) -> bool:
        return self != Carrying(self.page)


def carrying(database: Connection, page: int, source: str, target: str) -> Carrying | None:
    """None if the target has no such page."""
    if source == target:
        return Carrying(page)
    row = database.execute(
        "SELECT theirs.number, old.fingerprint, new.fingerprint FROM pages ours JOIN pages theirs USING (plate)"
        " JOIN prints old ON old.id = ours.print JOIN prints new ON new.id = theirs.print"
        " WHERE ours.version = ? AND ours.number = ? AND theirs.version = ?",
        (source, page, target),
    ).fetchone()
    if row is None:
        return None
    old, new = frame_of(row[1]), frame_of(row[2])
    if max(abs(before - after) for before, after in zip(old, new)) < SAME_FRAME:
        return Carrying(row[0])
    across, down = ((new[edge + 2] - new[edge]) / (old[edge + 2] - old[edge]) for edge in (0, 1))
    return Carrying(row[0], (across, down), (new[0] - old[0] * across, new[1] - old[1] * down))


def carried(database: Connection, place: Sequence[Any], source: str, target: str) -> Place | None:
    """A place in one version, on the same page in another. None if that has no such page."""
    page, *point = place
    way = carrying(database, page, source, target)
    if way and way.moves:
        moved = (fraction * scale + shift for fraction, scale, shift in zip(point, way.scale, way.shift))
        point = [round(min(max(fraction, 0.0), 1.0), DIGITS) for fraction in moved]
    return Place(way.page, *point) if way else None


def details(database: Connection, key: str) -> dict[str, tuple[str, Any]]:
    """A score's own values by name, each with the version on which it was last set."""
    rows = database.execute(
        f"SELECT name, version, value FROM details WHERE version IN {VERSIONS} ORDER BY id", {"key": key}
    )
    return {name: (version, json.loads(value)) for name, version, value in rows}


def set_detail(database: Connection, key: str, name: str, value: object) -> None:
    require_version(database, key)
    database.execute("REPLACE INTO details (version, name, value) VALUES (?, ?, ?)", (key, name, json.dumps(value)))
