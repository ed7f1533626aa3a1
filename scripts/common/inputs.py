"""The files that a script is pointed at."""

from pathlib import Path


def files_in(folder: Path, pattern: str) -> list[Path]:
    """In order, at any depth. With none it ends the script, which would else keep an empty result and go on."""
    paths = sorted(folder.rglob(pattern))
    if not paths:
        raise SystemExit(f"{folder} holds no {pattern} files.")
    return paths
