"""Playing that is not what the page prints: accompaniments, shifted keyboards, tremolos and duets."""

import random
from dataclasses import replace

import numpy as np
import pytest
from music import PER_BAR, PER_LINE, PER_PAGE, invented_chords, lead_sheet, performance_of, play, save_midi, sheet_of
from test_following import CHORDS, SHEET, cursor

from leafturn import align, align_notes
from leafturn.follower import Follower, Stand, State
from leafturn.follower.layout.paged import PagedScreen
from leafturn.models.sheet import JumpKind
from leafturn.offline import Note, WrongPieceError


def invented_tune(count, seed=0):
    rng = random.Random(seed)
    return [[rng.choice([62, 64, 65, 67, 69, 71, 72, 74, 76])] for _ in range(count)]


TUNE = invented_tune(2 * PER_PAGE)
LEAD_SHEET = lead_sheet(TUNE)
BEAT = 0.5
TRIADS = ([48, 52, 55, 60], [53, 57, 60, 65], [43, 50, 59, 62])
# The keys struck with a note of the tune, and those between it and the next.
STYLES = {
    "alone": lambda pitch, triad, beat: ([pitch], []),
    "block": lambda pitch, triad, beat: ([*triad[:3], pitch], []),
    "stride": lambda pitch, triad, beat: ([triad[0] - 12, pitch], triad[:3]),
    "broken": lambda pitch, triad, beat: ([triad[beat], pitch], [triad[3 - beat]]),
    "close": lambda pitch, triad, beat: ([triad[0], pitch - 8, pitch - 5, pitch], []),
    "octaves": lambda pitch, triad, beat: ([triad[0], pitch, pitch + 12], []),
    "an octave up": lambda pitch, triad, beat: ([*triad, pitch + 12], []),
}


