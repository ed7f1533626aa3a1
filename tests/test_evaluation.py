"""Evaluating against truth as datasets publish it."""

import json
from pathlib import Path

import pytest
from minuet import LAST_BAR, LAST_REPEATED, played_through, time_of, write_minuet
from music import save_midi

from leafturn import LeafturnError, evaluate, read_cases, summary
from leafturn.offline.evaluation.published import read_annotations, read_match

PLAYED = played_through()
NOTES = [played.note for played in PLAYED]
HEADER = "info(midiClockUnits,480).\ninfo(midiClockRate,500000).\n"
SNOTE = "[C,n],4,1:1,0,1/8,0.0,1.0,[]"


def write(name, text, encoding="utf-8"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding)
    return Path(name)


def write_truth(name, played=PLAYED, header=""):
    lines = [
        f"snote({written.id}-{turn},{SNOTE})-note(n{k},{note.pitch},{round(960 * note.time)},99000,64,0,0).\n"
        for k, (written, turn, note) in enumerate(played)
    ]
    return write(name, "info(matchFileVersion,1.0.0).\n" + header + HEADER + "".join(lines))


def write_beats(name):
    bars = range(1, LAST_REPEATED + LAST_BAR + 1)
    beats = [(time_of(bar, eighth), label) for bar in bars for eighth, label in ((0, "db,6/8,0"), (3, "b"))]
    return write(name, "".join(f"{time}\t{time}\t{label}\n" for time, label in beats))


def write_take(name, notes=NOTES):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    return save_midi(Path(name), notes)


def figures(folder, method="default", *names):
    rows = summary(evaluate(read_cases(folder), [method]))
    return {row["measure"]: tuple(row[name] for name in names or ("precision", "recall", "f")) for row in rows}


@pytest.mark.parametrize(
    "line",
    [
        f"snote(n7,{SNOTE})-note(1,[c,#],4,960.00,1440.00,50).",
        f"snote(n7,{SNOTE})-note(n1,[D,b],4,960,1440,2000,50).",
        f"snote(n7,{SNOTE})-note(n1,[B,x],3,960,1440,2000,50).",
        f"snote(n7,{SNOTE})-note(n1,61,960,1440,50,1,0).",
        "virtualSnote(n7,[])-note(n1,61,960,1440,50,1,0).",
    ],
)
def test_every_version_of_a_match_file(line):
    others = [
        "info(composer,Fr\xe9d\xe9ric).",
        f"snote(n8,{SNOTE})-deletion.",
        f"snote(n9,{SNOTE})-no_played_note.",
        f"snote(n10,{SNOTE})-virtualPnote(n1,[]).",
        "hammer_bounce-note(2,[e,n],4,1920,1930,1930,3).",
        "ornament(n7,[trill])-note(n3,63,2880,2900,40,0,0).",
        "sustain(779,59).",
    ]
    match = read_match(write("a.match", HEADER + "\r\n".join([line, *others]), "latin-1"))
    assert match.pairs.tolist() == [(("n7",), 61, 1.0)]
    assert [note[:3] for note in match.performance.notes] == [(1.0, 61, 50), (2.0, 64, 3), (3.0, 63, 40)]
    assert match.performance.releases[0] == 1.5


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_annotations_as_a_spreadsheet_saves_them(encoding):
    path = write("a.txt", '1,5\t1,5\t"db,4/4,-2"\n\n2\t2\tbR\t\n', encoding)
    assert read_annotations(path).tolist() == [(1.5, True), (2.0, False)]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.match", f"{HEADER}snote(n7,{SNOTE})-note(n1,61,96", "line 3 is cut off"),
        ("a.match", "<html>Not found</html>", "no match file"),
        ("a_annotations.txt", "1\t1\tdb\n2\t2\tverse\n", "line 2 must hold"),
    ],
)
def test_damaged_truth_is_named(name, text, cause):
    write_minuet(Path("a.musicxml"))
    with pytest.raises(LeafturnError, match=f"{name}.*{cause}"):
        read_cases(write(name, text))


