"""The match file, as partitura loads it."""

import re
from dataclasses import replace

import numpy as np
import pytest
from musicxml import REPEAT_END, attributes, back, key, meter, note, notes, ornament, piano, saved

from leafturn.models.performance import Note, Pedal, Performance
from leafturn.offline.exports.matchfile import write_match
from leafturn.offline.notes.align import align_notes
from leafturn.offline.notes.results import keystroke
from leafturn.offline.notes.score import read_score
from leafturn.offline.notes.unfolding import unfold

partitura = pytest.importorskip("partitura")

BARS = [
    note("Bb4", 6, attributes='id="затакт (1)"'),
    notes("Eb5 F5 G5", 6) + back(18) + note("Eb3", 18, staff=2),
    note("Cb6", first="<grace/>") + notes("Ab5 F#5 D5", 4) + note("C5", 6) + back(18) + note("Ab5", 18, voice=2),
    notes("Db5 B4 A4", 6),
    notes("G4 F4", 6) + REPEAT_END,
    note("E4", 6),
    attributes(key(0, mode="minor"), meter(2, 4)) + note("D4", more=ornament("<trill-mark/>")) + note("C4"),
    notes("B3 A3"),
]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """The alignment, its match file's text, and what partitura makes of that."""
    folder = tmp_path_factory.mktemp("match")
    score = read_score(saved(folder / "s.musicxml", piano(*BARS, signatures=key(-3) + meter(3, 8), first=0)))
    unfolded = unfold(score, [*range(5), *range(8)]).notes
    keys = sorted({(1 + 2 * note["onset"], int(note["pitch"])) for note in unfolded} | {(30.0, 100)})
    pedals = [Pedal(0.5, 64, 90), Pedal(0.7, 64, 0), Pedal(2.0, 67, 127)]
    performance = Performance([Note(*key) for key in keys], [time + 0.1 for time, _ in keys], 31, pedals=pedals)
    alignment = align_notes(score, performance)
    trilled = next(note for note in alignment.notes if note["pitch"] == 62)
    turn = keystroke(performance, len(keys) - 1) | {"id": trilled["id"], "pass": 1, "attempt": 1, "kind": "trill"}
    alignment = replace(alignment, ornaments=[turn], extra=[])
    write_match(folder / "a.match", alignment)
    return (
        alignment,
        (folder / "a.match").read_text("utf-8"),
        partitura.load_match(folder / "a.match", create_score=True),
    )


def test_signatures_bars_and_the_upbeat(written):
    _, text, (*_, score) = written
    assert [line for line in text.splitlines() if line.startswith("scoreprop")] == [
        "scoreprop(keySignature,Eb,0:3,0,-1.0000).",
        "scoreprop(timeSignature,3/8,0:3,0,-1.0000).",
        "scoreprop(keySignature,Am,9:1,0,24.0000).",
        "scoreprop(timeSignature,2/4,9:1,0,24.0000).",
    ]
    assert "snote(затакт%20%281%29-2,[B,b],4,4:3,0,1/8,11.0000,12.0000,[v1,staff1])" in text
    assert [(each.beats, each.beat_type) for each in score[0].time_sigs] == [(3, 8), (2, 4)]


def test_the_score_comes_back_whole(written):
    alignment, _, (*_, score) = written
    ours = alignment.score.notes
    ours = ours[np.lexsort((ours["voice"], ours["pitch"], ours["beat"]))]
    theirs = score[0].note_array(include_staff=True, include_pitch_spelling=True, include_grace_notes=True)
    theirs = np.sort(theirs, order=["onset_div", "pitch", "voice"])
    for name, own in {
        "pitch": "pitch",
        "alter": "alter",
        "voice": "voice",
        "staff": "staff",
        "is_grace": "grace",
    }.items():
        assert theirs[name].tolist() == ours[own].tolist()
    assert theirs["onset_quarter"] == pytest.approx(ours["beat"] - 0.5, abs=1e-4)
    assert theirs["duration_quarter"] == pytest.approx(ours["beats"], abs=1e-4)


def test_each_keystroke_is_there_once_with_the_pedals(written):
    alignment, text, (performance, pairs, _) = written
    played = sorted(performance[0].notes, key=lambda note: int(note["id"][1:]))  # partitura leaves ornaments out
    assert [note["midi_pitch"] for note in played] == [note.pitch for note in alignment.performance.notes[:-1]]
    assert [
        (each["time"], each["number"], each["value"]) for each in performance[0].controls
    ] == alignment.performance.pedals
    assert [pair["type"] for pair in pairs if pair["label"] == "ornament"] == [["trill"]]
    assert f"[trill])-note(n{len(played)},100,60000,60200," in text


def test_it_agrees_with_the_json_about_unisons(written):
    alignment, text, (_, pairs, _) = written
    shared = [f"{note['id']}-{note['pass']}" for note in alignment.notes if "unison" in note]
    assert [pair["score_id"] for pair in pairs if pair["label"] == "deletion"] == shared
    assert text.count("voice_overlap") == len(shared) == 2


def test_a_trill_from_above_keeps_its_key_and_that_of_a_retake_is_an_insertion(written, tmp_path):
    alignment, *_ = written
    trill = alignment.ornaments[0]
    rows = [note | {"played_pitch": 64} if note["id"] == trill["id"] else note for note in alignment.notes]
    write_match(tmp_path / "a.match", replace(alignment, notes=rows, ornaments=[trill | {"pass": 3, "attempt": 2}]))
    text = (tmp_path / "a.match").read_text("utf-8")
    assert re.search(r"\[D,n\],4,.*trill-mark\]\)-note\(n\d+,64,", text)
    assert re.search(r"insertion-note\(n\d+,100,", text)
