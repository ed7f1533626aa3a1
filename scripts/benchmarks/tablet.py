"""The tablet, on loopback in headless Chromium: the delay from a key to its frame, and two hours with three screens.

The delay is of `leafturn serve` with a JACK port. It ends when the browser has painted the frame, before a screen
would show it. The two hours are simulated: the clock is put forward from chord to chord, so the browsers skip frames.
"""

import argparse
import gc
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import groupby, pairwise
from multiprocessing import get_context
from multiprocessing.managers import BaseManager
from pathlib import Path
from unittest import mock

import mido
import numpy as np
from playwright.sync_api import Browser, Page

from leafturn import Note, Sheet, open_document, read_sheet
from leafturn.follower.sources.source import Heard
from leafturn.ui.demo import prepare_demo
from leafturn.ui.library.store import Store

from ..common import servers
from ..common.practice import practice
from ..common.report import megabytes, table
from ..common.tablets import LOOPBACK, Computer, chromium, tablet, until_stocked
from .afternoon import HIGHEST_KEY, practice_with_rests

SCREENS = (((820, 1180), 2), ((1180, 820), 2), ((390, 844), 3))  # each one's size and pixel ratio
PARTS = 6  # of the afternoon, each with a row in the table
CHORD_SECONDS = 0.08  # between two chords at least. Slower playing would turn too few pages to measure
LATEST = 0.6  # seconds, after which a chord is taken to have moved nothing
SLOWING = 3  # of the generated playing, to three or four notes a second
STRETCH = 50  # chords that are simulated between two looks at the tablets' messages

# Notes each change of the cursor or the pages: when its frame had been painted with all its pictures.
RECORDER = """async () => {
    const [{ onState }, { pictureOf }] = await Promise.all([import("/page/link.js"), import("/page/stand/pages.js")]);
    const afterPainting = () => new Promise((then) => requestAnimationFrame(() => setTimeout(then)));
    let before = (await import("/page/music.js")).currentView().music;
    window.record = { changes: [], painting: 0 };
    onState(async ({ snapshot: { scene: { music } } }) => {
        const turned = music.bands !== before.bands;
        const moved = turned || music.cursor?.box !== before.cursor?.box;
        before = music;
        if (!moved) return;
        record.painting++;
        while (!music.bands.every(({ size }) => pictureOf(size))) await new Promise(requestAnimationFrame);
        await afterPainting();
        record.changes.push([Date.now() / 1000, turned]);
        record.painting--;
    });
}"""
COLLECT = "record.painting ? null : record.changes.splice(0)"
COUNTER = "import('/page/link.js').then(({ onState }) => { window.states = 0; onState(() => states++); })"


def chords_of(notes: list[Note]) -> list[list[Note]]:
    return [list(chord) for _, chord in groupby(notes, key=lambda note: note.time)]


def delays(browser: Browser, score: Path, sheet: Sheet, seconds: float) -> Iterator[tuple[float, bool]]:
    """For each chord that moved anything, and whether a page turned. The next waits for it, so none is mistaken."""
    serve = (servers.PROGRAM, "serve", score, "--address", LOOPBACK, "--port", 0)
    with ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, stack.enter_context(servers.jack("leafturn-afternoon"))))
        port = stack.enter_context(mido.Backend("mido.backends.rtmidi/UNIX_JACK").open_output("keys", virtual=True))
        process = stack.enter_context(servers.running(*serve, stdout=subprocess.PIPE, encoding="utf-8"))
        link = next(found[0] for line in process.stdout if (found := re.search(r"http://\S+code=\w+", line)))
        page = stack.enter_context(tablet(browser, link, *SCREENS[0]))
        page.wait_for_selector(".cursor")
        until_stocked(page)
        page.evaluate(RECORDER)
        end = time.monotonic() + seconds
        for chord in chords_of(practice(sheet, 3 * seconds).notes):
            struck = time.time()
            for note in chord:
                port.send(mido.Message("note_on", note=min(note.pitch, HIGHEST_KEY)))
            time.sleep(CHORD_SECONDS)
            while (changes := page.evaluate(COLLECT)) is None or (not changes and time.time() < struck + LATEST):
                time.sleep(CHORD_SECONDS)
            if changes:
                yield changes[-1][0] - struck, any(turned for _, turned in changes)
            if time.monotonic() > end:
                return


def report_delays(measured: list[tuple[float, bool]]) -> None:
    kinds = {"All": measured, "Page turns": [pair for pair in measured if pair[1]]}
    milliseconds = {name: [1000 * delay for delay, _ in pairs] for name, pairs in kinds.items() if pairs}
    rows = ((name, len(each), *np.percentile(each, [50, 99, 100]).tolist()) for name, each in milliseconds.items())
    table(("From key to frame", "Frames", "Median (ms)", "99th percentile (ms)", "Worst (ms)"), rows)


