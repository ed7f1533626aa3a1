"""Marks and settings, through the controller. None of them may lose the player."""

import shutil

import pytest
from music import PER_BAR, PER_PAGE
from pianist import SECOND_PIECE, SHAPES, Pianist, write_book

from leafturn.ui.controller import commands
from leafturn.ui.controller.commands import AddJump, Cancel, PickBar, Set, Show, StepBar, Toggle, ToggleLoop, Topic
from leafturn.ui.library.store import Store

HALF_TURNED = 2 * PER_PAGE - 6  # a column in bar 39, at which the next page's top is up


def seen(pianist):
    return pianist.controller.position, [pianist.scene(name).music.cursor for name in SHAPES], views(pianist)


def views(pianist):
    return [pianist.view(name) for name in SHAPES]


def signs(pianist):
    return [sign.label for sign in pianist.scene().music.signs]


@pytest.fixture
def playing(pianist):
    pianist.play(range(HALF_TURNED + 1))
    assert (pianist.pages(), pianist.controller.position.state) == ([2, 1], "following")
    return pianist


def assert_still_following(pianist):
    pianist.play([HALF_TURNED + 1])
    assert (pianist.column, pianist.controller.position.state) == (HALF_TURNED + 1, "following")


@pytest.mark.parametrize(
    ("making", "bars", "undoing"),
    [
        ("Bookmark", (), "Bookmark"),
        ("Follow only this piece", (), "Follow only this piece"),
        ("Repeat, p. 2 bar 35 to p. 2 bar 31", (), "Removed jump"),
        ("Add a jump", (40, 37), "Your jump, p. 2 bar 40 to p. 2 bar 37"),
        ("Mark a loop", (42, 37), "Clear the loop"),
    ],
)
def test_making_and_undoing_a_mark_keeps_the_position_and_the_views(playing, making, bars, undoing):
    before = seen(playing)
    playing.do(Show(Topic.MARKS))
    menu = playing.panel()
    playing.choose(making)
    playing.point_at(*bars)
    playing.do(Show(Topic.MARKS))
    assert playing.panel() != menu
    assert seen(playing) == before
    playing.choose(undoing)
    assert playing.panel() == menu
    assert seen(playing) == before
    assert_still_following(playing)


@pytest.mark.parametrize(
    "command",
    [Toggle("night"), Set("zoom", 0.5), Set("midi", "Piano"), Set("thru", "Synth"), Set("pedal_next", "note 21")],
    ids=str,
)
def test_a_setting_keeps_the_position_and_the_views(playing, command):
    before = seen(playing)
    key = playing.controller.document.content_key
    settings = Store().settings(key)
    playing.do(command)
    assert Store().settings(key) != settings
    assert seen(playing) == before
    assert_still_following(playing)


@pytest.mark.parametrize("command", [Toggle("cursor"), Set("transposition", 2), commands.UseMicrophone()], ids=str)
def test_hiding_the_cursor_or_changing_the_instrument_keeps_them_too(playing, command):
    before = playing.controller.position, views(playing)
    playing.do(command)
    assert (playing.controller.position, views(playing)) == before


@pytest.mark.parametrize(
    "command",
    [*(Set("layout", name) for name in ("half", "two", "scroll")), Toggle("crop"), commands.Zoom(-1)],
    ids=str,
)
def test_another_layout_keeps_the_position_and_shows_it(playing, command):
    position = playing.controller.position
    playing.do(command)
    assert playing.controller.position == position
    assert [playing.scene(name).music.cursor.bar for name in SHAPES] == [39, 39]
    assert_still_following(playing)


def test_zooming_out_scrolls_at_a_smaller_size(pianist):
    width = pianist.scene().music.bands[0].shown.width
    pianist.do(commands.Zoom(-1))
    music = pianist.scene().music
    assert (music.layout, music.bands[0].shown.width) == ("scroll", pytest.approx(width - 70, abs=5))


def test_zoom_and_layout_belong_to_the_score(pianist):
    pianist.do(commands.Zoom(-1))
    zoomed = views(pianist)
    pianist.open(write_book("other.pdf", width=71))
    assert pianist.scene().music.layout == "half"
    pianist.open("book.pdf")
    assert (views(pianist), Store().settings().layout) == (zoomed, "auto")


def test_turning_early_is_a_setting(pianist):
    pianist.do(Show(Topic.VIEW))
    pianist.choose("Turn early")
    pianist.play(range(PER_PAGE - 20))
    assert (pianist.pages(), Store().settings().lead) == ([1, 0], 8)


@pytest.fixture
def looping(pianist):
    pianist.do(ToggleLoop())
    pianist.point_at(4, 6)
    return pianist


def test_a_loop_is_plain_to_see_and_goes_round(looping):
    assert (looping.column, signs(looping)) == (3 * PER_BAR, ["loop", "loop end"])
    looping.play([*range(12, 24), 12])
    scene = looping.scene()
    assert (looping.column, len(scene.music.loop)) == (12, 2)
    assert (scene.status.text, scene.status.warning) == ("Following  ·  Loop: bars 4–6, p. 1", True)
    looping.play([*range(13, 28), *range(8, 20)])  # running over and leading in are not leaving
    assert signs(looping) == ["loop", "loop end"]
    looping.do(ToggleLoop())
    assert (signs(looping), looping.scene().music.loop) == ([], ())


