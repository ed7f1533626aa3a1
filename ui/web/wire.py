"""Snapshots as JSON, of which a device is sent only what has changed.

A NamedTuple becomes an object with its `kind`. `{"_changes": {...}}` stands for the one before, with those fields.
Commands and pictures go as tokens, so a device can ask only for what it has been offered.
"""

import hashlib
import json
from typing import Any, NamedTuple, TypeGuard, TypeVar

import numpy as np

from ...follower.layout.spreading import PageSize
from ..controller.commands import Command
from ..controller.pencil.ink import Ink
from ..controller.pencil.paper import Paper
from ..controller.remote import allowed
from ..controller.snapshot import Picture

TOKEN_BYTES = 12
NOTHING = object()

T = TypeVar("T")
FieldPath = tuple[str, ...]
Offers = dict[str, Command | Picture | PageSize | Ink]


def token_of(value: object) -> str:
    """The same for the same value, so that a press holds while the rest of a menu changes, and pictures are cached."""
    return hashlib.blake2b(repr(value).encode(), digest_size=TOKEN_BYTES).hexdigest()


def encoded(value: object, offers: Offers) -> Any:
    """Whole. What it offers is added to `offers`."""
    match value:
        case None | str() | int() | float():
            return value
        case Command():
            return {"kind": type(value).__name__, "id": _offered(value, offers)} if allowed(value) else None
        case Picture():
            return _offered(value, offers)
        case PageSize():
            return {**_fields(value, offers), "token": _offered(value, offers)}
        case Ink():
            offers[value.token] = value
            return {"kind": "Ink", "token": value.token, "size": token_of(value.size)}
        case Paper():
            return {**_fields(value, offers), "whole": json.dumps(value, separators=(",", ":"))}
        case tuple():
            return _fields(value, offers) if _is_record(value) else [encoded(item, offers) for item in value]
        case np.generic():
            return value.item()
    raise TypeError(f"A snapshot cannot hold a {type(value).__name__}")


class Wire:
    """What one device has been sent."""

    def __init__(self) -> None:
        self._sent: object = NOTHING
        self._offers: dict[FieldPath, Offers] = {}  # by the field that holds them

    def changes(self, state: NamedTuple) -> dict[str, Any]:
        """Since the last call."""
        before, self._sent = self._sent, state
        return self._changes((), before, state)

    def offered(self, token: str, kind: type[T]) -> T | None:
        found = next((offers[token] for offers in self._offers.values() if token in offers), None)
        return found if isinstance(found, kind) else None

    def _changes(self, path: FieldPath, old: Any, new: object) -> Any:
        if _has_parts(new) and type(old) is type(new):
            fields = zip(new._fields, old, new)
            changed = [(name, was, part) for name, was, part in fields if was is not part and was != part]
            return {"_changes": {name: self._changes((*path, name), was, part) for name, was, part in changed}}
        self._offers = {field: offers for field, offers in self._offers.items() if field[: len(path)] != path}
        if _has_parts(new):
            parts = {name: self._changes((*path, name), NOTHING, part) for name, part in zip(new._fields, new)}
            return {"kind": type(new).__name__, **parts}
        offers: Offers = {}
        whole = encoded(new, offers)
        if offers:
            self._offers[path] = offers
        return whole


def _is_record(value: object) -> TypeGuard[NamedTuple]:
    return isinstance(value, tuple) and hasattr(value, "_fields")


def _has_parts(value: object) -> TypeGuard[NamedTuple]:
    return _is_record(value) and not isinstance(value, Picture | PageSize)


def _fields(record: NamedTuple, offers: Offers) -> dict[str, Any]:
    """A field that is itself called `kind` takes the place of the type's name."""
    fields = {name: encoded(part, offers) for name, part in zip(record._fields, record)}
    return {"kind": type(record).__name__, **fields}


def _offered(value: Command | Picture | PageSize, offers: Offers) -> str:
    token = token_of(value)
    offers[token] = value
    return token
