"""The speed and memory of following, hearing and aligning. Run it on an idle machine.

python -m scripts.benchmarks.speed WORK --book BOOK.pdf --bench FOLDER [PART ...]
"""

import argparse
import json
import os
import shutil
import subprocess
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import mido
import numpy as np

from leafturn import Note, Performance, Stand, open_document, read_performance, read_sheet
from leafturn.follower.sources.source import Heard
from leafturn.offline.notes.synthesis import RATE, synthesise
from leafturn.ui.demo import prepare_demo

from ..common import servers
from ..common.long_books import book_of
from ..common.parts import Rows, run_parts, whole_process
from ..common.practice import practice, save

WINDOW_SIZES = ((1366, 768), (1080, 1920), (3840, 2160))
SPEED_UP = 4
IDLE_SECONDS = 5


def notes(options: argparse.Namespace) -> Rows:
    for pages in (4, 400):
        sheet = read_sheet(book_of(options, pages))
        stand = Stand(sheet)
        costs = []
        for note in practice(sheet, 1200).notes:
            started = time.perf_counter()
            stand.hear(note)
            costs.append(1000 * (time.perf_counter() - started))
        work = f"A note, follower and turner, in {pages} pages ({len(sheet.columns):,} columns)"
        yield work, f"{np.mean(costs[1:]):.3f} ms; {np.percentile(costs[1:], 99):.2f} ms at the 99th percentile"


def aligning(options: argparse.Namespace) -> Rows:
    from ..figures.sound_figures import save_wave

    book = book_of(options, 100)
    output = options.work / "out.json"
    hour = practice(read_sheet(book), 3600)
    midi = save(options.work / "hour.mid", hour)
    seconds, peak = [whole_process("align", book, midi, "--output", output) for _ in range(2)][-1]
    yield f"Aligning an hour ({len(hour.notes):,} notes) to 100 prepared pages", f"{seconds:.1f} s, {peak:.0f} MB"
    half = practice(read_sheet(book), 1800)
    score = save(options.work / "half.mid", half)
    times = [note.time + 3 * np.sin(note.time / 15) for note in half.notes]
    played = Performance([note._replace(time=t) for note, t in zip(half.notes, times)], [t + 0.14 for t in times], 1800)
    sound = save_wave(options.work / "half.wav", synthesise(played))
    for method in ("eife", "seba"):
        seconds, peak = whole_process("align", score, sound, "--method", method, "--output", output)
        yield f"Aligning 30 minutes of sound to its notes by {method.upper()}", f"{seconds:.0f} s, {peak:.0f} MB"


def hearing(options: argparse.Namespace) -> Rows:
    case = json.loads((options.bench / "cases" / "audio" / "maple_leaf_rag.json").read_text("utf-8"))
    stand = Stand(read_sheet(options.bench / case["score"]))
    sound = options.bench / case["performance"]
    duration = read_performance(sound).duration
    started = time.perf_counter()
    read_performance(sound)
    yield "Transcribing a file", f"{duration / (time.perf_counter() - started):.0f} times real time"
    started = time.perf_counter()
    heard = read_performance(sound, live=True)
    for note, known in heard.as_heard():
        stand.hear(note, known)
    yield "Following a file block by block", f"{duration / (time.perf_counter() - started):.0f} times real time"


def microphone(options: argparse.Namespace) -> Rows:
    """Through PulseAudio and PortAudio. The delay counts from the sound's arrival, so a device's own is not in it."""
    from leafturn.follower.sources.microphone import Microphone

    from ..figures.sound_figures import save_wave

    demo = prepare_demo()
    delays = []
    stand = Stand(read_sheet(demo.score))
    wave = save_wave(options.work / "demo.wav", demo.sound[: 20 * RATE])
    stand.hear(Note(0, 60))

    def deliver(heard: Heard) -> None:
        stand.hear(heard.note, heard.time)
        delays.append(1000 * (time.perf_counter() - heard.note.time))

    with servers.pulse(options.work.resolve()) as environment:
        os.environ.update(environment)
        with Microphone(deliver) as source:
            servers.wait_for(lambda: "Starting" not in source.status, "the microphone")
            share = share_of_a_core(lambda: subprocess.run(["paplay", wave], check=True))
    yield (
        "Microphone: from sound to cursor",
        f"{np.median(delays):.0f} ms; {np.percentile(delays, 99):.0f} ms at the 99th percentile",
    )
    yield "Microphone: processor", f"{share:.0%} of one core"


def window(options: argparse.Namespace) -> Rows:
    """From a note's arrival to the end of the frame that shows it, under Xvfb, with the demo played fast."""
    from leafturn.ui.library.store import Store
    from leafturn.ui.window.app import open_app
    from leafturn.ui.window.display import Display

    demo = prepare_demo()
    for width, height in WINDOW_SIZES:
        shutil.rmtree(options.work / "data", ignore_errors=True)
        with servers.screen(width, height) as environment:
            os.environ.update(environment)
            with Display((width, height)) as display, open_app(display, Store(options.work / "data")) as app:
                app.controller.show_score(open_document(demo.score), [demo.score])
                servers.wait_for(lambda app=app: app.step() or app.controller.position, "the score")
                app.painter.music.pages.wait()
                delays = key_to_screen(app, demo.performance)
                idle = share_of_a_core(partial(step_for, app, IDLE_SECONDS))
        result = f"{np.percentile(delays, 99):.1f} ms at the 99th percentile; idle {idle:.1%} of a core"
        yield f"Key to screen at {width}×{height}", result


def key_to_screen(app: Any, performance: Performance) -> list[float]:
    """Each note's delay, in milliseconds."""
    delays: list[float] = []
    undrawn: list[float] = []  # when the notes arrived that the present step has heard
    hear = app.controller.hear

    def hear_and_note(heard: Heard, now: float) -> None:
        undrawn.append(heard.time)
        hear(heard, now)

    def play() -> None:
        began = time.perf_counter()
        for note in performance.notes:
            time.sleep(max(began + note.time / SPEED_UP - time.perf_counter(), 0))
            message = mido.Message("note_on", note=note.pitch)
            now = time.perf_counter()
            app.host.deliver(Heard(now, note._replace(time=now), message))

    app.controller.hear = hear_and_note
    threading.Thread(target=play).start()
    while len(delays) < len(performance.notes):
        app.step()
        delays += [1000 * (time.perf_counter() - arrived) for arrived in undrawn]
        undrawn.clear()
    return delays


def step_for(app: Any, seconds: float) -> None:
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        app.step()


def share_of_a_core(work: Callable[[], object]) -> float:
    processor_before = time.process_time()
    started = time.perf_counter()
    work()
    return (time.process_time() - processor_before) / (time.perf_counter() - started)


if __name__ == "__main__":
    run_parts(__doc__, [notes, aligning, hearing, microphone, window])