def test_datasets_as_they_are_laid_out():
    for piece in ("asap/Haydn/1", "asap/Haydn/2"):
        write_minuet(Path(piece, "xml_score.musicxml"))
        for name in ("Lee01", "midi_score"):
            write_take(f"{piece}/{name}.mid")
            write_beats(f"{piece}/{name}_annotations.txt")
    write_truth("asap/Haydn/2/Lee01.match")
    write("asap/asap_annotations.json", '{"Haydn/1/Lee01.mid": {}}')
    assert [(case.name, case.score.parent.name, list(case.truths)) for case in read_cases("asap")] == [
        ("1/Lee01", "1", ["annotations"]),
        ("2/Lee01", "2", ["pairs", "annotations"]),
    ]
    assert figures("asap") == dict.fromkeys(("beat_times", "downbeats", "pairs"), (100, 100, 100))

    write_minuet(Path("corpus/scores/Minuet.musicxml"), first_id=40)
    edition = write_minuet(Path("corpus/scores_edited/Minuet.musicxml"))
    take = write_take("corpus/midi/Minuet_p01.mid")
    write_truth("corpus/match/Minuet_p01.match")
    alone = write_truth("corpus/match/other.match", header="info(scoreFileName,'C:\\old\\Minuet.scr').\n")
    cases = read_cases("corpus/match", root="corpus")
    assert [(case.score, case.performance) for case in cases] == [(edition, take), (edition, alone)]
    assert figures("corpus") == {"pairs": (100, 100, 100)}
    with pytest.raises(LeafturnError, match="--root"):
        read_cases("corpus/match")


def test_precision_and_recall_count_each_their_own_faults():
    write_minuet(Path("a.musicxml"))
    write_take("a.mid", NOTES[2:])
    write_truth("a.match", PLAYED[:-10])
    hits = len(PLAYED) - 12
    expected = (hits / (hits + 10), hits / (hits + 2), 2 * hits / (2 * hits + 12))
    assert figures(".")["pairs"] == pytest.approx([100 * share for share in expected], abs=0.01)


@pytest.mark.parametrize(("first_id", "delay", "cause"), [(2, 0, "ids name such a note"), (1, 0.1, "at their times")])
def test_truth_for_other_files_is_no_bad_alignment(first_id, delay, cause):
    write_minuet(Path("a.musicxml"), first_id=first_id)
    write_take("a.mid", [note._replace(time=note.time + delay) for note in NOTES])
    (result,) = evaluate(read_cases(write_truth("a.match")))
    assert cause in result.failure


def test_live_on_symbolic_scores():
    write_minuet(Path("stated/a.musicxml"))
    write_take("stated/a.mid")
    write_truth("stated/a.match")
    write_beats("stated/a_annotations.txt")
    write_take("midi/score.mid", [note._replace(time=2 * note.time) for note in NOTES])
    truth = [{"pitch": note.pitch, "score_onset": 2 * note.time, "onset": note.time} for note in NOTES]
    write("midi/a.json", json.dumps({"score": "score.mid", "performance": "../stated/a.mid", "notes": truth}))
    found = figures("stated", "live", "within_20ms") | figures("midi", "live", "within_20ms")
    assert found.keys() == {"pairs", "beat_times", "downbeats", "onsets"}
    assert min(found.values()) > (90,)


@pytest.mark.parametrize("in_json", [False, True])
def test_our_own_results_are_no_cases(leafturn, in_json):
    write_minuet(Path("a.musicxml"))
    write_take("a.mid")
    write_truth("a.match")
    if in_json:
        write("case.json", json.dumps({"score": "a.musicxml", "performance": "a.mid", "match": "a.match"}))
    first = leafturn("evaluate", ".", "--jobs", 1, "--output", "results.json")
    assert first[1].split()[-3:] == ["100.0"] * 3
    assert leafturn("align", "a.musicxml", "a.mid", "--output", "ours.match", "--output", "ours.json")[0] == 0
    assert leafturn("evaluate", ".", "--jobs", 1, "--output", "results.json") == first
