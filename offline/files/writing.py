"""Writing files so that a failure leaves nothing half-written."""

import os
import re
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from ...models.errors import LeafturnError

NOT_IN_NAMES = re.compile(r'[\x00-\x1f<>:"/\\|?*]+')  # on one system or another
WINDOWS_DEVICE = re.compile(r"^(con|prn|aux|nul|(com|lpt)\d)(?= *(\.|$))", re.IGNORECASE)  # whatever its ending
LONGEST_STEM = 200  # bytes
HELD_OPEN = (5, 32)  # Windows' errors on moving or replacing a file that any program has open
RETRY_SECONDS = (0.01, 0.03, 0.1, 0.3, 0.6, 0)  # after each try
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
        move_over(partial, target)
    except OSError as error:
        raise LeafturnError(f"Cannot write {path}: {error.strerror or error}. Choose another place.") from error
    finally:
        if partial:
            with suppress(OSError):
                partial.unlink()
            _partial_files.discard(partial)


def move_over(source: Path, target: Path) -> None:
    """`os.replace`, with a second's patience: on Windows, virus scanners and cloud drives open each new file."""
    for pause in RETRY_SECONDS:
        try:
            return os.replace(source, target)
        except PermissionError as error:
            if getattr(error, "winerror", None) not in HELD_OPEN or target.is_dir():
                raise
        time.sleep(pause)
    raise LeafturnError(f"Cannot write {target}: it is open in another program, or read-only. Close it, and try again.")


def file_name(title: str, ending: str) -> str:
    """A title is the user's own text, and must not lead out of a folder or hide a file."""
    stem = " ".join(NOT_IN_NAMES.sub(" ", title).split()).lstrip(". ")
    stem = WINDOWS_DEVICE.sub(r"\1_", stem)
    return stem.encode(errors="replace")[:LONGEST_STEM].decode(errors="ignore") + ending


def unused_path(folder: Path, title: str, suffix: str) -> Path:
    """With a number after the title, if that is taken."""
    paths = (folder / file_name(title, suffix if number == 1 else f" ({number}){suffix}") for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))


def remove_partial_files() -> None:
    """For a program that must end without unwinding."""
    for partial in list(_partial_files):
        with suppress(OSError):
            partial.unlink()
