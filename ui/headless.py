"""Following a performance through the controller with no window, no clock and no stored data."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..follower.layout.geometry import LayoutKind, Shape
from ..follower.sources.source import Heard
from ..models.performance import Performance
from ..models.sheet import Sheet
from ..offline.scores.pages.document import Document
from .controller.controller import Controller
from .controller.host import Host
from .controller.session import Trace
from .library.settings import Settings
from .library.store import Store, TransientStore

SCREEN = "headless"
SHAPE = Shape(1000, 1400)
SETTINGS = Settings(layout=LayoutKind.HALF, crop=False)  # a portrait screen, exactly one page high


def follow(
    document: Document, paths: Sequence[Path], sheet: Sheet, performance: Performance, trace: Trace | None = None
) -> Iterator[Controller]:
    """Yield the controller after each note, as fast as possible. Its one screen is SCREEN."""
    store = TransientStore(SETTINGS)
    with Controller(store, Host(lambda _: sheet), 0.0, trace=trace, raise_errors=True) as controller:
        controller.set_screen(SCREEN, SHAPE)
        controller.show_score(document, paths)
        for note, known in performance.as_heard():
            controller.hear(Heard(known, note), known)
            yield controller


def follow_library(
    store: Store, document: Document | None, paths: Sequence[Path], performance: Performance, trace: Trace
) -> None:
    """Open whichever of the store's scores is played. It begins at the library, or with `document` on the stand."""
    with Controller(store, Host(), 0.0, trace=trace, name_scores=True, raise_errors=True) as controller:
        controller.set_screen(SCREEN, SHAPE)
        if document is not None:
            controller.show_score(document, paths)
        while controller.busy:
            controller.tick(0.0)
        for note, known in performance.as_heard():
            controller.hear(Heard(known, note), known)
            controller.tick(known)
