"""Browsing for a score, or for a folder of them."""

import os
import stat
from pathlib import Path
from string import ascii_uppercase

from natsort import natsorted, ns

from ....offline.files.kinds import PICTURES, SCORES
from ..commands import AddToLibrary, Open, Show, Topic
from ..snapshot import Button, Menu, Row

MAC_DRIVES = Path("/Volumes")


def folder_menu(folder: Path) -> Menu:
    visible = [path for path in folder.iterdir() if not _hidden(path)]
    entries = natsorted(visible, alg=ns.PATH | ns.IGNORECASE)
    folders = dict.fromkeys(filter(os.path.isdir, entries))
    files = [path for path in entries if path not in folders]
    rows = [Row(drive.drive or drive.name, _show(drive), icon="hard-drive") for drive in _other_drives(folder)]
    if sum(path.suffix.lower() in PICTURES for path in files) > 1:
        rows.append(Row("Open all these pictures as one score", Open((str(folder),)), icon="images"))
    rows += [Row(path.name, _show(path), icon="folder") for path in folders]
    rows += [Row(path.name, Open((str(path),)), icon="file-music") for path in files if path.suffix.lower() in SCORES]
    buttons = [Button("Home", _show(Path.home()), "house")]
    if folder != folder.parent:
        buttons.insert(0, Button("Up", _show(folder.parent), "corner-left-up"))
        buttons.append(Button("Add this folder", AddToLibrary((str(folder),)), "folder-plus", main=True))
    title = folder.name or folder.drive or "Computer"
    return Menu(title, tuple(rows) or (Row("There are no scores here."),), buttons=tuple(buttons))


def _show(folder: Path) -> Show:
    return Show(Topic.FOLDER, str(folder))


def _hidden(path: Path) -> bool:
    """As the system's own file manager has it. Windows hides many folders that may not be opened."""
    try:
        status = path.lstat()
    except OSError:
        return True
    on_windows = getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN
    on_macos = getattr(status, "st_flags", 0) & stat.UF_HIDDEN
    return bool(on_windows or on_macos) or path.name.startswith(".")


def _other_drives(folder: Path) -> list[Path]:
    """A top folder lists them: Windows has no folder above its drives, and macOS hides the one that holds them."""
    if folder != folder.parent:
        return []
    drives = [Path(f"{letter}:\\") for letter in ascii_uppercase] if folder.drive else sorted(MAC_DRIVES.glob("[!.]*"))
    return [drive for drive in drives if os.path.isdir(drive) and drive.resolve() != folder]
