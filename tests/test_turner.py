"""What is on screen while a book is played, turned by hand and pointed at."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from music import PER_LINE, PER_PAGE, invented_chords, play, sheet_of

from leafturn.follower.layout.view import Screen, Scroll
from leafturn.follower.stand import Stand
from leafturn.models.performance import Note
from leafturn.models.sheet import JumpKind

CHORDS = invented_chords(4 * PER_PAGE)
SHEET = sheet_of(CHORDS)
REPEATED = sheet_of(CHORDS, [(171, 176, JumpKind.ENDING), (175, 16, JumpKind.REPEAT)])
BOTH_PASSES = [*range(176), *range(16, 172), *range(176, 220)]
SCREENS = {"half": Screen, "two": lambda sheet: Screen(sheet, 2), "scroll": lambda sheet: Scroll(sheet, 0.5)}


def views(stand, played):
    return [[stand.hear(note) or stand.view for note in chord][-1] for chord in played]


def on_screen(sheet, view):
    """Each strip that shows whole, and its height on the screen."""
    return {
        index: round(band.screen_top + float(strip["top"]) - band.top, 4)
        for band in view
        for index, strip in enumerate(sheet.strips)
        if band.page == strip["page"] and band.top <= strip["top"] and strip["bottom"] <= band.bottom
    }


def changes(seen):
    return sum(one != other for one, other in pairwise(seen))


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize(("sheet", "order"), [(SHEET, range(320)), (REPEATED, BOTH_PASSES)], ids=["straight", "repeat"])
def test_the_line_being_played_and_the_next_are_always_on_screen(screen, sheet, order):
    seen = [on_screen(sheet, view) for view in views(Stand(sheet, SCREENS[screen](sheet)), play(CHORDS, order))]
    for index, strips in enumerate(seen):
        assert {column // PER_LINE for column in order[index : index + 5]} <= strips.keys()
    if screen != "scroll":
        assert changes(seen) <= 2 * changes([column // PER_PAGE for column in order]) + 2 * (sheet is REPEATED)
        for before, after, column in zip(seen, seen[1:], order[1:], strict=False):
            assert before[column // PER_LINE] == after[column // PER_LINE]


def test_a_half_page_turn_puts_the_next_page_above():
    top, bottom = views(Stand(SHEET), play(CHORDS, range(PER_PAGE - 2)))[-1]
    assert (top.page, top.top, top.screen_top, bottom.page, bottom.screen_top) == (1, 0, 0, 0, bottom.top)


def test_a_fast_player_gets_the_next_page_sooner():
    def turned_at(beat):
        return [len(view) for view in views(Stand(SHEET), play(CHORDS, range(PER_PAGE), beat=beat))].index(2)

    assert turned_at(0.15) < turned_at(1.0) - 10


def test_another_piece_and_scales_turn_no_page():
    stand = Stand(SHEET)
    scales = [[pitch, pitch + 12] for _ in range(9) for pitch in (*range(48, 72), *range(72, 48, -1))]
    opening = stand.view
    for chords in (invented_chords(1500, seed=9), scales):
        assert set(views(stand, play(chords, range(len(chords))))) == {opening}


def test_looping_over_a_page_break_does_not_flap():
    loop = list(range(PER_PAGE - 12, PER_PAGE + 14))
    seen = views(Stand(SHEET), play(CHORDS, [*range(PER_PAGE - 12), *loop * 8]))
    assert changes(seen[PER_PAGE - 12 + 2 * len(loop) :]) == 0


def test_a_turn_by_hand_wins_and_tells_the_follower_where_to_look():
    chords = CHORDS[:PER_PAGE] * 3
    stand = Stand(sheet_of(chords))
    stand.turn(1, 0)
    stand.turn(1, 0)
    assert {view[0].page for view in views(stand, play(chords, range(30), 1))} == {2}
    assert stand.position.column == 2 * PER_PAGE + 29


def test_an_early_turn_by_hand_is_not_undone():
    stand, played = Stand(SHEET), play(CHORDS, range(PER_PAGE + 8), beat=1)
    views(stand, played[:62])
    stand.turn(1, 61.5)
    assert {tuple(band.page for band in view) for view in views(stand, played[62:])} == {(1,)}
    assert stand.position.column == PER_PAGE + 7


ACTIONS = st.one_of(
    st.tuples(st.just("note"), st.integers(0, 127)),
    st.tuples(st.just("passage"), st.integers(0, len(CHORDS) - 30)),
    st.tuples(st.just("turn"), st.sampled_from([-1, 1])),
    st.tuples(st.just("point"), st.integers(0, len(CHORDS) - 1)),
)


@given(st.sampled_from(list(SCREENS)), st.lists(st.tuples(ACTIONS, st.floats(0, 20)), max_size=25))
def test_anything_gives_a_position_on_the_sheet_and_a_view_that_fits(screen, actions):
    layout = SCREENS[screen](REPEATED)
    stand = Stand(REPEATED, layout)
    time = 0.0
    for (action, value), wait in actions:
        time += wait
        if action == "turn":
            stand.turn(value, time)
        elif action == "point":
            stand.move_to(value)
        else:
            views(stand, [[Note(time, value)]] if action == "note" else play(CHORDS, range(value, value + 30), time))
            time += 9
        assert 0 <= stand.position.column < len(CHORDS)
        assert 0 <= stand.position.confidence <= 1
        floor = -0.01
        for band in stand.view:
            assert 0 <= band.page < 4
            assert 0 <= band.top < band.bottom <= 1
            assert band.screen_top >= floor
            floor = band.screen_top + band.bottom - band.top - 0.01
        assert 0 < floor <= layout.pages * layout.crop[1]
