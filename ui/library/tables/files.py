"""Where the library's scores are: the folders that were added, and every file that has been seen."""

import json
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from ....models.errors import printable
from .formats import FROM_FORMAT_1
from .versions import paths_text, require_version


class State(StrEnum):
    HERE = "here"
    AWAY = "away"  # with its whole folder, as on a drive that is unplugged
    GONE = "gone"  # its row stays, because many programs save a file by deleting it first


class File(NamedTuple):
    paths: tuple[Path, ...]
    key: str | None  # of its content, once it has been opened
    alone: bool  # it was added or opened by itself, and not found in a folder
    hidden: bool
    state: str
    stamp: str  # when it was last looked into
    problem: str


def files(database: Connection) -> list[File]:
    """The last opened first."""
    rows = database.execute(
        "SELECT paths, version, alone, hidden, state, stamp, problem FROM files ORDER BY opened DESC, rowid"
    )
    return [File(tuple(map(Path, json.loads(paths))), *rest) for paths, *rest in rows]


def folders(database: Connection) -> list[Path]:
    return [Path(json.loads(path)) for (path,) in database.execute("SELECT path FROM folders ORDER BY rowid")]


def add_folder(database: Connection, folder: Path) -> None:
    """With the files in it that were hidden."""
    database.execute("INSERT OR IGNORE INTO folders VALUES (?)", (json.dumps(str(folder)),))
    for file in files(database):
        if file.hidden and file.paths[0].is_relative_to(folder):
            add_file(database, file.paths)


def remove_folder(database: Connection, folder: Path) -> None:
    """With its files, but for those that another folder holds too."""
    database.execute("DELETE FROM folders WHERE path = ?", (json.dumps(str(folder)),))
    others = folders(database)
    for file in files(database):
        if file.paths[0].is_relative_to(folder) and not any(map(file.paths[0].is_relative_to, others)):
            database.execute("DELETE FROM files WHERE paths = ?", (paths_text(file.paths),))


def add_file(database: Connection, paths: Sequence[Path]) -> None:
    """At the user's wish, so even one that was hidden."""
    database.execute(
        "INSERT INTO files (paths, alone) VALUES (?, 1) ON CONFLICT (paths) DO UPDATE SET hidden = 0, state = ?",
        (paths_text(paths), State.HERE),
    )


def set_state(database: Connection, paths: Sequence[Path], state: State) -> None:
    database.execute(
        "INSERT INTO files (paths, state) VALUES (?1, ?2) ON CONFLICT (paths) DO UPDATE SET state = ?2",
        (paths_text(paths), state),
    )


def rename(database: Connection, old: Sequence[Path], new: Sequence[Path]) -> None:
    database.execute("UPDATE OR IGNORE files SET paths = ? WHERE paths = ?", (paths_text(new), paths_text(old)))
    set_state(database, new, State.HERE)


def hide(database: Connection, paths: Sequence[Path | str]) -> None:
    """Until it is added again, or something else is saved under its name."""
    database.execute("UPDATE files SET hidden = 1 WHERE paths = ?", (paths_text(paths),))


def set_content(database: Connection, paths: Sequence[Path], key: str, pages: int) -> None:
    """A file has been found to hold this version. A locked one has 0 `pages`."""
    require_version(database, key)
    values = {"paths": paths_text(paths), "key": key, "pages": pages}
    database.execute(
        "UPDATE versions SET paths = :paths, pages = iif(:pages, :pages, pages),"
        " replaces = coalesce(replaces, (SELECT version FROM files WHERE paths = :paths AND version != :key))"
        " WHERE key = :key",
        values,
    )
    database.execute(
        "UPDATE files SET version = :key, stamp = iif(version = :key, stamp, ''), problem = '',"
        " hidden = iif(version = :key, hidden, 0) WHERE paths = :paths",
        values,
    )


def set_inspected(database: Connection, paths: Sequence[Path], stamp: str, problem: str) -> None:
    database.execute("UPDATE files SET stamp = ?, problem = ? WHERE paths = ?", (stamp, problem, paths_text(paths)))


def set_credits(database: Connection, key: str, title: str, composer: str) -> None:
    """As the file states them."""
    database.execute(
        "UPDATE versions SET title = ?, composer = ? WHERE key = ?", (printable(title), printable(composer), key)
    )


def unread(database: Connection, reading: str) -> dict[str, tuple[Path, ...]]:
    """Paths by key, in the order in which to read them.

    A file that was saved over comes first, since its marks wait for it. Next are those that the user has touched,
    since nothing can follow pages that are not known. A failure comes last.
    """
    touched = (
        "(SELECT version FROM details UNION SELECT version FROM tags"
        " UNION SELECT json_extract(value, '$.key') FROM setlists, json_each(items))"
    )
    rows = database.execute(
        "SELECT key, files.paths FROM files JOIN versions ON key = version"
        " WHERE reading != ? AND state = ? AND NOT hidden AND stamp != '' AND files.problem = ''"
        f" ORDER BY versions.problem != '', replaces IS NULL, key NOT IN {touched}, files.opened DESC, files.rowid",
        (reading, State.HERE),
    )
    return {key: tuple(map(Path, json.loads(paths))) for key, paths in rows}


def set_unread(database: Connection, key: str, problem: str) -> None:
    """So that it is read in a later run, at the latest."""
    database.execute(
        "UPDATE versions SET reading = iif(reading = ?, reading, ''), problem = ? WHERE key = ?",
        (FROM_FORMAT_1, problem, key),
    )
