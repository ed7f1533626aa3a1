"""The guard that every command calls before its work begins, so that no output destroys anything."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from ..models.errors import LeafturnError
from ..offline.exports.receipts import Author, author_of
from ..offline.files.kinds import MIDI, SCORES, SOUNDS
from ..offline.scores.pages.folders import pictures_in

Identity = tuple[int, int] | str  # of a file or a folder, by whatever name or link it is reached


def check_outputs(
    outputs: Iterable[Path | None], inputs: Iterable[Path], writes: Iterable[str] = (), *, force: bool
) -> None:
    """Refuse an output that cannot be written, or that would cost the user something.

    Args:
        outputs: All that the command will write.
        inputs: What it reads. A folder stands for its pictures, and may not gain a page or a score.
        writes: The suffixes of what it makes. Music of another kind is spared even if leafturn wrote it.
        force: Replace any file that is not an input.
    """
    inputs = list(inputs)
    pages = [page for folder in filter(os.path.isdir, inputs) for page in pictures_in(folder)]
    read = {identity for path in (*inputs, *pages) if (identity := _identity(path))}
    other_music = (SCORES | MIDI | SOUNDS) - set(writes)
    targets = set()
    for output in filter(None, outputs):
        target = Path(os.path.realpath(output))
        if _identity(output) in read:
            raise LeafturnError(f"{output} is one of the inputs. Choose another name for the output.")
        if any(path.suffix.lower() in SCORES and _identity(path.parent) in read for path in (output, target)):
            raise LeafturnError(f"{output} would become part of the score that is read. Choose another folder.")
        if cause := _obstacle(output, target):
            raise LeafturnError(f"Cannot write {output}: {cause}. Choose another place.")
        if not force and (cause := _loss(output, target, other_music)):
            raise LeafturnError(f"{output} {cause}. Choose another name, or add --force to replace it.")
        if target in targets and not _is_stream(output):
            raise LeafturnError(f"{output} is named for two outputs. Give each a name of its own.")
        targets.add(target)


def prepare_folder(folder: Path) -> None:
    """Make it if it is not there."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise LeafturnError(f"Cannot write in {folder}: {nearest} is not a folder that you may write in.")
    folder.mkdir(parents=True, exist_ok=True)


def default_folder(score: Iterable[Path]) -> Path:
    """For an output that was not named: the working folder, or the one above it if that is the score itself."""
    return Path(os.pardir) if _identity(Path()) in map(_identity, score) else Path()


def score_name(score: Path) -> str:
    """What the default names of its outputs begin with."""
    score = score.resolve()
    return score.name if score.is_dir() else score.stem


def _obstacle(output: Path, target: Path) -> str | None:
    if os.path.isdir(output):
        return "it is a folder"
    if os.path.exists(output) and not os.access(output, os.W_OK):
        return "it is read-only"
    if _is_stream(output):
        return None
    if not os.path.isdir(target.parent):
        return "there is no such folder"
    return None if os.access(target.parent, os.W_OK | os.X_OK) else "you may not write in that folder"


def _loss(output: Path, target: Path, other_music: Collection[str]) -> str | None:
    """Why what is there must stay."""
    if not os.path.isfile(output) or not os.path.getsize(output):
        return None
    if any(path.suffix.lower() in other_music for path in (output, target)):
        return "holds music, and the output is of another kind"
    return {
        Author.LEAFTURN: None,
        Author.EDITOR: "has changed since leafturn wrote it",
        Author.STRANGER: "is not known as one of leafturn's outputs",
    }[author_of(output)]


def _is_stream(path: Path) -> bool:
    return os.path.exists(path) and not os.path.isfile(path)


def _identity(path: Path) -> Identity | None:
    if not os.path.exists(path):
        return None
    status = path.stat()
    if not status.st_ino:  # on Windows, some cloud and network drives do not number their files
        return os.path.normcase(os.path.realpath(path))
    return status.st_dev, status.st_ino
