"""Exporting a PDF to the user's folder of documents."""

from collections.abc import Callable
from pathlib import Path

import platformdirs

from ...offline.files.writing import unused_path
from .session import Session


def export_to_documents(session: Session, title: str, write: Callable[[Path], object]) -> None:
    """In the background, under a name that is not taken."""

    def work() -> str:
        folder = platformdirs.user_documents_path()
        folder.mkdir(parents=True, exist_ok=True)
        path = unused_path(folder, title, ".pdf")
        write(path)
        return f"Exported to the folder {folder.name}, as {path.name}"

    session.in_background("Exporting", work, session.say)
