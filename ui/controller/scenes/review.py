"""A take's review, painted on the score's pages."""

import secrets
import tempfile
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ....follower.position import State
from ....models.performance import Performance
from ....models.sheet import Sheet
from ....offline.exports.review.painting import Painted
from ....offline.exports.review.report import write_report
from ....offline.reviews.passages import columns_of
from ....offline.reviews.pitches.wrong_notes import Tally
from ....offline.reviews.playing import Playing, Take, playing_of
from ....offline.reviews.progress import others_tally, progress_of, recent, weeks_of
from ....offline.reviews.review import Review, review
from ....offline.reviews.timing.fermatas import Fermatas
from ....offline.scores.pages.document import Document
from ... import reporting
from ...library.marks import Mark, confirmed_heads, place_of
from ...library.pencil import anchors_of, pencil_marks
from ...library.store import Store
from ...library.takes import described, take_title
from ...wording import clock, dotted
from ..commands import BACK, FORWARD, Cancel, Command, ExportReview, PageFailed, PointAt, RemoveMark, Show, Topic, Turn
from ..exporting import export_to_documents
from ..menus.takes import take_named
from ..review.commands import Listen, LookAt, LoopBars, SayPitch, StopListening
from ..review.history import History
from ..review.listening import Listening
from ..review.menus import PROGRESS_CHART, SUMMARY, TEMPO_CHART, Menus, after_answer, asked_with, output_named
from ..score.bars import bar_at
from ..score.leafing import Leafing
from ..score.open_score import OpenScore
from ..score.pages import Pages
from ..session import ScreenState, Session
from ..snapshot import Button, Cursor, Music, Panel, Picture, ReviewSnapshot, Status
from .scene import Export, Render, Scene, render_part
from .score import ScoreScene

BUTTONS = {  # by whether the take is being listened to
    listening: (
        Button("Previous", Turn(BACK), "chevron-left"),
        Button("Score", Cancel(), "undo-2"),
        Button("Summary", SUMMARY, "clipboard-list"),
        Button("Stop", StopListening(), "square", on=True) if listening else Button("Listen", Listen(), "play"),
        Button("Progress", Show(Topic.PROGRESS), "trending-up"),
        Button("Export", ExportReview(), "file-down"),
        Button("Next", Turn(FORWARD), "chevron-right"),
    )
    for listening in (False, True)
}
SETTLING_SECONDS = 0.5  # in which the first page is drawn, and other takes must wait
HINT = "Tap a bar to hear or correct it"


class Reviewed(NamedTuple):
    take: Take
    performance: Performance
    review: Review
    painted: Painted
    recent: list[Take]  # of the score


class Subject(NamedTuple):
    """An open score as it is now. Another thread gets this, since the score itself changes when its file is saved."""

    document: Document
    sheet: Sheet
    marks: tuple[Mark, ...]
    takes: list[Path]

    @classmethod
    def of(cls, score: OpenScore) -> "Subject":
        return cls(score.document, score.sheet, tuple(score.marks), score.takes.stored())


def review_take(store: Store, subject: Subject, path: Path) -> Reviewed:
    """This is slow."""
    document, sheet = subject.document, subject.sheet
    take = described(path)
    performance = take.read()
    found = _review(subject, take, playing_of(sheet, performance), Tally.of(), Fermatas(document, sheet))
    painted = Painted(document, found, pencil_marks(store, document, anchors_of(document)))
    painted.markings(painted.played_pages[0])  # now, and not while the summary's chart is being drawn
    return Reviewed(take, performance, found, painted, recent(map(described, subject.takes)))


def _review(subject: Subject, take: Take, playing: Playing, others: Tally, fermatas: Fermatas | None) -> Review:
    confirmed = confirmed_heads(subject.sheet, subject.marks)
    return review(
        subject.sheet, playing, microphone=take.microphone, confirmed=confirmed, others=others, fermatas=fermatas
    )


