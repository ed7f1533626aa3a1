"""Playing a setlist while its scores are still being read."""

from dataclasses import replace

import books
import numpy as np
import pytest
from books import COVER, Reader, chords_on, write_score
from music import PER_LINE, PER_PAGE, sheet_of
from pianist import SHAPES
from test_setlists import in_sight, play_in_sight

from leafturn.follower.position import State
from leafturn.offline.scores.excerpts import Excerpt
from leafturn.offline.scores.pages.document import Posture
from leafturn.ui.controller import commands
from leafturn.ui.controller.commands import GoToItem, Show, Topic, Turn
from leafturn.ui.controller.host import Reading
from leafturn.ui.library.catalogue import Item, Part
from leafturn.ui.library.marks import Place

PAGES = {"Book": list(range(10, 18)), "Air": [COVER, 1, 2], "Chorale": [4]}
PIECES = [0, 3 * PER_PAGE, 5 * PER_PAGE - PER_LINE]  # of the book
CHORDS = {name: [chord for page in PAGES[name] if page != COVER for chord in chords_on(page)] for name in PAGES}
NOCTURNE = range(*PIECES[1:])


class SlowReading(Reading):
    def __init__(self, document):
        super().__init__()
        self.name = document.files[0].stem
        self.whole = books.read(document)
        self.progress = f"Reading {self.name}"
        self.closed = False

    def close(self):
        self.closed = True

    def excerpt_of(self, pages):
        whole = self.whole
        columns = np.flatnonzero(np.isin(whole.strips["page"][whole.columns["strip"]], pages))
        first, end = columns[0], columns[-1] + 1
        pieces = [0, *(column - first for column in whole.pieces["column"] if first < column < end)]
        sheet = sheet_of(CHORDS[self.name][first:end], pieces=pieces)
        sheet.strips["page"] = sheet.strips["leaf"] = sheet.strips["page"] + whole.point(first)["page"]
        leaves = whole.leaves.copy()
        leaves["unread"] = ~np.isin(leaves["page"], pages)
        return Excerpt(replace(sheet, leaves=leaves), frozenset(np.flatnonzero(leaves["unread"]).tolist()))


class Performer(Reader):
    """Has a setlist of a piece in the middle of a book, a score with a cover, and a single page."""

    def begin(self, item=0):
        self.do(commands.AddToLibrary(("Music",)))
        self.wait(6)
        keys = {entry.title: entry.key for entry in self.library.catalogue.entries}
        setlist = self.library.add_setlist("Recital")
        nocturne = Item(keys["Book"], Part("Nocturne", Place(3, 0.0, 0.0)))
        self.library.set_items(setlist, [nocturne, Item(keys["Air"]), Item(keys["Chorale"])])
        self.readings = []
        self.host.read = lambda document: self.readings.append(SlowReading(document)) or self.readings[-1]
        self.do(commands.PlaySetlist(setlist, item))

    @property
    def reading(self):
        (running,) = (reading for reading in self.readings if not reading.closed)
        return running

    def give(self, *pages):
        """The excerpt of these pages, or with none the whole reading."""
        if pages:
            self.reading.excerpt = self.reading.excerpt_of(pages)
        else:
            self.reading.sheet = self.reading.whole
        self.wait()
        self.wait()

    def own_pages(self, on="portrait"):
        sources = (self.controller.document.sources[page] for page in self.pages(on))
        return [(document.files[0].stem, page) for document, page in sources]

    def seen(self):
        screens = (self.scene(name).music for name in SHAPES)
        return [(music.document, music.bands, music.cursor) for music in screens]


@pytest.fixture
def performer():
    for name, pages in PAGES.items():
        write_score(f"Music/{name}.pdf", pages, pieces=[("", column) for column in PIECES * (name == "Book")])
    performer = Performer()
    with performer.controller:
        yield performer


