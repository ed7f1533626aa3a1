"""Note-by-note alignment to symbolic scores."""

import json

import numpy as np
import pytest
from music import bar, invented_chords, mei, notes, performance_of, play, save_midi, save_sound, some_bar

from leafturn.offline import Note, WrongPieceError, read_performance
from leafturn.offline.exports.tables import write_csv
from leafturn.offline.notes.align import align_notes
from leafturn.offline.notes.recording import Recording
from leafturn.offline.notes.score import read_score_notes
from leafturn.offline.notes.warping import multiscale

CHORDS = invented_chords(120)
WRITTEN = [Note(0.5 * index, pitch) for index, chord in enumerate(CHORDS) for pitch in chord]


@pytest.fixture
def score(tmp_path):
    return save_midi(tmp_path / "score.mid", WRITTEN)


@pytest.fixture
def flawed(tmp_path):
    played = [note for chord in play(CHORDS, range(120), 2) for note in chord]
    played[50] = played[50]._replace(pitch=played[50].pitch + 1)
    del played[100]
    return save_midi(tmp_path / "played.mid", [*played, Note(30.1, 100)])


def test_missing_wrong_and_extra_notes(score, flawed):
    found = align_notes(score, flawed)
    assert found.method == "matcher"
    assert {i: note["status"] for i, note in enumerate(found.notes) if note["status"] != "matched"} == {
        50: "wrong",
        100: "missing",
    }
    assert [(note["onset"], note["pitch"]) for note in found.extra] == [(30.1, 100)]
    for note in found.notes[:100]:
        assert note["onset"] == pytest.approx(2 + 0.6 * note["score_onset"], abs=0.006)


def test_a_trill_does_not_derail_its_neighbours(score, tmp_path):
    played = play(CHORDS, range(41)) + play(CHORDS, range(41, 120), 13.5)
    trill = [Note(12.08 + 0.07 * turn, CHORDS[40][-1] + 2 * (turn % 2 == 0)) for turn in range(18)]
    found = align_notes(score, save_midi(tmp_path / "trill.mid", [*sum(played, []), *trill]))  # noqa: RUF017
    assert [note["onset"] for note in found.notes] == pytest.approx(
        [note.time for chord in played for note in chord], abs=0.001
    )
    assert (len(found.extra), [note["kind"] for note in found.ornaments]) == (0, ["trill"] * 18)


