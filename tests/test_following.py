import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from music import PER_PAGE, invented_chords, performance_of, play, sheet_of

from leafturn import align
from leafturn.follower import Follower, State, replay
from leafturn.follower.dtw.beam import first_beam
from leafturn.follower.dtw.costs import IMPOSSIBLE, Costs
from leafturn.follower.dtw.cursor import choose_cursor
from leafturn.models.detector.symbols import Kind
from leafturn.models.notation import KEY_ACCIDENTALS, MOST_FIFTHS, natural_pitch
from leafturn.models.sheet import JumpKind
from leafturn.offline import Note

CHORDS = invented_chords(4 * PER_PAGE)
SHEET = sheet_of(CHORDS)


def cursor(sheet, played, follower=None):
    """The column after each chord."""
    follower = follower or Follower(sheet)
    return [[follower.position, *map(follower.hear, chord)][-1].column for chord in played]


@pytest.mark.parametrize("beat", [0.08, 0.3, 6.0])
def test_straight_playing_at_any_tempo(beat):
    assert cursor(SHEET, play(CHORDS, range(200), beat=beat)) == list(range(200))


def test_it_starts_at_the_second_piece_and_not_at_a_later_copy_of_its_opening():
    chords = CHORDS[:200] + CHORDS[30:70] + CHORDS[200:]
    assert cursor(sheet_of(chords, pieces=(0, 30)), play(chords, range(30, 70)))[2:] == list(range(32, 70))


@pytest.mark.parametrize("pause", [0.3, 5.0])
@pytest.mark.parametrize("target", [8, 84, 290])
def test_a_leap_is_found_by_the_sixth_chord(target, pause):
    played = play(CHORDS, range(100)) + play(CHORDS, range(target, target + 20), 29.7 + pause)
    assert cursor(SHEET, played)[105:] == list(range(target + 5, target + 20))


def test_a_leap_across_a_thick_book():
    chords = invented_chords(400 * PER_PAGE)
    played = play(chords, range(40)) + play(chords, range(25001, 25021), 15)
    assert cursor(sheet_of(chords), played)[48:] == list(range(25009, 25021))


def test_wrong_missing_and_corrected_notes():
    rng, played = random.Random(1), play(CHORDS, range(300))
    for chord in played[4:]:
        if (luck := rng.random()) < 0.1:
            chord[-1] = chord[-1]._replace(pitch=chord[-1].pitch + rng.choice([-2, -1, 1, 2]))
            if luck < 0.04:
                chord.append(Note(chord[-1].time + 0.15, CHORDS[played.index(chord)][-1]))
        elif luck < 0.18 and len(chord) > 1:
            chord.pop(0)
    errors = [abs(found - true) for true, found in enumerate(cursor(SHEET, played))]
    assert max(errors) <= 2
    assert errors.count(0) > 280


def test_a_trill_holds_the_cursor():
    trill = [[Note(9.1 + 0.07 * turn, CHORDS[30][-1] - 2 * (turn % 2 == 0))] for turn in range(30)]
    found = cursor(SHEET, play(CHORDS, range(31)) + trill + play(CHORDS, range(31, 40), 11.3))
    assert set(found[33:61]) == {30}
    assert found[62:] == list(range(32, 40))


def test_one_hand_alone():
    left = [chord[:1] for chord in play(CHORDS, range(0, 200, 2), beat=0.6)]
    assert cursor(SHEET, left)[10:] == list(range(20, 200, 2))


def test_a_tremolo_that_is_printed_as_one_long_note():
    chords = [[chord[-1]] for chord in CHORDS]
    chords[40] = [40, 47, *chords[40]]
    sheet = sheet_of(chords)
    sheet.heads["kind"][sheet.heads["hand"] == 1] = Kind.HALF
    sounded = [[40, 47, chord[-1]] if 40 <= index < 56 else chord for index, chord in enumerate(chords)]
    follower = Follower(sheet)
    assert cursor(sheet, play(sounded, range(56)), follower) == list(range(56))
    assert follower.position.state == State.FOLLOWING


