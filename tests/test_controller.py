"""The controller, its screens and its scores, with no window."""

import dataclasses
import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from locked_pdf import write_locked_pdf
from music import PER_BAR, PER_LINE, PER_PAGE, performance_of, play
from pianist import CHORDS, PAGES, SHAPES, SHEET, Pianist, write_book
from PIL import Image

from leafturn.follower.layout.geometry import Shape
from leafturn.follower.sources.source import Heard
from leafturn.follower.stand import replay
from leafturn.offline.scores.opening import open_document
from leafturn.ui import headless
from leafturn.ui.controller import commands
from leafturn.ui.controller.commands import Answer, Cancel, GoToPage, PointAt, Set, Show, ShowLibrary, Topic, Turn
from leafturn.ui.controller.host import Reading
from leafturn.ui.controller.snapshot import LibrarySnapshot
from leafturn.ui.library.store import Store

LIBRARY_TOPICS = list(Topic)[list(Topic).index(Topic.SETTINGS) : list(Topic).index(Topic.CONTENTS)]
TALL = Shape(1080, 1870)


def play_on_two_screens():
    pianist = Pianist()
    pianist.open(write_book())
    assert (pianist.pages("portrait"), pianist.pages("landscape")) == ([0], [0, 1])
    seen = {name: set() for name in SHAPES}
    for column in range(3 * PER_PAGE):
        pianist.play([column])
        for name, shape in SHAPES.items():
            cursor = pianist.scene(name).music.cursor
            assert cursor.bar == SHEET.point(column)["bar"]
            assert 0 <= cursor.box.left < shape.width
            assert 0 <= cursor.box.top < cursor.box.top + cursor.box.height <= shape.height
            seen[name].add(tuple(pianist.pages(name)))
    assert (1, 0) in seen["portrait"]  # half a page, above the one being finished
    assert (2, 1) in seen["landscape"]
    assert "pygame" not in sys.modules


