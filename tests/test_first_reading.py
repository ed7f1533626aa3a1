"""Following a score while the rest of it is still being read."""

from dataclasses import replace

import numpy as np
import pytest
from music import PER_LINE, PER_PAGE, sheet_of
from pianist import CHORDS, PAGES, SHAPES, SHEET, Pianist, write_book
from PIL import Image

from leafturn import open_document, read_sheet
from leafturn.follower.position import State
from leafturn.models.sheet import Sheet
from leafturn.offline.scores import excerpts
from leafturn.offline.scores.excerpts import Excerpt, read_shown_first
from leafturn.offline.scores.reading import cached_sheet
from leafturn.ui.controller.commands import GoToPage, Set, Show, ToggleFreeze, Topic, UseKeyboard
from leafturn.ui.controller.score import pages as score_pages
from leafturn.ui.wording import dotted


def excerpt_of(first, last):
    """SHEET with the music of these pages alone."""
    start, end = first * PER_PAGE, (last + 1) * PER_PAGE
    inside = SHEET.jumps[(SHEET.jumps["target"] >= start) & (SHEET.jumps["source"] < end)]
    sheet = sheet_of(CHORDS[start:end], [(source - start, target - start, kind) for source, target, kind, _ in inside])
    sheet.strips["page"] += first
    sheet.strips["leaf"] += first
    pending = frozenset(range(PAGES)) - set(range(first, last + 1))
    leaves = SHEET.leaves.copy()
    leaves["unread"][list(pending)] = True
    return Excerpt(replace(sheet, leaves=leaves), pending)


def opened_at(pianist, page):
    pianist.host.slow = True
    pianist.open(write_book("unread.pdf", width=70))
    pianist.do(GoToPage(page))
    pianist.host.reading.progress = "Reading the pages: 1 of 6"
    return pianist


@pytest.fixture
def early():
    """At page 2 of a score of which nothing has been read."""
    pianist = Pianist()
    with pianist.controller:
        yield opened_at(pianist, 1)


def give(pianist, reading):
    setattr(pianist.host.reading, "sheet" if isinstance(reading, Sheet) else "excerpt", reading)
    pianist.wait()


def seen(pianist):
    """All that is drawn of the music on each screen."""
    screens = (pianist.scene(name).music for name in SHAPES)
    return [(music.bands, music.cursor and (music.cursor.box, music.cursor.state)) for music in screens]


def test_the_page_on_screen_is_followed_and_the_others_are_not_called_unreadable(early):
    assert set(early.host.reading.shown) == {0, 1}
    give(early, excerpt_of(1, 1))
    early.play(range(PER_PAGE, PER_PAGE + 9))
    status = early.scene("landscape").status
    assert (early.column, early.pages(), status.warning) == (8, [1], False)
    assert status.text == dotted("Following", "Reading the pages: 1 of 6")
    early.do(Show(Topic.PAGES))
    assert not any(row.icon for row in early.panel().rows)
    early.do(Show(Topic.CONTENTS))
    assert "once the pages have been read" in early.panel().rows[0].label
    give(early, SHEET)
    assert (early.column, early.scene().status.warning) == (PER_PAGE + 8, False)
    assert "Reading" not in early.scene().status.text


def test_the_progress_shows_beside_a_keyboard_s_trouble_and_while_frozen(early):
    early.do(UseKeyboard())
    keyboard = early.host.devices[-1]
    keyboard.status, keyboard.trouble = "No MIDI system", True
    both = dotted("Reading the pages: 1 of 6", "No MIDI system")
    assert early.scene().status[:2] == (both, True)
    give(early, excerpt_of(1, 1))
    assert early.scene().status[:2] == (both, True)
    early.do(ToggleFreeze())
    assert early.scene().status.text.endswith("Reading the pages: 1 of 6")
    early.do(ToggleFreeze())
    give(early, SHEET)
    assert early.scene().status.text == "No MIDI system"


