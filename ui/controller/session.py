"""The state that outlasts any one score, and that every scene shares."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

from ...follower.layout.geometry import Shape
from ...follower.sources.source import DOZE_AFTER
from ...follower.stand import Point
from ...models.errors import LeafturnError, describe
from ..library.library import Library
from ..library.settings import SCORE_SETTINGS, Settings
from ..library.store import Store
from ..library.upkeep.labour import Lane
from .commands import Show
from .host import Host
from .instrument.instrument import Instrument
from .instrument.recorder import Recorder
from .snapshot import Panel

T = TypeVar("T")
Trace = Callable[[Point], object]
NOTICE_SECONDS = 5.0
TROUBLE_SECONDS = 20.0  # for the notice that nothing will be saved, which is long
QUIET_SECONDS = 3.0  # after a note, before anything is done that might delay the next


@dataclass
class ScreenState:
    """What each screen has to itself, besides its turner."""

    name: str
    shape: Shape
    pointed: float  # when its pointer last moved
    used: float = -float("inf")  # when it last sent any command
    pointed_in_playing: bool = False  # as by a teacher, or during the demo
    full_screen: bool = False
    panel: Panel | None = None
    showing: Show | None = None  # what the panel is made from again after a change
    device: int | None = None  # the paired one that it is on, or None on this computer
    own_settings: dict[str, Any] = field(default_factory=dict)  # a device's, for all of SCREEN_SETTINGS

    def show(self, panel: Panel | None, showing: Show | None = None) -> None:
        self.panel = panel
        self.showing = showing if panel else None

    def close_panel(self) -> None:
        self.show(None)


class Job(NamedTuple):
    doing: str
    future: Future
    then: Callable[[Any], object]


class Session:
    def __init__(self, store: Store, host: Host, now: float, trace: Trace | None) -> None:
        self.store = store
        self.host = host
        self.now = now
        self.settings = store.settings()
        self.score_key: str | None = None  # of the score whose layout and zoom are in `settings`
        self.instrument = Instrument(host, Recorder(store, host))
        self.library = Library(store, host)
        self.screens: dict[str, ScreenState] = {}
        self.sharing = False  # the user has asked for tablets to be served
        self._trace = trace
        self._began = now
        self._notice = ""
        self._notice_ends = now
        self._jobs: list[Job] = []
        self.say_trouble()

    @property
    def notice(self) -> str:
        """The latest thing said, for a few seconds; else the latest work that goes on; else the store's trouble."""
        if self.now < self._notice_ends:
            return self._notice
        if self._jobs:
            return self._jobs[-1].doing + "…"
        return self.store.trouble if self.now < self._trouble_ends else ""

    @property
    def playing(self) -> bool:
        return self.now <= self.instrument.last_note + QUIET_SECONDS

    def tick(self) -> None:
        """Take up the work that has been finished. Raises what it raised."""
        self._finish_a_job()
        self._recorder().tick(self.now)
        attended = any(self.now < max(screen.pointed, screen.used) + DOZE_AFTER for screen in self.screens.values())
        self.library.tick(self.now, playing=self.playing, open_key=self.score_key, attended=attended)

    def close(self) -> None:
        """Save the sitting, and let go of the instrument."""
        self.play_from(None)
        self.instrument.close()

    def play_from(self, score_key: str | None, since: float | None = None) -> None:
        """The sitting ends, and one at this score begins. It gets the notes that were played `since`."""
        self._recorder().play_from(score_key, since)

    def settings_on(self, screen: ScreenState) -> Settings:
        return replace(self.settings, **screen.own_settings)

    def use_settings_of(self, score_key: str | None) -> None:
        """Those that belong to a score. None is for no score."""
        self.score_key = score_key
        with self.going_on():
            stored = self.store.settings(score_key)
            self.settings = replace(self.settings, **{name: getattr(stored, name) for name in SCORE_SETTINGS})

    @contextmanager
    def going_on(self) -> Iterator[None]:
        """Say what goes wrong, and no more. A full disk or a locked database must not keep the music off the stand."""
        try:
            yield
        except LeafturnError as error:
            self.say(describe(error))

    def say(self, notice: str) -> None:
        self._notice = notice
        self._notice_ends = self.now + NOTICE_SECONDS

    def say_trouble(self) -> None:
        """That nothing will be saved, if that is so."""
        self._trouble_ends = self.now + TROUBLE_SECONDS

    def in_background(
        self, doing: str, work: Callable[[], T], then: Callable[[T], object], lane: Lane = Lane.ASKED
    ) -> Job:
        """`work` may run on another thread. `then` gets its result at a later tick."""
        self._notice_ends = self.now
        self._jobs.append(Job(doing, self.host.submit(work, lane), then))
        return self._jobs[-1]

    def give_up(self, job: Job) -> bool:
        """Its result is dropped. Returns whether it was still being waited for."""
        if job not in self._jobs:
            return False
        self._jobs.remove(job)
        job.future.cancel()
        return True

    def trace(self, point_at: Callable[[float], Point | None]) -> None:
        if self._trace is None:
            return
        # A replay's trace is on its file's clock.
        time = self.instrument.replay_time(self.now) if self.instrument.replaying else self.now - self._began
        if point := point_at(time):
            self._trace(point)

    def _finish_a_job(self) -> None:
        for job in self._jobs:
            if job.future.done():
                self._jobs.remove(job)
                job.then(job.future.result())
                return

    def _recorder(self) -> Recorder:
        recorder = self.instrument.recorder
        recorder.automatic = self.settings.keep_takes and self.store.lasting
        return recorder