def test_a_misread_clef_costs_a_note_or_two():
    misread = [
        [pitch + 20 * (pitch < 60 and 40 <= index < 90) for pitch in chord] for index, chord in enumerate(CHORDS)
    ]
    sheet = sheet_of(misread)
    sheet.heads["hand"] = [pitch < 60 for chord in CHORDS for pitch in chord]
    sheet.heads["clef"][sheet.heads["hand"] == 1] = 34
    follower = Follower(sheet)
    assert cursor(sheet, play(CHORDS, range(88)), follower) == list(range(88))
    assert follower.position.state == State.FOLLOWING


def test_a_loop_whose_octave_line_was_missed_is_not_given_up_for_its_twin():
    passage = [[pitch] for pitch in random.Random(2).choices(range(76, 90), k=24)]
    missed = [[pitch - 12 * (4 <= index < 8 or 12 <= index < 16)] for index, (pitch,) in enumerate(passage)]
    sheet = sheet_of([*CHORDS[:40], *missed, *CHORDS[40:200], *passage])
    order = [*range(64), *[*range(40, 64)] * 4]
    played = play([*CHORDS[:40], *passage], order)
    assert max(cursor(sheet, played)) < 70
    assert max(cursor(sheet, played, Follower(sheet, costs=Costs(learning_evidence=IMPOSSIBLE)))) > 200


REPEATED = sheet_of(CHORDS, [(171, 176, JumpKind.ENDING), (175, 16, JumpKind.REPEAT)])
BOTH_PASSES = [*range(176), *range(16, 172), *range(176, 220)]


@pytest.mark.parametrize(
    "order", [BOTH_PASSES, [*range(172), *range(176, 220)], range(220)], ids=["taken", "skipped", "ignored"]
)
def test_written_jumps_are_followed_at_once(order):
    assert cursor(REPEATED, play(CHORDS, order)) == list(order)


def test_starting_the_piece_again_forgets_which_pass_it_was():
    follower = Follower(REPEATED)
    cursor(REPEATED, play(CHORDS, BOTH_PASSES), follower)
    assert follower.position.repeated == 175
    cursor(REPEATED, play(CHORDS, range(12), 200), follower)
    assert follower.position.repeated == -1


def test_a_wrong_first_note_does_not_lose_the_opening():
    chords = [*CHORDS[:200], [99], *CHORDS[1:40], *CHORDS[200:]]
    assert cursor(sheet_of(chords), [[Note(0, 99)], *play(chords, range(1, 30), 0.3)])[5:] == list(range(5, 30))


def test_a_step_back_is_likelier_than_the_opening_that_it_repeats():
    chords = CHORDS[:200] + CHORDS[:40] + CHORDS[200:]
    played = play(chords, range(220)) + play(chords, range(200, 230), 70)
    assert cursor(sheet_of(chords), played)[226:] == list(range(206, 230))


def test_a_twin_passage_that_was_read_better_does_not_take_the_cursor():
    misread = [[pitch + (index % 9 == 8) for pitch in chord] for index, chord in enumerate(CHORDS[:120])]
    sheet = sheet_of([*misread, *CHORDS[120:], *CHORDS[:120]])
    assert max(abs(found - true) for true, found in enumerate(cursor(sheet, play(CHORDS, range(160))))) <= 1


def twice_printed(misread_key):
    """A passage in E major, other music, and the passage again. Also returns what is played."""
    rng = random.Random(3)
    passage = [[rng.randint(16, 26), rng.randint(29, 36), rng.randint(37, 43)] for _ in range(90)]
    between = [[rng.randint(16, 26), rng.randint(29, 43)] for _ in range(60)]
    printed = [*passage, *between, *passage]
    keys = [4] * 160 + [misread_key] * 80

    def sounding(positions, key):
        return [int(natural_pitch(p) + KEY_ACCIDENTALS[key + MOST_FIFTHS, p % 7]) for p in positions]

    sheet = sheet_of(list(map(sounding, printed, keys)))
    sheet.heads["step"] = np.concatenate(printed) - sheet.heads["clef"]
    sheet.heads["key"] = np.array(keys)[sheet.heads["column"]]
    return sheet, [sounding(positions, 4) for positions in printed]


