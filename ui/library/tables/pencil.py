"""The pencil marks on a version's pages, on whichever version they were made."""

import json
from collections.abc import Iterable
from functools import cache
from sqlite3 import Connection, Row

from ....offline.pencil.anchors import Anchors
from ....offline.pencil.marks import LETTERS, STROKES, Anchor, PencilMark, Tool
from .versions import VERSIONS, Carrying, carrying

# The versions whose marks may show on the version :key.
RELATED = f"""(
    SELECT key FROM {VERSIONS}
    UNION SELECT ours.version FROM pages ours JOIN pages theirs USING (plate) WHERE theirs.version = :key
)"""


def pencil_on(database: Connection, key: str) -> list[tuple[Row, Carrying | None]]:
    """The earliest first, each with its way onto this version's page. `placed` does the rest, without the database."""
    way = cache(lambda version, page: carrying(database, page, version, key))
    query = f"SELECT *, version IN {VERSIONS} AS own FROM pencil WHERE version IN {RELATED} ORDER BY made"
    return [(row, way(row["version"], row["page"])) for row in database.execute(query, {"key": key}).fetchall()]


def placed(row: Row, way: Carrying | None, anchors: Anchors | None) -> PencilMark | None:
    """None if its note and its page are gone, or a later release has added its tool."""
    _, page, id_, made, tool, colour, size, points, upper, lower, text, turns, anchor, own = row
    if tool not in (*STROKES, *LETTERS):
        return None
    anchor = Anchor(*json.loads(anchor)) if anchor else None
    mark = PencilMark(id_, made, Tool(tool), colour, size, page, points, (upper, lower), text, turns, anchor)
    if anchors and own and (at_its_note := anchors.placed(mark)):
        return at_its_note
    if way is None:
        return None
    mark = mark._replace(page=way.page) if way.page != page else mark
    return mark.moved(way.scale, way.shift) if way.moves else mark


def add_pencil(database: Connection, key: str, marks: Iterable[PencilMark]) -> None:
    """One that is there already is replaced."""
    rows = [
        (
            *(key, mark.page, mark.id, mark.made, mark.tool, mark.colour, mark.size, mark.points, *mark.lines),
            *(mark.text, mark.turns, mark.anchor and json.dumps(mark.anchor)),
        )
        for mark in marks
    ]
    database.executemany("REPLACE INTO pencil VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def remove_pencil(database: Connection, marks: Iterable[PencilMark]) -> None:
    database.executemany("DELETE FROM pencil WHERE id = ?", [(mark.id,) for mark in marks])
