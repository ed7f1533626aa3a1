"""Passages of several scores as one Document and one Sheet, so that each leads into the next like any page."""

import hashlib
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PIL import Image

from ....models.sheet import JUMP, JumpKind, Sheet, Table
from ....offline.scores.pages.document import Document, Posture

# For each of a Sheet's tables, its fields that hold a row of another, or a page.
REFERENCES = {
    "leaves": {"page": "pages"},
    "strips": {"leaf": "leaves", "page": "pages"},
    "staves": {"strip": "strips"},
    "columns": {"strip": "strips", "bar": "bars"},
    "heads": {"column": "columns", "staff": "staves"},
    "bars": {"strip": "strips", "piece": "pieces", "column": "columns"},
    "jumps": {"source": "columns", "target": "columns"},
    "pieces": {"column": "columns", "page": "pages"},
}


class Passage(NamedTuple):
    """Whole pieces of a score. With no columns it is all the pages, which are turned by hand."""

    document: Document
    sheet: Sheet
    columns: range
    first_page: int = 0  # unread pages before it are not the passage's


class Span(NamedTuple):
    """Where a passage is in what was joined."""

    offset: int  # from its pages' own numbers
    start: int  # the first page that was joined for it
    pages: range  # those that are played from
    column: int | None  # its first, if it has any


class JoinedDocument(Document):
    def __init__(self, name: str, sources: Sequence[tuple[Document, int]]) -> None:
        super().__init__(name, [])
        self.sources = list(sources)  # for each page: its document, and its page there

    @cached_property
    def content_key(self) -> str:
        pages = [(document.content_key, page) for document, page in self.sources]
        return hashlib.sha256(repr(pages).encode()).hexdigest()

    def __len__(self) -> int:
        return len(self.sources)

    def aspect(self, page: int) -> float:
        document, own_page = self.sources[page]
        return document.aspect(own_page)

    def render(self, page: int, height: int, *, for_reading: bool = False) -> Image.Image:
        document, own_page = self.sources[page]
        return document.render(own_page, height, for_reading=for_reading)

    def posture(self, page: int) -> Posture:
        document, own_page = self.sources[page]
        return document.posture(own_page)


def join(
    name: str, passages: Sequence[Passage], uncut: Collection[Document] = ()
) -> tuple[JoinedDocument, Sheet, list[Span]]:
    """Covers are left out, and so are the lines of other pieces that share a passage's pages.

    A passage of an `uncut` document brings all the pages, but only its own music. The pages then stay the same while
    more and more of it is read.
    """
    parts: dict[str, list[Table]] = {table: [] for table in REFERENCES}
    counts: Counter[str] = Counter()
    sources = []
    spans = []
    for run in _runs(passages, uncut):
        document, sheet = run[0].document, run[0].sheet
        whole_run = run[0]._replace(columns=range(run[0].columns.start, run[-1].columns.stop))
        rows = _rows_of(sheet, whole_run.columns)
        if document in uncut:
            rows |= {"pages": range(len(document)), "leaves": range(len(sheet.leaves))}
        shifts = {table: counts[table] - kept.start for table, kept in rows.items()}
        cut = _cut(sheet, rows)
        cut["leaves"]["unread"] &= _among(cut["leaves"]["page"], pages_of(whole_run))
        for table, part in cut.items():
            for field, other in REFERENCES[table].items():
                part[field] += shifts[other]
            parts[table].append(part)
        for passage in run:
            own, offset = pages_of(passage), shifts["pages"]
            pages = range(own.start + offset, own.stop + offset)
            column = passage.columns.start + shifts["columns"] if passage.columns else None
            spans.append(Span(offset, len(sources) if passage is run[0] else pages.start, pages, column))
        sources += [(document, page) for page in rows["pages"]]
        counts.update({table: len(kept) for table, kept in rows.items()})
    tables = {table: np.concatenate(parts[table]) for table in REFERENCES}
    jumps = tables.pop("jumps")
    closing = jumps["target"] == counts["columns"]
    return JoinedDocument(name, sources), Sheet(**tables, jumps=jumps[~closing], fines=jumps[closing]), spans


