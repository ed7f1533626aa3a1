"""The controller's side of the pencil."""

import math
import uuid
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import BinaryIO

from ....models.errors import LeafturnError
from ....models.sheet import Table
from ....offline.pencil.marks import PencilMark, Tool
from ....offline.scores.pages.document import Document
from ...library.pencil import Change
from ..commands import AddJump, Command, Show, ToggleLoop, Topic, Turn
from ..exporting import export_to_documents
from ..scenes.playing import PlayingScene
from ..scenes.review import ReviewScene
from ..scenes.scene import Export
from ..score.leafing import Leafing
from ..score.pages import Pages
from ..session import ScreenState, Session
from ..snapshot import LibrarySnapshot, Menu, Music, Prompt, ScoreSnapshot, Snapshot
from ..stage import Stage
from . import commands
from .bar import pencil_bar, pencil_menu
from .commands import LONGEST_TEXT, PencilCommand, Write
from .ink import Ink, Layer
from .layers import Layering, Layers, Look
from .nibs import Nib
from .pads import Pads
from .writing import change_by, is_sound, letters_under

HOLD_SECONDS = 3.0  # after a pen or a hand was last at a screen
MOST_UNDONE = 500  # steps
REMEMBERED_WRITES = 2000  # whose ids are known if they come again

Step = list[Change]  # what one Undo takes back


@dataclass
class Writer:
    """At one screen."""

    nib: Nib | None = None  # while the pencil is out
    held_until: float = -math.inf
    step: Step = field(default_factory=list)  # that of its last Write
    layered_from: object = None  # what the next two were made from
    layers: tuple[Layer, ...] = ()
    ink_ahead: tuple[Ink, ...] = ()


