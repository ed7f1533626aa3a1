"""Putting the score that is being played on the stand, and taking it off again. `finding` says which, and when."""

from pathlib import Path
from typing import NamedTuple

from ...models.performance import Note
from ..library.catalogue import Catalogue
from ..library.marks import place_of
from .commands import GoBack
from .finding import Findable, Finding, Found
from .host import Reading
from .scenes.scene import Scene
from .scenes.score import ScoreScene
from .score.loader import ScoreLoader
from .score.open_score import OpenScore
from .session import Session
from .snapshot import Button
from .stage import Stage

OFFER_SECONDS = 60.0  # for which the way back is shown


class WayBack(NamedTuple):
    found: Scene
    before: OpenScore | None  # None for the library
    offer: Button
    offered_until: float


class FoundScores:
    def __init__(self, session: Session, stage: Stage) -> None:
        self._session = session
        self._stage = stage
        self._finding = Finding(session.host)
        self._indexed: tuple[Catalogue, bool] | None = None
        self._scene = stage.scene  # under which the notes so far were heard
        self._way_back: WayBack | None = None

    @property
    def busy(self) -> bool:
        return self._finding.busy or self._indexed != self._to_index

    @property
    def offer(self) -> Button | None:
        way = self._way_back
        return way.offer if way and way.found is self._stage.scene and self._session.now < way.offered_until else None

    def hear(self, note: Note) -> None:
        """After the scene has."""
        self._notice_new_scene()
        if self._allowed:
            score = self._stage.score
            self._finding.hear(note, score.key if score else None, self._scene.position)
        else:
            self._finding.rest()

    def tick(self) -> None:
        self._notice_new_scene()
        if self._indexed != self._to_index:
            catalogue, wanted = self._indexed = self._to_index
            entries = (entry for entry in catalogue.entries if wanted and entry.read and entry.available)
            self._finding.set_scores([Findable(entry.key, tuple(map(Path, entry.paths))) for entry in entries])
        if (found := self._finding.tick()) and self._allowed:
            self._show(found)

    def go_back(self) -> None:
        self._notice_new_scene()
        if self._way_back is None:
            return
        self._finding.take_back()
        if score := self._way_back.before:
            self._stage.show_score(score.document, score.paths)
        else:
            self._stage.show_library()

    @property
    def _to_index(self) -> tuple[Catalogue, bool]:
        return self._session.library.catalogue, self._session.settings.find_by_playing

    @property
    def _allowed(self) -> bool:
        session = self._session
        in_menu = any(screen.panel for screen in session.screens.values())
        return session.settings.find_by_playing and self._scene.may_be_replaced and not in_menu

    def _notice_new_scene(self) -> None:
        """The user's own choice stands, whatever was being played."""
        if self._scene is not self._stage.scene:
            self._scene = self._stage.scene
            self._way_back = None
            self._finding.rest()

    def _show(self, found: Found) -> None:
        before = self._stage.score
        self._stage.replace(lambda: _scene_of(self._session, found))
        self._scene = self._stage.scene
        offer = Button(f"Back to {before.title if before else 'the library'}", GoBack(), "undo-2")
        self._way_back = WayBack(self._scene, before, offer, self._session.now + OFFER_SECONDS)


def _scene_of(session: Session, found: Found) -> ScoreScene:
    found.document.put_right(found.sheet)
    at = place_of(found.sheet, found.column)
    loader = ScoreLoader(session, found.document, found.paths, at=at, reading=Reading(found.sheet))
    scene = ScoreScene(session, loader, played_since=found.notes[0].time)
    scene.follow_from(found.column, found.notes)
    return scene