@pytest.mark.parametrize("shift", [0, 2])
def test_more_pages_change_nothing_that_is_seen_whenever_they_come(shift, monkeypatch, tmp_path):
    """Through a repeat and two page turns, against a player whose first excerpt was enough."""
    playing = [*range(PER_PAGE, 140), *range(120, 3 * PER_PAGE + PER_LINE)]
    arrivals = [excerpt_of(1, 3), excerpt_of(0, 4), excerpt_of(1, 5)]

    def sitting(name, every):
        monkeypatch.setenv("LEAFTURN_DATA", str(tmp_path / name))
        pianist = Pianist()
        with pianist.controller:
            give(opened_at(pianist, 1), arrivals[-1])
            for count, column in enumerate(playing):
                pianist.play([column], shift)
                give(pianist, arrivals[count // every % len(arrivals)] if every and count > 30 else arrivals[-1])
                yield seen(pianist)
            give(pianist, SHEET)
            yield seen(pianist), pianist.controller.position[:2], pianist.controller.position.shift
            yield pianist.controller._session.instrument.recorder.notes

    *views, (last, position, found_shift), taken = sitting("growing", 1)
    assert views == list(sitting("steady", 0))[:-2]
    assert (last, position, found_shift) == (views[-1], (playing[-1], State.FOLLOWING), shift)
    assert taken == sum(len(CHORDS[column]) for column in playing)


def test_a_page_that_is_turned_to_stays_while_it_is_read_and_is_then_followed(early):
    give(early, excerpt_of(0, 1))
    early.play(range(PER_PAGE, PER_PAGE + 20))
    early.do(GoToPage(4))
    early.wait(9)
    assert (early.pages(), early.scene().status.text) == ([4], "Reading the pages: 1 of 6")
    assert set(early.host.reading.shown) == {4, 5}
    give(early, excerpt_of(4, 5))
    assert (early.pages(), early.column) == ([4], 0)
    early.play(range(4 * PER_PAGE, 4 * PER_PAGE + 5))
    assert early.controller.position[:2] == (4, State.FOLLOWING)


def test_a_thick_book_is_taken_up_in_a_silence_or_when_its_next_page_is_needed(early, monkeypatch):
    monkeypatch.setattr(score_pages, "QUICK_COLUMNS", 0)
    give(early, excerpt_of(0, 2))
    early.play(range(PER_PAGE, PER_PAGE + 9))
    give(early, SHEET)
    assert "Reading" in early.scene().status.text
    early.play(range(PER_PAGE + 9, 2 * PER_PAGE + 9))
    assert "Reading" not in early.scene().status.text


def test_a_scroll_begins_only_in_a_pause(early):
    early.do(Set("layout", "scroll"))
    give(early, excerpt_of(1, 2))
    early.play(range(PER_PAGE, PER_PAGE + 9))
    before = seen(early)
    give(early, SHEET)
    assert seen(early) == before
    early.wait(4)
    assert early.scene().music.layout == "scroll"


def test_the_pages_on_screen_are_read_first_and_the_cache_gets_a_whole_reading(page, monkeypatch, tmp_path):
    monkeypatch.setenv("LEAFTURN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(excerpts, "REACHES", ((0, 0), (1, 1)))
    sideways = page.crop((0, 0, page.width, page.height // 4)).rotate(90, expand=True)
    cover = Image.new("L", sideways.size, 255)
    cover.save("book.tif", save_all=True, append_images=[cover, *[sideways] * 10])
    given = []

    def report(done, total, excerpt):
        if excerpt:
            given.append((sorted(set(range(total)) - excerpt.pending), excerpt.sheet))
            assert cached_sheet(document.content_key) is None
        return [0] if len(given) >= 2 else [8]

    document = open_document("book.tif")
    whole = read_shown_first(document, "cpu", report)
    assert [pages for pages, _ in given[:2]] == [[8], [7, 8, 9]]
    assert {0, 1, 2} <= set(given[2][0])  # from the cover on to the first music
    first = given[0][1]
    assert set(first.strips["page"]) == {8}
    assert (first.leaves[["turns", "aspect"]] == whole.leaves[["turns", "aspect"]]).all()

    kept = cached_sheet(document.content_key)
    monkeypatch.setenv("LEAFTURN_CACHE", str(tmp_path / "other"))
    assert all(np.array_equal(table, getattr(kept, name)) for name, table in vars(read_sheet("book.tif")).items())
