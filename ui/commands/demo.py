"""`leafturn demo`."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import pygame
from PIL import Image

from ...models.performance import Performance
from ...offline.exports.receipts import writing_output
from ...offline.scores.opening import open_document
from ...offline.scores.pages.document import Document
from .. import headless
from ..controller.commands import PlayDemo
from ..controller.snapshot import Music, ScoreSnapshot
from ..demo import prepare_demo
from ..library.store import Store
from ..outputs import check_outputs, prepare_folder
from ..screens.theme import DAY
from ..terminal import read_with_progress, tell
from ..window.app import open_app
from ..window.display import Display, NoScreenError
from ..window.drawing.music import MusicPainter
from ..window.widgets.canvas import Canvas
from ..wording import counted

NOTES_AFTER_A_TURN = 4  # at which its picture is taken


def run(options: Namespace) -> None:
    if options.output:
        _write_pictures(options.output, force=options.force)
        return
    try:
        display = Display()
    except NoScreenError:
        _write_pictures(Path("leafturn-demo"), force=options.force)
        return
    with display, open_app(display, Store()) as app:
        app.send(PlayDemo())
        app.run()


def _write_pictures(folder: Path, *, force: bool) -> None:
    """What the window would show just after each change of view."""
    prepare_folder(folder)
    demo = prepare_demo()
    document = open_document(demo.score)
    turns = list(_after_each_turn(document, demo.performance))
    paths = [folder / f"view-{turn + 1}.png" for turn in range(len(turns))]
    check_outputs(paths, [], [".png"], force=force)
    pygame.font.init()
    canvas = Canvas(pygame.Surface(headless.SHAPE), DAY, now=0.0)
    painter = MusicPainter(document, wake=lambda: None)
    for path, music in zip(paths, turns):
        painter.take(music, now=0.0, night=False)
        painter.pages.wait()
        painter.draw(canvas, canvas.rect, now=0.0)
        picture = Image.frombytes("RGB", headless.SHAPE, pygame.image.tobytes(canvas.surface, "RGB"))
        with writing_output(path) as partial:
            picture.save(partial)
    painter.close()
    tell(f"Wrote {counted(len(turns), 'picture')} of the cursor and the page turns to {folder.resolve()}.")


def _after_each_turn(document: Document, performance: Performance) -> Iterator[Music]:
    sheet = read_with_progress(document, device=None)
    bands = None
    notes_since_turn = 0
    for controller in headless.follow(document, document.files, sheet, performance):
        scene = controller.snapshot(headless.SCREEN).scene
        assert isinstance(scene, ScoreSnapshot)
        notes_since_turn = notes_since_turn + 1 if scene.music.bands == bands else 0
        bands = scene.music.bands
        if notes_since_turn == NOTES_AFTER_A_TURN:
            yield scene.music