def pages_of(passage: Passage) -> range:
    """Those that it is played from."""
    pages = _rows_of(passage.sheet, passage.columns)["pages"]
    return range(max(pages.start, passage.first_page), pages.stop)


def columns_with_partner(sheet: Sheet, piece: int) -> range:
    """A piece's columns, and in a duet the other player's too."""
    rows = np.flatnonzero(sheet.bars["piece"] == piece)
    pieces = sheet.bars["piece"][np.append(rows, rows + sheet.bars["facing"][rows])]
    return range(sheet.piece_columns(pieces.min()).start, sheet.piece_columns(pieces.max()).stop)


def _runs(passages: Sequence[Passage], uncut: Collection[Document]) -> list[list[Passage]]:
    """Pieces that follow each other in their book stay as they are printed, with any da capo between them."""
    runs: list[list[Passage]] = []
    for passage in passages:
        last = runs[-1][-1] if runs and passage.document not in uncut else None
        if last and last.document is passage.document and passage.columns.start == last.columns.stop > 0:
            runs[-1].append(passage)
        else:
            runs.append([passage])
    return runs


def _rows_of(sheet: Sheet, columns: range) -> dict[str, range]:
    """Those that belong to these columns, in each table that another refers to."""

    def spanned(table: Table, rows: range, field: str) -> range:
        named = table[field][rows.start : rows.stop]
        return range(int(named.min()), int(named.max()) + 1) if rows else range(0)

    bars = spanned(sheet.columns, columns, "bar")
    strips = spanned(sheet.bars, bars, "strip")
    leaves = spanned(sheet.strips, strips, "leaf") or range(len(sheet.leaves))
    # A page that could not be read, before the first music or after the last, is still to be played.
    unread = np.flatnonzero(sheet.leaves["unread"]).tolist()
    first = min([leaves.start, *unread]) if columns.start == 0 else leaves.start
    last = max([leaves[-1], *unread]) if columns.stop == len(sheet.columns) else leaves[-1]
    leaves = range(first, last + 1)
    return {
        "columns": columns,
        "bars": bars,
        "strips": strips,
        "leaves": leaves,
        "pages": spanned(sheet.leaves, leaves, "page"),
        "pieces": spanned(sheet.bars, bars, "piece"),
        "staves": range(*sheet.staves["strip"].searchsorted([strips.start, strips.stop]).tolist()),
    }


def _cut(sheet: Sheet, rows: dict[str, range]) -> dict[str, Table]:
    """Copies, which still refer to the whole sheet's rows."""
    columns = rows["columns"]
    tables = {
        table: getattr(sheet, table)[kept.start : kept.stop].copy() for table, kept in rows.items() if table != "pages"
    }
    tables["heads"] = sheet.heads[_among(sheet.heads["column"], columns)]
    bars = tables["bars"]
    bars["facing"] *= _among(np.add(rows["bars"], bars["facing"]), rows["bars"])
    # A Fine leads to the column after the last, which is then the next passage's first.
    jumps = np.concatenate([sheet.jumps, sheet.fines, _past_second_parts(sheet, bars)])
    inside = _among(jumps["source"], columns) & _among(jumps["target"], range(columns.start, columns.stop + 1))
    tables["jumps"] = np.sort(jumps[inside], order="source")
    tables["pieces"]["confidence"][:1] = 1
    return tables


def _among(numbers: np.ndarray, rows: range) -> np.ndarray:
    return (rows.start <= numbers) & (numbers < rows.stop)


def _past_second_parts(sheet: Sheet, bars: Table) -> Table:
    """In a duet one player's part comes after the other's, so the first needs a way past it that is always open."""
    first_parts = set(bars["piece"][bars["facing"] > 0].tolist())
    jumps = [
        (sheet.piece_columns(piece)[-1], columns_with_partner(sheet, piece).stop, JumpKind.LOOP, 1)
        for piece in first_parts
        if piece + 1 not in first_parts
    ]
    return np.array(jumps, JUMP)