class Clock:
    """One that can be put forward."""

    def __init__(self) -> None:
        self._real = time.perf_counter
        self._skipped = 0.0

    def __call__(self) -> float:
        return self._real() + self._skipped

    def skip_to(self, moment: float) -> float:
        self._skipped += max(moment - self(), 0)
        return self()


class Simulation:
    """The computer, in a process of its own, so that the browser's driver adds nothing to its memory."""

    def __init__(self, score: Path, minutes: int) -> None:
        played, _ = practice_with_rests(read_sheet(score), round(minutes / SLOWING))
        self._chords = chords_of([note._replace(time=SLOWING * note.time) for note in played.notes])
        self._stack = ExitStack()
        self._clock = self._stack.enter_context(mock.patch("time.perf_counter", Clock()))
        self._start = 0.0  # of the afternoon, on that clock
        computer = Computer(Store())
        computer.controller.show_score(open_document(score), [score])
        self._computer = self._stack.enter_context(computer)

    def invite(self) -> str:
        return self._computer.invite()

    def play(self, start: float, end: float) -> tuple[float, int]:
        """Between these seconds. Returns its megabytes then, and the screens that are connected."""
        chords = [chord for chord in self._chords if start <= chord[0].time < end]
        self._start = self._clock() - start
        for first in range(0, len(chords), STRETCH):
            self._computer.do(partial(self._hear, chords[first : first + STRETCH]))
        gc.collect()
        return megabytes(os.getpid()), len(self._computer.do(lambda: self._computer.sharing.connected))

    def close(self) -> None:
        self._stack.close()

    def _hear(self, chords: list[list[Note]]) -> None:
        for chord in chords:
            now = self._clock.skip_to(self._start + chord[0].time)
            self._computer.loop.tick(now)
            for note in chord:
                message = mido.Message("note_on", note=min(note.pitch, HIGHEST_KEY))
                self._computer.controller.hear(Heard(now, note._replace(time=now), message), now)


class Apart(BaseManager):
    pass


Apart.register("Simulation", Simulation)


def afternoon(browser: Browser, score: Path, minutes: int) -> Iterator[tuple]:
    """Yields the table's rows."""
    with ExitStack() as stack:
        simulation = stack.enter_context(Apart(ctx=get_context("spawn"))).Simulation(score, minutes)
        stack.callback(simulation.close)
        pages = [stack.enter_context(tablet(browser, simulation.invite(), *screen)) for screen in SCREENS]
        for page in pages:
            page.wait_for_selector(".cursor")
            until_stocked(page)
            page.evaluate(COUNTER)
        for start, end in pairwise(np.linspace(0, 60 * minutes, PARTS + 1).tolist()):
            memory, connected = simulation.play(start, end)
            heaps, nodes, states = np.sum([page_measures(page) for page in pages], axis=0).tolist()
            yield round(end / 60), memory, browser_megabytes(browser), heaps, round(nodes), round(states), connected


def page_measures(page: Page) -> tuple[float, int, int]:
    """Its scripts' megabytes, its nodes, and the snapshots that it has drawn."""
    session = page.context.new_cdp_session(page)
    session.send("HeapProfiler.collectGarbage")
    heap = session.send("Runtime.getHeapUsage")["usedSize"] / 2**20
    nodes = session.send("Memory.getDOMCounters")["nodes"]
    session.detach()
    return heap, nodes, page.evaluate("states")


def browser_megabytes(browser: Browser) -> float:
    session = browser.new_browser_cdp_session()
    processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
    session.detach()
    return sum(megabytes(process["id"]) for process in processes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("score", type=Path, nargs="?", help="default: the demo")
    parser.add_argument("--seconds", type=float, default=45, help="of playing, for the delay")
    parser.add_argument("--minutes", type=int, default=120, help="that are simulated")
    parser.add_argument("--no-takes", action="store_true", help="a take grows with the sitting, and is saved whole")
    options = parser.parse_args()
    score = options.score or prepare_demo().score
    sheet = read_sheet(score)
    with tempfile.TemporaryDirectory() as data, chromium() as browser:
        if options.seconds:
            os.environ["LEAFTURN_DATA"] = f"{data}/delay"
            report_delays(list(delays(browser, score, sheet, options.seconds)))
        if options.minutes:
            os.environ["LEAFTURN_DATA"] = f"{data}/afternoon"
            Store().set("keep_takes", not options.no_takes)
            heading = ("Until minute", "Computer (MB)", "Browser (MB)", "Scripts (MB)", "Nodes", "Drawn", "Screens")
            table(heading, afternoon(browser, score, options.minutes))


if __name__ == "__main__":
    main()