@pytest.mark.parametrize("times", [1, 2])
def test_repeats_are_unfolded_as_they_were_played(tmp_path, times):
    bars = [*map(some_bar, range(5)), some_bar(5, right="rptend"), *map(some_bar, range(6, 12))]
    (tmp_path / "s.mei").write_text(mei(bars))
    written = read_score_notes(tmp_path / "s.mei").notes
    order = [*written[:48].tolist() * times, *written[48:].tolist()]
    played = [Note(0.4 * (index // 2), row[0]) for index, row in enumerate(order)]
    found = align_notes(tmp_path / "s.mei", save_midi(tmp_path / "p.mid", played))
    assert [(n["pitch"], n["score_onset"], n["status"]) for n in found.notes] == [
        (row[0], row[1], "matched") for row in order
    ]
    assert [point["bar"] for point in found.path[::4]] == [*range(1, 7)] * times + [*range(7, 13)]


def test_mei_that_gives_only_what_is_printed(tmp_path):
    (tmp_path / "s.mei").write_text(mei([bar(notes("f5 g5s g5 f5n"), notes("c3", 1))], key="2s"))
    assert read_score_notes(tmp_path / "s.mei").notes["pitch"].tolist() == [49, 78, 80, 80, 77]


def test_tied_notes_are_one_note(tmp_path):
    first, second = (f'<note xml:id="{name}" dur="1" pname="e" oct="5"/>' for name in "ab")
    tie = '<tie startid="#a" endid="#b"/>'
    (tmp_path / "s.mei").write_text(mei([bar(first, notes("c3", 1), more=tie), bar(second, notes("d3", 1))]))
    assert read_score_notes(tmp_path / "s.mei").notes[["pitch", "beat", "beats"]].tolist() == [
        (48, 0, 4),
        (76, 0, 8),
        (50, 4, 4),
    ]


@pytest.mark.parametrize(("method", "tolerance"), [("seba", 0.05), ("tafe", 0.05), ("eife", 0.025)])
def test_the_three_methods_on_sound(demo, demo_kern, demo_wave, method, tolerance):
    found = align_notes(demo_kern, demo_wave, method=method)
    errors = [
        abs((note["onset"] or -9) - true.time) for note, true in zip(found.notes, demo.performance.notes, strict=True)
    ]
    assert np.mean(np.array(errors) < tolerance) > 0.9


def bowed(path, chords):
    time = np.arange(int(0.6 * 16000)) / 16000
    phase, swell = time + 0.0004 * np.sin(2 * np.pi * 5.5 * time), np.minimum(time / 0.1, 1) * (1 + time)
    sounds = [
        sum(np.sin(2 * np.pi * 440 * 2 ** ((pitch - 69) / 12) * n * phase) / n for pitch in chord for n in (1, 2, 3))
        * swell
        for chord in chords
    ]
    return save_sound(path, np.concatenate(sounds))


def test_the_default_is_eife_for_a_piano_and_seba_for_instruments_that_sustain(demo_kern, demo_wave, score, tmp_path):
    assert align_notes(demo_kern, demo_wave).method == "eife"
    found = align_notes(score, bowed(tmp_path / "strings.wav", CHORDS))
    assert found.method == "seba"
    assert np.median([abs(note["onset"] - 1.2 * note["score_onset"]) for note in found.notes]) < 0.05


@pytest.mark.parametrize("method", ["eife", "tafe"])
def test_other_instruments_are_known_by_their_sound_where_the_transcriber_fails(tmp_path, monkeypatch, method):
    other = invented_chords(30, seed=9)
    mistaken = [chord if index % 3 == 2 else other[index] for index, chord in enumerate(CHORDS[:30])]
    heard = performance_of(
        [[note._replace(certainty=0.8) for note in chord] for chord in play(mistaken, range(30), beat=0.6)]
    )
    monkeypatch.setattr(Recording, "heard", heard)
    score = save_midi(tmp_path / "score.mid", [note for note in WRITTEN if note.time < 15])
    with pytest.raises(WrongPieceError):
        align_notes(score, heard)
    found = align_notes(score, bowed(tmp_path / "strings.wav", CHORDS[:30]), method=method)
    assert np.median([abs((note["onset"] or -9) - 1.2 * note["score_onset"]) for note in found.notes]) < 0.1
    with pytest.raises(WrongPieceError):
        align_notes(score, bowed(tmp_path / "other.wav", other), method=method)


def test_silence_is_refused(score, tmp_path):
    with pytest.raises(WrongPieceError):
        align_notes(score, save_sound(tmp_path / "silence.wav", np.zeros(48000)))


def test_another_transcribers_notes_can_be_given(demo, demo_kern, demo_wave, tmp_path):
    theirs = save_midi(
        tmp_path / "theirs.mid", [note._replace(time=note.time + 0.011) for note in demo.performance.notes]
    )
    found = align_notes(demo_kern, demo_wave, transcription=theirs)
    assert [note["onset"] for note in found.notes] == pytest.approx(
        [n.time + 0.011 for n in demo.performance.notes], abs=0.001
    )


@pytest.mark.parametrize("method", ["matcher", "seba", "tafe"])
def test_another_piece_is_refused(score, demo_midi, method):
    with pytest.raises(WrongPieceError):
        align_notes(score, demo_midi, method=method)


def test_multiscale_dtw_finds_the_path_of_the_full_search(monkeypatch):
    rng = np.random.default_rng(0)
    first = np.repeat(rng.random((100, 16)) ** 4, 12, 0) + 0.02 * rng.random((1200, 16))
    second = first[np.sort(rng.integers(0, 1200, 1000))]
    whole = multiscale.multiscale_dtw(first, second, 12)
    monkeypatch.setattr(multiscale, "WHOLE", 100**2)
    assert np.array_equal(multiscale.multiscale_dtw(first, second, 12), whole)


def test_an_id_stays_text_in_a_table(tmp_path):
    write_csv(tmp_path / "a.csv", [{"id": "=1+1", "onset": -1}])
    assert (tmp_path / "a.csv").read_text().splitlines() == ["id,onset", "'=1+1,-1"]


def test_every_output(leafturn, score, flawed, tmp_path):
    partitura = pytest.importorskip("partitura")
    outputs = [word for name in ("a.json", "a.csv", "a.mid", "a.match") for word in ("--output", name)]
    assert leafturn("align", score, flawed, *outputs, "--plot", "a.png") == (0, "", "")
    listed = json.loads((tmp_path / "a.json").read_text())["notes"]
    assert len((tmp_path / "a.csv").read_text().splitlines()) == 1 + len(listed) + 1
    retimed = read_performance(tmp_path / "a.mid").notes
    assert [note.pitch for note in retimed] == [note["pitch"] for note in listed if note["status"] != "missing"]
    played, pairs, written = partitura.load_match(str(tmp_path / "a.match"), create_score=True)
    labels = [pair["label"] for pair in pairs]
    assert [labels.count(label) for label in ("match", "deletion", "insertion")] == [len(listed) - 2, 2, 2]
    assert len(played.note_array()) == len(written.note_array()) == len(listed)