class ReviewScene(Scene):
    """The score's own scene waits behind it, just as it was."""

    def __init__(self, session: Session, score_scene: ScoreScene, reviewed: Reviewed) -> None:
        self._session = session
        self.score_scene = score_scene
        self._score = score_scene.score
        self._take = reviewed.take
        self._performance = reviewed.performance
        self._history = History(session.host, self._score, reviewed.recent, reviewed.take, reviewed.review.playing)
        self._settled = session.now + SETTLING_SECONDS
        self._revising: Future[Review] | None = None
        self._listening: Listening | None = None
        self._column: int | None = None  # that is being heard
        self._take_up(reviewed.review, reviewed.painted)
        self._pages = Pages(session, self._score.key, self._score.sheet)
        self._pages.open_page(self._painted.played_pages[0])

    @property
    def title(self) -> str:
        return self.score_scene.title

    @property
    def document(self) -> Painted:
        return self._painted

    @property
    def sounding(self) -> bool:
        return self._listening is not None

    def snapshot(self, screen: ScreenState) -> ReviewSnapshot:
        listening = self._listening
        music = self._pages.music(screen)
        music = music._replace(document=self._menus.edition, cursor=self._cursor(music))
        doing = dotted(self._menus.title, HINT)
        if listening:
            doing = dotted(f"Listening, at {clock(listening.time)}", output_named(listening.output))
        notice = self._session.notice
        status = Status(notice or doing, warning=bool(notice), lit=listening is not None)
        return ReviewSnapshot(music, status, BUTTONS[listening is not None])

    def menu(self, screen: ScreenState, show: Show) -> Panel | None:
        return self._menus.of(show)

    def picture(self, picture: Picture) -> Render:
        if picture.stage == TEMPO_CHART:
            return partial(reporting.tempo_chart, self._review, picture.page)
        if picture.stage == PROGRESS_CHART:
            return partial(reporting.progress_chart, weeks_of(self._history.sittings, picture.page))
        return partial(render_part, self._painted, picture)

    def export(self) -> Export:
        return Export(self._export_title, partial(_write_to_file, self._writer()))

    def handle(self, screen: ScreenState, command: Command) -> None:
        match command:
            case Turn():
                self.pedal(screen.name, command)
            case PointAt():
                self._point(screen, command)
            case LookAt(bar=bar) if columns := columns_of(self._score.sheet, range(bar, len(self._score.sheet.bars))):
                screen.close_panel()
                self._pages.stand.bring_into_view(columns[0])
            case Listen(time=time):
                screen.close_panel()
                self._listen(time)
            case StopListening():
                self._stop_listening()
            case SayPitch():
                self._say_pitch(screen, command)
            case RemoveMark():
                self.score_scene.handle(screen, command)
                self._revise()
            case ExportReview():
                export_to_documents(self._session, self._export_title, self._writer())
            case PageFailed(message=message):
                self._session.say(message)

    def loop(self, command: LoopBars) -> None:
        """Make the score ready to be played from these bars."""
        score = self._score
        if columns := columns_of(score.sheet, range(command.first, command.last + 1)):
            score.set_loop(place_of(score.sheet, columns[0]), place_of(score.sheet, columns[-1]))
            score.stand.move_to(columns[0])

    def pedal(self, screen: str | None, command: Command) -> None:
        if isinstance(command, Turn):
            self._pages.stand.turn(command.direction, self._session.now, screen)

    def tick(self) -> None:
        if self._session.now >= self._settled and self._history.tick():
            self._remake_menus(Topic.PROGRESS)
            if self._history.complete:
                self._revise()
        if self._revising and self._revising.done():
            revising, self._revising = self._revising, None
            revised = revising.result()
            if _verdicts(revised) != _verdicts(self._review):
                self._take_up(revised, Painted(self._score.document, revised, self._painted.pencilled))
                self._remake_menus(Topic.REVIEW, Topic.REVIEW_BAR, Topic.RECURRING, Topic.WRONG_NOTE)
        if self._listening:
            self._follow(self._listening)

    def fit_screens(self) -> None:
        self._pages.fit_screens()

    def leafing(self, screen: ScreenState) -> Leafing:
        return self._pages.leafing(screen)

    def width_filled(self, screen: ScreenState) -> float:
        return self._pages.width_filled(screen)

    def leave(self) -> ScoreScene:
        self._stop_listening()
        for screen in self._session.screens.values():
            screen.close_panel()
        self.score_scene.fit_screens()
        return self.score_scene

    def close(self) -> None:
        self._stop_listening()
        self.score_scene.close()

    def _take_up(self, found: Review, painted: Painted) -> None:
        self._review = found
        self._painted = painted
        confirmed = confirmed_heads(found.sheet, self._score.marks)
        edition = f"{self._score.key} {secrets.token_hex(8)}"  # a tablet keeps the pictures of each for good
        self._menus = Menus(self._session, take_named(self._take.path), edition, found, self._history, confirmed)

    def _revise(self) -> None:
        """With the user's latest answers, and what is known of their other takes."""
        others = partial(others_tally, list(self._history.sittings), self._take)
        playing, fermatas = self._review.playing, self._review.fermatas
        subject = Subject.of(self._score)
        self._revising = self._session.host.submit(lambda: _review(subject, self._take, playing, others(), fermatas))

    def _remake_menus(self, *topics: Topic) -> None:
        for screen in self._session.screens.values():
            if screen.showing and screen.showing.topic in topics:
                screen.show(self.menu(screen, screen.showing), screen.showing)

    def _point(self, screen: ScreenState, command: PointAt) -> None:
        """A bar opens its menu. During listening it goes on from there, at the pass that is nearest in time."""
        sheet = self._score.sheet
        column = bar_at(sheet, command.place) if command.place else None
        if column is None:
            if command.turn:
                self.pedal(screen.name, Turn(command.turn))
            return
        bar = int(sheet.columns["bar"][column])
        times = self._review.passes["time"][self._review.passes["bar"] == bar]
        if self._listening and len(times):
            self._listen(float(times[abs(times - self._listening.time).argmin()]))
        else:
            screen.showing = Show(Topic.REVIEW_BAR, str(bar))

    def _say_pitch(self, screen: ScreenState, command: SayPitch) -> None:
        if notes := asked_with(self._review, command.head, command.pitch):
            read = self._review.sheet.heads["pitch"]
            self._score.set_pitches(
                {note.head: note.pitch if command.misread else int(read[note.head]) for note in notes}
            )
            screen.showing = after_answer(self._review, notes[0])
            self._revise()

    def _listen(self, time: float) -> None:
        self._stop_listening()
        self._listening = Listening(self._session, self._performance, self._review.playing, time)

    def _stop_listening(self) -> None:
        if self._listening:
            self._listening.close()
        self._listening = self._column = None

    def _follow(self, listening: Listening) -> None:
        """The pages turn only as a line is entered, so that the listener may look elsewhere meanwhile."""
        if not listening.tick():
            self._stop_listening()
            if listening.failure:
                self._session.say(listening.failure)
            return
        strips = self._score.sheet.columns["strip"]
        before, self._column = self._column, listening.column
        if self._column is not None and (before is None or strips[before] != strips[self._column]):
            self._pages.stand.bring_into_view(self._column)

    def _cursor(self, music: Music) -> Cursor | None:
        return None if self._column is None else self._pages.cursor(music, self._column, State.FOLLOWING)

    @property
    def _export_title(self) -> str:
        return f"{self._score.title} review {take_title(self._take.path)}"

    def _writer(self) -> Callable[[Path], None]:
        """Of the review as it is now. Any thread may call it."""
        found, painted, title = self._review, self._painted, dotted(self._score.title, self._menus.title)

        def write(path: Path) -> None:
            sections = reporting.sections_of(found, progress_of(self._history.all_sittings(), found))
            write_report(path, title, [*sections, reporting.key_of(found)], painted)

        return write


def _verdicts(found: Review) -> tuple:
    """All that an answer of the user's, or another take, can change."""
    return found.wrong, found.sheet.heads.tobytes()


def _write_to_file(write: Callable[[Path], None], file: BinaryIO) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "Review.pdf")
        write(path)
        file.write(path.read_bytes())
