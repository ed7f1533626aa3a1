"""Kill leafturn at random moments while it stores things. It fails if anything that was acknowledged is lost.

Each life is a fork of this process, with real threads, and takes over the stored data of the last. A thing counts as
acknowledged once a snapshot shows it. SIGKILL spares the system's buffers, so this says nothing of a power cut.
"""

import argparse
import gc
import json
import os
import random
import signal
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, TextIO, TypeVar

from leafturn import LeafturnError, open_document, read_performance
from leafturn.follower.layout.geometry import Shape
from leafturn.follower.position import warm_up
from leafturn.follower.search.search import warm_up_search
from leafturn.ui.controller import commands
from leafturn.ui.controller.commands import Command, Show, Topic
from leafturn.ui.controller.controller import Controller
from leafturn.ui.controller.host import Host
from leafturn.ui.controller.pencil import commands as pencil
from leafturn.ui.controller.snapshot import LibrarySnapshot, Menu, ScoreSnapshot, Snapshot
from leafturn.ui.library.library import Library
from leafturn.ui.library.marks import MarkKind
from leafturn.ui.library.pencil import pencil_marks
from leafturn.ui.library.store import Store
from leafturn.ui.library.takes import take_summary
from leafturn.ui.library.upkeep.labour import Labour, Lane

from ...common.report import table
from .home import Home, at_home
from .player import from_keyboard, practise

T = TypeVar("T")
SCREEN = "window"
MOST_REPORTS = 80  # of a life, before it is killed
LONGEST_DELAY = 0.02  # seconds after the last of them
POLL_SECONDS = 0.001
SETTINGS = {"night": (True, False), "lead": (2.0, 4.0, 8.0), "order": ("used", "title"), "thru": (None, "Piano")}
TAGS = ("Lesson", "Étude")
SETLISTS = ("Recital", "Church")

Facts = dict[str, Any]  # by a name that begins with its kind. What is not there is None


class Report(NamedTuple):
    """What a life is about to make true, or has been shown to be."""

    fact: str
    value: Any
    acknowledged: bool


class ThreadedHost(Host):
    def __init__(self) -> None:
        super().__init__()
        self._threads = {lane: ThreadPoolExecutor(1) for lane in Lane}

    def submit(self, work: Callable[[], T], lane: Lane = Lane.ASKED) -> Future[T]:
        return self._threads[lane].submit(work)


