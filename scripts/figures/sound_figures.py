"""The figures for sound.

Onset F1 and calibration on sound that was kept out of training, the audio suite in a room, and the experiment of
Simonetta et al. (2021).
"""

import argparse
import json
import shutil
import wave
from pathlib import Path

import mir_eval
import numpy as np
from scipy import signal

from leafturn.follower import replay
from leafturn.models.transcriber.spectra import RATE
from leafturn.models.transcriber.stream import WEIGHTS
from leafturn.offline import read_performance, read_sheet
from leafturn.offline.evaluation.cases import Case, read_cases
from leafturn.offline.evaluation.runs import errors_by_method, evaluate, summary
from leafturn.offline.exports.midi import write_notes
from leafturn.offline.exports.plots import plot_errors
from leafturn.offline.notes.align import align_notes
from leafturn.offline.performances.sound import read_sound

from ..common.report import table
from ..training.transcriber import validation, voices
from ..training.transcriber.pianos import render_midi

UNHEARD_PIANO = "/usr/share/sounds/sf2/TimGM6mb.sf2"  # Debian: timgm6mb-soundfont
METHODS = ("seba", "tafe", "eife")
PHRASE = 30.0  # seconds: misalignment is measured within stretches of this length

Notes = np.ndarray  # rows of onset, offset and pitch


def save_wave(path: Path, sound: np.ndarray) -> Path:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((sound / np.abs(sound).max() * 20000).astype("<i2").tobytes())
    return path


