"""Checking a command's outputs before its work begins."""

import os
from collections.abc import Iterable
from pathlib import Path

from ..models.errors import LeafturnError
from ..offline.exports.books import is_foreign_pdf
from ..offline.files.kinds import MIDI, SCORES, SOUNDS


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path], writes: Iterable[str] = ()) -> None:
    """`writes` are the suffixes of what the command makes. Music of another kind is never replaced by it."""
    kept = {_identity(path) for path in inputs if os.path.exists(path)}
    for output in filter(None, outputs):
        if os.path.exists(output) and _identity(output) in kept:
            raise LeafturnError(f"{output} is one of the inputs. Choose another name for the output.")
        if os.path.isfile(output) and output.suffix.lower() in (SCORES | MIDI | SOUNDS) - set(writes):
            raise LeafturnError(f"{output} holds music, and the output is of another kind. Choose another name.")
        if cause := _obstacle(output):
            raise LeafturnError(f"Cannot write {output}: {cause}. Choose another place.")
        if os.path.isfile(output) and output.suffix.lower() == ".pdf" and is_foreign_pdf(output):
            raise LeafturnError(f"{output} is not one of leafturn's outputs, and may be a score. Choose another name.")


def check_folder(folder: Path) -> None:
    """It will be made if it is not there."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise LeafturnError(f"Cannot write in {folder}: {nearest} is not a folder that you may write in.")


def _obstacle(output: Path) -> str | None:
    folder = os.path.dirname(os.path.realpath(output))
    if os.path.isdir(output):
        return "it is a folder"
    if os.path.exists(output) and not os.access(output, os.W_OK):
        return "it is read-only"
    if os.path.exists(output) and not os.path.isfile(output):
        return None
    if not os.path.isdir(folder):
        return "there is no such folder"
    return None if os.access(folder, os.W_OK | os.X_OK) else "you may not write in that folder"


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