class Life:
    """One run of the app, which goes on changing things."""

    def __init__(self, home: Home, rng: random.Random, reports: TextIO) -> None:
        self._rng = rng
        self._reports = reports
        self._path, self._version = rng.choice(sorted(home.files.items(), key=lambda pair: pair[0]))
        self._key = self._version.key
        self._now = 0.0
        self._controller = Controller(Store(), ThreadedHost(), self._now, raise_errors=True)
        self._controller.set_screen(SCREEN, Shape(1000, 1400))

    def run(self) -> NoReturn:
        at_the_stand = [self._set, self._bookmark, self._number_a_bar, self._draw, self._draw, self._undo, self._play]
        while True:
            self._do(commands.Open((str(self._path),)))
            self._until(lambda: self._controller.position)
            for change in self._rng.choices(at_the_stand, k=self._rng.randint(1, 12)):
                change()
            self._do(commands.ShowLibrary())
            self._until(lambda: self._controller._session.library.catalogue.entry(self._key))
            for change in self._rng.choices([self._tag, self._rename, self._list], k=self._rng.randint(1, 5)):
                change()

    def _report(self, report: Report) -> None:
        print(json.dumps(report), file=self._reports, flush=True)

    @contextmanager
    def _making(self, fact: str, value: object) -> Iterator[None]:
        """The block ends once the screen shows it."""
        self._report(Report(fact, value, acknowledged=False))
        yield
        self._report(Report(fact, value, acknowledged=True))

    def _do(self, *sent: Command) -> Snapshot:
        for command in sent:
            self._controller.handle(SCREEN, command, self._now)
        return self._controller.snapshot(SCREEN)

    def _until(self, condition: Callable[[], object]) -> None:
        while not condition():
            time.sleep(POLL_SECONDS)
            self._controller.tick(self._now)

    def _menu(self, topic: Topic, subject: str = "") -> Menu:
        menu = self._do(Show(topic, subject)).panel
        assert isinstance(menu, Menu)
        self._do(commands.Cancel())
        return menu

    # At the stand

    def _set(self) -> None:
        name = self._rng.choice(list(SETTINGS))
        value = self._rng.choice(SETTINGS[name])
        with self._making(f"setting {name}", value):
            self._do(commands.Set(name, value))

    def _bookmark(self) -> None:
        self._do(commands.GoToPage(self._rng.randrange(len(self._version.sheet.leaves))))
        row = self._menu(Topic.MARKS).rows[0]
        with self._making(f"bookmark {self._key} {row.label.split()[-1]}", None if row.on else True):
            self._do(commands.ToggleBookmark())
            assert self._menu(Topic.MARKS).rows[0].on != row.on

    def _number_a_bar(self) -> None:
        """Always the first, so that each number replaces the last."""
        number = self._rng.randrange(2, 500)
        with self._making(f"number {self._key}", [number]):
            self._do(commands.GoToPiece(0), commands.NumberBar(number))
            assert any(f"Your number: bar {number}," in row.label for row in self._menu(Topic.MARKS).rows)

    def _write(self, name: str) -> None:
        scene = self._do(pencil.TakePencil()).scene
        assert isinstance(scene, ScoreSnapshot) and scene.pencil
        self._until(lambda: (scene := self._do().scene) and isinstance(scene, ScoreSnapshot) and scene.music.layers)
        paper = scene.music.layers[0].paper
        points = tuple((paper.width * self._rng.random(), paper.size.height * self._rng.random()) for _ in range(5))
        self._do(pencil.Write(name, paper, scene.pencil.nib, points), pencil.PutPencilAway())
        self._until(lambda: self._do().written == name)

    def _draw(self) -> str:
        name = self._rng.randbytes(8).hex()
        with self._making(f"stroke {name}", True):
            self._write(name)
        return name

    def _undo(self) -> None:
        """That is acknowledged along with the next stroke."""
        with self._making(f"stroke {self._draw()}", None):
            self._do(pencil.Undo())
            self._draw()

    def _play(self) -> None:
        """The take is saved again and again meanwhile. It is then kept, and perhaps an older one deleted."""
        sheet = self._version.sheet
        before = self._takes()
        for chord in islice(practise(sheet, 0, range(len(sheet.columns)), self._rng), self._rng.randint(5, 60)):
            self._now += chord.after
            for heard in from_keyboard(chord.pitches, self._now):
                self._controller.hear(heard, self._now)
            self._controller.tick(self._now)
            if self._rng.random() < 0.1:
                self._report_takes(but=before)
        self._do(commands.KeepTake())
        self._report_takes(but=before)
        for name in list(before)[3:]:
            with self._making(f"take {name}", None):
                self._do(commands.DeleteTake(name), commands.Cancel())

    def _takes(self) -> dict[str, int]:
        """How many notes the menu gives for each."""
        rows = [row for row in self._menu(Topic.TAKES).rows if isinstance(row.command, commands.ReviewTake)]
        return {vars(row.command)["take"]: int(row.value.split()[-2].replace(",", "")) for row in rows}

    def _report_takes(self, but: dict[str, int]) -> None:
        for name, notes in self._takes().items():
            if name not in but:
                self._report(Report(f"take {name}", notes, acknowledged=True))

    # In the library

    def _tag(self) -> None:
        tag, on = self._rng.choice(TAGS), self._rng.random() < 0.6
        with self._making(f"tag {self._key} {tag}", on or None):
            self._do(commands.Tag(self._key, tag, on))
            assert any(row.on for row in self._menu(Topic.TAGS, self._key).rows if row.label == tag) == on

    def _rename(self) -> None:
        title = f"Sonata {self._rng.randrange(1000)}"
        with self._making(f"title {self._key}", title):
            self._do(commands.Describe(self._key, title))
            assert self._menu(Topic.SCORE, self._key).title == title

    def _list(self) -> None:
        """Make a setlist of this score, or put it into one, or take it out."""
        name = self._rng.choice(SETLISTS)
        row = next((row for row in self._menu(Topic.SETLISTS_OF, self._key).rows if row.label == name), None)
        if row is None:
            self._report(Report(f"setlist {name}", True, acknowledged=False))
        with self._making(f"setlist {name} {self._key}", None if row and row.on else True):
            command = row.command if row and row.command else commands.NewSetlist(name, self._key)
            scene = self._do(command, commands.ShowSetlists()).scene
            assert isinstance(scene, LibrarySnapshot) and name in [cover.title for cover in scene.shelf.covers]
        self._report(Report(f"setlist {name}", True, acknowledged=True))


