"""One connection to the database, shared by all threads, and a stand-in for a file that cannot be used."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from sqlite3 import Connection

from ....models.errors import LeafturnError, printable
from .formats import FORMAT, bring_up_to_date, format_of
from .listing import catalogue

IN_MEMORY = ":memory:"
# Seconds for which another program may hold the file. Giving up at the start costs all that is made in the run.
FIRST_PATIENCE = 6.0
PATIENCE = 2.0
UNWRITABLE = ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM", "SQLITE_FULL", "SQLITE_IOERR")
DAMAGED = "is damaged. Restore it from a backup, or move it away"


class Database:
    """Every change is one short transaction, so two windows keep each other's work and a kill spoils nothing.

    A file that is damaged, read-only, locked or newer is left as it is. The run then goes on in memory, with a copy
    of the file if it is sound, and `trouble` says so. With no `path`, it is in memory from the start.
    """

    def __init__(self, path: Path | None) -> None:
        self.trouble = ""
        self._path = path
        self._lock = threading.Lock()
        try:
            self._connection = _opened(path) if path else _copy_in_memory(None)
        except Exception as error:  # damage raises many types
            self.trouble = printable(f"Marks and settings will not be saved: {path} {_cause(error)}.")
            self._connection = _copy_in_memory(path)
        weakref.finalize(self, self._connection.close)

    def others_changes(self) -> int:
        """A number that changes whenever another window has written."""
        with self.transaction() as database:
            return database.execute("PRAGMA data_version").fetchone()[0]

    @contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[Connection]:
        try:
            with self._lock, self._connection as database:
                database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                if format_of(database) != FORMAT:
                    raise LeafturnError(f"A newer leafturn has taken over {self._path}. Close this one.")
                yield database
        except sqlite3.Error as error:
            raise LeafturnError(f"{self._path} {_cause(error)}.") from error


def _cause(error: Exception) -> str:
    """What is wrong with the file, and what to do."""
    if isinstance(error, LeafturnError):
        return str(error)
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith("SQLITE_BUSY"):
        return "is held by another program. Close that"
    if isinstance(error, OSError) or name.startswith(UNWRITABLE):
        return "cannot be written. Check its permissions, and the free space"
    return DAMAGED


def _connect(address: Path | str, patience: float = 0.0) -> Connection:
    """A string is a URI."""
    uri = isinstance(address, str)
    database = sqlite3.connect(address, timeout=patience, isolation_level=None, check_same_thread=False, uri=uri)
    database.row_factory = sqlite3.Row
    return database


def _opened(path: Path) -> Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    database = _prepared(_connect(path, FIRST_PATIENCE))
    database.execute(f"PRAGMA busy_timeout = {round(1000 * PATIENCE)}")
    return database


def _prepared(database: Connection) -> Connection:
    """Checked and migrated, or else closed."""
    try:
        with database:
            database.execute("BEGIN IMMEDIATE")
            found = format_of(database)
            if found > FORMAT:
                raise LeafturnError("was written by a newer leafturn. Upgrade this one")
            if database.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
                raise LeafturnError(DAMAGED)
            bring_up_to_date(database)
            _try_out(database)
            if found == FORMAT:
                database.rollback()
        database.execute("PRAGMA foreign_keys = ON")
    except BaseException:
        database.close()
        raise
    return database


def _try_out(database: Connection) -> None:
    """Damage that SQLite cannot see must show now, and not when a score is to be opened."""
    catalogue(database, reading="")
    for table in ("settings", "details", "marks"):
        database.execute(f"SELECT * FROM {table}").fetchall()


def _copy_in_memory(path: Path | None) -> Connection:
    """Empty, unless the file can be read and understood."""
    if path:
        with suppress(Exception), closing(_connect(f"{path.absolute().as_uri()}?mode=ro")) as file:
            file.execute("BEGIN")
            format_of(file)  # takes the lock, for which `backup` would wait without end
            copy = _connect(IN_MEMORY)
            file.backup(copy)
            return _prepared(copy)
    return _prepared(_connect(IN_MEMORY))
