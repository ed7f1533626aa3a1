"""Two hours of practice in the real window, in real time: its memory, and the delay from a note to the cursor.

The score has not been read before. The keyboard is a JACK port, and the microphone a PulseAudio null sink.
"""

import argparse
import json
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import mido
import numpy as np

from leafturn.offline import Performance, Sheet, read_sheet
from leafturn.offline.notes.synthesis import RATE, synthesise

from ..common import servers
from ..common.practice import practice
from ..common.report import megabytes, table

PARTS = 6
LATEST = 3.0  # seconds: a cursor that comes later than this is taken to be in the wrong place
Play = Callable[[Performance, float], None]  # from a moment on


def sleep_until(moment: float) -> None:
    time.sleep(max(moment - time.perf_counter(), 0))


@contextmanager
def keyboard(folder: Path) -> Iterator[tuple[list[str], Play]]:
    def play(performance: Performance, start: float) -> None:
        for count, note in enumerate(performance.notes):
            sleep_until(start + note.time)
            port.send(mido.Message("note_on", note=min(note.pitch, 127)))
            port.send(mido.Message("note_off", note=min(note.pitch, 127)))
            for value in range(3):  # a half pedal talks all the time
                port.send(mido.Message("control_change", control=64, value=(count + value) % 128))

    with servers.jack("leafturn-afternoon") as environment:
        os.environ.update(environment)
        with mido.Backend("mido.backends.rtmidi/UNIX_JACK").open_output("keys", virtual=True) as port:
            yield [], play


@contextmanager
def microphone(folder: Path) -> Iterator[tuple[list[str], Play]]:
    def play(performance: Performance, start: float) -> None:
        """Each minute is played by itself, so that what the player lets pile up is not taken for our delay."""
        for minute, path in enumerate(sorted(folder.glob("*.raw"))):
            sleep_until(start + 60 * minute)
            command = ["pacat", "--latency-msec=60", f"--rate={RATE}", "--channels=1", "--format=float32le", path]
            subprocess.run(command, check=True)

    with servers.pulse(folder) as environment:
        os.environ.update(environment)
        yield ["--mic"], play


def practice_with_rests(sheet: Sheet, minutes: int) -> tuple[Performance, np.ndarray]:
    """Each minute ends with four seconds of silence. Also returns each note's column."""
    columns: list[int] = []
    played = practice(sheet, 60 * minutes, columns).notes
    notes, kept = zip(*((note, column) for note, column in zip(played, columns) if note.time % 60 < 56))
    return Performance(list(notes), [note.time + 0.14 for note in notes], 60 * minutes), np.array(kept)


def save_minutes(performance: Performance, folder: Path) -> None:
    for minute in range(int(performance.duration // 60)):
        notes = [note._replace(time=note.time % 60) for note in performance.notes if note.time // 60 == minute]
        sound = synthesise(Performance(notes, [note.time + 0.14 for note in notes], 57))
        (sound / 6).tofile(folder / f"{minute:03}.raw")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("score", type=Path)
    parser.add_argument("instrument", choices=["keyboard", "microphone"])
    parser.add_argument("--minutes", type=int, default=120)
    options = parser.parse_args()
    performance, columns = practice_with_rests(read_sheet(options.score), options.minutes)
    with tempfile.TemporaryDirectory() as name, servers.screen(1920, 1080) as screen:
        folder, trace = Path(name), Path(name, "trace.jsonl")
        os.environ.update(screen, LEAFTURN_CACHE=f"{name}/cache", LEAFTURN_DATA=f"{name}/data")
        if options.instrument == "microphone":
            save_minutes(performance, folder)
        with (
            (keyboard if options.instrument == "keyboard" else microphone)(folder) as (arguments, play),
            servers.running(servers.PROGRAM, options.score, "--trace", trace, *arguments) as window,
        ):
            servers.wait_for(lambda: trace.exists() and trace.read_text(), "the reading", 900)
            zero = (
                time.perf_counter()
                - (time.time() - trace.stat().st_mtime)
                - json.loads(trace.read_text().splitlines()[-1])["time"]
            )
            start = time.perf_counter() + 5
            threading.Thread(target=play, args=(performance, start), daemon=True).start()
            ends, sizes = np.linspace(0, 60 * options.minutes, PARTS + 1), []
            for end in ends[1:]:
                sleep_until(start + end)
                sizes.append((megabytes(window.pid), megabytes(window.pid, "VmHWM")))
                print(f"{end / 60:.0f} minutes: {sizes[-1][0]:.0f} MB", flush=True)
        points = [json.loads(line) for line in trace.read_text().splitlines()]
    onsets, rows = np.array([note.time for note in performance.notes]), []
    for before, point in pairwise(points):
        if point["column"] != before["column"]:
            now = point["time"] + zero - start
            lately = slice(*np.searchsorted(onsets, [now - LATEST, now + 0.005]))
            rows.append((now, now - onsets[lately][columns[lately] == point["column"]].max(initial=-np.inf)))
    times, delays = np.array(rows).T
    parts = [delays[(times >= first) & (times < end)] for first, end in pairwise(ends)]
    table(
        ("Until minute", "Memory (MB)", "Peak (MB)", "Median delay (ms)", "Moves to a column just played (%)"),
        (
            (round(end / 60), *map(round, size), 1000 * np.median(part[part < LATEST]), 100 * np.mean(part < LATEST))
            for end, size, part in zip(ends[1:], sizes, parts)
        ),
    )


if __name__ == "__main__":
    main()
