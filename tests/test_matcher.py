"""The matcher: routes and attempts, ornaments and unisons, confidence, failures and refusal."""

import random

import numpy as np
import pytest
from music import bar, invented_chords, mei, notes, performance_of, play, save_midi, save_sound, some_bar

from leafturn import Note, WrongPieceError, align_notes
from leafturn.offline.notes.matcher import search
from leafturn.offline.notes.score import read_score
from leafturn.offline.notes.synthesis import synthesise

CHORDS = invented_chords(240)
OTHER = invented_chords(600, seed=5)


def written(folder, chords):
    """A MIDI score with a chord on every beat."""
    score = [Note(0.5 * index, pitch) for index, chord in enumerate(chords) for pitch in chord]
    return read_score(save_midi(folder / "score.mid", score))


def engraved(folder, bars):
    """The score, and its chords."""
    (folder / "score.mei").write_text(mei(bars))
    score = read_score(folder / "score.mei")
    return score, [
        score.notes["pitch"][score.notes["beat"] == beat].tolist() for beat in np.unique(score.notes["beat"])
    ]


def practice(chords, *stretches, pause=2.0):
    played = []
    for columns in stretches:
        played += play(chords, columns, played[-1][0].time + pause if played else 0)
    return played


def beats_of(rows):
    return sorted({int(note["beat"]) for note in rows if note["status"] == "matched"})


@pytest.fixture(scope="module")
def score(tmp_path_factory):
    return written(tmp_path_factory.mktemp("matcher"), CHORDS)


@pytest.mark.parametrize("block", [search.BLOCK, 7])
def test_each_attempt_of_a_rehearsal_has_its_own_notes(score, monkeypatch, block):
    monkeypatch.setattr(search, "BLOCK", block)
    stretches = [range(40), range(24, 48), range(24, 48), range(160, 200), range(32, 100)]
    found = align_notes(score, performance_of(practice(CHORDS, *stretches)))
    assert [beats_of(attempt["notes"]) for attempt in found.attempts] == [list(columns) for columns in stretches]
    assert [(attempt["first_bar"], attempt["last_bar"]) for attempt in found.attempts[:2]] == [(1, 10), (7, 12)]
    assert (found.extra, found.failures) == ([], [])
    chosen = {int(note["beat"]): note["attempt"] for note in found.notes}
    assert [chosen[beat] for beat in (0, 24, 32, 120, 160)] == [1, 3, 5, None, 4]
    assert len(found.insertions) + sum(note["status"] == "matched" for note in found.notes) == len(
        found.performance.notes
    )


def test_a_stumble_in_a_long_performance_is_a_restart(score):
    found = align_notes(score, performance_of(practice(CHORDS, range(60), range(44, 240), pause=1.5)))
    assert (len(found.attempts), found.extra) == (2, [])
    onsets = [note["onset"] for note in found.notes]
    assert onsets == sorted(onsets)


def test_a_fragment_afterwards_does_not_displace_a_whole_performance(score):
    found = align_notes(score, performance_of(practice(CHORDS, range(240), range(24))))
    assert (len(found.attempts), {note["attempt"] for note in found.notes}) == (2, {1})


@pytest.mark.parametrize("ending", [[], CHORDS[200:]])
def test_a_reprise_that_is_played_as_it_was_first_written_is_no_restart(tmp_path, ending):
    varied = [[chord[-1] + 1] if index % 30 == 9 else chord for index, chord in enumerate(CHORDS[:150])]
    played = CHORDS[:200] + CHORDS[:150] + ending
    found = align_notes(
        written(tmp_path, CHORDS[:200] + varied + ending), performance_of(play(played, range(len(played))))
    )
    assert len(found.attempts) == 1
    assert np.mean([note["status"] == "matched" for note in found.notes]) > 0.98


def test_a_reprise_that_has_lost_notes_is_no_restart_if_it_ends_the_piece(tmp_path):
    damaged = [[] if index % 10 in (2, 3, 4) else chord for index, chord in enumerate(CHORDS[:50])]
    score = written(tmp_path, CHORDS[:100] + damaged)
    straight, restarted = (
        align_notes(score, performance_of(play(CHORDS, [*range(100), *range(start, start + 50)]))) for start in (0, 40)
    )
    assert (len(straight.attempts), {note["status"] for note in straight.notes}) == (1, {"matched"})
    assert [beats_of(attempt["notes"]) for attempt in restarted.attempts] == [[*range(100)], [*range(40, 90)]]


