"""The scores in a folder, and telling when a file has changed."""

import os
from collections.abc import Sequence
from pathlib import Path

from natsort import natsorted, ns

from ....models.errors import LeafturnError
from ....offline.files.kinds import PICTURES, SCORES
from ....offline.scores.opening import score_files

# Beginnings of the names that systems keep for themselves.
UNSEEN = (".", "__MACOSX", "$RECYCLE.BIN", "System Volume Information", "@eaDir", "lost+found")


def scores_in(folder: Path) -> list[Path]:
    """At any depth. A folder with several pictures and no other score is one score, whose pages they are.

    A folder that may not be looked into is taken for one too, so that it is named as a bad file is.
    """
    scores = []
    visited = set()

    def refused(error: OSError) -> None:
        if isinstance(error, PermissionError):
            scores.append(Path(error.filename))

    for place, folders, names in os.walk(folder, onerror=refused, followlinks=True):
        real = os.path.realpath(place)
        if real in visited:  # links may lead in a circle
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(UNSEEN))
        files = [name for name in names if not name.startswith(UNSEEN) and _ending(name) in SCORES]
        if len(files) > 1 and all(_ending(name) in PICTURES for name in files):
            scores.append(Path(real))
        else:
            scores += [Path(real, name) for name in natsorted(files, alg=ns.IGNORECASE)]
    return scores


def _ending(name: str) -> str:
    return os.path.splitext(name)[1].lower()


def stamp_of(paths: Sequence[Path]) -> str | None:
    """It changes when a score's files do, and not when they are renamed. None if they are not there."""
    try:
        statuses = [file.stat() for file in score_files(paths)]
    except PermissionError:
        return "refused"
    except (OSError, LeafturnError):
        return None
    return " ".join(f"{status.st_size}@{status.st_mtime_ns}" for status in statuses)
