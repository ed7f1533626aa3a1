"""What a review finds, and `leafturn review`."""

import json
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import mido
import numpy as np
import pytest
from music import PER_BAR, invented_chords, performance_of, play, save_midi, sheet_of
from PIL import Image

from leafturn.models.notation import TREBLE
from leafturn.models.sheet import JumpKind
from leafturn.offline import LeafturnError, Note, Performance, open_document
from leafturn.offline.exports.review.markings import LAID_OUT
from leafturn.offline.exports.review.painting import Painted
from leafturn.offline.exports.review.report import write_report
from leafturn.offline.notes.synthesis import synthesise, synthesised_blocks
from leafturn.offline.pencil.marks import PencilMark, Tool, packed
from leafturn.offline.reviews.pitches.spelling import played_name
from leafturn.offline.reviews.pitches.wrong_notes import Verdict
from leafturn.offline.reviews.playing import Take, playing_of
from leafturn.offline.reviews.progress import recent, sitting_of, weeks_of
from leafturn.offline.reviews.replay import Replay
from leafturn.offline.reviews.review import review
from leafturn.ui.demo import BARS, SECONDS_PER_BAR, kern
from leafturn.ui.reporting import sections_of
from scripts.figures.tempo_figures import TOLERANCE, errors_of, invented

CHORDS = invented_chords(300)
SHEET = sheet_of(CHORDS)


def reviewed(played, sheet=SHEET, **options):
    return review(sheet, playing_of(sheet, performance_of(played)), **options)


def slipping(*columns, by=1, chords=CHORDS):
    """The chords, with another key for the top note of these."""
    return [[*chord[:-1], chord[-1] + by * (column in columns)] for column, chord in enumerate(chords)]


def wrong_at(found):
    return [(found.sheet.heads["column"][note.head], note.verdict) for note in found.wrong]


def with_heads(sheet, column=None, **fields):
    heads = sheet.heads.copy()
    for name, value in fields.items():
        heads[name][slice(None) if column is None else heads["column"] == column] = value
    return replace(sheet, heads=heads)


def test_the_slow_bar_the_stop_and_the_practised_bars():
    played = play(CHORDS, range(40)) + play(CHORDS, range(40, 44), 12, 0.6) + play(CHORDS, range(44, 70), 14.4)
    played += play(CHORDS, range(70, 99), 27) + play(CHORDS, range(92, 99), 37) + play(CHORDS, range(92, 120), 40)
    found = reviewed(played)
    assert [stop[1:] for stop in found.stops] == [(70, None), (98, 92), (98, 92)]
    assert np.flatnonzero(found.times_played == 3).tolist() == [23, 24]
    assert found.tempo[9:12] == pytest.approx([200, 100, 200])
    assert np.isnan(found.tempo[17])
    assert [(passage.bars, len(passage.stops), round(passage.slowest, 2)) for passage in found.passages] == [
        (range(23, 25), 2, 1),
        (range(16, 18), 1, 1),
        (range(9, 11), 0, 0.5),
    ]


@pytest.mark.parametrize(("bar", "named"), [((0.4, 0.6, 0.9, 1.8), []), ((0.8, 0.6, 0.9, 0.7), [range(9, 11)])])
def test_a_ritardando_is_no_stop_and_nothing_to_practise_but_uneven_slowing_is(bar, named):
    lengths = np.full(80, 0.3)
    lengths[40:44] = bar
    found = reviewed([play(CHORDS, [column], start)[0] for column, start in enumerate(lengths.cumsum() - lengths)])
    assert (found.stops, [passage.bars for passage in found.passages]) == ([], named)


@pytest.mark.parametrize(("sign", "stops"), [("", 1), (";", 0)])
def test_a_wait_under_a_fermata_is_no_stop_and_nothing_to_practise(leafturn, demo, sign, stops):
    Path("held.krn").write_text(kern(bars=BARS[:12]).replace("2.a", f"2.a{sign}"))
    held = 1 + 7.4 * SECONDS_PER_BAR
    notes = [note for note in demo.performance.notes if note.time < 1 + 11.9 * SECONDS_PER_BAR]
    save_midi(Path("take.mid"), [note._replace(time=note.time + 3 * (note.time > held)) for note in notes])
    assert leafturn("review", "held.krn", "take.mid", "--output", "take.json")[0] == 0
    found = json.loads(Path("take.json").read_text())
    assert len(found["stops"]) == len(found["practise"]) == stops