def test_a_passage_that_is_doubled_as_it_is_later_is_no_detour(tmp_path):
    doubled = [[*(pitch - 12 for pitch in chord), *chord] for chord in CHORDS[60:90]]
    played = CHORDS[:60] + doubled + CHORDS[90:150] + doubled
    found = align_notes(written(tmp_path, CHORDS[:150] + doubled), performance_of(play(played, range(180))))
    assert (len(found.attempts), {note["status"] for note in found.notes}) == (1, {"matched"})


def test_in_practice_a_repeat_that_is_taken_again_is_a_restart(tmp_path):
    score, chords = engraved(
        tmp_path, [*map(some_bar, range(5)), some_bar(5, right="rptend"), *map(some_bar, range(6, 16))]
    )
    found = align_notes(score, performance_of(practice(chords, [*range(24)] * 3 + [*range(24, 48)], range(32, 64))))
    assert [(attempt["first_bar"], attempt["last_bar"]) for attempt in found.attempts] == [(1, 6), (1, 12), (9, 16)]
    assert max(note["pass"] for note in found.notes) == 2
    assert ({note["status"] for note in found.notes}, found.extra) == ({"matched"}, [])


@pytest.mark.parametrize("method", ["matcher", "tafe", "eife"])
def test_an_excerpt_times_only_what_it_covers(score, method):
    found = align_notes(score, performance_of(play(CHORDS, range(100, 130), 1)), method=method)
    timed = [note for note in found.notes if note["onset"] is not None]
    assert {int(note["beat"]) for note in timed} == set(range(100, 130))
    assert [note["onset"] for note in timed] == pytest.approx([1 + 0.3 * (n["beat"] - 100) for n in timed], abs=0.05)
    assert {note["attempt"] for note in found.notes if note["onset"] is None} == {None}


def test_a_note_that_is_not_heard_in_a_later_attempt_is_timed_there(score, tmp_path):
    played = practice(CHORDS, range(24), range(8, 32))
    sound = save_sound(tmp_path / "played.wav", synthesise(performance_of(played)))
    heard = [note for index, chord in enumerate(played) if index not in (33, 37, 41) for note in chord]
    found = align_notes(score, sound, transcription=save_midi(tmp_path / "heard.mid", heard))
    inferred = [note["onset"] for note in found.attempts[1]["notes"] if note["status"] == "inferred"]
    assert inferred == pytest.approx([played[index][0].time for index in (33, 37, 41)], abs=0.05)


def test_one_hand_alone_is_one_confident_attempt(score):
    found = align_notes(score, performance_of([chord[:1] for chord in play(CHORDS, range(240))[::2]]))
    assert (len(found.attempts), found.failures) == (1, [])
    assert min(note["confidence"] for note in found.notes if note["pitch"] < 60) > 0.9


@pytest.mark.parametrize("count", [15, 60, 600])
def test_other_music_of_any_length_is_refused(score, count):
    with pytest.raises(WrongPieceError):
        align_notes(score, performance_of(play(OTHER, range(count))))


def test_the_piece_is_accepted_among_other_music_which_is_reported(score):
    played = play(OTHER, range(600)) + play(CHORDS, range(100), 185)
    found = align_notes(score, performance_of(played))
    assert beats_of(found.notes) == list(range(100))
    (failure,) = found.failures
    assert (failure["start"], failure["end"], failure["first_bar"]) == (0, pytest.approx(179.7), None)


def test_a_stretch_that_fails_is_reported_and_its_notes_are_doubted(score):
    found = align_notes(score, performance_of(play(CHORDS[:100] + OTHER[:40] + CHORDS[140:], range(240))))
    (failure,) = found.failures
    assert (failure["start"], failure["end"]) == pytest.approx((30, 41.7), abs=1)
    assert (failure["first_bar"], failure["last_bar"]) == pytest.approx((26, 35), abs=1)
    matched = [note for note in found.notes if note["status"] == "matched"]
    by_luck = [note["confidence"] for note in matched if 104 <= note["beat"] < 136]
    assert by_luck and max(by_luck) < 0.5
    assert min(note["confidence"] for note in matched if not 90 <= note["beat"] < 150) > 0.9


def test_a_passage_that_is_written_twice_is_placed_with_less_confidence(tmp_path):
    score = written(tmp_path, CHORDS[:100] + CHORDS[20:60] + CHORDS[100:120])
    twice, once = (align_notes(score, performance_of(play(CHORDS, range(at, at + 30)))) for at in (24, 64))
    assert max(note["confidence"] for note in twice.attempts[0]["notes"]) < 0.75
    assert np.median([note["confidence"] for note in once.attempts[0]["notes"]]) > 0.95


@pytest.mark.parametrize("shift", [-24, -5, 1, 12])
def test_a_shift_is_found(score, shift):
    played = [[note._replace(pitch=note.pitch + shift) for note in chord] for chord in play(CHORDS, range(60))]
    found = align_notes(score, performance_of(played))
    assert (found.shift, beats_of(found.notes), found.extra) == (shift, list(range(60)), [])


