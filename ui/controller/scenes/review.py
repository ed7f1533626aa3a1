"""A take's review, painted on the score's pages."""

from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path
from typing import NamedTuple

import platformdirs
from PIL import Image

from ....models.errors import LeafturnError
from ....offline.alignment.align import align
from ....offline.exports.books import write_pdf
from ....offline.performances.reading import read_performance
from ....offline.reviews.review import review
from ....offline.scores.pages.document import Document
from ...library.takes import take_title
from ..commands import BACK, FORWARD, Cancel, Command, ExportReview, PageFailed, Turn
from ..menus.takes import take_named
from ..score.open_score import OpenScore
from ..score.pages import Pages
from ..session import ScreenState, Session
from ..snapshot import Button, ReviewSnapshot, Status
from .scene import Scene
from .score import ScoreScene

BUTTONS = (
    Button("Previous", Turn(BACK), "chevron-left"),
    Button("Score", Cancel(), "undo-2"),
    Button("Export", ExportReview(), "file-down"),
    Button("Next", Turn(FORWARD), "chevron-right"),
)


class PaintedTake(NamedTuple):
    take: Path
    method: str
    document: Document
    first_page: int  # that was played
    played_pages: Callable[[], Iterable[Image.Image]]


def paint_take(score: OpenScore, take: Path, method: str) -> PaintedTake:
    """This is slow."""
    from ....offline.exports.painting import Painted  # its fonts are slow to load

    sheet = score.sheet
    path = align(sheet, read_performance(take), method=method, document=score.document).path
    painted = Painted(score.document, sheet, review(sheet, path))
    if not painted.played_pages:
        raise LeafturnError("Too little of this take was found in the score to review it.")
    return PaintedTake(take, method, painted, painted.played_pages[0], painted.played)


class ReviewScene(Scene):
    """The score's own scene waits behind it, just as it was."""

    def __init__(self, session: Session, score_scene: ScoreScene, painted: PaintedTake) -> None:
        self._session = session
        self._painted = painted
        self.score_scene = score_scene
        score = score_scene.score
        self._pages = Pages(session, f"{score.key} {painted.take.stem} {painted.method}", score.sheet)
        self._pages.open_page(painted.first_page)

    @property
    def title(self) -> str:
        return self.score_scene.title

    @property
    def document(self) -> Document:
        return self._painted.document

    def snapshot(self, screen: ScreenState) -> ReviewSnapshot:
        notice = self._session.notice
        status = Status(notice or f"Review of {take_named(self._painted.take)}", warning=bool(notice))
        return ReviewSnapshot(self._pages.music(screen), status, BUTTONS)

    def handle(self, screen: ScreenState, command: Command) -> None:
        match command:
            case Turn():
                self.pedal(screen.name, command)
            case ExportReview():
                self._export()
            case PageFailed(message=message):
                self._session.say(message)

    def pedal(self, screen: str | None, command: Command) -> None:
        if isinstance(command, Turn):
            self._pages.stand.turn(command.direction, self._session.now, screen)

    def fit_screens(self) -> None:
        self._pages.fit_screens()

    def width_filled(self, screen: ScreenState) -> float:
        return self._pages.width_filled(screen)

    def close(self) -> None:
        self.score_scene.close()

    def _export(self) -> None:
        folder = platformdirs.user_documents_path()
        folder.mkdir(parents=True, exist_ok=True)
        path = _unused_pdf(folder, f"{self.score_scene.score.title} review {take_title(self._painted.take)}")
        self._session.in_background(
            "Exporting",
            lambda: write_pdf(path, self._painted.played_pages()),
            lambda _: self._session.say(f"Exported to the folder {folder.name}, as {path.name}"),
        )


def _unused_pdf(folder: Path, stem: str) -> Path:
    names = (f"{stem}.pdf" if number == 1 else f"{stem} ({number}).pdf" for number in count(1))
    return next(folder / name for name in names if not (folder / name).exists())