def test_a_piece_of_a_thick_book_is_followed_from_its_first_page_and_holds_up_no_other_item(performer):
    performer.begin()
    assert (performer.own_pages(), performer.scene().status.text) == ([("Book", 3)], "Reading Book")
    assert set(performer.reading.shown) == {3}
    performer.give(3)
    play_in_sight(performer, "Book", CHORDS["Book"], NOCTURNE[:20])
    assert (performer.controller.position.state, performer.reading.name) == (State.FOLLOWING, "Book")
    performer.give(2, 3, 4, 5)
    assert (performer.reading.name, list(performer.reading.shown)) == ("Air", [0])
    performer.give(0, 1)
    play_in_sight(performer, "Book", CHORDS["Book"], NOCTURNE[20:])
    play_in_sight(performer, "Air", CHORDS["Air"], range(20))
    performer.give()
    performer.give()
    assert performer.reading.name == "Book"
    play_in_sight(performer, "Air", CHORDS["Air"], range(20, 2 * PER_PAGE))
    play_in_sight(performer, "Chorale", CHORDS["Chorale"], range(20))
    performer.give()
    assert all(reading.closed for reading in performer.readings)
    assert "Reading" not in performer.scene().status.text


def test_nothing_that_is_seen_changes_as_the_readings_arrive_or_in_a_pause_afterwards(performer):
    performer.begin()
    performer.give(3)
    for count, pages in enumerate([(3, 4), (2, 3, 4, 5), (0, 1), (), (), ()]):
        performer.play(NOCTURNE[8 * count :][:8], chords=CHORDS["Book"])
        before = performer.seen()
        performer.give(*pages)
        assert performer.seen() == before
    performer.wait(10)
    assert performer.seen() == before


def test_the_item_that_is_gone_to_is_read_next_and_opens_past_its_cover(performer):
    performer.begin()
    performer.give(3)
    performer.do(GoToItem(1))
    assert (performer.own_pages(), performer.scene().status.text) == ([("Air", 0)], "Reading Air")
    performer.give(0, 1)
    assert all(in_sight(performer, on, "Air", 0) for on in SHAPES)
    assert (performer.own_pages(), performer.scene().page_label) == ([("Air", 1)], "p. 2  ·  2 of 3")
    assert performer.scene().music.cursor


def test_an_item_that_is_begun_at_comes_before_the_one_on_the_page_beside_it(performer):
    performer.controller.remove_screen("portrait")
    performer.controller.set_screen("portrait", SHAPES["landscape"])
    performer.begin(item=2)
    assert performer.own_pages() == [("Air", 2), ("Chorale", 0)]
    assert (performer.reading.name, performer.scene().title) == ("Chorale", "Chorale")


def test_turning_by_hand_passes_over_the_rest_of_the_book_and_covers(performer):
    performer.begin()
    performer.give(2, 3, 4, 5)
    performer.give()
    seen = []
    for command in (*[Turn(1)] * 3, *[Turn(-1)] * 4, commands.GoToEnd(), commands.GoToPage(0)):
        performer.do(command)
        seen += performer.own_pages()
    book, air = [("Book", 3), ("Book", 4)], [("Air", 1), ("Air", 2)]
    assert seen == [book[1], *air, air[0], book[1], book[0], book[0], ("Chorale", 0), book[0]]
    performer.do(Show(Topic.PAGES))
    assert [row.label for row in performer.panel().rows] == ["Nocturne", "5", "Air", "3", "Chorale"]


def test_bars_are_gone_to_once_their_own_score_has_been_read(performer):
    performer.begin(item=1)
    performer.give(0, 1)
    performer.do(commands.GoToBar(3))
    assert performer.column == 0
    performer.give()
    performer.do(commands.GoToBar(3))
    assert (performer.column, performer.reading.name) == (8, "Chorale")


def test_a_score_that_cannot_be_read_is_turned_by_hand(performer):
    performer.begin()
    for _ in PAGES:
        performer.reading.failure = "No music was found."
        performer.wait()
    assert performer.scene().status.text == "Nothing here could be read: turn by hand"
    performer.do(Turn(1))
    assert performer.own_pages() == [("Book", 4)]


def test_a_page_that_proves_to_lie_sideways_is_drawn_again(performer):
    performer.begin(item=2)
    performer.reading.whole.leaves["turns"] = 1
    performer.give()
    document = performer.controller.document
    assert document.posture(len(document) - 1) == Posture(1)