@pytest.mark.parametrize("misread_key", [-3, 0, 2, 7])
def test_a_second_printing_whose_key_was_misread_keeps_the_cursor(misread_key):
    sheet, chords = twice_printed(misread_key)
    played = play(chords, range(240))
    follower = Follower(sheet)
    assert cursor(sheet, played, follower) == list(range(240))
    assert follower.position.state == State.FOLLOWING
    assert [point["column"] for point in align(sheet, performance_of(played)).path] == list(range(240))


def test_without_the_state_of_a_misread_key_the_cursor_would_leave():
    sheet, chords = twice_printed(0)
    follower = Follower(sheet, costs=Costs(misread_key=IMPOSSIBLE))
    assert cursor(sheet, play(chords, range(240)), follower)[-1] == 89


TWINS = CHORDS[:100] + CHORDS[200:260] + CHORDS[100:140] + CHORDS[200:260] + CHORDS[140:200]


def test_confidence_is_a_half_between_two_printings_until_they_part():
    sheet, played = sheet_of(TWINS), play(TWINS, range(208, 290))
    follower = Follower(sheet)
    cursor(sheet, played[:40], follower)
    assert follower.position.state == State.FOLLOWING
    assert follower.position.confidence == pytest.approx(0.5, abs=0.05)
    assert cursor(sheet, played[40:], follower)[-1] == 289
    assert follower.position.confidence > 0.95

    undecided = align(sheet, performance_of(played[:40])).path
    assert [(point["confidence"], point["fit"]) for point in undecided] == [pytest.approx((0.5, 1), abs=0.05)] * 40
    assert min(point["confidence"] for point in align(sheet, performance_of(played)).path) > 0.95


def test_a_reprise_that_is_reached_by_going_on_is_no_step_back():
    """Even for a player who keeps restarting, who pauses before it, and whose reprise was read worse."""
    reprise = [[pitch + (index % 7 == 6) for pitch in chord] for index, chord in enumerate(CHORDS[:48])]
    sheet = sheet_of([*CHORDS[:80], *reprise, *CHORDS[200:]])
    played = [chord for attempt in range(5) for chord in play(CHORDS, range(24), 10 * attempt)]
    played += play(CHORDS, range(80), 50) + play(CHORDS, range(48), 77)
    assert min(cursor(sheet, played)[-48:]) >= 79
    assert min(point["column"] for point in align(sheet, performance_of(played)).path[-48:]) >= 79


def test_a_player_who_keeps_restarting_is_found_sooner():
    def chords_until_found(attempts):
        order = [
            *(column for attempt in range(attempts) for column in range(20 * attempt % 100, 20 * attempt % 100 + 16))
        ]
        order += [*range(100, 150), *range(124, 140)]
        return int(np.argmax(np.equal(cursor(SHEET, play(CHORDS, order))[-16:], order[-16:])))

    assert chords_until_found(8) < chords_until_found(0)


@pytest.mark.parametrize("hint", [lambda follower: follower.look_at(0, 80), lambda follower: follower.move_to(8)])
def test_a_hint_is_no_fence(hint):
    follower = Follower(SHEET)
    hint(follower)
    assert cursor(SHEET, play(CHORDS, range(200, 230)), follower)[12:] == list(range(212, 230))
    assert follower.position.settled


RONDO = CHORDS[:100] + CHORDS[:30] + CHORDS[100:]


def test_after_a_long_break_the_top_is_likelier_than_its_reprise():
    played = play(RONDO, range(140)) + play(RONDO, range(25), 52)
    assert cursor(sheet_of(RONDO), played)[145:] == list(range(5, 25))


def test_a_restart_that_proved_to_be_in_the_other_printing_is_learnt():
    attempts = [play(RONDO, range(140), 45 * attempt) for attempt in range(4)]
    found = cursor(sheet_of(RONDO), [chord for attempt in attempts for chord in attempt])
    assert found[150] == 110  # a step back is likelier, until the two part
    assert found[-130] == 10


