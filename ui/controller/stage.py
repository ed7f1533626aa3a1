"""Which scene is on the screens, and the commands that bring on another."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from ...models.errors import LeafturnError, PasswordNeededError
from ...offline.files.kinds import PICTURES, SCORES
from ...offline.scores.opening import open_document
from ...offline.scores.pages.document import Document
from ..library.marks import Place
from ..library.upkeep.labour import Lane
from ..wording import naming_files_alone
from . import commands
from .commands import Command
from .review.commands import LoopBars
from .review.menus import SUMMARY
from .scenes.library import LibraryScene
from .scenes.playing import PlayingScene
from .scenes.review import Reviewed, ReviewScene, Subject, review_take
from .scenes.scene import Scene
from .scenes.score import ScoreScene
from .scenes.setlist import SetlistScene
from .score.loader import ScoreLoader
from .score.open_score import OpenScore
from .session import Job, ScreenState, Session
from .setlist.programme import prepare
from .snapshot import Prompt

T = TypeVar("T")


class Stage:
    """With `trace_library`, the trace has a point whenever the library comes up."""

    def __init__(self, session: Session, *, trace_library: bool) -> None:
        self._session = session
        self._trace_library = trace_library
        self.library = LibraryScene(session)
        self.scene: Scene = self.library
        self._coming: Job | None = None  # the work on the next scene

    @property
    def score(self) -> OpenScore | None:
        """The one that is being played from, unless it is in a setlist."""
        return self.scene.score if isinstance(self.scene, ScoreScene) else None

    def handle(self, screen: ScreenState, command: Command) -> None:
        """What brings on no other scene goes to the present one."""
        match command:
            case commands.ShowLibrary():
                self.show_library()
            case commands.Open(paths=paths):
                self._open(screen, command, paths)
            case commands.OpenEntry(key=key, at=at):
                if entry := self._session.library.catalogue.entry(key):
                    self._open(screen, command, entry.paths, at)
            case commands.Drop(paths=paths):
                self.handle(screen, commands.Open(paths) if _is_one_score(paths) else commands.AddToLibrary(paths))
            case commands.AddToLibrary():
                self.library.handle(screen, command)
            case commands.PlaySetlist():
                self._play_setlist(screen, command)
            case commands.PlayDemo():
                self._play_demo()
            case commands.ReviewTake():
                self._review(screen, command)
            case LoopBars() if isinstance(review := self.scene, ReviewScene):
                self.scene = review.leave()
                review.loop(command)
            case _:
                self.scene.handle(screen, command)

    def cancel(self, screen: ScreenState) -> bool:
        """Whether there was something to give up."""
        if self._give_up_coming():
            return True
        if not isinstance(self.scene, ReviewScene):
            return self.scene.cancel(screen)
        self.scene = self.scene.leave()
        return True

    def show_library(self) -> None:
        self._change(lambda: self.library)
        self._session.play_from(None)
        self._session.use_settings_of(None)

    def show_score(self, document: Document, paths: Sequence[Path], at: Place | None = None) -> None:
        self._change(lambda: ScoreScene(self._session, ScoreLoader(self._session, document, paths, at=at)))

    def replace(self, make: Callable[[], Scene]) -> None:
        """The old one stores its place before the new one looks for it. If none can be made, the library stands in."""
        with self._session.going_on():
            self.scene.close()
        self.scene = self.library
        for screen in self._session.screens.values():
            screen.close_panel()
        self.scene = make()
        self.trace()

    def trace(self) -> None:
        if isinstance(self.scene, PlayingScene):
            self._session.trace(self.scene.stand.trace_point)
        elif self._trace_library:
            self._session.trace(lambda time: {"time": time, "visible": []})

    def _change(self, make: Callable[[], Scene]) -> None:
        """At the user's wish, which ends a replay and shows the buttons."""
        session = self._session
        self._give_up_coming()
        if session.instrument.replaying:
            session.instrument.use_keyboard(session.settings.midi, session.settings.thru)
        self.replace(make)
        for screen in session.screens.values():
            screen.pointed = session.now

    def _prepare(self, doing: str, work: Callable[[], T], show: Callable[[T], object], lane: Lane = Lane.ASKED) -> None:
        """The user's latest wish stands, so a scene that was slow never comes up over the one asked for after it."""
        self._give_up_coming()
        self._coming = self._session.in_background(doing, work, show, lane)

    def _give_up_coming(self) -> bool:
        coming, self._coming = self._coming, None
        return coming is not None and self._session.give_up(coming)

    def _open(
        self,
        screen: ScreenState,
        command: commands.Open | commands.OpenEntry,
        names: Sequence[str],
        at: Place | None = None,
    ) -> None:
        paths = [Path(name) for name in names]

        def show(document: Document | None) -> None:
            if document is not None:
                self.show_score(document, paths, at)
                return
            title = f"{'Password' if command.password is None else 'Wrong password'} for {paths[0].name}"
            screen.show(Prompt(title, command.having(password=None), "password", secret=True))

        screen.close_panel()
        self._prepare("Opening", lambda: _opened_unless_locked(paths, command.password), show, Lane.OPENING)

    def _play_setlist(self, screen: ScreenState, command: commands.PlaySetlist) -> None:
        session = self._session
        catalogue = session.library.catalogue
        setlist = catalogue.setlist(command.setlist)
        if setlist and setlist.items:
            screen.close_panel()
            self._prepare(
                f"Preparing {setlist.name}",
                lambda: prepare(setlist, catalogue),
                lambda programme: self._change(lambda: SetlistScene(session, programme, command.item)),
            )

    def _play_demo(self) -> None:
        from ..demo import Demo, prepare_demo  # its libraries are slow to load

        def play(demo: Demo) -> None:
            self.show_score(open_document(demo.score), [demo.score])
            self._session.instrument.use_replay(demo.performance, "the demo", demo.sound)

        self._prepare("Engraving the demo", prepare_demo, play)

    def _review(self, screen: ScreenState, command: commands.ReviewTake) -> None:
        scene = self.scene
        if not isinstance(scene, ScoreScene):
            return
        if not scene.score.ready:
            raise LeafturnError("A take can be reviewed once its score has been read.")
        take = scene.score.takes.named(command.take)
        key = scene.score.key
        subject = Subject.of(scene.score)

        def show(reviewed: Reviewed) -> None:
            if self.scene is not scene:
                return
            if scene.score.key != key:
                raise LeafturnError("The score's file has just changed. Ask for the review again.")
            self.scene = ReviewScene(self._session, scene, reviewed)
            for other in self._session.screens.values():
                other.close_panel()
            screen.show(self.scene.menu(screen, SUMMARY), SUMMARY)

        screen.close_panel()
        self._prepare("Reviewing the take", lambda: review_take(self._session.store, subject, take), show)


def _opened_unless_locked(paths: Sequence[Path], password: str | None) -> Document | None:
    with naming_files_alone(paths):
        try:
            document = open_document(paths, password=password)
        except PasswordNeededError:
            return None
        _ = document.content_key  # hashing a thick book is slow too
    return document


def _is_one_score(names: Sequence[str]) -> bool:
    """A file, several pictures, or a folder that holds only pictures."""
    paths = [Path(name) for name in names]
    if len(paths) > 1:
        return all(path.suffix.lower() in PICTURES for path in paths)
    if not paths[0].is_dir():
        return True
    inside = [path for path in paths[0].iterdir() if path.is_dir() or path.suffix.lower() in SCORES]
    return len(inside) > 1 and _is_one_score(list(map(str, inside)))