def test_two_screens_of_different_shapes_follow_with_no_pygame():
    code = (
        f"import sys; sys.path += {[str(Path(__file__).parent)]}; import test_controller as t; t.play_on_two_screens()"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_a_turn_by_hand_turns_the_other_screen_only_when_it_must(pianist):
    pianist.do(Turn(1))
    assert (pianist.pages(), pianist.pages("landscape")) == ([1], [0, 1])
    pianist.do(Turn(1))
    assert (pianist.pages(), pianist.pages("landscape")) == ([2], [2, 3])
    pianist.do(Turn(1), on="landscape")
    assert (pianist.pages(), pianist.pages("landscape"), pianist.column) == ([4], [4, 5], 4 * PER_PAGE)


def test_a_bar_that_is_pointed_at_shows_on_every_screen(pianist):
    pianist.point_at(30, on="landscape")
    assert [pianist.scene(name).music.cursor.bar for name in SHAPES] == [30, 30]
    pianist.do(commands.StepBar(1), commands.StepBar(1), commands.StepBar(-1))
    assert pianist.scene().music.cursor.bar == 31


def test_a_tap_beside_the_music_turns_only_near_the_sides(pianist):
    for across, page in ((0.5, 0), (0.95, 1), (0.05, 0)):
        pianist.do(PointAt(None, across))
        assert pianist.pages() == [page]


def test_screens_come_and_go_and_change_shape_without_losing_the_player(pianist):
    pianist.play(range(2 * PER_PAGE + 20))
    controller = pianist.controller
    position = controller.position
    view = pianist.view()
    controller.set_screen("phone", Shape(390, 800))
    controller.set_screen("landscape", Shape(900, 1600))
    assert pianist.view() == view
    assert [pianist.pages(name) for name in ("phone", "landscape")] == [[2], [2]]
    for name in ("portrait", "landscape", "phone"):
        controller.remove_screen(name)
    assert controller.position == position
    pianist.play(range(2 * PER_PAGE + 20, 3 * PER_PAGE + 20))
    controller.set_screen("tablet", Shape(820, 1180))
    assert pianist.pages("tablet") == [3]


def test_each_screen_has_its_own_menu_and_sees_the_others_changes(pianist):
    pianist.do(Show(Topic.VIEW))
    assert pianist.panel("landscape") is None
    pianist.do(Show(Topic.VIEW), on="landscape")
    pianist.choose("Night", "Full screen")
    assert [pianist.row(label, "landscape").on for label in ("Night", "Full screen")] == [True, False]
    pianist.do(Cancel())
    assert (pianist.panel(), pianist.controller.snapshot("portrait").full_screen) == (None, True)
    pianist.do(Cancel())
    assert not pianist.controller.snapshot("portrait").full_screen


def as_json(snapshot):
    return json.dumps(snapshot, default=lambda command: {type(command).__name__: dataclasses.asdict(command)})


@pytest.mark.parametrize("topic", list(Topic)[: list(Topic).index(Topic.REVIEW)])  # the rest need a review
def test_snapshots_are_plain_immutable_values(pianist, topic):
    pianist.do(commands.ToggleLoop())
    pianist.point_at(2, 3)
    pianist.play(range(4, 12))
    pianist.do(commands.ToggleBookmark())
    key = pianist.controller.document.content_key
    bookmark = str(Store().marks(key)[-1].id)
    if topic in LIBRARY_TOPICS:
        pianist.do(ShowLibrary(), commands.NewSetlist("Recital", key))
    subjects = {Topic.TEACH: "pedal_next", Topic.NAME_BOOKMARK: bookmark, Topic.FOLDER: ""}
    subjects |= dict.fromkeys((Topic.SETLIST, Topic.RENAME_SETLIST, Topic.DELETE_SETLIST), "1")
    pianist.do(Show(topic, subjects.get(topic, key)))
    snapshot = pianist.controller.snapshot("portrait")
    assert json.dumps(snapshot.panel.title) in as_json(snapshot)
    assert hash(snapshot) == hash(pianist.controller.snapshot("portrait"))


def test_freezing_stops_following_and_hides_the_cursor(pianist):
    pianist.do(commands.ToggleFreeze())
    pianist.play(range(20))
    assert (pianist.column, pianist.scene().music.cursor) == (0, None)
    assert pianist.scene("landscape").status.text.startswith("Frozen")
    pianist.do(commands.ToggleFreeze())
    pianist.play(range(20, 40))
    assert pianist.column == 39


def test_buttons_that_are_called_up_during_playing_stay_for_their_time(pianist):
    pianist.play([0])
    pianist.do(commands.ShowButtons())
    pianist.play([1, 2])
    assert pianist.scene().buttons_shown
    pianist.wait(5)
    assert not pianist.scene().buttons_shown


def test_buttons_go_away_with_time_or_playing_and_playing_keeps_the_screen_awake(pianist):
    assert pianist.scene().buttons_shown
    pianist.wait(5)
    pianist.do(commands.ShowButtons())
    assert [pianist.scene(name).buttons_shown for name in SHAPES] == [True, False]
    pianist.play([0])
    assert (pianist.scene().buttons_shown, pianist.controller.snapshot("portrait").awake) == (False, True)
    pianist.wait(301)
    assert not pianist.controller.snapshot("portrait").awake


@pytest.mark.parametrize(("typed", "page"), [("3", 2), ("0", 0), ("999", PAGES - 1), ("", 1), ("x", 1)])
def test_going_to_a_page(pianist, typed, page):
    pianist.do(Turn(1), Show(Topic.CONTENTS))
    pianist.choose("Go to page")
    pianist.do(Answer(typed))
    assert (pianist.pages(), pianist.panel()) == ([page], None)


def test_going_to_a_bar_of_the_piece_and_renumbering_it(pianist):
    pianist.do(Show(Topic.GO_TO_BAR), Answer("45"))
    assert (pianist.pages(), pianist.scene().music.cursor.bar) == ([2], 45)
    pianist.do(Show(Topic.MARKS))
    pianist.choose("Renumber")
    assert pianist.panel().text == "45"
    pianist.do(Answer("101"), Cancel(), commands.GoToBar(103))
    assert (pianist.column, pianist.scene().music.cursor.bar) == (46 * PER_BAR, 103)
    pianist.do(commands.GoToBar(900))
    assert (pianist.column, pianist.scene().status.text) == (46 * PER_BAR, "This piece has no bar 900")
    pianist.do(Show(Topic.MARKS))
    pianist.choose("Your number: bar 101")
    assert pianist.scene().music.cursor.bar == 47


def test_a_bookmark_is_named_and_leads_to_its_page(pianist):
    pianist.do(GoToPage(3), commands.ToggleBookmark(), GoToPage(0), Show(Topic.CONTENTS))
    pianist.do(pianist.panel().rows[1].buttons[0].command, Answer(" Coda "))
    pianist.choose("Coda")
    assert pianist.pages() == [3]


def opened_with(pianist, sheet):
    pianist.host.slow = True
    pianist.open("book.pdf")
    pianist.host.reading.sheet = sheet
    pianist.wait()


def test_contents_name_a_piece_by_its_heading_or_else_picture_it(pianist):
    pieces = SHEET.pieces.copy()
    pieces["title"][0] = "Aria"
    pieces[["page", "left", "right", "top", "bottom"]][1] = (4, 0, 0.5, 0, 0.25)
    opened_with(pianist, dataclasses.replace(SHEET, pieces=pieces))
    pianist.do(Show(Topic.CONTENTS))
    named, pictured = pianist.panel().rows
    assert (named.label, named.picture, pictured.picture.page) == ("Aria", None, 4)
    picture = pianist.controller.picture(pictured.picture)(400, 100)
    assert picture.width / picture.height == pytest.approx(0.7 * 0.5 / 0.25, rel=0.02)


def test_a_page_that_could_not_be_read_is_named(pianist):
    leaves = SHEET.leaves.copy()
    leaves["unread"][2] = True
    opened_with(pianist, dataclasses.replace(SHEET, leaves=leaves))
    said = pianist.scene().status.text
    assert "age 3" in said
    pianist.wait(6)
    assert not pianist.scene().status.warning
    pianist.do(Show(Topic.CONTENTS))
    assert pianist.panel().rows[0].label == said
    pianist.choose("Pages", "3")
    assert "Page 3 could be read only in part" in pianist.scene().status.text


def test_contents_lead_to_a_piece(pianist):
    pianist.do(Show(Topic.CONTENTS))
    pianist.choose("Piece 2")
    assert (pianist.column, pianist.pages(), pianist.panel()) == (4 * PER_PAGE, [4], None)


def test_pages_turn_while_they_are_read_and_a_replay_waits_for_them(pianist):
    pianist.host.slow = True
    pianist.open(write_book("other.pdf"))
    pianist.controller.play(performance_of(play(CHORDS, [0])), "a file")
    pianist.host.reading.progress = "Reading page 2 of 6"
    pianist.do(Turn(1), commands.ToggleLoop(), commands.StepBar(1))
    playback = pianist.host.devices[-1]
    assert (pianist.pages(), pianist.scene().status.text, playback.started) == ([1], "Reading page 2 of 6", False)
    pianist.host.reading.sheet = SHEET
    pianist.wait(9)
    assert (pianist.pages(), pianist.column, playback.started) == ([1], PER_PAGE, True)
    assert pianist.trace[-1]["time"] == 0
    pianist.do(ShowLibrary())
    assert playback.closed
    assert "keyboard" in pianist.scene().status.text


def test_the_place_is_stored_in_a_silence_and_the_score_opens_there(pianist):
    pianist.play(range(PER_PAGE + PER_LINE))
    pianist.wait(4)
    later = Pianist()
    (cover,) = later.scene().shelf.covers
    later.do(cover.command)
    assert (cover.title, later.pages(), later.pages("landscape")) == ("book", [1], [0, 1])


def test_the_page_where_a_score_was_left_is_a_hint_and_no_fence():
    passage = range(2 * PER_PAGE + 30, 3 * PER_PAGE + 20)
    book = write_book()
    for _ in range(2):
        pianist = Pianist()
        with pianist.controller:
            pianist.open(book)
            assert pianist.pages() == [0]
            pianist.play(passage)
            assert (pianist.column, pianist.pages()) == (passage[-1], [3])
            pianist.do(GoToPage(0))


def test_music_keeps_its_size_and_place_when_a_first_reading_ends_until_the_page_is_turned(pianist):
    pianist.controller.set_screen("portrait", TALL)
    fitted = pianist.scene().music.bands
    pianist.host.slow = True
    pianist.open(write_book("other.pdf"))
    unread = [pianist.scene(name).music.bands for name in SHAPES]
    pianist.host.reading.sheet = SHEET
    pianist.wait()
    pianist.play(range(20))
    assert [pianist.scene(name).music.bands for name in SHAPES] == unread
    pianist.do(Turn(1), Turn(-1))
    assert pianist.scene().music.bands == fitted != unread[0]


@pytest.mark.parametrize("layout", ["auto", "scroll"])
def test_a_score_that_has_been_read_before_has_its_size_from_the_first_moment(pianist, monkeypatch, layout):
    pianist.do(Set("layout", layout), GoToPage(3), ShowLibrary())
    reading = Reading()
    reading.cached = SHEET
    monkeypatch.setattr(pianist.host, "read", lambda _: reading)
    pianist.open("book.pdf")
    early = [pianist.scene(name).music.bands for name in SHAPES]
    assert pianist.controller.position is None
    reading.sheet = SHEET
    pianist.wait()
    assert pianist.column == 3 * PER_PAGE
    assert [pianist.scene(name).music.bands for name in SHAPES] == early


def test_a_tall_screen_is_filled_and_a_place_on_it_is_found_again(pianist):
    pianist.controller.set_screen("portrait", TALL)
    (part,) = pianist.scene().music.bands
    assert part.shown.width == pytest.approx(TALL.width, abs=2)
    assert part.pixel(0.5, SHEET.strips["top"][0])[1] < 0.1 * TALL.height
    assert part.pixel(0.5, SHEET.strips["bottom"][4])[1] > 0.9 * TALL.height
    for y in SHEET.strips["top"][:5]:
        assert part.place(part.pixel(0.5, y)) == pytest.approx((0.5, y), abs=0.002)


def test_a_piano_that_is_out_of_tune_is_named(pianist):
    for chord in play(CHORDS, range(60)):
        for note in chord:
            heard = note._replace(pitch=note.pitch - 1, certainty=0.9)
            pianist.controller.hear(Heard(note.time, heard), note.time)
    assert "the piano is a semitone flat" in pianist.scene().status.text


@pytest.mark.parametrize(
    ("shift", "words"),
    [
        (-1, "transposed down 1 semitone"),
        (-12, "an octave down"),
        (24, "two octaves up"),
        (3, "transposed up 3 semitones"),
    ],
)
def test_a_shifted_keyboard_is_named_as_a_pianist_would(pianist, shift, words):
    pianist.play(range(70), shift=shift)
    assert pianist.scene().status.text == f"Following  ·  the keyboard is {words}"


def test_browsing_to_a_score(pianist, tmp_path):
    (tmp_path / "Bach").mkdir()
    write_book(tmp_path / "Bach" / "Fugue_2.pdf", width=71)
    (tmp_path / "Bach" / "Scans.pdf").mkdir()
    pianist.do(ShowLibrary(), Show(Topic.FOLDER))
    pianist.choose("Bach", "Up", "Bach")
    assert [(row.label, row.icon) for row in pianist.panel().rows] == [
        ("Scans.pdf", "folder"),
        ("Fugue_2.pdf", "file-music"),
    ]
    pianist.choose("Fugue")
    assert pianist.controller.snapshot("portrait").title == "Fugue 2 – leafturn"


def test_a_password_is_asked_for_and_stored_nowhere(pianist, tmp_path):
    pianist.do(ShowLibrary())
    pianist.host.slow = True
    pianist.open(write_locked_pdf(tmp_path / "locked.pdf", Image.new("RGB", (70, 100)), "sesame"))
    assert (pianist.panel().title, pianist.panel("landscape")) == ("Password for locked.pdf", None)
    pianist.do(Answer("guess"))
    assert pianist.panel().title == "Wrong password for locked.pdf"
    assert "guess" not in as_json(pianist.controller.snapshot("portrait"))
    pianist.do(Answer("sesame"))
    assert pianist.controller.snapshot("portrait").title.startswith("locked")
    assert not any(b"sesame" in path.read_bytes() for path in (tmp_path / "data").rglob("*.*"))


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (commands.Open(("bad.pdf",)), "bad.pdf is cut off"),
        (Set("colour", "red"), "no setting called 'colour'"),
        (commands.DeleteTake("../../book.pdf"), "That take is gone"),
    ],
)
def test_what_goes_wrong_is_a_passing_notice_and_the_score_stays(command, words):
    pianist = Pianist(raise_errors=False)
    pianist.open(write_book())
    Path("bad.pdf").write_text("nonsense")
    pianist.do(command)
    assert words in pianist.scene().status.text
    pianist.wait(6)
    assert (pianist.scene().status.text, pianist.pages()) == ("Ready", [0])


