"""What the library finds out about a score's file. All of it is slow, and the app does it in another process."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ....models.detector.symbols import WEIGHTS
from ....models.errors import LeafturnError, PasswordNeededError, describe
from ....models.sheet import Sheet
from ....offline.scores.cache import content_key
from ....offline.scores.fingerprints import fingerprints
from ....offline.scores.opening import open_document, score_files
from ....offline.scores.pages.document import AS_FILED, Document
from ....offline.scores.versions import sheet_version
from ..catalogue import Part
from ..identity import Print, notes_by_page
from ..marks import place_of
from ..thumbnails import cover_path, make_cover

Read = Callable[..., Sheet]  # of a Document
LOCKED = "It is locked, and is read once it has been opened with its password."


class Inspection(NamedTuple):
    """What a file says before its music is read."""

    key: str
    pages: int = 0  # of a locked one, none
    title: str = ""
    composer: str = ""


class Study(NamedTuple):
    """What a score is recognised and searched by."""

    prints: Sequence[Print] = ()
    pieces: Sequence[Part] = ()
    problem: str = ""  # why its music could not be read
    final: bool = True  # or else its reading was cut short, and only its looks are known


def reader_version() -> str:
    return sheet_version(WEIGHTS)


def inspect(paths: Sequence[Path]) -> Inspection:
    """It also makes the cover. Raises LeafturnError for a bad file."""
    try:
        document = open_document(paths)
    except PasswordNeededError:
        return Inspection(content_key(score_files(paths)))
    if not cover_path(document.content_key).exists():
        make_cover(document)
    return Inspection(document.content_key, len(document), *document.credits())


def study_file(paths: Sequence[Path], key: str, read: Read, **reporting: object) -> Study | None:
    """Read a score of the library, passing `reporting` on to `read`. None if the file no longer holds that version."""
    try:
        document = open_document(paths)
    except PasswordNeededError:
        return Study(problem=LOCKED)
    except (LeafturnError, OSError):
        return None
    if document.content_key != key:
        return None
    try:
        sheet = read(document, **reporting)
    except LeafturnError as error:
        return Study(study_of(document, None).prints, problem=describe(error).removeprefix(document.name + ": "))
    return study_of(document, sheet)


def study_open_score(paths: Sequence[Path], password: str | None, key: str, sheet: Sheet | None) -> Study | None:
    """None if the file no longer holds that version."""
    try:
        document = open_document(paths, password=password)
    except (LeafturnError, OSError):
        return None
    return study_of(document, sheet) if document.content_key == key else None


def study_of(document: Document, sheet: Sheet | None) -> Study:
    """It also makes the cover again, if the reading has put the first page right."""
    if sheet is None:
        return Study([Print(fingerprint) for fingerprint in fingerprints(document)], final=False)
    document.put_right(sheet)
    if document.posture(0) != AS_FILED and document.password is None:
        make_cover(document)
    notes = notes_by_page(sheet)
    prints = [Print(fingerprint, notes.get(page, b"")) for page, fingerprint in enumerate(fingerprints(document))]
    return Study(prints, _pieces(document, sheet))


def _pieces(document: Document, sheet: Sheet) -> list[Part]:
    """Those with no heading take their titles from the file's outline, whose last lines on a page are the finest."""
    outline: defaultdict[int, list[str]] = defaultdict(list)
    with suppress(LeafturnError):
        for title, page in document.outline():
            outline[page].append(title.strip())
    places = [place_of(sheet, column) for column in sheet.pieces["column"].tolist()]
    listed = []
    for page, on_page in groupby(places, lambda place: place.page):
        count = len(list(on_page))
        listed += [*outline[page][-count:], *[""] * count][:count]
    return [Part(str(own) or title, place) for own, title, place in zip(sheet.pieces["title"], listed, places)]
