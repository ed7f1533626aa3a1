"""Drawing a whole snapshot."""

from collections.abc import Callable

from pygame import Surface

from ....offline.scores.pages.document import Document
from ...controller.scenes.scene import Render
from ...controller.snapshot import LibrarySnapshot, Menu, Panel, Picture, ReviewSnapshot, Snapshot
from ...screens.theme import DAY, NIGHT
from ..thumbnails import Thumbnails
from ..widgets.canvas import Canvas
from ..widgets.field import Field
from .bar import draw_review_bar, draw_score_bar, music_area
from .library import LibraryPainter
from .menus import MenuPainter
from .music import MusicPainter
from .panels import PanelPainter
from .pencil import draw_pencil_bar
from .prompts import PromptPainter


class Painter:
    """It holds only what is the window's own: pictures, the keyboard's focus, scrolling and half-typed text.

    `renderer` is the controller's `picture`, and `wake` is called from another thread when a picture is ready.
    """

    def __init__(self, surface: Surface, renderer: Callable[[Picture], Render], wake: Callable[[], object]) -> None:
        self.snapshot: Snapshot | None = None
        self.canvas = Canvas(surface, DAY, 0.0)  # the last frame's top layer, which has the buttons
        self.focus: int | None = None  # one of its targets
        self.hover: int | None = None
        self.first_target = 0  # where the arrows begin
        self.thumbnails = Thumbnails(renderer, wake)
        self.library = LibraryPainter(self.thumbnails)
        self.music: MusicPainter | None = None
        self.panel: PanelPainter | None = None
        self._wake = wake

    @property
    def field(self) -> Field | None:
        """The one that takes typing."""
        if self.panel:
            return self.panel.field
        scene = self.snapshot.scene if self.snapshot else None
        return self.library.field if isinstance(scene, LibrarySnapshot) and scene.shelf.search_hint else None

    @property
    def browsing(self) -> bool:
        """Whether a menu or the library has the keys, which then turn no page."""
        return self.panel is not None or self.music is None

    def take(self, snapshot: Snapshot, document: Document | None, now: float) -> None:
        """Get ready to draw another snapshot, whose pages are `document`'s."""
        scene = snapshot.scene
        if (self.music.document if self.music else None) is not document:
            self._close_music()
            self.focus = self.hover = None
        if isinstance(scene, LibrarySnapshot):
            self.library.take(scene)
        else:
            assert document is not None
            self.music = self.music or MusicPainter(document, self._wake)
            self.music.take(scene.music, now, night=snapshot.night)
        if self.snapshot is None or snapshot.panel != self.snapshot.panel:
            self._take_panel(snapshot.panel)
        self.snapshot = snapshot

    def take_failure(self) -> str:
        """Why a page could not be rendered, once."""
        return self.music.pages.take_failure() if self.music else ""

    def moving(self, now: float) -> bool:
        return any(part and part.moving(now) for part in (self.music, self.canvas.scroller))

    def draw(self, surface: Surface, now: float) -> None:
        """The snapshot that was taken last."""
        snapshot = self.snapshot
        assert snapshot
        scene = snapshot.scene
        theme = NIGHT if snapshot.night else DAY
        self.canvas = Canvas(surface, theme, now, self.focus, self.hover)
        self.first_target = 0
        canvas = Canvas(surface, theme, now) if self.panel else self.canvas
        if isinstance(scene, LibrarySnapshot):
            first_cover = self.library.draw(canvas, scene, typing=not self.panel)
            self.first_target = 0 if self.panel else first_cover
        else:
            assert self.music
            self.music.draw(canvas, music_area(canvas.rect), now)
            if isinstance(scene, ReviewSnapshot):
                draw_review_bar(canvas, scene)
            elif scene.pencil and scene.pencil.out:
                draw_pencil_bar(canvas, scene.pencil, scene.music)
            else:
                draw_score_bar(canvas, scene)
        if self.panel:
            self.panel.draw(self.canvas)
        self.thumbnails.end_frame()

    def close(self) -> None:
        self._close_music()
        self.thumbnails.close()

    def _take_panel(self, panel: Panel | None) -> None:
        if isinstance(panel, Menu) and isinstance(self.panel, MenuPainter) and panel.title == self.panel.menu.title:
            self.panel.menu = panel  # the same menu with new values keeps its scrolling and its focus
            return
        self.hover = None
        if isinstance(panel, Menu):
            self.panel = MenuPainter(panel, self.thumbnails)
            self.focus = None if self.focus is None else 0
        else:
            self.panel = PromptPainter(panel) if panel else None
            self.focus = None

    def _close_music(self) -> None:
        if self.music:
            self.music.close()
            self.music = None
