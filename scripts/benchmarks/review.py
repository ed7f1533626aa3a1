"""How long a review takes to come on screen, for invented practice at a score. Run it on an idle machine."""

import argparse
import gc
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from leafturn import open_document, read_sheet
from leafturn.ui.cli import OBJECTS_BETWEEN_SWEEPS
from leafturn.ui.controller.commands import ReviewTake
from leafturn.ui.controller.snapshot import ReviewSnapshot
from leafturn.ui.library.store import Store
from leafturn.ui.window.app import App, open_app
from leafturn.ui.window.display import Display

from ..common.practice import practice, save
from ..common.report import table

MINUTES = (60, 5)
WINDOW = (1080, 1920)


def until(app: App, condition: Callable[[], object]) -> None:
    while not condition():
        app.step()


def shows_review(app: App) -> bool:
    scene = app.painter.snapshot.scene if app.painter.snapshot else None
    music = app.painter.music
    if not (isinstance(scene, ReviewSnapshot) and music):
        return False
    return all(music.pages.get(part.size) for part in scene.music.bands)


def timed(score: Path, minutes: int) -> tuple[int, float, float]:
    """The take's notes; and from the tap on it until its summary and first page are drawn, seconds and CPU seconds."""
    document = open_document(score)
    played = practice(read_sheet(document), 60 * minutes)
    with tempfile.TemporaryDirectory() as data, Display(WINDOW) as display, open_app(display, Store(Path(data))) as app:
        app.controller.show_score(document, [score])
        until(app, lambda: app.controller.position and not app.controller.busy)
        take = save(Store(Path(data)).new_take(document.content_key), played)
        began, cpu_began = time.perf_counter(), time.process_time()
        app.send(ReviewTake(take.name))
        until(app, lambda: shows_review(app))
        app.step()
        return len(played.notes), time.perf_counter() - began, time.process_time() - cpu_began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scores", type=Path, nargs="+")
    gc.set_threshold(OBJECTS_BETWEEN_SWEEPS)  # as the program does
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    rows = (
        (score.name, minutes, *timed(score, minutes)) for score in parser.parse_args().scores for minutes in MINUTES
    )
    table(["Score", "Minutes", "Notes", "Seconds", "CPU seconds"], rows)


if __name__ == "__main__":
    main()