def test_a_repeat_a_loop_in_time_and_a_break_are_no_stops():
    sheet = sheet_of(CHORDS, [(39, 0, JumpKind.REPEAT)])
    played = play(CHORDS, [*range(40), *range(80), *range(60, 90)]) + play(CHORDS, range(70, 120), 100)
    found = reviewed(played, sheet)
    assert (found.stops, found.wrong, found.passages) == ([], [], [])
    assert found.efforts[0].tempo == pytest.approx(200)


@pytest.mark.parametrize("seed", [1, 3])
def test_tempo_with_upbeats_rests_ties_and_changes_of_time(seed):
    piece = invented(seed)
    Path("piece.krn").write_text(piece.kern)
    assert np.mean(errors_of(piece, Path("piece.krn")) <= TOLERANCE) >= 0.95


def test_a_hand_that_never_plays_on_the_downbeat_has_a_tempo():
    offbeats = [chord if column % PER_BAR else [] for column, chord in enumerate(CHORDS)]
    assert reviewed(play(offbeats, range(100))).tempo[[1, 2, 9, 10]] == pytest.approx(200)


def test_a_barline_that_was_missed_makes_no_slow_bar():
    columns = SHEET.columns.copy()
    columns["bar"] -= columns["bar"] > 9
    sheet = replace(with_heads(SHEET, confidence=0.9), columns=columns, bars=np.delete(SHEET.bars, 10))
    found = reviewed(play(CHORDS, range(100)), sheet)
    assert np.isnan(found.tempo[9])
    assert found.tempo[[8, 10]] == pytest.approx(200)


@pytest.mark.parametrize("shift", [0, 3])
def test_wrong_notes_are_found_on_a_transposed_keyboard_too(shift):
    chords = [[pitch + shift for pitch in chord] for chord in slipping(60, 91, by=-2)]
    assert wrong_at(reviewed(play(chords, range(150)))) == [(60, Verdict.SLIP), (91, Verdict.SLIP)]


def test_a_wrong_key_that_is_mended_counts_and_a_grace_note_does_not():
    played = [*play(slipping(50), range(51)), [Note(15.9, CHORDS[50][-1])], *play(CHORDS, range(51, 100), 16.2)]
    played.insert(20, [Note(5.92, CHORDS[20][-1] + 1)])
    assert wrong_at(reviewed(played)) == [(50, Verdict.SLIP)]


@pytest.mark.parametrize("sign", ["ornament", "tremolo", "small"])
def test_ornaments_are_never_wrong(sign):
    assert reviewed(play(slipping(51), range(100)), with_heads(SHEET, 51, **{sign: 1})).wrong == []


def test_nor_is_a_turn_whose_sign_was_not_read():
    played = play(slipping(51), range(100))
    played[51] += [Note(15.3 + 0.07 * count, CHORDS[51][-1] + step) for count, step in enumerate((2, 1, -1), 1)]
    assert reviewed(played).wrong == []


def test_the_reader_is_doubted_where_it_was_unsure_or_the_piece_bears_the_player_out():
    phrase = CHORDS[:40]
    scan = with_heads(sheet_of(slipping(60, chords=phrase * 2 + CHORDS[40:])), confidence=0.95)
    played = play(slipping(30, 101, chords=phrase * 2 + CHORDS[40:]), range(140))
    assert wrong_at(reviewed(played, scan)) == [(30, Verdict.SLIP), (101, Verdict.SLIP)]
    assert wrong_at(reviewed(played, with_heads(scan, 101, confidence=0.5))) == [(30, Verdict.SLIP)]