def test_headless_gives_the_trace_of_replay_and_stores_nothing(tmp_path):
    performance = performance_of(play(CHORDS, [*range(140), *range(120, 260), *range(30, 60)]))
    book = write_book()
    trace = []
    for _ in headless.follow(open_document(book), [book], SHEET, performance, trace.append):
        pass
    assert trace == list(replay(SHEET, performance))
    assert not (tmp_path / "data").exists()


STEPS = st.one_of(
    st.builds(Show, st.sampled_from([Topic.VIEW, Topic.MARKS, Topic.CONTENTS, Topic.INPUT])),
    st.builds(commands.Choose, st.integers(-1, 10)),
    st.builds(Turn, st.sampled_from([-1, 1])),
    st.builds(commands.StepBar, st.sampled_from([-1, 1])),
    st.builds(GoToPage, st.integers(-1, PAGES)),
    st.sampled_from([Cancel(), commands.PickBar(), commands.ToggleLoop(), commands.AddJump(), commands.ToggleHold()]),
    st.builds(Shape, st.integers(200, 3000), st.integers(200, 3000)),
    st.integers(0, len(CHORDS) - 12),
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(list(SHAPES)), STEPS), min_size=10, max_size=30))
def test_any_use_leaves_music_on_every_screen(pianist, steps):
    for screen, step in steps:
        if isinstance(step, Shape):
            pianist.controller.set_screen(screen, step)
        elif isinstance(step, int):
            pianist.play(range(step, step + 12))
        else:
            pianist.do(step, on=screen)
        for name in SHAPES:
            assert not isinstance(pianist.scene(name), LibrarySnapshot)
            assert set() < set(pianist.pages(name)) <= set(range(PAGES))


def test_a_new_layout_has_the_next_line_in_its_first_frame(pianist):
    pianist.play(range(PER_PAGE))
    pianist.controller.handle("portrait", commands.Set("layout", "scroll"), pianist.now)
    assert 1 in pianist.pages()
    pianist.controller.handle("portrait", commands.Set("layout", "half"), pianist.now)
    assert sorted(pianist.pages()) == [0, 1]
