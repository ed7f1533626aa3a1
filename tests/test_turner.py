"""What is on screen while a book is played, turned by hand and pointed at."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from music import PER_LINE, PER_PAGE, invented_chords, performance_of, play, sheet_of

from leafturn.follower.layout.geometry import Geometry, Shape
from leafturn.follower.layout.paged import PagedScreen
from leafturn.follower.layout.scroll import Scroll
from leafturn.follower.position import Position, State
from leafturn.follower.stand import Stand, replay
from leafturn.follower.turner import Turner
from leafturn.models.performance import Note
from leafturn.models.sheet import JUMP, JumpKind, Sheet

CHORDS = invented_chords(4 * PER_PAGE)
SHEET = sheet_of(CHORDS)
REPEATED = sheet_of(CHORDS, [(171, 176, JumpKind.ENDING), (175, 16, JumpKind.REPEAT)])
BOTH_PASSES = [*range(176), *range(16, 172), *range(176, 220)]
FORK = 2 * PER_PAGE  # the column after a repeat that ends the second page, and leads to the first
FORKED = sheet_of(CHORDS, [(FORK - 1, 0, JumpKind.REPEAT)])
SCREENS = {"half": PagedScreen, "two": lambda sheet: PagedScreen(sheet, 2), "scroll": lambda sheet: Scroll(sheet, 0.6)}


def views(stand, played):
    return [[stand.hear(note) or stand.view for note in chord][-1] for chord in played]


def on_screen(sheet, view):
    """Each strip that shows whole, and its side and height on the screen. An inset wins over its line's own place."""
    return {
        index: (band.side, round(band.screen_top + float(strip["top"]) - band.top, 4))
        for band in sorted(view, key=lambda band: band.inset)
        for index, strip in enumerate(sheet.strips)
        if band.page == strip["page"] and band.top <= strip["top"] and strip["bottom"] <= band.bottom
    }


def pages(view):
    return [f"inset {band.page}" if band.inset else band.page for band in view]