def test_a_loop_is_preferred_and_is_no_fence():
    sheet = sheet_of(TWINS, [(235, 204, JumpKind.LOOP)])
    order = [*range(204, 236)] * 3 + [*range(40, 70)]
    found = cursor(sheet, play(TWINS, order))
    assert found[2:96] == order[2:96]
    assert found[102:] == order[102:]


def overheard(played, shift=0):
    """As a transcriber reports it: some notes faint, and false onsets on their partials."""
    rng, heard = random.Random(4), []
    for chord in played:
        true = [note._replace(pitch=note.pitch + shift, certainty=rng.choice([0.3, 0.9, 0.97, 0.97])) for note in chord]
        false = true[-1]._replace(pitch=true[0].pitch + rng.choice([12, 19]), certainty=rng.choice([0.1, 0.2, 0.6]))
        heard.append([*true, false])
    return heard


def test_a_faint_onset_that_the_page_expects_counts_for_more_than_a_partial():
    follower = Follower(SHEET)
    cursor(SHEET, play(CHORDS, range(31)), follower)
    assert follower.hear(Note(9.02, CHORDS[30][0] + 19, certainty=0.8)).column == 30
    assert follower.hear(Note(9.3, CHORDS[31][0], certainty=0.3)).column == 31


def test_a_restart_is_found_through_false_onsets_that_go_on_in_the_pause():
    talk = [[Note(30 + 0.2 * count, 50 + count % 5, certainty=0.15)] for count in range(15)]
    found = cursor(SHEET, overheard(play(CHORDS, range(100))) + talk + overheard(play(CHORDS, range(60, 90), 33)))
    assert set(found[100:115]) <= {99, 100}
    assert np.abs(np.subtract(found[120:], range(65, 90))).max() <= 1


@pytest.mark.parametrize("shift", [-1, 0, 1])
def test_a_piano_that_is_a_semitone_out_is_noticed(shift):
    played = overheard(play(CHORDS, range(120)), shift)
    follower = Follower(SHEET)
    assert np.abs(np.subtract(cursor(SHEET, played, follower)[30:], range(30, 120))).max() <= 1
    assert follower.position.shift == shift
    aligned = align(SHEET, performance_of(played))
    assert (aligned.shift, aligned.path[0]["column"], aligned.path[-1]["column"]) == (shift, 0, 119)


def test_following_can_be_held_to_one_piece():
    found = cursor(SHEET, play(CHORDS, range(200)), Follower(SHEET, within=range(80, 160)))
    assert found[90:160] == list(range(90, 160))
    assert set(found) <= set(range(80, 160))


def test_the_states_say_how_sure_it_is():
    follower = Follower(SHEET)
    assert follower.position.state == State.LISTENING
    cursor(SHEET, play(CHORDS, range(20)), follower)
    assert follower.position.state == State.FOLLOWING
    cursor(SHEET, play(invented_chords(30, seed=5), range(30), 6), follower)
    assert follower.position.state == State.UNSURE


def test_one_note_after_noodling_is_no_evidence():
    follower = Follower(SHEET)
    for count in range(30):
        follower.hear(Note(0.3 * count, 100 + count % 7))
    assert follower.hear(Note(9, CHORDS[0][0])).evidence < 3


def test_it_never_looks_ahead():
    played = play(CHORDS, BOTH_PASSES)
    whole, part = (list(replay(REPEATED, performance_of(notes))) for notes in (played, played[:178]))
    assert len(part) > 170
    assert whole[: len(part)] == part


def test_warming_up_leaves_nothing_to_compile_at_the_first_key():
    code = """if True:
        from leafturn.follower.position import choose_cursor, warm_up
        from leafturn.follower.dtw.online import _step
        from test_following import CHORDS, SHEET, cursor, play
        warm_up()
        before = len(_step.signatures), len(choose_cursor.signatures)
        cursor(SHEET, play(CHORDS, range(9)))
        assert before == (1, 1) == (len(_step.signatures), len(choose_cursor.signatures))
    """
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parent, check=True)