def in_a_living_room(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A 5 by 4 by 2.6 m room by the method of images, and a laptop's microphone. Training used neither."""
    size, piano, laptop = np.array([5, 4, 2.6]), np.array([1.1, 0.8, 0.9]), np.array([2.6, 2.1, 0.8])
    orders = np.stack(np.meshgrid(*[np.arange(-45, 46)] * 3), -1).reshape(-1, 3)
    distances = np.linalg.norm(orders * size + np.where(orders % 2, size - piano, piano) - laptop, axis=1)
    strengths = (-0.91) ** np.abs(orders).sum(1) / distances
    echoes = np.bincount(((distances - distances.min()) / 343 * RATE).astype(int), strengths)[: RATE // 2]
    sound = signal.sosfilt(
        signal.butter(2, (220, 6000), "bandpass", fs=RATE, output="sos"), signal.oaconvolve(sound, echoes)
    )
    sound = sound + 1.5 * signal.lfilter(*signal.iirpeak(2800, 3, RATE), sound)
    fan = signal.lfilter([1], [1, -0.9], rng.standard_normal(len(sound)))
    return np.tanh((sound / sound.std() + 0.05 * fan / fan.std()) / 6)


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


def misalignments(cases: list[Case]) -> list[tuple[np.ndarray, np.ndarray]]:
    """For stretches of real performances: onset shifts and duration ratios against the stretched score."""
    found = []
    for case in cases:
        notes = [note for note in align_notes(case.score, case.performance).notes if note["status"] == "matched"]
        written, length, onset, offset = np.array([(n["beat"], n["beats"], n["onset"], n["offset"]) for n in notes]).T
        for rows in (np.flatnonzero((onset // PHRASE == part) & (length > 0)) for part in np.unique(onset // PHRASE)):
            if len(rows) > 30:
                pace = np.ptp(onset[rows]) / np.ptp(written[rows])
                shifts = (written[rows] - written[rows].min()) * pace + onset[rows].min() - onset[rows]
                found.append((shifts, length[rows] * pace / np.maximum(offset[rows] - onset[rows], 0.03)))
    return found


def misaligned(played: Notes, seen: list[tuple[np.ndarray, np.ndarray]], rng: np.random.Generator) -> Notes:
    """Draw standardised values, a mean and a spread from histograms, and cluster the onsets into chords."""
    drawn = []
    for values in zip(*seen):
        standard = np.concatenate([(part - part.mean()) / part.std() for part in values])
        mean, spread = (rng.choice([measure(part) for part in values]) for measure in (np.mean, np.std))
        drawn.append(rng.choice(standard, len(played)) * spread + mean)
    # Shifts drawn one by one would shuffle the notes, which no score does. They give the times, and the order is kept.
    onsets = np.sort(played[:, 0] + drawn[0])
    chords = np.cumsum(np.diff(onsets, prepend=onsets[0]) > rng.uniform(0.03, 0.07))
    onsets = (np.bincount(chords, onsets) / np.bincount(chords))[chords] - onsets[0]
    return np.stack([onsets, onsets + (played[:, 1] - played[:, 0]) * drawn[1].clip(0.3, 3), played[:, 2]], 1)


def runs(count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Which notes are missing and which extra: 10 to 50% in all, in runs."""
    kinds = np.zeros(count, int)
    wanted = rng.uniform(0.1, 0.5) * count
    missing_share = rng.uniform(0.25, 0.75)
    while np.count_nonzero(kinds) < wanted:
        start = rng.integers(count)
        kinds[start : start + rng.integers(1, 13)] = 1 if rng.random() < missing_share else 2
    return kinds == 1, kinds == 2


def write_case(
    folder: Path,
    name: str,
    sound: Path,
    played: Notes,
    score: Notes,
    flawed: bool,
    offsets: bool,
    rng: np.random.Generator,
) -> None:
    """Extra notes are taken out of the score. In place of missing ones it gains notes that were never played."""
    folder.mkdir(parents=True, exist_ok=True)
    missing, extra = runs(len(score), rng) if flawed else (np.zeros(len(score), bool),) * 2
    unplayed = score[missing] + np.outer(rng.choice([-5, -4, -3, 3, 4, 5], missing.sum()), [0, 0, 1])
    write_notes(folder / f"{name}.mid", [(on, off, int(pitch), 64) for on, off, pitch in (*score[~extra], *unplayed)])
    truth = [
        {"pitch": pitch, "score_onset": written[0], "onset": onset, "offset": offset if offsets else None}
        for (onset, offset, pitch), written in zip(played[~extra].tolist(), score[~extra])
    ]
    (folder / f"{name}.json").write_text(
        json.dumps({"score": f"{name}.mid", "performance": str(sound.resolve()), "notes": truth})
    )


def onset_f1(sound: Path, played: Notes) -> float:
    heard = np.array([(note.time, note.time + 1, note.pitch) for note in read_performance(sound).surely_played().notes])
    played = np.unique(played[:, [0, 0, 2]] + (0, 1, 0), axis=0)
    sides = [side for notes in (played, heard) for side in (notes[:, :2], mir_eval.util.midi_to_hz(notes[:, 2]))]
    return mir_eval.transcription.precision_recall_f1_overlap(*sides, offset_ratio=None)[2]


def performances(bench: Path, suite: str, work: Path, seconds: float) -> dict[str, tuple[Path, Notes]]:
    found = {}
    for case in read_cases(bench / "cases" / suite, bench):
        if suite == "piano_midi":
            midi = read_performance(case.performance)
            notes = [
                (note.time, end, note.pitch, note.velocity)
                for note, end in zip(midi.notes, midi.releases)
                if end < seconds
            ]
            write_notes(work / "rendering.mid", notes)  # with no pedal, so that a key's release is its sound's end
            sound = save_wave(work / f"{case.name}.wav", render_midi(work / "rendering.mid", UNHEARD_PIANO))
            found[case.name] = sound, np.array(notes)[:, :3]
        else:
            truth = np.sort(case.truths["notes"][~np.isnan(case.truths["notes"]["onset"])], order="onset")
            following = truth["onset"][np.searchsorted(truth["onset"], truth["onset"] + 0.08).clip(max=len(truth) - 1)]
            found[case.name] = (
                case.performance,
                np.stack([truth["onset"], np.maximum(following, truth["onset"] + 0.1), truth["pitch"]], 1),
            )
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the cases and the curves")
    parser.add_argument("--bench", type=Path, required=True, help="the benchmark's folder")
    parser.add_argument("--seconds", type=float, default=120, help="how much of each MIDI performance is rendered")
    parser.add_argument("--kept-out", type=Path, help="the transcriber's training folder, for its kept-out sound")
    options = parser.parse_args()
    bench = options.bench
    work = options.work
    rng = np.random.default_rng(1)
    if options.kept_out:
        validation.report(validation.kept_out_clips(options.kept_out), WEIGHTS)
    room_suite(bench, work / "room")
    print(f"To follow in the simulated room: judge.py live audio --root {work / 'room'}")
    report_talk(work, bench)
    seen, rows, scores = misalignments(read_cases(bench / "cases" / "piano_midi", bench)), [], []
    for suite in ("piano_audio", "piano_midi", "bach10"):
        pieces = performances(bench, suite, work, options.seconds)
        scores.append((suite, f"{np.mean([onset_f1(*piece) for piece in pieces.values()]):.3f}"))
        for flaws in ("none", "some"):
            shutil.rmtree(folder := work / f"{suite}-{flaws}", ignore_errors=True)
            for name, (sound, played) in pieces.items():
                write_case(
                    folder,
                    name,
                    sound,
                    played,
                    misaligned(played, seen, rng),
                    flaws == "some",
                    suite == "piano_midi",
                    rng,
                )
            results = evaluate(read_cases(folder), METHODS, jobs=2)
            plot_errors(work / f"{suite}-{flaws}.png", errors_by_method(results), by_case=True)
            figures = {(row["measure"], row["method"]): row for row in summary(results, by_case=True)}
            for measure in dict.fromkeys(measure for measure, _ in sorted(figures, reverse=True)):
                cells = [figures[measure, method] for method in METHODS]
                shares = [
                    f"{c['within_50ms']:.1f} / {c['within_250ms']:.1f}"
                    + f" ({c['failed']} refused)" * bool(c["failed"])
                    for c in cells
                ]
                rows.append((suite, flaws, measure, *shares))
    table(("Sound", "Onset F1"), scores)
    table(("Sound", "Missing and extra notes", "Measure", *(method.upper() for method in METHODS)), rows)


if __name__ == "__main__":
    main()
