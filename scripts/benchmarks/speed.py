"""The speed and memory of following, hearing and aligning. Run it on an idle machine.

python -m scripts.benchmarks.speed WORK --book BOOK.pdf --bench FOLDER [PART ...]
"""

import argparse
import atexit
import json
import os
import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any
from unittest.mock import patch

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
SETTLED_SECONDS = 2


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
    demo = prepare_demo()
    for width, height in WINDOW_SIZES:
        with demo_window(options, (width, height)) as app:
            delays = key_to_screen(app, demo.performance)
            share = share_of_a_core(partial(step_for, app, IDLE_SECONDS))
        result = f"{np.percentile(delays, 99):.1f} ms at the 99th percentile; then idle, {share:.1%} of a core"
        yield f"Key to screen at {width}×{height}", result


def idle(options: argparse.Namespace) -> Rows:
    """A window with a score, and nobody playing. JACK's own threads are not counted."""
    from leafturn.follower.sources import keyboard
    from leafturn.ui.controller.commands import UseKeyboard
    from leafturn.ui.window import app as window_app

    lasting = ExitStack()
    atexit.register(lasting.close)  # the server must outlive leafturn's clients, which end at the exit too
    os.environ.update(lasting.enter_context(servers.jack("leafturn-idle")))
    with demo_window(options, WINDOW_SIZES[0]) as app:
        app.controller.listen(UseKeyboard(None))

        def shares() -> str:
            servers.wait_for(lambda: app.step() or app.loop.seconds_still > SETTLED_SECONDS, "the window to rest")
            soon = share_of_a_core(partial(step_for, app, IDLE_SECONDS), python_time)
            with patch.object(keyboard, "DOZE_AFTER", 0), patch.object(window_app, "DOZE_AFTER", 0):
                later = share_of_a_core(partial(step_for, app, IDLE_SECONDS), python_time)
            return f"{soon:.2%} of a core; {later:.2%} after {keyboard.DOZE_AFTER:.0f} s"

        yield "Idle, with no keyboard", shares()
        with mido.Backend("mido.backends.rtmidi/UNIX_JACK").open_output("Piano", virtual=True):
            servers.wait_for(lambda: app.step() or "RtMidi" in app.painter.snapshot.scene.status.text, "the keyboard")
            yield "Idle, with a keyboard", shares()


@contextmanager
def demo_window(options: argparse.Namespace, size: tuple[int, int]) -> Iterator[Any]:
    """A new user's, under Xvfb, with the demo ready to be followed."""
    from leafturn.ui.library.store import Store
    from leafturn.ui.window.app import open_app
    from leafturn.ui.window.display import Display

    score = prepare_demo().score
    shutil.rmtree(options.work / "data", ignore_errors=True)
    with servers.screen(*size) as environment:
        os.environ.update(environment)
        with Display(size) as display, open_app(display, Store(options.work / "data")) as app:
            app.controller.show_score(open_document(score), [score])
            servers.wait_for(lambda: app.step() or app.controller.position, "the score")
            app.painter.music.pages.wait()
            yield app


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


def python_time() -> float:
    """Seconds of the processor that Python's threads have had."""
    return sum(time.clock_gettime(time.pthread_getcpuclockid(thread.ident)) for thread in threading.enumerate())


def share_of_a_core(work: Callable[[], object], processor_time: Callable[[], float] = time.process_time) -> float:
    processor_before = processor_time()
    started = time.perf_counter()
    work()
    return (processor_time() - processor_before) / (time.perf_counter() - started)


if __name__ == "__main__":
    run_parts(__doc__, [notes, aligning, hearing, microphone, window, idle])