def accompanied(columns, style, start=0.0, tune=TUNE):
    played = []
    for count, column in enumerate(columns):
        on, off = STYLES[style](tune[column][0], TRIADS[column // PER_BAR % 3], column % PER_BAR)
        times = [0.005 * place for place in range(len(on))] + [BEAT / 2] * len(off)
        played.append([Note(start + BEAT * count + time, pitch) for time, pitch in zip(times, on + off)])
    return played


def shifted(played, shift):
    return [[note._replace(pitch=note.pitch + shift) for note in chord] for chord in played]


@pytest.mark.parametrize("style", STYLES)
def test_a_tune_is_followed_over_any_accompaniment(style):
    played = accompanied(range(120), style)
    follower = Follower(LEAD_SHEET)
    assert np.mean(np.equal(cursor(LEAD_SHEET, played, follower), range(120))) > 0.95
    assert (follower.position.settled, follower.position.shift) == (True, 0)
    assert align(LEAD_SHEET, performance_of(played)).path[-1]["column"] == 119


def test_a_symbolic_lead_sheet_is_aligned_to_its_tune(tmp_path):
    names = {62: "d", 64: "e", 65: "f", 67: "g", 69: "a", 71: "b", 72: "cc", 74: "dd", 76: "ee"}
    rows = [f"4{names[pitch]}" + "\n=" * (count % 4 == 3) for count, [pitch] in enumerate(TUNE[:48])]
    score = tmp_path / "song.krn"
    score.write_text("\n".join(["**kern", "*clefG2", *rows, "*-\n"]))

    def aligned(style, tune):
        played = [note for chord in accompanied(range(48), style, tune=tune) for note in chord]
        return align_notes(score, save_midi(tmp_path / "played.mid", played))

    for style, extra in (("close", 3), ("an octave up", 4)):
        found = aligned(style, TUNE)
        assert [note["onset"] for note in found.notes] == pytest.approx(BEAT * np.arange(48), abs=0.03)
        assert ({note["status"] for note in found.notes}, len(found.extra)) == ({"matched"}, 48 * extra)
    with pytest.raises(WrongPieceError):
        aligned("close", invented_tune(48, seed=7))


def test_a_restart_in_a_lead_sheet_is_found():
    astray = []
    for tune in (invented_tune(60, seed) for seed in range(9)):
        played = accompanied(range(60), "stride", 0, tune) + accompanied(range(20, 50), "stride", 32, tune)
        astray.append(np.not_equal(cursor(lead_sheet(tune), played)[60:], range(20, 50)).sum())
    assert np.median(astray) <= 5 and max(astray) <= 12


def test_a_song_is_found_deep_in_a_book_of_lead_sheets():
    book = invented_tune(100 * PER_PAGE)
    played = accompanied(range(6000, 6040), "block", tune=book)
    assert cursor(lead_sheet(book), played)[25:] == list(range(6025, 6040))


@pytest.mark.parametrize("style", ["block", "broken", "close"])
def test_another_song_is_not_taken_for_a_lead_sheet(style):
    played = accompanied(range(120), style, tune=invented_tune(120, seed=7))
    follower = Follower(LEAD_SHEET)
    assert not any(follower.hear(note).settled for chord in played for note in chord)
    with pytest.raises(WrongPieceError):
        align(LEAD_SHEET, performance_of(played))


@pytest.mark.parametrize("shift", [-24, -12, -5, 2, 12])
def test_a_shifted_keyboard_is_noticed_followed_and_aligned(shift):
    played = shifted(play(CHORDS, range(90)), shift)
    follower = Follower(SHEET)
    assert cursor(SHEET, played, follower)[25:] == list(range(25, 90))
    assert follower.position.shift == shift
    aligned = align(SHEET, performance_of(played))
    assert (aligned.shift, [point["column"] for point in aligned.path]) == (shift, list(range(90)))


def test_a_keyboard_may_be_transposed_and_put_back_while_playing():
    played = play(CHORDS, range(240))
    played[80:160] = shifted(played[80:160], 3)
    follower = Follower(SHEET)
    positions = [[follower.hear(note) for note in chord][-1] for chord in played]
    assert [(positions[at].column, positions[at].shift) for at in (79, 159, 239)] == [(79, 0), (159, 3), (239, 0)]
    assert align(SHEET, performance_of(played)).notes.fit.mean() > 0.9


def test_a_transposed_lead_sheet_is_followed():
    follower = Follower(LEAD_SHEET)
    assert cursor(LEAD_SHEET, shifted(accompanied(range(80), "block"), -3), follower)[50:] == list(range(50, 80))
    assert follower.position.shift == -3


def test_a_passage_that_is_printed_in_two_keys_is_no_shift():
    chords = CHORDS[:100] + [[pitch + 5 for pitch in chord] for chord in CHORDS[:100]]
    follower = Follower(sheet_of(chords))
    assert cursor(None, play(chords, range(100, 200)), follower)[-1] == 199
    assert follower.position.shift == 0


def test_a_beginner_who_ignores_an_octave_line_is_not_taken_for_its_echo_below():
    phrase = [[74], [76], [72], [69], [71], [67], [74], [77]]
    sheet = sheet_of(phrase * 2 + CHORDS[:20])
    sheet.heads["pitch"][: len(phrase)] += 12
    assert cursor(sheet, play(phrase * 2, range(16))) == list(range(16))


def test_slow_tremolos_by_turns_are_followed_bar_by_bar():
    chords = [[40 + column * 7 % 30] for column in range(40)]
    sheet = sheet_of(chords)
    sheet.heads["tremolo"] = 1
    played = [play(chords, [first, first + 1] * 4, 2 * first, beat=0.5) for first in range(0, 40, 2)]
    follower = Follower(sheet)
    assert [cursor(sheet, pair, follower)[-1] for pair in played] == list(range(1, 40, 2))
    assert follower.position.state == State.FOLLOWING


PART = 2 * PER_PAGE
SECONDO = [[pitch - 18 for pitch in chord[-1:]] + [chord[0] - 30] for chord in invented_chords(PART, seed=1)]
PRIMO = [[chord[-1] + 6, chord[-1] + 10] for chord in invented_chords(PART, seed=2)]


def duet():
    """Secondo is on pages 0 and 2, and Primo on 1 and 3."""
    sheet = sheet_of(SECONDO + PRIMO, pieces=(0, PART))
    sheet.strips["leaf"] = sheet.strips["page"] = np.array([0, 2, 1, 3])[sheet.strips["page"]]
    sheet.bars["facing"] = np.repeat([1, -1], PART // PER_BAR) * (PART // PER_BAR)
    return sheet


def test_both_players_of_a_duet_keep_their_lines_in_view():
    sheet = duet()
    stand = Stand(sheet, PagedScreen(sheet, sides=2))
    together = [low + high for low, high in zip(SECONDO, PRIMO)]
    for column, chord in enumerate(play(together, range(PART))):
        shown = stand.layout_on(None).strips
        assert {column // PER_LINE, (PART + column) // PER_LINE} <= set(shown)
        for note in chord:
            stand.hear(note)
        assert column < 3 or (stand.position.column % PART, stand.position.state) == (column, State.FOLLOWING)


def test_one_player_of_a_duet_is_turned_past_the_other_players_page():
    stand = Stand(duet())
    pages = []
    for chord in play(PRIMO, range(PART - PER_LINE)):
        for note in chord:
            stand.hear(note)
        pages.append({band.page for band in stand.view})
    assert (pages[20], pages[PER_PAGE - 2], pages[-1]) == ({1}, {1, 3}, {3})


def test_secondo_is_not_turned_to_the_start_of_primo_at_the_end():
    stand = Stand(duet())
    for chord in play(SECONDO, range(PART)):
        for note in chord:
            stand.hear(note)
    assert {band.page for band in stand.view} == {2}


@pytest.mark.parametrize(("sides", "reprinted"), [(1, None), (2, None), (1, 0), (1, 5)])
def test_a_page_that_could_not_be_read_is_turned_to(sides, reprinted):
    last_page = CHORDS[3 * PER_PAGE :]
    if reprinted is not None:
        last_page = [[pitch + reprinted for pitch in chord] for chord in CHORDS[PER_PAGE : 2 * PER_PAGE]]
    sheet = sheet_of(CHORDS[:PER_PAGE] + CHORDS[2 * PER_PAGE : 3 * PER_PAGE] + last_page)
    sheet.strips["leaf"] = sheet.strips["page"] = np.array([0, 2, 3])[sheet.strips["page"]]
    sheet = replace(sheet, leaves=SHEET.leaves.copy())
    sheet.leaves["unread"][1] = True
    stand = Stand(sheet, PagedScreen(sheet, sides))
    views = []
    for chord in play(CHORDS, range(3 * PER_PAGE)):
        for note in chord:
            stand.hear(note)
        views.append([(band.page, band.top, band.bottom) for band in stand.view])
    assert {page for page, _, _ in views[PER_PAGE - 4]} == {0, 1}
    assert all((1, 0, 1) in view for view in views[PER_PAGE + PER_LINE : 2 * PER_PAGE])
    assert (2, 0, 1) in views[2 * PER_PAGE + PER_LINE]


def test_the_next_piece_begins_afresh_after_a_da_capo():
    sheet = sheet_of(CHORDS, [(39, 0, JumpKind.DA_CAPO)], pieces=(0, 40))
    follower = Follower(sheet)
    cursor(sheet, play(CHORDS, [*range(40), *range(30)]), follower)
    assert follower.position.returned
    cursor(sheet, play(CHORDS, range(30, 50), 21), follower)
    assert not follower.position.returned
