"""Pictures of every screen and layout, from the real window under Xvfb, showing the demo piece."""

import argparse
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from PIL import ImageGrab

from leafturn.follower.sources.source import Heard, Source
from leafturn.offline import open_document
from leafturn.offline.exports.midi import write_notes
from leafturn.ui.demo import Demo, prepare_demo
from leafturn.ui.library.store import Store
from leafturn.ui.window import takes
from leafturn.ui.window.app import App
from leafturn.ui.window.display import Display

from ..common import servers

SIZES = ((1366, 768), (1080, 1920), (3840, 2160))


def scenes(app: App, demo: Demo) -> Iterator[str]:
    """Put the window in each state in turn, and yield its name."""

    def play(start: float, end: float) -> None:
        for note in demo.performance.notes:
            if start <= note.time < end:
                app.inputs.deliver(Heard(note.time, note))
        app.step()

    app.inputs.use(Source())
    app.inputs.source.status = "Playing the demo"
    app.read(open_document(demo.score), [demo.score])
    reader = app.scene
    servers.wait_for(lambda: app.step() or reader.score.ready, "the score")
    yield "buttons"
    play(0, 27.6)
    yield "following"
    for layout in ("half", "two", "scroll"):
        app.set("layout", layout)
        app.step()
        reader.score.stand.move_to(0)
        play(0, 27.6)
        yield layout
    app.set("layout", "auto")
    app.toggle("night")
    reader.score.add_mark("loop", reader.bar_place(24), reader.bar_place(42, end=True))
    yield "night"
    app.toggle("night")
    reader.score.remove_mark(reader.score.marks[0])
    notes, take = demo.performance.notes, app.store.new_take(reader.score.key)
    passes = ((0, 19, 0, 1), (12.9, 19, 9, 1), (12.9, 25, 12, 1.3), (25, 44, 24, 0.9))
    rows = [(n.time * pace + lag, n.pitch) for first, end, lag, pace in passes for n in notes if first <= n.time < end]
    write_notes(take, [(start, start + 0.2, pitch, 64) for start, pitch in rows])
    for key, name in zip("cmvithg", ("contents", "marks", "view", "input", "takes", "help", "go-to-page")):
        reader.press(key)
        yield name
    takes.start_review(reader, take, "columns")
    servers.wait_for(lambda: app.step() or app.scene is not reader, "the review")
    yield "review"
    app.inputs.use_keyboard(None, None)
    app.show_start()
    yield "start"
    app.scene.browse(demo.score.parent)
    yield "open"
    app.ask_password([demo.score])
    yield "password"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, demo = parser.parse_args().folder, prepare_demo()
    folder.mkdir(parents=True, exist_ok=True)
    for width, height in SIZES:
        with servers.screen(width, height) as environment, tempfile.TemporaryDirectory() as data:
            os.environ.update(environment)
            with Display((width, height)) as display:
                app = App(display, Store(Path(data)))
                for name in scenes(app, demo):
                    settled = time.perf_counter() + 0.6 + width * height / 6e6
                    while time.perf_counter() < settled:
                        app.inputs.deliver()
                        app.step()
                        time.sleep(0.15)
                    ImageGrab.grab().save(folder / f"{name}-{width}.png", compress_level=1)
                app.running = False
                app.run()


if __name__ == "__main__":
    main()