def test_the_same_wrong_note_every_time_is_set_apart():
    once = reviewed(play(slipping(30), range(60)))
    twice = play(slipping(30, 40), range(60)) + play(slipping(30), range(60), 40)
    assert wrong_at(reviewed(twice)) == [(30, Verdict.RECURRING), (40, Verdict.SLIP)]
    assert wrong_at(reviewed(twice, confirmed=[once.wrong[0].head]))[0] == (30, Verdict.LEARNT)
    assert wrong_at(reviewed(play(slipping(30), range(60)), others=once.tally)) == [(30, Verdict.RECURRING)]


def test_the_summary_names_the_piece_where_a_page_has_two():
    sheet = sheet_of(CHORDS, pieces=(0, 40))
    sheet.pieces["title"][1] = "Var. I"
    _, practise, *tempos = sections_of(reviewed(play(slipping(50, 250), range(300)), sheet), {})
    assert [item.label for item in practise.items] == ["1. Var. I, bars 12–13, p. 1", "2. Bars 62–63, p. 4"]
    assert [section.heading for section in tempos] == ["Tempo: Piece 1, p. 1", "Tempo: Var. I, p. 1"]


def test_a_microphone_gets_troubled_bars_and_no_single_notes():
    found = reviewed(play(slipping(21, 60, 61, 63), range(120)), microphone=True)
    assert (found.wrong, found.troubled, found.efforts[0].slips) == ([], [60 // PER_BAR], None)
    assert [passage.bars for passage in found.passages] == [range(14, 16)]


@pytest.mark.parametrize("count", [1, 3, 200])
def test_other_music_is_refused(count):
    with pytest.raises(LeafturnError, match="Too little"):
        reviewed(play(invented_chords(count, seed=5), range(count)))


@pytest.mark.parametrize(
    ("key", "step", "printed", "played", "name"),
    [(-1, 0, 70, 71, "B♮"), (0, 0, 71, 70, "B♭"), (0, 0, 71, 72, "C"), (2, 3, 76, 77, "F♮"), (2, 3, 76, 78, "F♯")],
)
def test_a_wrong_key_is_named_in_the_key_of_the_piece(key, step, printed, played, name):
    assert played_name(with_heads(SHEET, clef=TREBLE, key=key, step=step, pitch=printed).heads[0], played) == name


def test_progress_is_by_the_week_and_passes_over_a_damaged_take():
    monday = datetime(2027, 3, 1, 9)
    takes = [Take(Path("damaged.mid"), monday, False)]
    takes[0].path.write_bytes(b"MThd")
    for day, beat, slips in ((-100, 0.3, ()), (0, 0.6, (20, 50, 70)), (6, 0.6, (30,)), (7, 0.5, ())):
        notes = performance_of(play(slipping(*slips), range(100), beat=beat)).notes
        takes.append(Take(save_midi(Path(f"{day}.mid"), notes), monday + timedelta(day), False))
    for _ in ("measured", "cached"):
        weeks = weeks_of([sitting_of("score", SHEET, take) for take in recent(takes)], 0)
        assert [(week.monday.day, week.takes, round(week.seconds)) for week in weeks] == [(1, 2, 119), (8, 1, 50)]
        assert [(round(week.tempo), round(week.slips, 2)) for week in weeks] == [(100, 1.33), (120, 0)]


def test_a_replay_keeps_the_pedal_and_cuts_breaks_short():
    track = mido.MidiTrack()
    for kind, number, value, seconds in (
        *(("note_on", 50, 70, 0), ("note_on", 50, 0, 1), ("control_change", 64, 127, 0)),
        *(("note_on", 60, 70, 0), ("note_on", 64, 70, 0), ("note_on", 60, 0, 0.5), ("note_on", 64, 0, 0)),
        *(("note_on", 60, 70, 0.5), ("note_on", 60, 0, 0.5), ("control_change", 64, 0, 0.5)),
        *(("note_on", 72, 70, 100), ("note_on", 72, 0, 1)),
    ):
        fields = dict(zip(("note", "velocity") if kind == "note_on" else ("control", "value"), (number, value)))
        track.append(mido.Message(kind, time=round(960 * seconds), **fields))
    mido.MidiFile(tracks=[track]).save("take.mid")
    replay = Replay(Take(Path("take.mid"), datetime.now(), False).read(), 1.0)
    heard = replay.performance
    assert [(round(note.time, 2), note.pitch) for note in heard.notes] == [(0.3, 60), (0.3, 64), (1.3, 60), (4.3, 72)]
    assert heard.releases == pytest.approx([1.29, 2.3, 2.3, 5.3], abs=0.002)
    assert replay.take_time(4.3) == pytest.approx(103)


def test_sound_in_blocks_is_the_same_sound():
    performance = Performance([Note(0.1, 60), Note(0.13, 67), Note(0.9, 40)], [0.5, 1.2, 1.5], 1.5)
    assert np.allclose(np.concatenate(list(synthesised_blocks(performance, 800))), synthesise(performance), atol=1e-6)


@pytest.fixture
def take(demo, tmp_path):
    """Bars 1 to 12 with two wrong notes, broken off in bar 13, and bars 5 to 8 again."""
    notes = [note for note in demo.performance.notes if note.time < 19.6]
    again = [note._replace(time=note.time + 15) for note in notes if 6.95 <= note.time < 12.9]
    for row in (20, 70):
        notes[row] = notes[row]._replace(pitch=notes[row].pitch + 1)
    save_midi(tmp_path / "take.mid", notes + again)
    return notes + again


def test_the_command_writes_a_summary_and_the_played_pages(leafturn, demo, take):
    status, output, _ = leafturn("review", demo.score, "take.mid")
    assert (status, len(open_document("take-review.pdf"))) == (0, 2)
    assert "with 2 wrong notes and 1 restart." in output
    assert leafturn("review", demo.score, "take.mid", "--method", "block", "--output", "take-review.pdf")[0] == 0


def test_the_command_spares_another_score(leafturn, demo, take):
    Image.new("L", (70, 100)).save("other.pdf")
    before = Path("other.pdf").read_bytes()
    status, _, errors = leafturn("review", demo.score, "take.mid", "--output", "other.pdf")
    assert (status, "--force" in errors, Path("other.pdf").read_bytes()) == (1, True, before)


def test_the_command_writes_json_and_stores_nothing(leafturn, demo_kern, take):
    status, output, _ = leafturn("review", demo_kern, "take.mid", "--output", "take.json")
    found = json.loads(Path("take.json").read_text())
    assert [(note["onset"], note["pitch"], note["printed"]) for note in found["wrong_notes"]] == [
        (pytest.approx(take[row].time, abs=0.002), take[row].pitch, take[row].pitch - 1) for row in (20, 70)
    ]
    assert [bar["bar"] for bar in found["bars"] if bar["passes"] == 2] == [5, 6, 7, 8]
    assert (found["pieces"][0]["beat"], found["pieces"][0]["tempo"]) == ("dotted quarter note", pytest.approx(80, 0.03))
    assert (status, "dotted quarter notes a minute" in output, Path("data").exists()) == (0, True, False)


def test_the_report_has_its_title_in_any_script(demo, demo_sheet, take):
    write_report(Path("review.pdf"), "सरगम", [], Painted(open_document(demo.score), reviewed([take], demo_sheet)))
    assert np.asarray(open_document("review.pdf").render(0, 600)).min() < 100


def test_labels_touch_neither_the_print_nor_pencil_marks_nor_each_other(demo, demo_sheet, take):
    document = open_document(demo.score)
    found = reviewed([take], demo_sheet)
    usual = Painted(document, found).markings(0).labels[-1].area
    page = np.asarray(document.render(0, LAID_OUT).convert("L"))
    corners = np.reshape(usual, (2, 2)) / page.shape[::-1]
    painted = Painted(
        document, found, [PencilMark("stroke", 0, Tool.PEN, "#000000", 0.001, 0, packed(corners), (0, 0))]
    )
    taken = page < 128
    taken[round(usual.top) : round(usual.bottom), round(usual.left) : round(usual.right)] = True
    labels = painted.markings(0).labels
    for left, top, right, bottom in (map(round, label.area) for label in labels):
        assert not taken[top:bottom, left:right].any()
        taken[top:bottom, left:right] = True
    assert len(labels) >= 13 + 2 + 1  # the bars, the wrong notes and the stop
    assert (np.asarray(painted.render(0, LAID_OUT).convert("L")) <= page).all()  # no print is painted out
