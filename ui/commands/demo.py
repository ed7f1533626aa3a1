"""`leafturn demo`."""

from argparse import Namespace
from pathlib import Path

import pygame
from PIL import Image

from ...follower import Stand
from ...offline import open_document
from ...offline.files.writing import replacing
from ..demo import prepare_demo
from ..library.store import Settings, Store
from ..outputs import check_folder
from ..terminal import counted, read_with_progress, tell
from ..window.app import App
from ..window.canvas import DAY, Canvas
from ..window.display import Display, NoScreenError
from ..window.music import Music
from ..window.pages import Pages

PICTURE_SIZE = (1000, 1400)
NOTES_AFTER_A_TURN = 4


def run(options: Namespace) -> None:
    try:
        display = None if options.output else Display()
    except NoScreenError:
        display = None
    if display is None:
        _write_pictures(options.output or Path("leafturn-demo"))
        return
    with display:
        app = App(display, Store())
        app.show_start()
        app.play_demo()
        app.run()


def _write_pictures(folder: Path) -> None:
    """What the window would show just after each change of view."""
    check_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    demo = prepare_demo()
    document = open_document(demo.score)
    stand, pages = Stand(read_with_progress(document, None)), Pages(document, lambda: None)
    pygame.font.init()
    music, canvas = Music(pages), Canvas(pygame.Surface(PICTURE_SIZE), DAY)
    view, since_turn, count = None, 0, 0
    for note in demo.performance.notes:
        stand.hear(note)
        view, since_turn = stand.view, since_turn + 1 if stand.view == view else 0
        if since_turn == NOTES_AFTER_A_TURN:
            for _ in range(2):  # the first drawing asks for the pages
                music.draw(canvas, canvas.rect, stand, Settings(crop=False), note.time)
                pages.wait()
            music.draw_cursor(canvas, stand)
            view, count = stand.view, count + 1
            with replacing(folder / f"view-{count}.png") as partial:
                Image.frombytes("RGB", PICTURE_SIZE, pygame.image.tobytes(canvas.surface, "RGB")).save(partial)
    pages.close()
    tell(f"Wrote {counted(count, 'picture')} of the cursor and the page turns to {folder.resolve()}.")
