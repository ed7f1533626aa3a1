"""Making setlists, and playing through them with nothing to touch."""

import dataclasses
import os

import numpy as np
import pytest
from books import COVER, Reader, chords_on, give_sheet, sheet_in, write_score
from music import PER_LINE, PER_PAGE
from pianist import SHAPES

from leafturn.models.sheet import JUMP, JumpKind, Sheet
from leafturn.ui.controller import commands
from leafturn.ui.controller.commands import Answer, Search, Show, Topic, Turn
from leafturn.ui.controller.setlist.joining import REFERENCES

AIR = chords_on(1)
BOOK = chords_on(2) + chords_on(3)
CHORALE = chords_on(4)
TRIO = 2 * PER_LINE  # these pieces begin in the middle of a page
FINALE = PER_PAGE + PER_LINE
LAST = PER_PAGE - 1


@pytest.fixture
def reader():
    write_score("Music/Air.pdf", [1])
    write_score("Music/Book.pdf", [2, 3], pieces=[("Minuet", 0), ("Trio", TRIO), ("Finale", FINALE)])
    write_score("Music/Chorale.pdf", [COVER, 4])
    reader = Reader()
    with reader.controller:
        reader.do(commands.AddToLibrary(("Music",)))
        reader.wait(6)
        yield reader


def make(reader, *titles):
    reader.do(commands.ShowSetlists(), Show(Topic.NEW_SETLIST), Answer("Recital"))
    for title in titles:
        reader.do(Search(title))
        reader.do(reader.cover(title).command)
    reader.do(reader.scene().shelf.buttons[0].command)


def begin(reader, *titles):
    make(reader, *titles)
    reader.choose("Play")


def give_air(jumps=(), fines=()):
    tables = {
        "jumps": np.array([(*jump, 1) for jump in jumps], JUMP),
        "fines": np.array([(*fine, 1) for fine in fines], JUMP),
    }
    give_sheet("Music/Air.pdf", dataclasses.replace(sheet_in("Music/Air.pdf"), **tables))


def in_sight(reader, on, name, column):
    """Whether the line that holds a column of that file is on a screen, whole."""
    sheet = sheet_in(f"Music/{name}.pdf")
    strip = sheet.strips[sheet.columns["strip"][column]]
    for band in reader.view(on):
        document, page = reader.controller.document.sources[band.page]
        whole = band.top <= strip["top"] and strip["bottom"] <= band.bottom
        if whole and (document.files[0].stem, page) == (name, strip["page"]):
            return True
    return False


def play_in_sight(reader, name, chords, columns):
    """Each line is on every screen before its notes are struck, and stays while they are."""
    for column in columns:
        assert all(in_sight(reader, on, name, column) for on in SHAPES), (name, column)
        reader.play([column], chords=chords)
        assert all(in_sight(reader, on, name, column) for on in SHAPES), (name, column)


def test_a_setlist_is_made_reordered_renamed_and_deleted(reader):
    make(reader, "Air", "Trio", "Book", "Chorale", "Book")
    assert [row.label for row in reader.panel().rows] == ["Air", "Trio", "Chorale"]
    reader.press("Chorale", "Earlier")
    reader.press("Air", "Earlier")
    reader.press("Air", "Take out")
    assert [row.label for row in reader.panel().rows] == ["Chorale", "Trio"]
    reader.choose("Rename")
    reader.do(Answer("Sunday"))
    assert (reader.panel().title, reader.cover("Sunday").detail) == ("Sunday", "2 items")
    reader.choose("Delete", "Delete")
    assert (reader.panel(), reader.scene().shelf.empty.title) == (None, "No setlists yet")


@pytest.mark.parametrize("layout", ["auto", "scroll"])
def test_each_item_leads_into_the_next_and_has_its_own_take(reader, layout):
    reader.do(commands.Set("layout", layout))
    begin(reader, "Air", "Minuet", "Chorale", "Finale")
    assert "Next: Minuet" in reader.scene().status.text
    for name, chords, columns in (
        ("Air", AIR, range(PER_PAGE)),
        ("Book", BOOK, range(TRIO)),
        ("Chorale", CHORALE, range(PER_PAGE)),
        ("Book", BOOK, range(FINALE, 2 * PER_PAGE)),
    ):
        play_in_sight(reader, name, chords, columns)
        reader.wait(20)  # applause
    assert reader.scene().page_label == "p. 2  ·  4 of 4"
    reader.do(commands.ShowLibrary())
    takes = {entry.title: len(reader.session.store.takes(entry.key)) for entry in reader.library.catalogue.entries}
    assert takes == {"Air": 1, "Book": 2, "Chorale": 1}


