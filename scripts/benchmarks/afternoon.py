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
from typing import Any, NamedTuple

import mido
import numpy as np

from leafturn.models.performance import PITCHES
from leafturn.offline import Performance, Sheet, read_sheet
from leafturn.offline.notes.synthesis import RATE, synthesise

from ..common import servers
from ..common.practice import held_briefly, practice
from ..common.report import megabytes, table

PARTS = 6  # of the afternoon, each with a row in the table
SCREEN = (1920, 1080)
HIGHEST_KEY = PITCHES - 1
SUSTAIN = 64  # the pedal's controller
PEDAL_MESSAGES = 3  # for each note: a half pedal talks all the time
HEADROOM = 6  # by which the sound is divided

# In seconds.
PLAYING = 56  # of each minute
LONGEST_READING = 900
LEAD_IN = 5
LATEST = 3.0  # a cursor that comes later than this is taken to be in the wrong place
CLOCK_ERROR = 0.005

Play = Callable[[Performance, float], None]  # from a moment on


class Memory(NamedTuple):
    """In megabytes."""

    now: float
    peak: float


def sleep_until(moment: float) -> None:
    time.sleep(max(moment - time.perf_counter(), 0))


@contextmanager
def keyboard(_: Path) -> Iterator[tuple[list[str], Play]]:
    def play(performance: Performance, start: float) -> None:
        for count, note in enumerate(performance.notes):
            sleep_until(start + note.time)
            port.send(mido.Message("note_on", note=min(note.pitch, HIGHEST_KEY)))
            port.send(mido.Message("note_off", note=min(note.pitch, HIGHEST_KEY)))
            for value in range(PEDAL_MESSAGES):
                port.send(mido.Message("control_change", control=SUSTAIN, value=(count + value) % 128))

    with servers.jack("leafturn-afternoon") as environment:
        os.environ.update(environment)
        with mido.Backend("mido.backends.rtmidi/UNIX_JACK").open_output("keys", virtual=True) as port:
            yield [], play


@contextmanager
def microphone(folder: Path) -> Iterator[tuple[list[str], Play]]:
    def play(_: Performance, start: float) -> None:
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
    kept = [index for index, note in enumerate(played) if note.time % 60 < PLAYING]
    return held_briefly([played[index] for index in kept], 60 * minutes), np.array(columns)[kept]


def save_minutes(performance: Performance, folder: Path) -> None:
    for minute in range(int(performance.duration // 60)):
        notes = [note._replace(time=note.time % 60) for note in performance.notes if note.time // 60 == minute]
        sound = synthesise(held_briefly(notes, PLAYING + 1))
        (sound / HEADROOM).tofile(folder / f"{minute:03}.raw")


def read_trace(trace: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in trace.read_text().splitlines()]


def trace_zero(trace: Path) -> float:
    """The moment at which the trace's clock began, judged by when its last line was written."""
    written = time.perf_counter() - (time.time() - trace.stat().st_mtime)
    return written - read_trace(trace)[-1]["time"]


def watch_memory(process: int, start: float, ends: np.ndarray) -> list[Memory]:
    """Wait for each of `ends`, in seconds after `start`, and measure it then."""
    memories = []
    for end in ends:
        sleep_until(start + end)
        memory = Memory(now=megabytes(process), peak=megabytes(process, "VmHWM"))
        print(f"{end / 60:.0f} minutes: {memory.now:.0f} MB", flush=True)
        memories.append(memory)
    return memories


def cursor_delays(
    points: list[dict[str, Any]], zero: float, performance: Performance, columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """When the cursor moved, and how long after its new column was played; infinite if that was not just before.

    `zero` is the start of the trace on the performance's clock.
    """
    onsets = np.array([note.time for note in performance.notes])
    times = []
    delays = []
    for before, point in pairwise(points):
        if point["column"] != before["column"]:
            now = point["time"] + zero
            lately = slice(*np.searchsorted(onsets, [now - LATEST, now + CLOCK_ERROR]))
            played = onsets[lately][columns[lately] == point["column"]].max(initial=-np.inf)
            times.append(now)
            delays.append(now - played)
    return np.array(times), np.array(delays)


def report(edges: np.ndarray, memories: list[Memory], times: np.ndarray, delays: np.ndarray) -> None:
    rows = []
    for (start, end), memory in zip(pairwise(edges), memories):
        in_part = delays[(times >= start) & (times < end)]
        prompt = in_part < LATEST
        median = np.median(in_part[prompt])
        rows.append((round(end / 60), round(memory.now), round(memory.peak), 1000 * median, 100 * prompt.mean()))
    table(("Until minute", "Memory (MB)", "Peak (MB)", "Median delay (ms)", "Moves to a column just played (%)"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("score", type=Path)
    parser.add_argument("instrument", choices=["keyboard", "microphone"])
    parser.add_argument("--minutes", type=int, default=120)
    options = parser.parse_args()
    performance, columns = practice_with_rests(read_sheet(options.score), options.minutes)
    instrument = keyboard if options.instrument == "keyboard" else microphone
    edges = np.linspace(0, 60 * options.minutes, PARTS + 1)
    with tempfile.TemporaryDirectory() as name, servers.screen(*SCREEN) as screen:
        folder = Path(name)
        trace = folder / "trace.jsonl"
        os.environ.update(screen, LEAFTURN_CACHE=f"{name}/cache", LEAFTURN_DATA=f"{name}/data")
        if instrument is microphone:
            save_minutes(performance, folder)
        with (
            instrument(folder) as (arguments, play),
            servers.running(servers.PROGRAM, options.score, "--trace", trace, *arguments) as window,
        ):
            servers.wait_for(lambda: trace.exists() and trace.read_text(), "the reading", LONGEST_READING)
            zero = trace_zero(trace)
            start = time.perf_counter() + LEAD_IN
            threading.Thread(target=play, args=(performance, start), daemon=True).start()
            memories = watch_memory(window.pid, start, edges[1:])
        points = read_trace(trace)
    times, delays = cursor_delays(points, zero - start, performance, columns)
    report(edges, memories, times, delays)


if __name__ == "__main__":
    main()
