"""Each version's pages, and joining a new version to its score."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from sqlite3 import Connection

from ..identity import Match, Page, Print
from .files import State
from .formats import FROM_FORMAT_1
from .versions import NEW_SCORE, VERSIONS

# What the file of the version :key held before, back to the last version whose pages are known.
EARLIER = """(
    WITH RECURSIVE earlier (key) AS (
        SELECT replaces FROM versions WHERE key = :key
        UNION SELECT replaces FROM versions JOIN earlier USING (key) WHERE key NOT IN (SELECT version FROM pages)
    ) SELECT key FROM earlier
)"""
PRINTED = "pages JOIN prints ON id = print"


def pages_of(database: Connection, key: str) -> list[Page]:
    """It has none until it has been recognised."""
    rows = database.execute(
        f"SELECT plate, fingerprint, notes FROM {PRINTED} WHERE version = ? ORDER BY number", (key,)
    )
    return [Page(plate, Print(*print_)) for plate, *print_ in rows]


def all_pages(database: Connection) -> dict[str, list[Page]]:
    """By key."""
    prints = {id_: Print(*print_) for id_, *print_ in database.execute("SELECT id, fingerprint, notes FROM prints")}
    pages = defaultdict(list)
    for key, plate, id_ in database.execute("SELECT version, plate, print FROM pages ORDER BY version, number"):
        pages[key].append(Page(plate, prints[id_]))
    return pages


def count_pages(database: Connection) -> int:
    return database.execute("SELECT count(*) FROM pages").fetchone()[0]


def replaced_by(database: Connection, key: str) -> set[str]:
    """The versions of the score that its file held before."""
    scores = f"(SELECT score FROM versions WHERE key = :key OR key IN {EARLIER})"
    return {other for (other,) in database.execute(f"SELECT key FROM versions WHERE score IN {scores}", {"key": key})}


def add_version(database: Connection, key: str, prints: Sequence[Print], found: Match) -> None:
    """Give a version its first pages, and join it to its score."""
    if database.execute(f"SELECT 1 FROM pages WHERE version IN {VERSIONS}", {"key": key}).fetchone():
        # Format 1 gave it to that score only for its file's name.
        database.execute(f"UPDATE versions SET score = {NEW_SCORE} WHERE key = ?", (key,))
    set_pages(database, key, prints, found.plates)
    if found.version:
        _join(database, key, found.version)
    else:
        _inherit_from_format_1(database, key, len(prints))


def set_pages(database: Connection, key: str, prints: Sequence[Print], plates: dict[int, int]) -> None:
    """Pages that are not among the `plates` get new ones."""
    new_plates = count(database.execute("SELECT coalesce(max(plate), 0) + 1 FROM pages").fetchone()[0])
    pages = [Page(plates.get(number) or next(new_plates), print_) for number, print_ in enumerate(prints)]
    rows = [(key, number, page.plate, _print_id(database, page)) for number, page in enumerate(pages)]
    had_pages = database.execute("DELETE FROM pages WHERE version = ?", (key,)).rowcount
    database.executemany("INSERT INTO pages VALUES (?, ?, ?, ?)", rows)
    if had_pages:
        database.execute("DELETE FROM prints WHERE id NOT IN (SELECT print FROM pages)")


def forget_mere_looks(database: Connection, key: str) -> None:
    """Of a version whose notes were not known and that joined no other, so that it is recognised afresh."""
    telling = f"SELECT 1 FROM {PRINTED} WHERE version IN {VERSIONS} AND (version != :key OR length(notes))"
    if not database.execute(telling, {"key": key}).fetchone():
        set_pages(database, key, (), {})


def _print_id(database: Connection, page: Page) -> int | None:
    """Most pages of a new version are just as they were, and share their row."""
    query = f"SELECT id FROM {PRINTED} WHERE plate = ? AND fingerprint = ? AND notes = ?"
    if row := database.execute(query, (page.plate, *page.print)).fetchone():
        return row["id"]
    return database.execute("INSERT INTO prints (fingerprint, notes) VALUES (?, ?)", page.print).lastrowid


def _join(database: Connection, key: str, other: str) -> None:
    database.execute(
        f"UPDATE versions SET score = (SELECT score FROM versions WHERE key = :other) WHERE key IN {VERSIONS}",
        {"key": key, "other": other},
    )


def _inherit_from_format_1(database: Connection, key: str, pages: int) -> None:
    """Nothing is known of the pages of a file that changed before the upgrade, so format 1's own rule decides."""
    earlier = database.execute(
        f"SELECT key FROM versions WHERE key IN {EARLIER} AND reading = :reading AND pages = :pages"
        " AND key NOT IN (SELECT version FROM pages)"
        " AND NOT EXISTS (SELECT 1 FROM files WHERE version = key AND state = :here AND stamp != '')",
        {"key": key, "reading": FROM_FORMAT_1, "pages": pages, "here": State.HERE},
    ).fetchone()
    if earlier:
        database.execute(
            "INSERT INTO pages SELECT ?, number, plate, print FROM pages WHERE version = ?", (earlier["key"], key)
        )
        _join(database, key, earlier["key"])