def with_a_long_note(folder, upper, lower="c3", more=""):
    """Four bars, a bar of semibreves from 4.8 s to 6 s, and four more. Gives the score and the rest of the playing."""
    bars = [*map(some_bar, range(4)), bar(upper, notes(lower, 1), more=more), *map(some_bar, range(4, 8))]
    score, chords = engraved(folder, bars)
    return score, play(chords, range(16)) + play(chords, range(-16, 0), 6)


def test_a_trill_begins_on_its_first_note_and_the_rest_are_labelled(tmp_path):
    note = '<note xml:id="long" dur="1" pname="b" oct="4"/>'
    score, played = with_a_long_note(tmp_path, note, more='<trill startid="#long"/>')
    trill = [Note(4.8 + 0.08 * turn, 72 - turn % 2) for turn in range(14)]
    found = align_notes(score, performance_of([*played[:16], [Note(4.8, 48), *trill], *played[16:]]))
    (long,) = (note for note in found.notes if note["id"] == "long")
    assert (long["status"], long["onset"], long["played_pitch"], found.extra) == ("matched", 4.8, 72, [])
    assert [(note["id"], note["kind"]) for note in found.ornaments] == [("long", "trill")] * 13


@pytest.mark.parametrize("delay", [0, 0.6])
def test_a_turn_that_is_spelt_out_in_hidden_notes_leaves_its_note_on_the_beat(tmp_path, delay):
    spelling = notes("c5 b4 a4 b4", 8).replace("<note", '<note visible="false"')
    voices = '<note xml:id="long" dur="1" pname="b" oct="4"/></layer><layer n="2">' + '<space dur="2"/>' * bool(delay)
    score, played = with_a_long_note(tmp_path, voices + spelling, more='<turn startid="#long"/>')
    turn = [Note(4.8 + delay + 0.15 * count, pitch) for count, pitch in enumerate((72, 71, 69, 71))]
    own = [Note(4.8, 71)] * bool(delay)
    found = align_notes(score, performance_of([*played[:16], [Note(4.8, 48), *own, *turn], *played[16:]]))
    (long,) = (note for note in found.notes if note["id"] == "long")
    assert (long["onset"], "unison" in long, found.extra) == (4.8, not delay, [])


def test_a_tremolo_is_labelled(tmp_path):
    score, played = with_a_long_note(tmp_path, '<bTrem><note dur="1" pname="b" oct="4" stem.mod="2slash"/></bTrem>')
    tremolo = [Note(4.8 + 0.075 * turn, 71) for turn in range(16)]
    found = align_notes(score, performance_of([*played[:16], [Note(4.8, 48), *tremolo], *played[16:]]))
    assert ([note["kind"] for note in found.ornaments], found.extra) == (["tremolo"] * 15, [])


def test_voices_that_share_a_key_share_a_keystroke(tmp_path):
    score, played = with_a_long_note(tmp_path, '<note xml:id="short" dur="2" pname="c" oct="4"/><rest dur="2"/>', "c4")
    found = align_notes(score, performance_of([*played[:16], [Note(4.8, 60)], *played[16:]]))
    short, long = sorted((note for note in found.notes if note["bar"] == 5), key=lambda note: note["beats"])
    assert (short["unison"], short["keystroke"], short["status"]) == (long["id"], long["keystroke"], "matched")
    assert "unison" not in long


@pytest.mark.parametrize("seed", range(12))
def test_every_keystroke_is_accounted_for_once_in_any_practice(tmp_path, seed):
    rng = random.Random(seed)
    bars = [some_bar(count, **({"right": "rptend"} if count % 5 == 4 else {})) for count in range(16)]
    score, chords = engraved(tmp_path, bars)
    starts = [rng.randrange(60) for _ in range(6)]
    played = practice(
        chords, range(40), *(range(at, min(at + rng.randint(1, 40), 64)) for at in starts), pause=rng.random()
    )
    slips = [
        Note(note.time, note.pitch + (rng.random() < 0.05)) for chord in played for note in chord if rng.random() > 0.05
    ]
    found = align_notes(score, performance_of([sorted(slips)]))
    rows = [*found.extra, *found.ornaments, *(note for attempt in found.attempts for note in attempt["notes"])]
    assert sorted(row["keystroke"] for row in rows if "keystroke" in row and "unison" not in row) == list(
        range(len(slips))
    )
    assert [note["id"] for note in found.notes] == found.score.notes["name"].tolist()
    assert all(0 <= note["confidence"] <= 1 for note in found.notes)