class Pencil:
    """All screens share the marks and what can be undone. Each has its own tool, and holds still by itself."""

    def __init__(self, session: Session, stage: Stage) -> None:
        self._session = session
        self._stage = stage
        self._pads = Pads(session)
        self._writers: dict[str, Writer] = {}
        self._nibs = {tool: Nib(tool) for tool in Tool}  # each as it was last used
        self._scene: PlayingScene | None = None
        self._pages: Pages | None = None
        self._strips: Table | None = None  # that the layers were made for
        self._layers: Layers | None = None
        self._at_rest = 0  # the marks' revision when nobody was last writing
        self._done: deque[Step] = deque(maxlen=MOST_UNDONE)
        self._undone: list[Step] = []
        self._received: deque[str] = deque(maxlen=REMEMBERED_WRITES)

    def close(self) -> None:
        self._pads.store()

    def tick(self) -> None:
        for name in (self._writers.keys() | set(self._pads.written)) - self._session.screens.keys():
            self._writers.pop(name, None)
            self._pads.written.pop(name, None)
        self._go_with_scene()
        if not self._hold():
            self._at_rest = self._pads.revision
        self._pads.tick()

    def on(self, screen: ScreenState, snapshot: Snapshot) -> Snapshot:
        """The snapshot with all that is the pencil's."""
        scene = snapshot.scene
        written = self._pads.written.get(screen.name, "")
        if isinstance(scene, LibrarySnapshot) or not self._is_current():
            return snapshot._replace(written=written)
        scene = scene._replace(music=self._layered(screen, scene.music, snapshot.night))
        if isinstance(scene, ScoreSnapshot):
            nib = self._writer(screen).nib
            bar = pencil_bar(
                nib or self._nibs[Tool.PEN],
                out=nib is not None,
                night=snapshot.night,
                undo=bool(self._done),
                redo=bool(self._undone),
                notice=self._session.notice,
            )
            scene = scene._replace(pencil=bar)
        return snapshot._replace(scene=scene, written=written)

    def leafing(self, screen: ScreenState, leafing: Leafing) -> Leafing:
        """With the marks on its pages. It is not made anew for every stroke."""
        if not (self._is_current() and self._layers):
            return leafing
        look = Look(screen.shape.width, leafing.geometry.layout, self._session.settings_on(screen).night)
        return leafing._replace(layering=Layering(self._layers, look, self._at_rest))

    def menu(self, screen: ScreenState, show: Show) -> Menu | None:
        if show.topic != Topic.PENCIL or not (self._is_current() and self._pages and self._layers):
            return None
        shown = {page: self._layers.sources[page] for page in sorted(self._pages.shown(screen.name))}
        marked = [(page, own) for page, (document, own) in shown.items() if self._pads.on(document.content_key, own)]
        return pencil_menu(marked, exports=self._stage.score is not None)

    def cancel(self, screen: ScreenState) -> bool:
        """Whether the pencil was out, and in sight."""
        writer = self._writer(screen)
        was_out = writer.nib is not None
        writer.nib = None
        return was_out and self._scene is self._stage.scene

    def export(self) -> Export | None:
        """Of the open score as it is marked now."""
        if source := self._source():
            title, document, marks = source
            return Export(title, partial(_write_annotated, document, marks))
        return None

    def before(self, screen: ScreenState, command: Command) -> None:
        """Any command. Whoever asks for something else has lifted the hand, but may turn a page and write on."""
        if isinstance(command, ToggleLoop | AddJump):  # whose bars are picked by tapping
            self.cancel(screen)
        if not isinstance(command, PencilCommand | Turn):
            self._writer(screen).held_until = -math.inf
            self._hold()

    def handle(self, screen: ScreenState, command: PencilCommand) -> None:
        self._go_with_scene()
        writer = self._writer(screen)
        match command:
            case Write() | commands.RefuseWrite():
                self._receive(screen, command)
            case _ if self._layers is None or self._scene is not self._stage.scene:  # the library or a review
                return
            case commands.TakePencil():
                self._take(screen, command)
            case commands.TogglePencil() if writer.nib is None:
                self._take(screen, commands.TakePencil())
            case commands.PutPencilAway() | commands.TogglePencil():
                writer.nib = None
                writer.held_until = -math.inf
            case commands.HoldStill():
                writer.held_until = self._session.now + HOLD_SECONDS
            case commands.Undo() if self._done:
                self._undone.append(self._take_back(screen, self._done.pop(), "Undone"))
            case commands.Redo() if self._undone:
                self._done.append(self._take_back(screen, self._undone.pop(), "Done again"))
            case commands.ErasePage(page=page) if 0 <= page < len(self._layers.sources):
                document, own = self._layers.sources[page]
                self._do(Change(document.content_key, removed=self._pads.on(document.content_key, own)), [])
            case commands.ExportMarks():
                self._export(screen)
        self._hold()

    def _writer(self, screen: ScreenState) -> Writer:
        return self._writers.setdefault(screen.name, Writer())

    # The scene

    def _marked_scene(self) -> PlayingScene | None:
        """A review shows the marks of the score that waits behind it."""
        scene = self._stage.scene
        if isinstance(scene, ReviewScene):
            return scene.score_scene
        return scene if isinstance(scene, PlayingScene) else None

    def _is_current(self) -> bool:
        return self._scene is not None and self._scene is self._marked_scene() and self._scene.pages is self._pages

    def _go_with_scene(self) -> None:
        """It has other lines whenever more of its score has been read, and other pages once that is saved again."""
        scene = self._marked_scene()
        pages = scene.pages if scene else None
        strips = scene.stand.sheet.strips if scene else None
        if pages is self._pages and strips is self._strips:
            return
        if scene is not self._scene:
            self._writers.clear()
        sources = self._layers.sources if self._layers else ()
        self._scene, self._pages, self._strips = scene, pages, strips
        self._layers = Layers(self._pads, scene.document, scene.stand.sheet) if scene else None
        documents = dict.fromkeys(document for document, _ in (self._layers.sources if self._layers else ()))
        if documents != dict.fromkeys(document for document, _ in sources):
            self._done.clear()
            self._undone.clear()
        self._pads.open(documents)

    def _hold(self) -> bool:
        """Whether any screen is held."""
        now, screens = self._session.now, self._session.screens
        writers = ((screens[name], writer) for name, writer in self._writers.items() if name in screens)
        held = {screen.name for screen, writer in writers if now < writer.held_until or _is_typing(screen)}
        if self._scene:
            self._scene.hold(held)
        return bool(held)

    def _layered(self, screen: ScreenState, music: Music, night: bool) -> Music:
        """It is worked out only when the view or the marks have changed, and not for a note."""
        assert self._layers
        writer = self._writer(screen)
        look = Look(screen.shape.width, music.layout, night)
        inputs = (music.bands, music.ahead, look, self._pads.revision)
        if inputs != writer.layered_from:
            writer.layers = self._layers.over(music.bands, look)
            writer.ink_ahead = self._layers.ahead(music.ahead, look)
            writer.layered_from = inputs
        return music._replace(layers=writer.layers, ink_ahead=writer.ink_ahead)

    # Writing

    def _take(self, screen: ScreenState, take: commands.TakePencil) -> None:
        writer = self._writer(screen)
        tool = take.tool or (writer.nib.tool if writer.nib else Tool.PEN)
        nib = writer.nib if writer.nib and writer.nib.tool == tool else self._nibs[tool]
        nib = nib._replace(**{name: value for name, value in vars(take).items() if value is not None})
        if nib.exists:
            screen.close_panel()
            writer.nib = self._nibs[tool] = nib

    def _receive(self, screen: ScreenState, write: Write | commands.RefuseWrite) -> None:
        """One that is refused is acknowledged too, or its screen would send it for ever."""
        try:
            if write.id not in self._received:
                self._received.append(write.id)
                if not (isinstance(write, Write) and is_sound(write) and self._is_known(write.paper.key)):
                    raise LeafturnError("That was no stroke on a score of the library, so nothing was written.")
                self._write(screen, write)
        finally:
            self._pads.acknowledge(screen.name, write.id)

    def _is_known(self, key: str) -> bool:
        return key in self._pads or self._session.library.catalogue.entry(key) is not None

    def _write(self, screen: ScreenState, write: Write) -> None:
        writer = self._writer(screen)
        writer.held_until = self._session.now + HOLD_SECONDS
        if not write.joins:
            writer.step = []
        marks = self._pads.on(write.paper.key, write.paper.page)
        if write.text and len(write.text) > LONGEST_TEXT:
            _ask_for_text(screen, write, write.text, f"Shorten it to {LONGEST_TEXT} letters")
        elif change := change_by(write, marks):
            self._session.say_trouble()
            if self._stage.score:
                self._stage.score.pencilled = True
            self._do(change, writer.step)
        else:
            old = letters_under(write, marks)
            _ask_for_text(screen, write, old.text if old else "", "Change the text" if old else "Write on the page")

    def _do(self, change: Change, step: Step) -> None:
        if change.added or change.removed:
            if not step:
                self._done.append(step)
            step.append(self._pads.apply(change))
            self._undone.clear()

    def _take_back(self, screen: ScreenState, step: Step, done: str) -> Step:
        """Returns the step that would bring it back. What happens out of sight is said."""
        assert self._pages and self._layers
        undoing = [self._pads.apply(change.undoing()) for change in reversed(step)]
        step.clear()  # a piece that still joins it begins another
        shown = [self._layers.sources[page] for page in self._pages.shown(screen.name)]
        key, added, removed = undoing[0]
        page = [*added, *removed][0].page
        if (key, page) not in [(document.content_key, own) for document, own in shown]:
            self._session.say(f"{done} on page {page + 1}")
        return undoing

    # Exporting

    def _source(self) -> tuple[str, Document, Future[list[PencilMark]]] | None:
        score = self._stage.score
        return (f"{score.title} (marked)", score.document, self._pads.stored(score.document)) if score else None

    def _export(self, screen: ScreenState) -> None:
        if source := self._source():
            title, document, marks = source
            screen.close_panel()
            export_to_documents(self._session, title, partial(_export, document, marks))


def _is_typing(screen: ScreenState) -> bool:
    return isinstance(screen.panel, Prompt) and isinstance(screen.panel.command, Write)


def _ask_for_text(screen: ScreenState, write: Write, text: str, title: str) -> None:
    screen.show(Prompt(title, write.having(id=uuid.uuid4().hex), "text", text))


def _write_annotated(document: Document, marks: Future[list[PencilMark]], file: BinaryIO) -> None:
    from ....offline.pencil.export import write_annotated  # its library is slow to load

    write_annotated(document, marks.result(), file)


def _export(document: Document, marks: Future[list[PencilMark]], path: Path) -> None:
    from ....offline.pencil.export import export

    export(document, marks.result(), path)
