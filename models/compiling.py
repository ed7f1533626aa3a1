"""Numba functions whose machine code is kept beside the source, like Python's own bytecode."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys

NEWEST_TRIED = (0, 68)  # the last Numba whose compiled code is known to need only its runtime
Function = TypeVar("Function", bound=Callable[..., Any])


class _ForgivingCache(FunctionCache):
    """Numba's own raises for good once a file of it is cut off, and whenever the disk is full."""

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        """Numba notices changes only in a function's own file, though it compiles in what that calls."""
        return *super()._index_key(sig, codegen), _digest(Path(self._py_func.__code__.co_filename).parent)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(Exception):
            if numba.version_info[:2] > NEWEST_TRIED:
                return super().load_overload(sig, target_context)
            # Numba would first load its whole compiler, which delays the opening of every score.
            rtsys.initialize(target_context)
            return self._load_overload(sig, target_context)
        with suppress(OSError):
            self.flush()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


@cache
def _digest(folder: Path) -> bytes:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))).digest()


def compiled(**options: bool) -> Callable[[Function], Function]:
    """`numba.njit` with these options. Where no cache can be read or written, it compiles again."""

    def decorate(function: Function) -> Function:
        dispatcher: Any = numba.njit(**options)(function)  # pyright: ignore[reportCallIssue, reportArgumentType]
        with suppress(RuntimeError):  # no folder can be written
            dispatcher._cache = _ForgivingCache(function)
        return dispatcher

    return decorate