def stored_facts(home: Home) -> Facts:
    """As the next run finds them."""
    store = Store()
    facts: Facts = {f"setting {name}": value for name, value in asdict(store.settings()).items()}
    facts["trouble"] = store.trouble or None
    catalogue = Library(store, Labour()).catalogue
    for setlist in catalogue.setlists:
        facts[f"setlist {setlist.name}"] = True
        facts |= {f"setlist {setlist.name} {item.key}": True for item in setlist.items}
    for path, version in home.files.items():
        key = version.key
        if entry := catalogue.entry(key):
            facts[f"title {key}"] = entry.title
            facts |= {f"tag {key} {tag}": True for tag in entry.tags}
        marks = store.marks(key)
        facts[f"number {key}"] = [mark.detail for mark in marks if mark.kind == MarkKind.BAR_NUMBER] or None
        pages = (mark.places[0].page for mark in marks if mark.kind == MarkKind.BOOKMARK)
        facts |= {f"bookmark {key} {page + 1}": True for page in pages}
        facts |= {f"stroke {mark.id}": True for mark in pencil_marks(store, open_document(path), None)}
        facts |= {f"take {take.name}": _notes_in(take, take.stat().st_mtime_ns) for take in store.takes(key)}
    return facts


@cache
def _notes_in(take: Path, _written: int) -> int:
    """As it says itself, or 0 if it cannot be played."""
    try:
        read_performance(take)
    except LeafturnError:
        return 0
    summary = take_summary(take)
    return summary.notes if summary else 0


def reports_of_a_life(home: Home, rng: random.Random) -> list[Report]:
    reading, writing = os.pipe()
    seed = rng.random()
    if (child := os.fork()) == 0:
        try:
            Life(home, random.Random(seed), os.fdopen(writing, "w")).run()
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(1)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        lines = list(islice(pipe, int(MOST_REPORTS * rng.random() ** 2)))
        time.sleep(rng.uniform(0, LONGEST_DELAY))
        os.kill(child, signal.SIGKILL)
        lines += pipe
    if not os.WIFSIGNALED(os.waitpid(child, 0)[1]):
        raise SystemExit("The app failed before it was killed.")
    return [Report(*json.loads(line)) for line in lines]


def _holds(fact: str, found: Any, expected: Any) -> bool:
    """A take that was still being played may have grown."""
    return found >= expected if fact.startswith("take ") and found and expected else found == expected


def kill(scores: Sequence[Path], times: int, seed: int) -> tuple[Counter[str], list[str]]:
    """Returns how many things of each kind were acknowledged, and what was lost."""
    rng = random.Random(seed)
    counts: Counter[str] = Counter()
    losses = []
    warm_up()
    warm_up_search()
    with at_home(scores) as home:
        library = Library(Store(), Labour())
        library.add(home.files)
        library.tick(0.0, playing=False, open_key=None)
        del library  # no connection may cross a fork
        gc.collect()
        gc.freeze()  # or each life would copy this process's memory as it swept it
        known: Facts = {"trouble": None}
        for life in range(times):
            begun: Facts = {}
            for fact, value, acknowledged in reports_of_a_life(home, rng):
                begun[fact] = value
                if acknowledged:
                    known[fact] = begun.pop(fact)
                    counts[fact.split()[0]] += 1
            counts["kills in the middle of a change"] += bool(begun)
            found = stored_facts(home)
            for fact, expected in known.items():
                allowed = (expected, begun.get(fact, expected))
                if not any(_holds(fact, found.get(fact), value) for value in allowed):
                    losses.append(f"Kill {life + 1}: {fact} is {found.get(fact)}, and was {expected}.")
            known = {fact: found.get(fact) for fact in known}
    gc.unfreeze()
    return counts, losses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scores", type=Path, nargs="+", help="PDFs, each of other music")
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    counts, losses = kill(options.scores, options.kills, options.seed)
    table(("Acknowledged", "Times"), sorted(counts.items()))
    print("", *losses, f"{len(losses)} things were lost in {options.kills} kills.", sep="\n")
    raise SystemExit(bool(losses))


if __name__ == "__main__":
    main()