@pytest.mark.parametrize("hesitation", [1, 5, 20])
def test_a_hesitation_does_not_hand_the_cursor_to_a_twin_that_slips_have_favoured(hesitation):
    chords = invented_chords(300)
    twin = [list(chord) for chord in chords[100:170]]
    for column in (39, 41):
        twin[column][-1] += 2
    printed = [*chords[:200], *twin, *chords[270:]]
    slipping = [*chords[:100], *twin, *chords[170:]]
    played = play(slipping, range(8)) + play(slipping, range(100, 143), start=5)
    played += play(slipping, range(143, 160), start=played[-1][0].time + hesitation)
    follower = Follower(sheet_of(printed))
    columns = [follower.hear(note).column for chord in played for note in chord]
    assert columns[-1] == 159
    assert max(columns[-60:]) < 170


@pytest.mark.parametrize(("false_starts", "back", "pause"), [(4, 2, 0.3), (0, 3, 2.5)])
def test_a_twin_that_was_never_played_gains_nothing_by_the_players_restarts(false_starts, back, pause):
    chords = invented_chords(440)
    chords[300:420] = chords[20:140]
    played = []
    for passage in [*[range(12)] * false_starts, range(28, 60)]:
        played += play(chords, passage, start=played[-1][0].time + 2.5 if played else 0)
    played += play(chords, range(60 - back, 136), start=played[-1][0].time + pause)
    assert cursor(sheet_of(chords), played)[-70:] == list(range(66, 136))


@pytest.mark.parametrize("counts_it", [True, False])
def test_a_rest_of_the_hand_that_is_practised_is_no_break(counts_it):
    """After a break, the top would be likelier than its reprise."""
    chords = invented_chords(200, seed=3)
    chords[100:120] = [chord[-1:] for chord in chords[100:120]]
    chords[120:160] = chords[:40]
    left_hand = [[pitch for pitch in chord if pitch < 60] for chord in chords]
    before = play(left_hand, range(44, 100, 2), beat=1.2)
    after = play(left_hand, range(120, 150, 2), start=before[-1][0].time + (13.2 if counts_it else 1.2), beat=1.2)
    assert cursor(sheet_of(chords), before + after)[-13:] == list(range(124, 150, 2))


@pytest.mark.parametrize("columns", [30, 70])
def test_the_first_note_after_a_rest_that_was_counted_is_placed_though_it_repeats_the_last(columns):
    chords = invented_chords(240, seed=3)
    entry = 100 + columns
    chords[100:entry] = [[chord[-1] - 3 * (chord[-1] > 70), chord[-1] + 4] for chord in chords[100:entry]]
    chords[entry][0] = chords[98][0]
    left_hand = [[pitch for pitch in chord if pitch < 60] for chord in chords]
    before = play(left_hand, range(0, 100, 2), beat=1.2)
    after = play(left_hand, range(entry, entry + 6, 2), start=0.6 * entry, beat=1.2)
    assert cursor(sheet_of(chords), before + after)[-3:] == [entry, entry + 2, entry + 4]


def test_the_cursor_does_not_step_back_to_a_passage_that_has_fitted_as_long():
    beam = first_beam()[:2]
    beam["column"], beam["cost"], beam["evidence"] = [191, 221], [0.0, 0.1], [23, 23]
    assert choose_cursor(beam, 220, 0, 3.5, 10.0).column == 221
    beam["evidence"][0] = 8
    assert choose_cursor(beam, 220, 0, 3.5, 10.0).column == 191


def test_with_hindsight_too_a_passage_that_was_practised_is_likelier_than_its_nearer_twin():
    chords = invented_chords(300)
    chords[200:216] = chords[100:116]
    played = []
    for passage in [range(60, 116), *[range(100, 116)] * 3, range(220, 240), range(100, 116)]:
        played += play(chords, passage, start=played[-1][0].time + 2 if played else 0)
    assert align(sheet_of(chords), performance_of(played)).path[-1]["column"] == 115


def test_a_repeat_within_a_rest_is_as_near_as_going_on():
    beam = first_beam()[:2]
    beam["column"], beam["cost"], beam["evidence"], beam["jumped_from"] = [7, 278], [0.0, 0.1], [26, 26], [270, -1]
    assert choose_cursor(beam, 246, 31, 3.5, 10.0).column == 7
