"""Which kind of document a path is."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from ...models.errors import LeafturnError, require_file
from ..files.kinds import MIDI, PICTURES, SOUNDS, SYMBOLIC
from .pages.document import Document
from .pages.facsimile import Facsimile
from .pages.folders import pictures_in

MOST_BYTES = 4 * 10**9
MOST_PAGES = 5000
MOST_ELONGATION = 25  # of a page's longer side over its shorter

ScorePaths = str | PathLike[str] | Sequence[str | PathLike[str]]


def open_document(score: ScorePaths, *, password: str | None = None) -> Document:
    """Open a score's pages, to be shown or read.

    Args:
        score: A PDF, MusicXML, MXL, MEI or kern; a picture; several pictures, in the order given; or a folder of them.
        password: For a locked PDF. It is stored nowhere.

    Returns:
        The pages. `len` counts them, and `render(page, height)` gives one as a Pillow image. Those that lie
        sideways, upside down or light on dark come upright if the score has been read before, and else once
        `read_sheet` has been given this Document.

    Raises:
        LeafturnError: A file is missing, locked, damaged, no score, or beyond the limits.
    """
    document = _open(_as_paths(score), checked_files(score), password)
    if len(document) > MOST_PAGES:
        raise LeafturnError(
            f"{document.name} has {len(document):,} pages, and a score may have {MOST_PAGES:,}. Split it."
        )
    for page in range(len(document)):
        if not 1 / MOST_ELONGATION <= document.aspect(page) <= MOST_ELONGATION:
            raise LeafturnError(f"{document.name}: page {page + 1} is a thin ribbon. Cut it into pages.")
    if isinstance(document, Facsimile):
        document.recall_postures()
    return document


def checked_files(score: ScorePaths) -> list[Path]:
    """A score's files, which are there and not too large. None of them is opened."""
    paths = _as_paths(score)
    files = score_files(paths)
    if not files:
        raise LeafturnError("No score was named.")
    for file in files:
        if len(files) == 1 or not file.is_file():  # an empty picture among others is a damaged page
            require_file(file)
    if sum(file.stat().st_size for file in files) > MOST_BYTES:
        raise LeafturnError(f"{paths[0]} is over {MOST_BYTES // 10**9} GB. Split it into volumes.")
    return files


def _as_paths(score: ScorePaths) -> list[Path]:
    return [Path(score)] if isinstance(score, str | PathLike) else [Path(path) for path in score]


def _open(paths: Sequence[Path], files: Sequence[Path], password: str | None) -> Document:
    others = [file for file in files if file.suffix.lower() not in PICTURES]
    # Each kind is imported only when it is met, because their libraries are slow to load.
    if not others:
        from .pages.pictures import Pictures

        return Pictures(str(paths[0]) + " and the rest" * (len(paths) > 1), files, list(filter(Path.is_dir, paths)))
    if len(files) > 1:
        raise LeafturnError(f"{others[0]} is not a picture. Only pictures can be joined into one score.")
    if files[0].suffix.lower() in SYMBOLIC:
        from .symbolic.engraving import Engraving

        return Engraving(files[0])
    if files[0].suffix.lower() in MIDI:
        raise LeafturnError(f"{files[0]} is MIDI, which has no pages. Give a PDF, pictures, MusicXML, MEI or kern.")
    if files[0].suffix.lower() in SOUNDS:
        raise LeafturnError(f"{files[0]} is a recording, not a score. Name the score first.")
    from .pages.pdf import Pdf

    return Pdf(files[0], password)


def score_files(paths: Sequence[Path]) -> list[Path]:
    return [file for path in paths for file in (_pictures_in(path) if path.is_dir() else [path])]


def _pictures_in(folder: Path) -> list[Path]:
    if found := pictures_in(folder):
        return found
    raise LeafturnError(f"{folder} holds no pictures. Name a score file, or a folder of scans or photos.")
