"""The marks on a version's pages, on whichever version they were made."""

import json
from collections import defaultdict
from sqlite3 import Connection, Row

from ..marks import SINGLE_KINDS, Mark, MarkKind
from .versions import VERSIONS, carried

# Each mark, with the `target` of every version that has its first page.
SHOWN = """(
    SELECT *, version AS target FROM marks
    UNION ALL SELECT marks.*, theirs.version FROM marks
    JOIN pages ours ON ours.version = marks.version AND ours.number = json_extract(places, '$[0][0]')
    JOIN pages theirs ON theirs.plate = ours.plate AND theirs.version != ours.version
)"""


def marks_on(database: Connection, key: str) -> list[Mark]:
    """The earliest first. A loop or a hold stays with its own score, and other marks go wherever their pages do.

    Kinds that a later release has added are passed over, and kept.
    """
    query = f"SELECT *, version IN {VERSIONS} AS own FROM {SHOWN} WHERE target = :key ORDER BY id"
    rows = [row for row in database.execute(query, {"key": key}) if row["own"] or row["kind"] not in SINGLE_KINDS]
    return [mark for row in rows if row["kind"] in tuple(MarkKind) and (mark := _carried(database, row))]


def bookmarks(database: Connection) -> dict[str, list[Mark]]:
    """Of every version, by key."""
    found = defaultdict(list)
    for row in database.execute(f"SELECT * FROM {SHOWN} WHERE kind = ?", (MarkKind.BOOKMARK,)).fetchall():
        if mark := _carried(database, row):
            found[row["target"]].append(mark)
    return found


def copies(database: Connection, key: str, mark: Mark) -> list[int]:
    """The ids of a mark and of those just like it: format 1 copied marks to a score's next version."""
    return [other.id for other in marks_on(database, key) if other[1:] == mark[1:]]


def remove_copies(database: Connection, key: str, mark: Mark) -> None:
    database.executemany("DELETE FROM marks WHERE id = ?", [(id_,) for id_ in copies(database, key, mark)])


def remove_kind(database: Connection, key: str, kind: str) -> None:
    database.execute(f"DELETE FROM marks WHERE kind = :kind AND version IN {VERSIONS}", {"key": key, "kind": kind})


def _carried(database: Connection, row: Row) -> Mark | None:
    """None if one of its pages is missing."""
    places = [carried(database, place, row["version"], row["target"]) for place in json.loads(row["places"])]
    if None in places:
        return None
    return Mark(row["id"], row["kind"], tuple(filter(None, places)), json.loads(row["detail"]))
