"""The figures for sound.

Onset F1 and calibration on sound that was kept out of training, the audio suite in a room, and the experiment of
Simonetta et al. (2021).
"""

import argparse
import json
import shutil
import wave
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import mir_eval
import numpy as np

from leafturn.follower import replay
from leafturn.models.transcriber.spectra import RATE
from leafturn.models.transcriber.stream import WEIGHTS
from leafturn.offline import read_performance, read_sheet
from leafturn.offline.evaluation.cases import Case, read_cases
from leafturn.offline.evaluation.runs import errors_by_method, evaluate, summary
from leafturn.offline.exports.midi import write_notes
from leafturn.offline.exports.plots import plot_errors
from leafturn.offline.performances.sound import read_sound

from ..common.report import table
from ..training.transcriber import validation, voices
from ..training.transcriber.pianos import render_midi
from .living_room import in_a_living_room
from .misaligning import Piece, misalignments, write_case

UNHEARD_PIANO = "/usr/share/sounds/sf2/TimGM6mb.sf2"  # Debian: timgm6mb-soundfont
METHODS = ("seba", "tafe", "eife")
SAME_CHORD = 0.08  # seconds
SHORTEST = 0.1


def save_wave(path: Path, sound: np.ndarray) -> Path:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((sound / np.abs(sound).max() * 20000).astype("<i2").tobytes())
    return path


def room_suite(bench: Path, folder: Path) -> None:
    (folder / "cases" / "audio").mkdir(parents=True, exist_ok=True)
    for path in sorted((bench / "cases" / "audio").glob("*.json")):
        case = json.loads(path.read_text("utf-8"))
        sound = in_a_living_room(read_sound(bench / case["performance"]), np.random.default_rng(0))
        case |= {
            "score": str((bench / case["score"]).resolve()),
            "performance": save_wave(folder / f"{path.stem}.wav", sound).name,
        }
        (folder / "cases" / "audio" / path.name).write_text(json.dumps(case))


def report_talk(work: Path, bench: Path) -> None:
    talk = read_performance(save_wave(work / "talk.wav", voices.piper_talk(voices.KEPT_OUT, 2)), live=True)
    sheets = [read_sheet(case.score) for case in read_cases(bench / "cases" / "audio", bench)]
    moves = sum(len({point["column"] for point in replay(sheet, talk)}) - 1 for sheet in sheets)
    notes = len(talk.surely_played().notes)
    print(
        f"{talk.duration:.0f} s of talk gave {notes} notes, and moved the cursor {moves} times in {len(sheets)} scores."
    )


def onset_f1(piece: Piece) -> float:
    heard = [(note.time, note.pitch) for note in read_performance(piece.sound).surely_played().notes]
    played = np.unique(piece.played[:, [0, 2]], axis=0)  # a unison is one note
    arguments = []
    for onsets, pitches in (played.T, np.array(heard).T):
        arguments += [np.c_[onsets, onsets + 1], mir_eval.util.midi_to_hz(pitches)]  # offsets are not looked at
    return mir_eval.transcription.precision_recall_f1_overlap(*arguments, offset_ratio=None)[2]


def rendered(case: Case, work: Path, seconds: float) -> Piece:
    """The start of a MIDI performance, with no pedal, so that a key's release is its sound's end."""
    midi = read_performance(case.performance)
    notes = [
        (note.time, end, note.pitch, note.velocity) for note, end in zip(midi.notes, midi.releases) if end < seconds
    ]
    write_notes(work / "rendering.mid", notes)
    sound = save_wave(work / f"{case.name}.wav", render_midi(work / "rendering.mid", UNHEARD_PIANO))
    return Piece(case.name, sound, np.array(notes)[:, :3], has_offsets=True)


def recorded(case: Case) -> Piece:
    """The truth has only onsets, so each note lasts until the next chord."""
    truth = case.truths["notes"]
    truth = np.sort(truth[~np.isnan(truth["onset"])], order="onset")
    onsets = truth["onset"]
    following = onsets[np.searchsorted(onsets, onsets + SAME_CHORD).clip(max=len(onsets) - 1)]
    played = np.c_[onsets, np.maximum(following, onsets + SHORTEST), truth["pitch"]]
    return Piece(case.name, case.performance, played, has_offsets=False)


def compared(folder: Path) -> Iterator[list[str]]:
    """For each measure of these cases, its name and a cell for each method. The curves go beside the folder."""
    results = evaluate(read_cases(folder), METHODS, jobs=2)
    plot_errors(folder.with_suffix(".png"), errors_by_method(results), by_case=True)
    cells = defaultdict(dict)
    for row in summary(results, by_case=True):
        refused = f" ({row['failed']} refused)" if row["failed"] else ""
        cells[row["measure"]][row["method"]] = f"{row['within_50ms']:.1f} / {row['within_250ms']:.1f}{refused}"
    for measure in sorted(cells, reverse=True):
        yield [measure, *(cells[measure][method] for method in METHODS)]


def report_experiment(work: Path, bench: Path, seconds: float) -> None:
    rng = np.random.default_rng(1)
    seen = misalignments(read_cases(bench / "cases" / "piano_midi", bench))
    onset_rows = []
    rows = []
    for suite in ("piano_audio", "piano_midi", "bach10"):
        cases = read_cases(bench / "cases" / suite, bench)
        pieces = [rendered(case, work, seconds) if suite == "piano_midi" else recorded(case) for case in cases]
        onset_rows.append((suite, f"{np.mean([onset_f1(piece) for piece in pieces]):.3f}"))
        for flaws in ("none", "some"):
            shutil.rmtree(folder := work / f"{suite}-{flaws}", ignore_errors=True)
            folder.mkdir(parents=True)
            for piece in pieces:
                write_case(folder, piece, seen, rng, flawed=flaws == "some")
            rows += [(suite, flaws, *cells) for cells in compared(folder)]
    table(("Sound", "Onset F1"), onset_rows)
    table(("Sound", "Missing and extra notes", "Measure", *(method.upper() for method in METHODS)), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the cases and the curves")
    parser.add_argument("--bench", type=Path, required=True, help="the benchmark's folder")
    parser.add_argument("--seconds", type=float, default=120, help="how much of each MIDI performance is rendered")
    parser.add_argument("--kept-out", type=Path, help="the transcriber's training folder, for its kept-out sound")
    options = parser.parse_args()
    bench = options.bench
    work = options.work
    if options.kept_out:
        validation.report(validation.kept_out_clips(options.kept_out), WEIGHTS)
    room_suite(bench, work / "room")
    print(f"To follow in the simulated room: judge.py live audio --root {work / 'room'}")
    report_talk(work, bench)
    report_experiment(work, bench, options.seconds)


if __name__ == "__main__":
    main()
