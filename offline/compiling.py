"""Numba functions whose machine code is kept beside the source, like Python's own bytecode."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])


class _ForgivingCache(FunctionCache):
    """Numba's own raises for good once a file of it is cut off, and whenever the disk is full."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(Exception):
            return super().load_overload(sig, target_context)
        with suppress(OSError):
            self.flush()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def compiled(**options: bool) -> Callable[[Function], Function]:
    """`numba.njit` with these options. Where no cache can be read or written, it compiles again."""

    def decorate(function: Function) -> Function:
        dispatcher: Any = numba.njit(**options)(function)  # pyright: ignore[reportCallIssue, reportArgumentType]
        with suppress(RuntimeError):  # no folder can be written
            dispatcher._cache = _ForgivingCache(function)
        return dispatcher

    return decorate
