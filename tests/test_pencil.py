"""The pencil, at a controller with no window."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import platformdirs
import pypdf
import pytest
from books import BLANK, Reader, read_into_cache, write_score
from music import PER_PAGE, mei, some_bar
from pianist import SHEET, Pianist, write_book
from writer import drawn, gesture, marks, pixel, write

from leafturn.follower.layout.geometry import Shape
from leafturn.models.errors import LeafturnError
from leafturn.offline.pencil.marks import Tool
from leafturn.offline.scores.opening import open_document
from leafturn.offline.scores.reading import read_sheet
from leafturn.ui.controller import commands
from leafturn.ui.controller.commands import FORWARD, Answer, Cancel, GoToPage, Set, Show, Topic, Turn
from leafturn.ui.controller.host import Reading
from leafturn.ui.controller.pencil.commands import (
    LONGEST_TEXT,
    MOST_POINTS,
    ExportMarks,
    HoldStill,
    Redo,
    TakePencil,
    Undo,
)
from leafturn.ui.controller.pencil.nibs import Nib
from leafturn.ui.controller.pencil.paper import shape_on
from leafturn.ui.library.store import Store
from leafturn.ui.library.tables import database
from leafturn.ui.library.tables.pencil import pencil_on, placed

LINE = [(200, 300), (250, 310), (300, 300)]
TALL = Shape(700, 1400)


def texts(pianist):
    return [mark.text for mark in marks(pianist)]


def test_a_stroke_shows_on_every_screen_and_is_stored_at_once_and_the_follower_stays(pianist):
    follower, sheet = pianist.controller._scene.stand._follower, pianist.controller._scene.stand.sheet
    write(pianist, Tool.PEN, *LINE)
    assert drawn(pianist)[0] == pytest.approx(np.array(LINE), abs=0.05)
    assert marks(pianist, "landscape") == marks(pianist)
    assert pianist.controller._scene.stand._follower is follower and pianist.controller._scene.stand.sheet is sheet
    other = Pianist()  # while the first is still running, as after a kill
    other.open("book.pdf")
    assert marks(other) == marks(pianist)

    write(pianist, Tool.HIGHLIGHTER, *LINE)
    other.wait(2)
    assert [mark.tool for mark in marks(other)] == [Tool.PEN, Tool.HIGHLIGHTER]


LOOKS = [
    (Shape(700, 1000), {"layout": "half", "crop": False}),
    (TALL, {"layout": "half", "crop": True}),
    (Shape(1600, 900), {"layout": "two", "night": True}),
    (Shape(900, 1000), {"layout": "scroll", "zoom": 0.7}),
]


def look(pianist, shape, settings):
    pianist.controller.set_screen("portrait", shape)
    pianist.do(*(Set(name, value) for name, value in settings.items()))


@pytest.mark.parametrize("first", LOOKS)
def test_marks_stay_on_their_print_through_every_layout(pianist, first):
    strokes = [[(0.3, 0.28), (0.5, 0.36)], [(0.7, 0.15), (0.7, 0.32)]]  # within a line, and from one to the next
    look(pianist, *first)
    for stroke in strokes:
        write(pianist, Tool.PEN, *(pixel(pianist, 0, *place) for place in stroke))
    for shape, settings in LOOKS:
        look(pianist, shape, settings)
        wanted = [[pixel(pianist, 0, *place) for place in stroke] for stroke in strokes]
        assert np.array(drawn(pianist)) == pytest.approx(np.array(wanted), abs=2)


def test_writing_between_lines_that_are_moved_apart_stays_under_the_pen_and_is_never_torn(pianist):
    look(pianist, TALL, {})
    (_, above), (_, below) = pixel(pianist, 0, 0.5, 0.2), pixel(pianist, 0, 0.5, 0.26)
    strokes = [[(100 + 4 * row, top), (104 + 4 * row, top + 12)] for row, top in enumerate(range(above, below, 9))]
    middle = (above + below) // 2
    word = [[(500 + 8 * letter, middle - 14 + 8 * (letter % 3)), (504 + 8 * letter, middle + 4)] for letter in range(6)]
    for stroke in (*strokes, *word):
        write(pianist, Tool.PEN, *stroke)
    assert np.array(drawn(pianist)) == pytest.approx(np.array([*strokes, *word]), abs=0.05)
    look(pianist, TALL, {"crop": False})
    assert np.ptp(np.array(drawn(pianist)[-6:])[:, 1, 1]) < 0.1


def test_a_stroke_crosses_between_a_scrolls_lines_whole_although_their_paper_overlaps():
    pianist = Pianist()
    skewed = replace(SHEET, strips=SHEET.strips.copy())
    skewed.strips["below"] += 0.02
    pianist.host.read = lambda _: Reading(skewed)
    pianist.open(write_book())
    pianist.do(Set("layout", "scroll"))
    third = pianist.scene().music.bands[2]
    stroke = [(300, third.shown.top - 12), (310, third.shown.top + 12)]
    write(pianist, Tool.PEN, *stroke)
    write(pianist, Tool.FINGERING, third.pixel(0.5, 0.5))
    assert drawn(pianist)[0] == pytest.approx(np.array(stroke), abs=0.05)
    assert marks(pianist)[1].places[0] == pytest.approx((0.5, 0.5), abs=0.002)


def test_the_inset_shows_marks_and_can_be_written_on(pianist):
    pianist.do(commands.AddJump(), GoToPage(1))
    pianist.point_at(40, 1)
    pianist.play(range(2 * PER_PAGE))
    (inset,) = (part for part in pianist.scene().music.bands if part.band.inset)
    y = (inset.band.top + inset.band.bottom) / 2
    write(pianist, Tool.FINGERING, inset.pixel(0.4, y))
    assert drawn(pianist)[0][0] == pytest.approx(inset.pixel(0.4, y), abs=0.1)
    (mark,) = marks(pianist)
    assert (mark.page, *mark.places[0]) == pytest.approx((inset.band.page, 0.4, y), abs=0.002)


def test_each_half_of_a_spread_has_its_own_part_of_the_page():
    pianist = Pianist()
    spread = replace(SHEET, leaves=SHEET.leaves.copy(), strips=SHEET.strips.copy())
    for table, halves in ((spread.leaves, np.arange(6)), (spread.strips, SHEET.strips["leaf"])):
        table["page"] = halves // 2
        table["left"], table["right"] = (halves % 2 + table["left"]) / 2, (halves % 2 + table["right"]) / 2
    spread.leaves["aspect"] = 1.4
    pianist.host.read = lambda _: Reading(spread)
    pianist.open(write_book(width=140))
    pianist.do(Turn(FORWARD))
    write(pianist, Tool.PEN, pixel(pianist, 0, 0.7, 0.5), (-900, 500))
    assert marks(pianist)[0].places[:, 0] == pytest.approx([0.7, 0.5], abs=0.025)
    assert len(drawn(pianist, "landscape")) == 1
    pianist.do(GoToPage(0))
    assert drawn(pianist) == []


def test_the_eraser_takes_what_it_touches_and_undo_and_redo_go_by_gestures(pianist):
    ring = [(400 + 60 * np.cos(angle), 500 + 60 * np.sin(angle)) for angle in np.linspace(0, 6.3, 30)]
    write(pianist, Tool.PEN, *ring)
    write(pianist, Tool.PEN, *LINE)
    write(pianist, Tool.FINGERING, (400, 500), finger=3)
    all_three = marks(pianist)
    write(pianist, Tool.ERASER, (398, 500))
    assert marks(pianist) == all_three[:2]
    pianist.do(gesture(pianist, (220, 200), (220, 400)), gesture(pianist, (220, 400), (400, 500), joins=True))
    assert marks(pianist) == []
    pianist.do(Undo(), Undo())
    assert marks(pianist) == all_three
    pianist.do(Redo(), Show(Topic.PENCIL))
    pianist.choose("Erase all on page 1")
    pianist.do(Redo(), GoToPage(3), Undo())
    assert pianist.scene().pencil.notice == "Undone on page 1"
    pianist.do(commands.ShowLibrary())
    pianist.open("book.pdf")
    pianist.do(GoToPage(0))
    assert marks(pianist) == all_three[:2]


def test_fingerings_and_texts_are_changed_by_a_tap_and_moved_by_a_drag(pianist):
    write(pianist, Tool.FINGERING, (300, 300), finger=2)
    write(pianist, Tool.FINGERING, (301, 301), finger=4)
    write(pianist, Tool.FINGERING, (300, 300), (340, 320))
    assert (texts(pianist), drawn(pianist)[0][0]) == (["4"], pytest.approx((340, 320), abs=0.1))
    write(pianist, Tool.TEXT, (200, 600))
    pianist.do(Answer("x" * (LONGEST_TEXT + 1)))
    assert (texts(pianist), len(pianist.panel().text)) == (["4"], LONGEST_TEXT + 1)
    pianist.do(Answer('<b a="1">\x1b שקט'))
    assert texts(pianist) == ["4", '<b a="1">? שקט']
    ink = pianist.scene().music.layers[0].ink
    assert "<b" not in ink.svg(highlights=False, box=ink.bounds(highlights=False))
    write(pianist, Tool.TEXT, (210, 600))
    assert pianist.panel().text == texts(pianist)[1]
    pianist.do(Answer(""))
    assert texts(pianist) == ["4"]


def test_a_long_text_stays_on_the_page(pianist):
    write(pianist, Tool.TEXT, (660, 300))
    pianist.do(Answer("slowly " * 20))
    ink = pianist.scene().music.layers[0].ink
    (left, top), (right, bottom) = shape_on(ink.marks[0], ink.width, ink.size).bounds()
    assert 0 < left < right < ink.width and bottom - top > 4 * ink.marks[0].size * ink.size.height


def test_a_write_counts_once_even_after_it_was_erased_or_its_score_was_closed(pianist):
    pianist.do(TakePencil())
    first, second = gesture(pianist, *LINE), gesture(pianist, (400, 700))
    pianist.do(first, first)
    assert (len(marks(pianist)), pianist.controller.snapshot("portrait").written) == (1, first.id)
    pianist.do(Undo(), first, commands.ShowLibrary(), second, second)
    assert pianist.controller.snapshot("portrait").written == second.id
    pianist.open("book.pdf")
    assert [mark.id for mark in marks(pianist)] == [second.id]


def test_what_is_no_stroke_is_refused(pianist):
    pianist.do(TakePencil())
    sound = gesture(pianist, *LINE)
    faults = [{"points": ()}, {"points": ((0, 0),) * (MOST_POINTS + 1)}, {"points": ((np.nan, 0),)}]
    faults += [{"nib": Nib(colour=-1)}, {"paper": sound.paper._replace(width=0)}]
    for number, fault in enumerate(faults):
        with pytest.raises(LeafturnError, match="no stroke"):
            pianist.do(sound.having(id=str(number), **fault))
    assert marks(pianist) == []


def test_a_mark_that_cannot_be_stored_shows_and_is_stored_later(monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 0.001)
    pianist = Pianist(raise_errors=False)
    pianist.open(write_book())
    with closing(sqlite3.connect(Store().folder / "leafturn.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        write(pianist, Tool.PEN, *LINE)
        assert "held by another program" in pianist.scene().pencil.notice
        assert (len(marks(pianist)), pianist.controller.snapshot("portrait").written) == (1, "")
        other.rollback()
        pianist.wait(2)
        assert other.execute("SELECT id FROM pencil").fetchall() == [(pianist.controller.snapshot("portrait").written,)]


def test_only_the_screen_that_is_written_on_holds_still_and_it_then_catches_up(pianist):
    before = pianist.view(), pianist.view("landscape")
    for column in range(2 * PER_PAGE + 10):
        pianist.do(HoldStill())
        pianist.play([column])
    assert (pianist.view(), pianist.column) == (before[0], 2 * PER_PAGE + 9) and pianist.view("landscape") != before[1]
    pianist.wait(3.1)
    assert 2 in pianist.pages()


def test_another_screens_turn_waits_for_the_writer_but_their_own_does_not(pianist):
    write(pianist, Tool.PEN, *LINE)
    pianist.do(GoToPage(4), on="landscape")
    assert pianist.pages() == [0]
    pianist.wait(3.1)
    assert pianist.pages() == [4]
    pianist.do(HoldStill(), Turn(FORWARD))
    assert pianist.pages() == [5]
    write(pianist, Tool.TEXT, (300, 300))
    pianist.do(GoToPage(0), on="landscape")
    pianist.wait(60)
    assert pianist.pages() == [5]
    pianist.do(Cancel(), Cancel())
    assert (pianist.pages(), pianist.scene().pencil.out) == ([0], False)


def test_marks_follow_their_pages_through_inserting_and_cropping_and_are_exported_there(leafturn):
    reader = Reader()
    reader.open(write_score("sonata.pdf", [1, 2, 3]))
    reader.do(GoToPage(1))
    write(reader, Tool.PEN, pixel(reader, 1, 0.25, 0.5), pixel(reader, 1, 0.75, 0.5))
    (before,) = marks(reader)
    reader.do(commands.ShowLibrary())
    path = write_score("sonata.pdf", [BLANK, 1, 2, 3], margin=80)
    read_into_cache(open_document(path))
    assert leafturn("export", path)[:2] == (0, "Wrote sonata (marked).pdf, with 1 pencil mark.\n")
    assert ["/Annots" in page for page in pypdf.PdfReader("sonata (marked).pdf").pages] == [False, False, True, False]
    status, _, error = leafturn("export", path, "--output", "sonata (marked).pdf")
    assert (status, "replaces no file" in error) == (1, True)
    reader.open(path)
    reader.do(GoToPage(2))
    assert marks(reader)[0].places * (640, 880) == pytest.approx(before.places * (560, 800) + 80, abs=2)


def test_a_setlist_shows_and_takes_the_marks_of_its_scores():
    reader = Reader()
    paths = [write_score(f"{name}.pdf", pages) for name, pages in (("a", [1]), ("b", [BLANK, 2]))]
    for path in paths:
        reader.open(path)
    write(reader, Tool.FINGERING, (300, 300), finger=1)
    keys = [open_document(path).content_key for path in paths]
    reader.do(commands.ShowLibrary(), commands.NewSetlist("Recital", keys[0]))
    (setlist,) = reader.library.catalogue.setlists
    reader.do(commands.ToggleItem(setlist.id, keys[1]), commands.PlaySetlist(setlist.id, 1))
    write(reader, Tool.FINGERING, (400, 300), finger=2)
    assert texts(reader) == ["1", "2"]
    reader.open(paths[1])
    assert [(mark.page, mark.text) for mark in marks(reader)] == [(1, "1"), (1, "2")]


def test_a_mark_turns_with_a_page_that_is_put_upright_after_it_was_made():
    pianist = Pianist()
    pianist.host.slow = True
    pianist.open(write_book(width=143))
    write(pianist, Tool.PEN, pixel(pianist, 0, 0.9, 0.2))  # the top right corner, which becomes the top left
    upright = replace(SHEET, leaves=SHEET.leaves.copy())
    upright.leaves["turns"] = 1
    pianist.controller.document.put_right(upright)
    pianist.host.reading.sheet = upright
    pianist.wait(4)
    pianist.wait()
    assert marks(pianist)[0].places[0] == pytest.approx((0.2, 0.1), abs=0.002)


def test_a_fingering_stays_with_its_note_when_the_score_is_engraved_with_other_bars():
    pianist = Pianist()
    pianist.host.read_sheet = read_sheet
    pianist.host.read = lambda document: Reading(read_sheet(document))

    def open_at_note(bars):
        """The first note of the bar that is made from 19."""
        pianist.do(commands.ShowLibrary())
        Path("air.mei").write_text(mei([some_bar(seed) for seed in bars]))
        pianist.open("air.mei")
        pianist.wait(2)
        sheet = pianist.controller._scene.stand.sheet
        heads = sheet.heads[sheet.heads["column"] == sheet.bars["column"][bars.index(19)]]
        return np.array(heads[["x", "y"]][heads["pitch"].argmax()].tolist())

    before = open_at_note([*range(24)])
    write(pianist, Tool.FINGERING, pixel(pianist, 0, before[0], before[1] - 0.01))
    after = open_at_note([40, 41, 42, *range(24)])
    assert abs(after - before).max() > 0.05
    assert marks(pianist)[0].places[0] == pytest.approx((after[0], after[1] - 0.01), abs=0.002)


def test_the_marks_of_format_2_open_on_both_versions():
    (folder := Path("sample")).mkdir()
    with closing(sqlite3.connect(folder / "leafturn.sqlite")) as connection:
        connection.executescript((Path(__file__).parent / "format-2.sql").read_text("utf-8"))
    with Store(folder).database.transaction() as connection:
        older, newer = ([placed(*found, None) for found in pencil_on(connection, key)] for key in ("abc", "def"))
    assert [mark and (mark.page, mark.text) for mark in older] == [(0, ""), (1, "Тише"), (1, "3"), None]
    assert [mark and mark.page for mark in newer] == [1, 2, 2, None]
    assert newer[0].places == pytest.approx(np.array([(0.25, 0.5), (0.75, 0.5)]), abs=1e-4)
    assert (newer[0].colour, newer[0].size, newer[2].anchor.bar) == ("#d42a20", 0.002, 4)


def test_exporting_from_the_stand_replaces_nothing(pianist, tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_documents_path", lambda: tmp_path / "Documents")
    write(pianist, Tool.PEN, *LINE)
    pianist.do(ExportMarks(), ExportMarks())
    assert pianist.scene().pencil.notice == "Exported to the folder Documents, as book (marked) (2).pdf"
    assert len(pypdf.PdfReader(tmp_path / "Documents" / "book (marked).pdf").pages[0]["/Annots"]) == 1
