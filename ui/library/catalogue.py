"""The library as plain values, and the search in it."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from .marks import Place
from .titles import folded, title_of

# How well a word that was typed is found.
WHOLE_WORD = 3
BEGINNING = 2
INSIDE = 1
IN_TITLE = 0.5  # more


class Part(NamedTuple):
    """A piece within a book, or a bookmark."""

    title: str  # "" where it has none
    place: Place


class Entry(NamedTuple):
    """One score, however many files hold it. Files of it that differ in their pages of music have one each."""

    key: str  # of the content at `paths`
    paths: tuple[str, ...]  # the file to open: of those that are there, the one last used
    title: str
    composer: str
    tags: tuple[str, ...]
    pages: int
    added: float  # seconds since the epoch
    used: float | None
    available: bool  # False while its drive is unplugged, or if only a setlist remembers it
    read: bool
    problem: str  # why it could not be read
    pieces: tuple[Part, ...]
    bookmarks: tuple[Part, ...]
    copies: tuple[tuple[str, ...], ...]  # the paths of its other files


class Problem(NamedTuple):
    """A file that cannot be opened, and is passed over."""

    paths: tuple[str, ...]
    message: str


class Item(NamedTuple):
    """Of a setlist: a score, or one piece in it."""

    key: str
    part: Part | None = None


class Setlist(NamedTuple):
    id: int
    name: str
    items: tuple[Item, ...]


class Hit(NamedTuple):
    entry: Entry
    part: Part | None = None


class _Indexed(NamedTuple):
    entry: Entry
    title: str
    text: str  # all that it can be found by
    parts: list[tuple[str, Part]]


class Catalogue:
    """The library at one moment. It never changes.

    Attributes:
        entries: The scores to list: the last used first, and the rest by title.
        folders: Those that were added.
        tags: All that are in use.
    """

    def __init__(
        self,
        entries: Sequence[Entry] = (),
        by_key: Mapping[str, Entry] | None = None,
        folders: Sequence[Path] = (),
        problems: Sequence[Problem] = (),
        setlists: Sequence[Setlist] = (),
    ) -> None:
        self.entries = tuple(entries)
        self.folders = tuple(folders)
        self.problems = tuple(problems)
        self.setlists = tuple(setlists)
        self.tags = tuple(sorted({tag for entry in entries for tag in entry.tags}, key=folded))
        self._by_key = by_key or {}
        self._index = [_indexed(entry) for entry in entries]

    def entry(self, key: str) -> Entry | None:
        """The score that has ever had this key, even if it is no longer listed."""
        return self._by_key.get(key)

    def setlist(self, setlist_id: int | None) -> Setlist | None:
        return next((setlist for setlist in self.setlists if setlist.id == setlist_id), None)

    def search(self, text: str) -> list[Hit]:
        """The scores, pieces and bookmarks that have all these words, or their beginnings. The best come first."""
        words = folded(text).split()
        if not words:
            return [Hit(entry) for entry in self.entries]
        found = [pair for indexed in self._index for pair in _hits(indexed, words)]
        found.sort(key=lambda pair: (-pair[0], pair[1].part is not None))
        return [hit for _, hit in found]


def _indexed(entry: Entry) -> _Indexed:
    names = (folded(_last_two_names(paths[0])) for paths in (entry.paths, *entry.copies))
    title = folded(entry.title)
    text = "".join([title, folded(entry.composer), *map(folded, entry.tags), *names])
    parts = [(folded(part.title), part) for part in (*entry.pieces, *entry.bookmarks) if part.title]
    return _Indexed(entry, title, text, parts)


def _last_two_names(path: str) -> str:
    """A folder's name often says what its files are, and an ending never does."""
    file = Path(path)
    return f"{file.parent.name} {title_of([file])}"


def _hits(indexed: _Indexed, words: list[str]) -> Iterator[tuple[float, Hit]]:
    """A book's words count for its pieces, so "goldberg 18" finds a variation. "goldberg" finds only the book."""
    in_book = [_found(word, indexed.text) for word in words]
    if all(in_book):
        yield sum(in_book) + IN_TITLE * all(word in indexed.title for word in words), Hit(indexed.entry)
    needed = [word for word, found in zip(words, in_book) if not found] or words
    for title, part in indexed.parts:
        if needed[0] in title and all(_found(word, title) for word in needed):
            yield sum(max(_found(word, title), found) for word, found in zip(words, in_book)), Hit(indexed.entry, part)


def _found(word: str, text: str) -> int:
    """A word may be inside another, as in German and in scripts with no spaces. A number may not."""
    if word not in text:
        return 0
    if f" {word}" in text:
        return WHOLE_WORD if f" {word} " in text else BEGINNING
    return 0 if word.isdecimal() else INSIDE