def changes(seen):
    return sum(one != other for one, other in pairwise(seen))


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize(("sheet", "order"), [(SHEET, range(320)), (REPEATED, BOTH_PASSES)], ids=["straight", "repeat"])
def test_the_line_being_played_and_the_next_are_always_on_screen(screen, sheet, order):
    seen = [on_screen(sheet, view) for view in views(Stand(sheet, SCREENS[screen](sheet)), play(CHORDS, order))]
    for index, strips in enumerate(seen):
        assert {column // PER_LINE for column in order[index : index + 5]} <= strips.keys()
    if screen != "scroll":
        assert changes(seen) <= 2 * changes([column // PER_PAGE for column in order]) + 4 * (sheet is REPEATED)
        for before, after, column in zip(seen, seen[1:], order[1:], strict=False):
            assert before[column // PER_LINE] == after[column // PER_LINE]


def test_a_half_page_turn_puts_the_next_page_above():
    top, bottom = views(Stand(SHEET), play(CHORDS, range(PER_PAGE - 2)))[-1]
    assert (top.page, top.top, top.screen_top, bottom.page, bottom.screen_top) == (1, 0, 0, 0, bottom.top)


def turned_at(beat, lead=None):
    stand = Stand(SHEET)
    if lead:
        stand.set_lead(lead)
    return [len(view) for view in views(stand, play(CHORDS, range(PER_PAGE), beat=beat))].index(2)


def test_a_fast_player_gets_the_next_page_sooner():
    assert turned_at(0.15) < turned_at(1.0) - 10


@pytest.mark.parametrize("lead", [2, 4, 8])
def test_the_lead_is_in_seconds(lead):
    assert (PER_PAGE - turned_at(0.25, lead)) * 0.25 == pytest.approx(lead, abs=0.5)


def test_the_likelier_way_gets_the_turn_and_the_other_an_inset_until_it_is_passed():
    stand = Stand(FORKED)
    seen = views(stand, play(CHORDS, [*range(FORK), *range(FORK), *range(FORK, FORK + 20)]))
    assert pages(seen[FORK - 1]) == [0, "inset 2", 1]
    assert pages(seen[FORK + 10]) == [0]
    assert pages(seen[2 * FORK - 1]) == [2, "inset 0", 1]
    assert not any(band.inset for band in seen[-1])


@pytest.mark.parametrize(("direction", "page"), [(1, 2), (-1, 0)])
def test_a_turn_by_hand_at_a_repeat_goes_on_or_back(direction, page):
    stand = Stand(FORKED)
    views(stand, play(CHORDS, range(FORK - 2)))
    stand.turn(direction, 50)
    assert pages(stand.view) == [page]


def test_the_trace_marks_the_inset_alone():
    trace = list(replay(FORKED, performance_of(play(CHORDS, range(FORK)))))
    assert [band.get("inset") for band in trace[-1]["visible"]] == [None, True, None]


@pytest.mark.parametrize("screen", ["half", "two"])
def test_an_inset_stays_while_it_is_played_and_that_way_is_the_likelier_next_time(screen):
    stand = Stand(FORKED, SCREENS[screen](FORKED))
    seen = views(stand, play(CHORDS, range(FORK + PER_LINE + 2)))
    assert len({on_screen(FORKED, view)[FORK // PER_LINE] for view in seen[FORK - 4 : FORK + PER_LINE]}) == 1
    assert "inset 2" in pages(seen[FORK - 1])
    assert "inset 2" not in pages(seen[-1])
    again = views(stand, play(CHORDS, range(PER_PAGE, FORK), start=100))
    assert {2, "inset 0"} <= set(pages(again[-1]))


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize("passage", [range(FORK), [*range(FORK - 40, FORK), *range(20)]], ids=["whole", "the join"])
def test_a_repeat_that_is_practised_shows_its_target_every_time(screen, passage):
    order = [*passage] * 4
    seen = views(Stand(FORKED, SCREENS[screen](FORKED)), play(CHORDS, order))
    assert [0 in on_screen(FORKED, view) for view, column in zip(seen, order) if column == FORK - 4] == [True] * 4


def test_a_line_whose_place_is_taken_waits_beside_it_and_stays_there_while_the_join_is_practised():
    strips = SHEET.strips.copy()  # the second page holds one line, and the rest move up
    strips["leaf"][6:] = strips["page"][6:] = 2 + np.arange(14) // 5
    for edge in ("above", "top", "bottom", "below"):
        strips[edge][6:] = SHEET.strips[edge][:14]
    sheet = replace(SHEET, strips=strips, leaves=Sheet.unread([0.7] * 5).leaves)
    join = range(6 * PER_LINE - 10, 6 * PER_LINE + 6)
    seen = views(Stand(sheet), play(CHORDS, [*range(join.stop), *join, *join, *join, *join]))
    assert pages(seen[6 * PER_LINE - 1])[:2] == [1, "inset 2"]
    assert pages(seen[6 * PER_LINE]) == [2]
    assert changes(seen[join.stop + len(join) :]) == 0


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
    stand = Stand(SHEET)
    played = play(CHORDS, range(PER_PAGE + 8), beat=1)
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


def assert_orderly(screen, view):
    """One inset at most, and nothing overlaps. On pages, each band is at its own place, with one cut a side."""
    assert sum(band.inset for band in view) <= 1
    assert all(0 <= band.top < band.bottom <= 1 for band in view)
    for side in (0, 1):
        bands = [band for band in view if band.side == side]
        for upper, lower in pairwise(bands):
            assert upper.screen_top + upper.bottom - upper.top <= lower.screen_top + 0.01
        if screen != "scroll":
            own = [band for band in bands if not band.inset]
            assert len(own) <= 2
            assert all(band.screen_top == band.top for band in own)
            assert all(side == (band.page % 2 if screen == "two" else 0) for band in own)
    assert max(band.screen_top + band.bottom - band.top for band in view) <= (0.61 if screen == "scroll" else 1.001)


@pytest.mark.parametrize("screen", SCREENS)
@given(st.lists(st.tuples(ACTIONS, st.floats(0, 20)), max_size=25))
def test_the_rules_hold_for_any_notes_turns_and_clicks(screen, actions):
    stand = Stand(REPEATED, SCREENS[screen](REPEATED))
    time = 0.0
    for (action, value), wait in actions:
        time += wait
        notes = [Note(time, value)] if action == "note" else []
        if action == "turn":
            stand.turn(value, time)
        elif action == "point":
            stand.move_to(value)
            assert value // PER_LINE in on_screen(REPEATED, stand.view)
        elif action == "passage":
            notes = [note for chord in play(CHORDS, range(value, value + 30), time) for note in chord]
            time += 9
        for note in notes:
            before = stand.view
            stand.hear(note)
            assert stand.position.state == State.FOLLOWING or stand.view == before
            assert_orderly(screen, stand.view)
        assert_orderly(screen, stand.view)


@st.composite
def books(draw):
    """With one to seven lines on a page, of any height, and with jumps anywhere."""
    strips = SHEET.strips.copy()
    page = 0
    first = 0
    while first < len(strips):
        lines = strips[first : first + draw(st.integers(1, 7))]
        top = draw(st.floats(0.02, 0.2))
        height = min(draw(st.floats(0.11, 0.3)), (0.98 - top) / len(lines))
        lines["leaf"] = lines["page"] = page
        for edge, share in (("above", 0), ("top", 0.2), ("bottom", 0.8), ("below", 1)):
            lines[edge] = top + height * (np.arange(len(lines)) + share)
        page += draw(st.sampled_from([1, 1, 1, 2]))  # a page may be blank
        first += len(lines)
    columns = st.integers(0, len(CHORDS) - 1)
    jumps = draw(st.lists(st.tuples(columns, columns, st.sampled_from(JumpKind), st.floats(0.2, 1)), max_size=12))
    return replace(SHEET, strips=strips, leaves=Sheet.unread([0.7] * page).leaves, jumps=np.array(sorted(jumps), JUMP))


@pytest.mark.parametrize("screen", SCREENS)
@settings(max_examples=40)
@given(books(), st.lists(st.integers(0, len(CHORDS) - 1), min_size=1, max_size=4), st.floats(0.05, 1))
def test_the_rules_hold_for_any_book(screen, sheet, starts, beat):
    turner = Turner(sheet, SCREENS[screen](sheet))
    order = [column for start in starts for column in range(start, min(start + 90, len(CHORDS)))]
    for count, (last, column) in enumerate(pairwise([-PER_LINE, *order])):
        strip = column // PER_LINE
        before = turner.layout
        turner.update(Position(column, State.FOLLOWING, settled=True), count * beat)
        after = turner.layout
        assert after.shows(strip)
        if after != before:
            assert_orderly(screen, after.view)
            if screen != "scroll" and before.inset is None and strip in before.strips:
                assert on_screen(sheet, after.view)[strip] == on_screen(sheet, before.view)[strip]
        if column == last + 1 and not len(sheet.jumps) and screen != "scroll":
            assert before.shows(strip) or column - 1 in starts


@pytest.mark.parametrize(("title", "top"), [("Song", 0.02), ("", 0.03)], ids=["as text", "in a scan"])
def test_filling_the_screen_does_not_cut_through_a_heading(title, top):
    sheet = replace(SHEET, pieces=SHEET.pieces.copy())
    sheet.pieces[["title", "top", "bottom"]] = (title, top, 0.2)
    geometry = Geometry(sheet, Shape(1366, 768), layout="auto", zoom=1, crop=True)
    shown = geometry.show(geometry.screen.open_at(0).view)[0]
    assert shown.pixel(0.5, 0.01)[1] < 0 <= shown.pixel(0.5, top + 0.001)[1]


def _shown_along(sheet, positions):
    """On a scroll with room for two lines and a little more."""
    turner = Turner(sheet, Scroll(sheet, 0.4))
    for time, (column, confidence) in enumerate(positions):
        turner.update(Position(column, State.FOLLOWING, confidence, settled=True), time)
    return set(on_screen(sheet, turner.layout.view))


@pytest.mark.parametrize(("confidence", "early"), [(0.99, 1), (0.7, 3)])
def test_a_cursor_that_is_a_little_early_takes_no_line_away(confidence, early):
    positions = [(column, confidence) for column in range(2 * PER_LINE + early + 1)]
    assert _shown_along(SHEET, positions[:-1]) == {1, 2}
    assert _shown_along(SHEET, positions) == {2, 3}


def test_the_other_way_stays_while_a_note_may_belong_to_either():
    sheet = sheet_of(CHORDS[: 4 * PER_LINE], [(3 * PER_LINE + 7, 0, JumpKind.REPEAT)])
    before = [(column, 1.0) for column in range(3 * PER_LINE + 8)]
    assert _shown_along(sheet, [*before, (3 * PER_LINE + 8, 0.6)]) == {0, 3}


@pytest.mark.parametrize(("confidence", "columns"), [(0.99, 3), (0.6, 6)])
def test_the_likelier_ways_page_stays_longer_while_the_insets_music_begins_like_it(confidence, columns):
    turner = Turner(FORKED, PagedScreen(FORKED))
    for column in range(PER_PAGE, FORK + columns + 1):
        assert turner.shows(0) or column < FORK
        turner.update(Position(column, State.FOLLOWING, confidence, settled=True), column)
    assert not turner.shows(0)


def test_doubt_does_not_keep_the_next_line_from_a_player_who_is_at_the_end_of_the_inset():
    sheet = sheet_of(CHORDS, [(FORK - 1, PER_LINE - 5, JumpKind.REPEAT)])
    turner = Turner(sheet, PagedScreen(sheet))
    for time, column in enumerate([*range(PER_PAGE, FORK), *range(PER_LINE - 5, PER_LINE)]):
        turner.update(Position(column, State.FOLLOWING, 0.6, repeated=FORK - 1, settled=True), time)
    assert turner.shows(PER_LINE)


def test_a_scroll_has_room_for_each_line_with_the_next_however_tall():
    strips = SHEET.strips.copy()
    strips["above"][[4, 9]] -= 0.1
    scroll = Geometry(replace(SHEET, strips=strips), Shape(1920, 600), layout="scroll", zoom=1, crop=True).screen
    assert scroll.open_at(0).strips[:2] == (0, 1)
    assert scroll.height >= 0.18 + 0.28 - 0.001


@pytest.mark.parametrize("unheard", [0, 1])
@pytest.mark.parametrize("screen", SCREENS)
def test_a_hand_that_plays_alone_sees_where_it_comes_in_after_a_long_rest(screen, unheard):
    resting = range(PER_PAGE - PER_LINE - 2, PER_PAGE + 2)
    sheet = sheet_of([chord[-1:] if column in resting else chord for column, chord in enumerate(CHORDS)])
    left_hand = [chord[:1] for chord in CHORDS]
    played = play(left_hand, range(0, resting.start - 2 * unheard, 2), beat=1.5)
    view = views(Stand(sheet, SCREENS[screen](sheet)), played)[-1]
    assert {resting.start // PER_LINE, resting.stop // PER_LINE} <= on_screen(sheet, view).keys()