@pytest.mark.parametrize("passes", [1, 2])
def test_a_closing_repeat_may_be_taken_or_left_out(reader, passes):
    give_air(jumps=[(LAST, 0, JumpKind.REPEAT)])
    begin(reader, "Air", "Chorale")
    play_in_sight(reader, "Air", AIR, range(PER_PAGE))
    assert reader.scene().music.inset.label == "Next: Chorale"
    play_in_sight(reader, "Air", AIR, range(PER_PAGE) if passes == 2 else ())
    play_in_sight(reader, "Chorale", CHORALE, range(40))


def test_the_next_item_comes_at_the_fine_of_a_da_capo(reader):
    fine = 2 * PER_LINE - 1
    give_air(jumps=[(LAST, 0, JumpKind.DA_CAPO)], fines=[(fine, PER_PAGE, JumpKind.FINE)])
    begin(reader, "Air", "Chorale")
    play_in_sight(reader, "Air", AIR, [*range(PER_PAGE), *range(fine + 1)])
    play_in_sight(reader, "Chorale", CHORALE, range(40))


@pytest.mark.parametrize("item", ["Duet", "Secondo"])
def test_either_part_of_a_duet_leads_into_the_next_item(reader, item):
    path = write_score("Music/Duet.pdf", [5, 6], pieces=[("Secondo", 0), ("Primo", PER_PAGE)])
    bars = sheet_in(path).bars
    bars["facing"] = np.repeat([1, -1], len(bars) // 2) * (len(bars) // 2)
    reader.wait(6)
    begin(reader, item, "Chorale")
    assert reader.pages("landscape") == [0, 1]
    play_in_sight(reader, "Duet", chords_on(5), range(PER_PAGE))
    play_in_sight(reader, "Chorale", CHORALE, range(40))


def test_the_screen_stays_awake_however_long_the_interval(reader):
    begin(reader, "Air", "Chorale")
    reader.wait(3600)
    assert reader.controller.snapshot("portrait").awake


def test_turning_by_hand_crosses_items_and_neighbours_share_their_page(reader):
    begin(reader, "Minuet", "Trio", "Chorale")
    labels = []
    for _ in range(3):
        labels.append(reader.scene().page_label)
        reader.do(Turn(1))
    assert labels == ["p. 1  ·  1 of 3", "p. 2  ·  2 of 3", "p. 2  ·  3 of 3"]
    reader.do(Show(Topic.CONTENTS))
    reader.choose("Trio")
    assert (reader.pages(), reader.column) == ([0], TRIO)


def test_it_begins_at_any_item_and_names_one_that_is_missing(reader):
    make(reader, "Air", "Book", "Chorale")
    os.remove("Music/Air.pdf")
    reader.choose("Chorale")
    assert reader.scene().status.text == "Left out, as missing or locked: Air"
    assert reader.scene().page_label == "p. 2  ·  2 of 2"


def test_a_pitch_that_the_user_has_corrected_holds(reader):
    reader.open("Music/Air.pdf")
    reader.score.set_pitches({0: AIR[0][0] + 1})
    reader.do(commands.ShowLibrary())
    begin(reader, "Air", "Chorale")
    assert reader.controller._scene.stand.sheet.heads["pitch"][0] == AIR[0][0] + 1


def test_joining_knows_every_table_and_every_field_that_names_a_row():
    sheet = Sheet.unread([])
    assert {*REFERENCES, "fines"} == {field.name for field in dataclasses.fields(sheet)}
    rows = {"page", "leaf", "strip", "staff", "column", "bar", "piece", "source", "target"}
    assert {table: rows & {*getattr(sheet, table).dtype.names} for table in REFERENCES} == {
        table: set(fields) for table, fields in REFERENCES.items()
    }
