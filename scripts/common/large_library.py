"""A made-up library of 500 scores that counts as read, though no page of it ever was.

Its music is real: pieces in kern, each in several keys, bound into books. Every page looks like one page of a scan.
A piece that repeats a passage in another key can share it with one of its own copies, and either may then be found.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pypdf

from leafturn import Sheet, open_document
from leafturn.models.detector.symbols import WEIGHTS
from leafturn.models.notation import MOST_FIFTHS
from leafturn.offline.notes.score import ScoreNotes
from leafturn.offline.scores.cache import content_key
from leafturn.offline.scores.fingerprints import FRAME, WORDS
from leafturn.offline.scores.reading import _sheet_cache
from leafturn.ui.controller.setlist.joining import Passage, join
from leafturn.ui.library.catalogue import Part
from leafturn.ui.library.identity import Print
from leafturn.ui.library.library import Library
from leafturn.ui.library.marks import Place
from leafturn.ui.library.store import Store
from leafturn.ui.library.thumbnails import cover_path, make_cover
from leafturn.ui.library.titles import COMPOSERS
from leafturn.ui.library.upkeep.chores import Chores
from leafturn.ui.library.upkeep.labour import Labour
from leafturn.ui.library.upkeep.study import Study

SCORES = 500
COLUMNS = 1_000_000  # as 5,000 scanned pages have. Verovio spreads them over more
PRINT_BYTES = 700  # of a page's notes
FORMS = ("Sonata", "Étude", "Prélude", "Nocturne", "Вальс", "ソナタ", "שיר ערש", "Variations", "Impromptu", "Fuge")
# Semitones, steps and fifths. No two are an octave apart, which would make two editions of a piece in octaves.
INTERVALS = (
    (0, 0, 0), (2, 1, 2), (-2, -1, -2), (5, 3, -1), (-5, -3, 1), (3, 2, -3), (-3, -2, 3), (4, 2, 4), (-4, -2, -4),
    (1, 1, -5), (-1, -1, 5),
)  # fmt: skip


class Book(NamedTuple):
    path: Path
    pieces: list[ScoreNotes]


def books_of(pieces: Sequence[ScoreNotes], folder: Path) -> list[Book]:
    """The same ones every time."""
    rng = random.Random(0)
    music = list(_enough_music(pieces, rng))
    books = []
    for number, rows in enumerate(np.array_split(np.arange(len(music)), SCORES)):
        path = folder / rng.choice(COMPOSERS.split()) / f"{rng.choice(FORMS)} Op. {number}.pdf"
        books.append(Book(path, [music[row] for row in rows]))
    return books


def _enough_music(pieces: Sequence[ScoreNotes], rng: random.Random) -> Iterator[ScoreNotes]:
    columns = 0
    for interval in INTERVALS:
        for piece in rng.sample(pieces, len(pieces)):
            yield _transposed(piece, *interval)
            columns += len(piece.sheet.columns)
            if columns >= COLUMNS:
                return
    raise SystemExit(f"The scores come to {columns:,} columns, and {COLUMNS:,} are needed. Give more of them.")


def _transposed(piece: ScoreNotes, semitones: int, steps: int, fifths: int) -> ScoreNotes:
    notes = piece.notes.copy()
    notes["pitch"] += semitones
    heads = piece.sheet.heads.copy()
    heads["pitch"] += semitones
    heads["step"] += steps
    heads["key"] = np.clip(heads["key"] + fifths, -MOST_FIFTHS, MOST_FIFTHS)
    return ScoreNotes(notes, replace(piece.sheet, heads=heads))


def write_books(books: Sequence[Book], scan: Path) -> None:
    """Each file, with its Sheet and its cover in the cache."""
    document = open_document(scan)
    make_cover(document)
    cover = cover_path(document.content_key).read_bytes()
    page = pypdf.PdfReader(scan).pages[-1]
    for book in books:
        passages = [Passage(document, piece.sheet, range(len(piece.sheet.columns))) for piece in book.pieces]
        _, sheet, _ = join(book.path.name, passages)
        sheet.leaves["aspect"] = document.aspect(len(document) - 1)
        writer = pypdf.PdfWriter()
        for _ in sheet.leaves:
            writer.add_page(page)
        writer.add_metadata({"/Subject": book.path.stem})  # so that no two are copies
        book.path.parent.mkdir(parents=True, exist_ok=True)
        writer.write(book.path)
        cache_sheet(book.path, sheet)
        cover_path(content_key([book.path])).write_bytes(cover)


def cache_sheet(path: Path, sheet: Sheet) -> None:
    _sheet_cache(content_key([path]), WEIGHTS).store("sheet", vars(sheet))


def add_as_read(store: Store, paths: Sequence[Path]) -> None:
    """Folders and files whose Sheets are in the cache."""
    Library(store, Labour()).add(paths)
    chores = Chores(store, Labour())
    chores.tend(scan=True)
    while chores.to_inspect:
        chores.tend(scan=False)
    for entry in chores.catalogue.entries:
        if not entry.read:
            store.recognise(entry.key, invented_study(entry.pages, random.Random(entry.key)))


def invented_study(pages: int, rng: random.Random) -> Study:
    """Of a score like no other, with a titled piece on each page."""
    frame = FRAME.pack(0.1, 0.1, 0.9, 0.9)
    prints = [Print(frame + rng.randbytes(8 * WORDS), rng.randbytes(PRINT_BYTES)) for _ in range(pages)]
    return Study(prints, [Part(f"{rng.choice(FORMS)} No. {page + 1}", Place(page, 0.1, 0.1)) for page in range(pages)])
