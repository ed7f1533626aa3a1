"""A folder of pictures as a score: which of its files are pages."""

from pathlib import Path

from natsort import natsorted, ns

from ...files.kinds import PICTURES

LITTER = {"thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "__macosx", "@eadir"}  # what systems leave in a folder


def pictures_in(folder: Path) -> list[Path]:
    return [path for path in _contents(folder) if _is_picture(path)]


def others_in(folder: Path) -> list[Path]:
    """What the user put there that is no page."""
    return [path for path in _contents(folder) if not _is_picture(path)]


def _is_picture(path: Path) -> bool:
    return path.suffix.lower() in PICTURES and path.is_file()


def _contents(folder: Path) -> list[Path]:
    found = [path for path in folder.iterdir() if not path.name.startswith(".") and path.name.lower() not in LITTER]
    return natsorted(found, alg=ns.PATH | ns.IGNORECASE)
