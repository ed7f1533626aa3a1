"""A quicker and sturdier cache, built on Numba's private classes. It is imported only under a Numba that was tried."""

import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys


def keep_compiled(dispatcher: Any) -> None:
    """As `cache=True` does. Raises RuntimeError if no folder can be written."""
    dispatcher._cache = _ForgivingCache(dispatcher.py_func)


class _ForgivingCache(FunctionCache):
    """Numba's own raises for good once a file of it is cut off, and whenever the disk is full."""

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        """Numba notices changes only in a function's own file, though it compiles in what that calls."""
        return *super()._index_key(sig, codegen), _digest(Path(self._py_func.__code__.co_filename).parent)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(Exception):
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
