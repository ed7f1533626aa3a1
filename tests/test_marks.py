"""Marks and settings, through the controller. None of them may lose the player."""

import shutil

import pytest
from music import PER_BAR, PER_PAGE
from pianist import SECOND_PIECE, SHAPES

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
    settings = Store().settings()
    playing.do(command)
    assert Store().settings() != settings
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


def test_a_loop_holds_the_cursor_and_goes_round(pianist):
    pianist.do(ToggleLoop())
    pianist.point_at(5, 6)
    assert (pianist.column, signs(pianist)) == (4 * PER_BAR, ["loop", "loop end"])
    pianist.play([*range(16, 24), 16])
    assert (pianist.column, pianist.scene().status.text) == (16, "Following in the loop")
    pianist.point_at(9)
    assert (pianist.column, pianist.scene().status.warning) == (16, True)
    pianist.do(ToggleLoop())
    pianist.point_at(9)
    assert (pianist.column, signs(pianist)) == (8 * PER_BAR, [])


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
