"""Browsing for a score."""

import os
from pathlib import Path

from natsort import natsorted, ns

from ....offline.files.kinds import PICTURES, SCORES
from ..commands import Open, Show, Topic
from ..snapshot import Menu, Row


def folder_menu(folder: Path) -> Menu:
    visible = [path for path in folder.iterdir() if not path.name.startswith(".")]
    entries = natsorted(visible, alg=ns.PATH | ns.IGNORECASE)
    rows = []
    if folder != folder.parent:
        rows.append(Row("↑  Up", Show(Topic.FOLDER, str(folder.parent))))
    if sum(path.suffix.lower() in PICTURES for path in entries) > 1:
        rows.append(Row("All these pictures as one score", Open((str(folder),))))
    rows += [Row(path.name, Open((str(path),))) for path in entries if path.suffix.lower() in SCORES]
    rows += [Row(path.name, Show(Topic.FOLDER, str(path)), "Folder") for path in entries if os.path.isdir(path)]
    return Menu(str(folder), tuple(rows))