def test_a_loop_from_yesterday_lets_go_of_a_player_who_is_elsewhere_and_can_be_taken_up_again(looping):
    today = Pianist()
    today.open("book.pdf")
    today.play(range(2 * PER_PAGE, 2 * PER_PAGE + 20))
    assert (today.column, today.pages()) == (2 * PER_PAGE + 19, [2])
    assert "left the loop" in today.scene().status.text
    today.do(Show(Topic.MARKS))
    today.choose("Go back to the loop")
    assert (today.column, signs(today)) == (looping.column, ["loop", "loop end"])


def test_a_click_elsewhere_leaves_the_loop_and_a_new_loop_replaces_it(looping):
    looping.point_at(12)
    assert (looping.column, signs(looping)) == (11 * PER_BAR, [])
    looping.do(ToggleLoop())
    looping.point_at(13, 14)
    assert looping.column == 12 * PER_BAR
    assert len(Store().marks(looping.controller.document.content_key)) == 1


@pytest.mark.parametrize(
    ("no_repeats", "pages", "label"), [(False, [0, 2, 1], "Going on: bar 41, p. 3"), (True, [2, 1], None)]
)
def test_no_repeats_today_turns_on_and_a_repeat_is_still_followed(pianist, no_repeats, pages, label):
    pianist.do(AddJump(), commands.GoToPage(1))
    pianist.point_at(40, 1)
    if no_repeats:
        pianist.do(commands.ToggleRepeats())
    pianist.play(range(2 * PER_PAGE))
    inset = pianist.scene().music.inset
    assert (pianist.pages(), inset and inset.label) == (pages, label)
    assert ("No repeats" in pianist.scene().status.text) == no_repeats
    pianist.play(range(12))
    assert pianist.scene().music.cursor.bar == 3


def test_bars_are_picked_with_the_keys_without_moving_the_follower(playing):
    position = playing.controller.position
    playing.do(ToggleLoop(), StepBar(-1), StepBar(-1), PickBar())
    assert (playing.scene().music.cursor.bar, signs(playing)) == (38, [""])
    assert "last bar" in playing.scene("landscape").status.text
    playing.do(StepBar(1), StepBar(1), PickBar())
    assert (playing.controller.position, signs(playing)) == (position, ["loop", "loop end"])


def test_turning_to_a_bar_that_is_to_be_picked_does_not_lose_the_player(playing):
    position = playing.controller.position
    playing.do(AddJump(), PickBar(), commands.GoToPage(3), commands.Turn(1))
    assert playing.scene().music.cursor.bar == 81
    playing.do(PickBar())
    assert playing.controller.position == position
    assert [playing.scene(name).music.cursor.bar for name in SHAPES] == [39, 39]
    assert_still_following(playing)


def test_picking_can_be_given_up(playing):
    before = seen(playing)
    playing.do(AddJump())
    playing.point_at(38)
    playing.do(Cancel())
    assert (seen(playing), signs(playing)) == (before, [])


def test_following_only_this_piece_ignores_the_other(playing):
    playing.do(commands.ToggleHold())
    assert playing.scene().status.text == "Following in one piece"
    playing.play(range(SECOND_PIECE, SECOND_PIECE + 30))
    assert playing.column < SECOND_PIECE


def test_an_added_jump_is_taken_and_marks_follow_a_renamed_score(pianist):
    pianist.do(commands.ToggleBookmark(), AddJump())
    pianist.point_at(8, 3)
    pianist.do(commands.Turn(1))
    pianist.wait(4)
    pianist.open(shutil.copy("book.pdf", "Noten für 月光.pdf"))
    assert pianist.pages() == [1]
    pianist.do(Show(Topic.CONTENTS))
    pianist.choose("Bookmark")
    assert (pianist.scene().page_label, signs(pianist)) == ("★ 1 / 6", ["jump from", "jump to"])
    pianist.play([*range(32), 8])
    assert pianist.column == 8


def test_a_bar_is_given_a_number_and_the_rest_of_its_piece_follow(pianist):
    score = pianist.controller._scene.score
    for number in (50, 0):
        score.set_bar_number(2 * PER_BAR + 1, number)
    later = Pianist()
    later.open("book.pdf")
    sheet = later.controller._scene.score.sheet
    assert [sheet.point(bar * PER_BAR)["bar"] for bar in (1, 2, 3, SECOND_PIECE // PER_BAR)] == [2, 0, 1, 81]
    (mark,) = score.marks
    score.remove_mark(mark)
    assert score.sheet.point(3 * PER_BAR)["bar"] == 4


def test_a_new_loop_revises_the_follower_once(looping, monkeypatch):
    score = looping.controller._scene.score
    revisions = []
    monkeypatch.setattr(score.stand, "revise", lambda sheet, within: revisions.append(sheet))
    score.set_loop(*score.marks[0].places)
    assert len(revisions) == 1


def test_a_bookmark_is_renamed(pianist):
    pianist.do(commands.ToggleBookmark())
    score = pianist.controller._scene.score
    score.rename_mark(score.bookmarks()[0], " Da capo ")
    assert [mark.name for mark in Store().marks(score.key)] == ["Da capo"]
