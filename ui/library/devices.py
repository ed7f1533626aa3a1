"""The tablets and phones that have been paired. Each holds a secret, of which only a hash is stored."""

import hashlib
import json
import secrets
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from .settings import SCREEN_SETTINGS, Settings
from .tables.database import Database

PAIRED_SECONDS = 180 * 24 * 3600  # after a device was last used
SECRET_BYTES = 32


class Device(NamedTuple):
    id: int
    name: str
    paired: float  # in seconds since 1970, as is the next
    used: float
    settings: Mapping[str, Any]  # each of SCREEN_SETTINGS


class Devices:
    """Any thread may use it."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def paired(self) -> list[Device]:
        """The earliest first."""
        return self._where("1")

    def holding(self, secret: str) -> Device | None:
        return next(iter(self._where("secret = ?", _hashed(secret))), None)

    def add(self, name: str) -> str:
        """Returns the new device's secret."""
        secret = secrets.token_urlsafe(SECRET_BYTES)
        now = time.time()
        with self._database.transaction(writing=True) as database:
            database.execute("DELETE FROM devices WHERE used <= ?", (now - PAIRED_SECONDS,))
            database.execute(
                "INSERT INTO devices (secret, name, paired, used) VALUES (?, ?, ?, ?)",
                (_hashed(secret), name, now, now),
            )
        return secret

    def remove(self, device: int) -> None:
        self._change("DELETE FROM devices WHERE id = ?", device)

    def note_use(self, device: int) -> None:
        self._change("UPDATE devices SET used = ? WHERE id = ?", time.time(), device)

    def set_settings(self, device: int, settings: Mapping[str, Any]) -> None:
        self._change("UPDATE devices SET settings = ? WHERE id = ?", json.dumps(settings), device)

    def _change(self, statement: str, *values: object) -> None:
        with self._database.transaction(writing=True) as database:
            database.execute(statement, values)

    def _where(self, condition: str, *values: object) -> list[Device]:
        query = f"SELECT id, name, paired, used, settings FROM devices WHERE used > ? AND {condition} ORDER BY id"
        with self._database.transaction() as database:
            rows = database.execute(query, (time.time() - PAIRED_SECONDS, *values)).fetchall()
        return [Device(row["id"], row["name"], row["paired"], row["used"], _known(row["settings"])) for row in rows]


def _known(settings: str) -> dict[str, Any]:
    chosen = json.loads(settings)
    return {name: chosen.get(name, getattr(Settings, name)) for name in SCREEN_SETTINGS}


def _hashed(secret: str) -> str:
    """A secret is random and long, so a plain hash of it cannot be searched."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
