"""The controller under test, its simulated clock, and the record of what went wrong."""

import random
import traceback
from collections import Counter, defaultdict, deque
from collections.abc import Callable

from leafturn import LeafturnError
from leafturn.follower.layout.geometry import Shape
from leafturn.follower.sources.source import Heard
from leafturn.ui.controller.commands import Command
from leafturn.ui.controller.controller import Controller
from leafturn.ui.controller.scenes.scene import Scene
from leafturn.ui.controller.session import Session
from leafturn.ui.controller.snapshot import Snapshot
from leafturn.ui.library.store import Store

from .home import Home
from .host import SimulatedHost

WINDOW = "window"
HOUR = 3600.0
FIRST_STEP = 0.1  # seconds between ticks as a wait begins. Each is twice the last
RECALLED_EVENTS = 12


class Room:
    """Everything that reaches the controller goes through here.

    Attributes:
        counts: How often each thing happened.
        faults: For each kind, what led up to it each time.
        screens: The names of those that are there.
    """

    def __init__(self, home: Home, seed: int) -> None:
        self.home = home
        self.rng = random.Random(seed)
        self.now = 0.0
        self.counts: Counter[str] = Counter()
        self.faults: defaultdict[str, list[str]] = defaultdict(list)
        self.host = SimulatedHost(random.Random(seed), self._raised)
        self.controller = Controller(Store(), self.host, self.now, raise_errors=True)
        self.controller.set_screen(WINDOW, Shape(1000, 1400))
        self.screens = [WINDOW]
        self._events: deque[str] = deque(maxlen=RECALLED_EVENTS)

    @property
    def scene(self) -> Scene:
        """A pianist reads the notes from the page, and ours from the scene's Sheet."""
        return self.controller._scene

    @property
    def session(self) -> Session:
        return self.controller._session

    def note(self, event: str) -> None:
        self._events.append(f"{self.now:.1f} s: {event}")

    def fault(self, kind: str, detail: str) -> None:
        self.faults[kind].append("\n".join([*self._events, f"{self.now:.1f} s: {detail}"]))

    def attempt(self, call: Callable[..., object], *arguments: object) -> None:
        """A LeafturnError is a refusal that the user is told of, and anything else a fault."""
        try:
            call(*arguments)
        except LeafturnError:
            self.counts["refusals"] += 1
        except Exception as error:
            self._raised(error)

    def snapshot(self, screen: str) -> Snapshot:
        return self.controller.snapshot(screen)

    def send(self, screen: str, command: Command) -> None:
        self.note(f"{screen}: {command!r:.150}")
        self.counts["commands"] += 1
        self.attempt(self.controller.handle, screen, command, self.now)

    def hear(self, heard: Heard) -> None:
        if self.host.plugged_in:
            self.attempt(self.controller.hear, heard, self.now)

    def tick(self, seconds: float) -> None:
        self.now += seconds
        self.host.advance(self.now)
        self.attempt(self.controller.tick, self.now)

    def wait(self, seconds: float) -> None:
        step = FIRST_STEP
        while seconds > 0:
            self.tick(min(step, seconds))
            seconds -= step
            step *= 2

    def _raised(self, error: Exception) -> None:
        self.fault("exceptions", "".join(traceback.format_exception(error, limit=-5)))
