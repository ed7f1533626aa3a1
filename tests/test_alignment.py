import csv
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from music import invented_chords, performance_of, play, sheet_of

from leafturn.offline import LeafturnError, WrongPieceError, align, open_document, read_sheet
from leafturn.offline.alignment.dtw import block_dtw
from leafturn.offline.evaluation.cases import read_cases

CHORDS = invented_chords(300)
SHEET = sheet_of(CHORDS)


def textbook_dtw(costs):
    totals = {(0, 0): (costs[0, 0], [(0, 0)])}
    for row, column in np.ndindex(costs.shape):
        for down, across, weight in ((1, 1, 2), (1, 2, 3), (2, 1, 3)):
            if before := totals.get((row - down, column - across)):
                way = (before[0] + weight * costs[row, column], [*before[1], (row, column)])
                totals[row, column] = min(way, totals.get((row, column), way))
    return totals.get((costs.shape[0] - 1, costs.shape[1] - 1))


@given(st.integers(1, 25), st.integers(1, 25), st.integers(1, 5), st.integers(0, 10**6))
def test_block_dtw_agrees_with_the_textbook(rows, columns, blocks, seed):
    costs = np.random.default_rng(seed).normal(size=(rows, columns))
    if expected := textbook_dtw(costs):
        total, path = block_dtw(np.array_split(costs, blocks), costs.shape)
        assert total == pytest.approx(expected[0])
        assert list(map(tuple, path)) == expected[1]
    else:
        with pytest.raises(ValueError, match="No path"):
            block_dtw([costs], costs.shape)


def test_an_excerpt_with_restarts_is_right_from_each_first_chord():
    order = [*range(100, 150), *range(132, 170), *range(20, 60)]
    assert [point["column"] for point in align(SHEET, performance_of(play(CHORDS, order))).path] == order


def test_another_piece_is_refused_and_a_stray_passage_is_unsure():
    other = play(invented_chords(300, seed=3), range(300), 30)
    with pytest.raises(WrongPieceError):
        align(SHEET, performance_of(other))
    confidences = [p["confidence"] for p in align(SHEET, performance_of(play(CHORDS, range(100)) + other[:80])).path]
    assert min(confidences[:85]) > 0.9
    assert max(confidences[-60:]) < 0.5


def test_chords_that_are_repeated_under_an_unread_stroke_still_fit():
    order = [column for column in range(120) for _ in range(3 if 40 <= column < 80 else 1)]
    found = align(SHEET, performance_of(play(CHORDS, order)))
    assert ([point["column"] for point in found.path], found.failures) == (order, [])


@pytest.mark.parametrize(
    ("method", "least", "most"), [("block", 0, 0.02), ("block-pixels", 0, 0.2), ("linear", 0.03, 1)]
)
def test_the_papers_methods(demo, demo_sheet, method, least, most):
    truth = align(demo_sheet, demo.performance).along
    places = align(demo_sheet, demo.performance, method=method, document=open_document(demo.score)).along
    assert least <= np.median(np.abs(places - truth)) < most  # in lines


def test_align_writes_json_csv_labels_and_plots(leafturn, demo, demo_midi, tmp_path):
    outputs = [word for name in ("a.json", "a.csv", "a.txt") for word in ("--output", name)]
    assert leafturn("align", demo.score, demo_midi, *outputs, "--plot", "a.pdf") == (0, "", "")
    path = json.loads((tmp_path / "a.json").read_text())["path"]
    assert len(path) == len({round(note.time, 3) for note in demo.performance.notes})
    assert [float(row["x"]) for row in csv.DictReader((tmp_path / "a.csv").read_text().splitlines())] == [
        p["x"] for p in path
    ]
    labels = [line.split("\t") for line in (tmp_path / "a.txt").read_text().splitlines()]
    assert [name for *_, name in labels] == [f"bar {number}" for number in range(1, 58)]
    assert float(labels[4][0]) == pytest.approx(7, abs=0.01)
    assert len(open_document(tmp_path / "a.pdf")) == 1 + len(open_document(demo.score))
    assert "100% placed" in leafturn("align", demo.score, demo_midi, "--plot", "a.png")[1]


def test_evaluate_compares_methods_and_counts_a_failure(leafturn, demo, demo_midi, tmp_path):
    sheet, path = read_sheet(demo.score), align(read_sheet(demo.score), demo.performance).path
    systems = [{key: strip[key].item() for key in ("page", "top", "bottom", "left", "right")} for strip in sheet.strips]
    beats = [
        {"time": p["time"] + 0.07, "system": int(sheet.columns["strip"][p["column"]]), "x": p["x"]} for p in path[::9]
    ]
    (tmp_path / "cases").mkdir()
    for name, performance in (("good", demo_midi), ("broken", tmp_path / "gone.mid")):
        case = {"score": str(demo.score), "performance": str(performance), "systems": systems, "beats": beats}
        (tmp_path / "cases" / f"{name}.json").write_text(json.dumps(case), "utf-8-sig")
    status, table, errors = leafturn(
        "evaluate",
        "cases",
        "--methods",
        "default",
        "live",
        "linear",
        "--jobs",
        "2",
        "--output",
        "e.json",
        "--plot",
        "e.png",
    )
    assert status == 0
    assert "broken failed with live" in errors
    assert len(table.splitlines()) == 4
    default, live, linear = json.loads((tmp_path / "e.json").read_text())["summary"]
    for row in (default, live):
        assert (row["failed"], row["within_50ms"], row["within_100ms"]) == (1, 0, 50)
    assert linear["within_100ms"] < 20


NOTE = {"pitch": 60, "score_onset": 0, "onset": 1}
IN_PIXELS = {"page": 0, "top": 200, "bottom": 400, "left": 90, "right": 1500}


@pytest.mark.parametrize(
    ("truth", "cause"),
    [
        ({"notes": [NOTE | {"pitch": True}]}, "entry 1 of 'notes' needs a number for 'pitch'"),
        ({"notes": [NOTE, NOTE | {"score_onset": float("nan")}]}, "entry 2 of 'notes' needs a number"),
        ({"notes": [NOTE | {"onset": None}]}, "none of its 'notes' has an 'onset'"),
        ({"beats": [{"time": 1, "system": 0, "x": 0.5}], "systems": [IN_PIXELS]}, "fractions of the page"),
    ],
)
def test_truth_that_would_give_nonsense_is_refused(tmp_path, truth, cause):
    (tmp_path / "A.JSON").write_text(json.dumps({"score": "a", "performance": "b"} | truth), "utf-16")
    with pytest.raises(LeafturnError, match=cause):
        read_cases(tmp_path)


@pytest.mark.parametrize("length", [24, 32, 40])
def test_the_lead_in_to_a_second_printing_outweighs_a_head_that_is_misread_there(length):
    printed = [*CHORDS[:200], *CHORDS[100 : 100 + length], *CHORDS[200 + length :]]
    read = [list(chord) for chord in printed]
    read[197 + length][-1] += 2
    played = play(printed, range(16)) + play(printed, range(197, 200 + length), start=8)
    path = align(sheet_of(read), performance_of(played)).path
    assert [point["column"] for point in path[-length:]] == list(range(200, 200 + length))
