"""Whatever is done to the files, in whatever order, no mark or take is lost or given to other music."""

import os
import tempfile
from pathlib import Path
from typing import NamedTuple

from books import BLANK, COVER, Reader, write_score
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from leafturn.ui.controller import commands
from leafturn.ui.library.marks import MarkKind, Place

PIECES = (100, 200)  # a piece's pages are numbered from there
ALWAYS = (0, 1, 2)  # every version has these pages, so that it is the same score as every other
NAMES = st.sampled_from(["Music/a.pdf", "Music/b.pdf", "Music/Old/a.pdf", "Desktop/c.pdf"])
PAGES = st.sets(st.sampled_from([3, 4, COVER, BLANK])).flatmap(
    lambda others: st.permutations([*ALWAYS, *sorted(others, key=str)])
)
ANY = st.integers(0, 59)


class Version(NamedTuple):
    piece: int
    pages: list
    content: bytes


def one_of(choices, index):
    return choices[index % len(choices)]


class Desk(RuleBasedStateMachine):
    """Music is in the library, and Desktop is not."""

    def __init__(self):
        super().__init__()
        os.chdir(tempfile.mkdtemp(dir=Path(os.environ["LEAFTURN_DATA"]).parent))
        os.environ["LEAFTURN_DATA"] = str(Path.cwd().with_suffix(".data"))
        for folder in ("Music/Old", "Desktop"):
            os.makedirs(folder)
        self.versions = []
        self.files = {}
        self.bookmarks = set()  # pages
        self.takes = {piece: set() for piece in PIECES}
        self.tagged = set()  # pieces
        self.open = None  # a file's name
        self.shown = None  # its version
        self.clock = 0
        self.reader = Reader()
        self.reader.library.add(["Music"])

    def put(self, name, version):
        Path(name).write_bytes(version.content)
        self.clock += 1
        os.utime(name, (self.clock, self.clock))
        self.files[name] = version
        self.reload()

    def reload(self):
        if self.open in self.files and self.files[self.open].content != self.shown.content:
            self.shown = self.files[self.open]
            self.reader.wait(4)
            self.reader.wait()

    # Other programs

    @initialize(pages=PAGES)
    def begin(self, pages):
        self.save("Music/a.pdf", PIECES[0], pages, 90)
        self.open_file(0)
        self.toggle_bookmark(0)
        self.play()
        self.edit_the_open_file(pages[::-1])

    @rule(name=NAMES, piece=st.sampled_from(PIECES), pages=PAGES, quality=st.sampled_from([60, 90]))
    def save(self, name, piece, pages, quality):
        pages = [page if page in (COVER, BLANK) else piece + page for page in pages]
        self.versions.append(Version(piece, pages, write_score("new.pdf", pages, quality=quality).read_bytes()))
        self.put(name, self.versions[-1])

    @precondition(lambda self: self.open)
    @rule(pages=PAGES)
    def edit_the_open_file(self, pages):
        self.save(self.open, self.shown.piece, pages, 60)

    @rule(name=NAMES, which=ANY)
    def copy_or_restore(self, name, which):
        self.put(name, one_of(self.versions, which))

    @precondition(lambda self: self.files)
    @rule(which=ANY, name=st.none() | NAMES)
    def rename_or_delete(self, which, name):
        old = one_of(sorted(self.files), which)
        version = self.files.pop(old)
        os.replace(old, name or "trash.pdf")
        if name:
            self.files[name] = version
            self.reload()

    # The pianist

    @precondition(lambda self: self.files)
    @rule(which=ANY)
    def open_file(self, which):
        self.open = one_of(sorted(self.files), which)
        self.shown = self.files[self.open]
        self.reader.open(self.open)

    @precondition(lambda self: self.open)
    @rule(which=ANY)
    def toggle_bookmark(self, which):
        page = one_of([page for page in self.shown.pages if page not in (COVER, BLANK)], which)
        score, number = self.reader.score, self.shown.pages.index(page)
        if page in self.bookmarks:
            score.remove_mark(score.bookmarks()[number])
        else:
            score.add_mark(MarkKind.BOOKMARK, Place(number, 0.5, 0.5), detail=str(page))
        self.bookmarks ^= {page}

    @precondition(lambda self: self.open)
    @rule()
    def play(self):
        self.reader.play(range(10))
        self.reader.wait(400)
        (take,) = {take.name for take in self.reader.score.takes.stored()} - self.takes[self.shown.piece]
        self.takes[self.shown.piece].add(take)

    @precondition(lambda self: self.open and self.takes[self.shown.piece])
    @rule()
    def delete_take(self):
        takes = self.takes[self.shown.piece]
        self.reader.do(commands.DeleteTake(min(takes)), commands.Cancel())
        takes.remove(min(takes))

    @precondition(lambda self: self.open)
    @rule()
    def tag(self):
        self.reader.library.edit(self.reader.score.key, tags=[str(self.shown.piece)])
        self.tagged.add(self.shown.piece)

    @rule()
    def start_again(self):
        self.reader.controller.__exit__()
        self.reader = Reader()
        self.open = None

    @rule()
    def look_at_the_library(self):
        self.reader.wait(10)
        listed = {paths for entry in self.reader.library.catalogue.entries for paths in (entry.paths, *entry.copies)}
        listed = {Path(path).relative_to(Path.cwd()).as_posix() for (path,) in listed}
        assert {name for name in self.files if name.startswith("Music")} <= listed <= self.files.keys()

    @invariant()
    def the_open_score_has_what_was_made_on_its_music_and_nothing_else(self):
        if not self.open:
            return
        score = self.reader.score
        piece, pages, _ = self.shown
        assert sorted((mark.places[0].page, mark.name) for mark in score.marks) == [
            (number, str(page)) for number, page in enumerate(pages) if page in self.bookmarks
        ]
        assert {take.name for take in score.takes.stored()} == self.takes[piece]
        assert self.reader.library.catalogue.entry(score.key).tags == (str(piece),) * (piece in self.tagged)

    def teardown(self):
        self.reader.controller.__exit__()


def test_no_mark_or_take_is_lost_or_given_to_other_music():
    run_state_machine_as_test(Desk, settings=settings(max_examples=10, stateful_step_count=30))
