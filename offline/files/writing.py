"""Writing files so that a failure leaves nothing half-written."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...models.errors import LeafturnError

_partial_files: set[Path] = set()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write, which takes the place of `path` once it is whole and on the disk."""
    partial = None
    try:
        if path.exists() and not path.is_file() and not path.is_dir():
            yield path  # a pipe or /dev/stdout must not be replaced
            return
        target = Path(os.path.realpath(path))
        partial = target.with_name(f".{uuid.uuid4().hex}{path.suffix}")
        _partial_files.add(partial)
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        with suppress(OSError):  # a private file stays private
            shutil.copymode(target, partial)
        os.replace(partial, target)
    except OSError as error:
        raise LeafturnError(f"Cannot write {path}: {error.strerror or error}. Choose another place.") from error
    finally:
        if partial:
            with suppress(OSError):
                partial.unlink()
            _partial_files.discard(partial)


def remove_partial_files() -> None:
    """For a program that must end without unwinding."""
    for partial in list(_partial_files):
        with suppress(OSError):
            partial.unlink()
