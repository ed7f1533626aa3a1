"""Drawing a whole snapshot."""

from collections.abc import Callable

from pygame import Surface

from ...offline.scores.pages.document import Document
from ..controller.snapshot import Menu, Panel, ReviewSnapshot, Snapshot, StartSnapshot
from .bar import draw_review_bar, draw_score_bar, music_area
from .canvas import DAY, NIGHT, Canvas
from .music import MusicPainter
from .panels import MenuPainter, PanelPainter, PromptPainter
from .start import StartPainter


class Painter:
    """It holds only what is the window's own: pictures, the keyboard's focus, scrolling and half-typed text.

    `wake` is called from another thread when a picture is ready.
    """

    def __init__(self, surface: Surface, wake: Callable[[], object]) -> None:
        self.snapshot: Snapshot | None = None
        self.canvas = Canvas(surface, DAY)  # the last frame's top layer, which has the buttons
        self.focus: int | None = None  # one of its targets
        self.start: StartPainter | None = None
        self.music: MusicPainter | None = None
        self.panel: PanelPainter | None = None
        self._wake = wake

    def take(self, snapshot: Snapshot, document: Document | None, now: float) -> None:
        """Get ready to draw another snapshot, whose pages are `document`'s."""
        scene = snapshot.scene
        if self.music and self.music.document is not document:
            self._close_music()
            self.focus = None
        if isinstance(scene, StartSnapshot):
            self.start = self.start or StartPainter(scene.recent, self._wake)
        else:
            assert document is not None
            self._close_start()
            self.music = self.music or MusicPainter(document, self._wake)
            self.music.take(scene.music, now, night=snapshot.night)
        if self.snapshot is None or snapshot.panel != self.snapshot.panel:
            self._take_panel(snapshot.panel)
        self.snapshot = snapshot

    def take_failure(self) -> str:
        """Why a page could not be rendered, once."""
        return self.music.pages.take_failure() if self.music else ""

    def moving(self, now: float) -> bool:
        return self.music is not None and self.music.moving(now)

    def draw(self, surface: Surface, now: float) -> None:
        """The snapshot that was taken last."""
        snapshot = self.snapshot
        assert snapshot
        scene = snapshot.scene
        theme = NIGHT if snapshot.night else DAY
        self.canvas = Canvas(surface, theme, None if self.panel else self.focus)
        if isinstance(scene, StartSnapshot):
            assert self.start
            self.start.draw(self.canvas, scene)
        else:
            assert self.music
            self.music.draw(self.canvas, music_area(self.canvas.rect), now)
            if isinstance(scene, ReviewSnapshot):
                draw_review_bar(self.canvas, scene)
            else:
                draw_score_bar(self.canvas, scene)
        if self.panel:
            self.canvas = Canvas(surface, theme, self.focus)
            self.panel.draw(self.canvas)

    def close(self) -> None:
        self._close_music()
        self._close_start()

    def _take_panel(self, panel: Panel | None) -> None:
        if panel is None:
            self.panel = None
            self.focus = None
        elif isinstance(panel, Menu) and isinstance(self.panel, MenuPainter) and panel.title == self.panel.title:
            self.panel.menu = panel  # the same menu with new values keeps its scrolling and its focus
        else:
            self.panel = MenuPainter(panel) if isinstance(panel, Menu) else PromptPainter(panel)
            if self.focus is not None:
                self.focus = 0

    def _close_music(self) -> None:
        if self.music:
            self.music.pages.close()
            self.music = None

    def _close_start(self) -> None:
        if self.start:
            self.start.close()
            self.start = None
            self.focus = None
