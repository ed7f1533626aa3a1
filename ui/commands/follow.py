"""`leafturn follow`, `leafturn SCORE` and `leafturn` alone."""

import json
import sys
from argparse import Namespace
from contextlib import ExitStack
from typing import TextIO

from ...follower import replay
from ...models.errors import PasswordNeededError
from ...offline import LeafturnError, open_document, read_performance
from ...offline.files.writing import replacing
from ...offline.scores.opening import score_files
from ..outputs import check_outputs
from ..terminal import open_score, read_with_progress


def run(options: Namespace) -> None:
    if options.replay and not options.score:
        raise LeafturnError("--replay needs a score to follow. Name it first.")
    check_outputs([options.trace], [*score_files(options.score), *filter(None, [options.replay])])
    _headless(options) if options.headless else _in_window(options)


def _headless(options: Namespace) -> None:
    if not options.replay:
        raise LeafturnError("--headless needs a performance. Add --replay FILE.")
    document, performance = open_score(options.score), read_performance(options.replay, live=True)
    lines = (json.dumps(point) + "\n" for point in replay(read_with_progress(document, options.device), performance))
    if options.trace:
        with replacing(options.trace) as partial, partial.open("w", encoding="utf-8") as file:
            file.writelines(lines)
    else:
        sys.stdout.writelines(lines)


def _in_window(options: Namespace) -> None:
    from ...follower.sources.keyboard import require_port
    from ...follower.sources.microphone import require_microphone
    from ...follower.sources.playback import Playback
    from ..library.store import Store
    from ..window.app import App
    from ..window.display import Display

    try:
        document, locked = open_document(options.score) if options.score else None, False
    except PasswordNeededError:
        document, locked = None, True
    if options.midi:
        require_port(options.midi)
    if options.mic is not None:
        require_microphone(options.mic)
    if locked and options.replay:
        document = open_score(options.score)
    performance = read_performance(options.replay, live=True) if options.replay else None
    with ExitStack() as stack:
        try:
            display = stack.enter_context(Display())
        except LeafturnError:
            if locked and document is None:
                open_document(options.score)  # the lock is the first thing to put right
            raise
        store = Store()
        trace: TextIO | None = stack.enter_context(options.trace.open("w", encoding="utf-8")) if options.trace else None
        app = App(display, store, options.device, trace)
        app.read(document, options.score) if document else app.show_start()
        if locked and document is None:
            app.ask_password(options.score)
        if performance:
            app.inputs.use(Playback(app.inputs.deliver, performance, options.replay.name))
        elif options.mic is not None:
            app.inputs.use_microphone(options.mic)
        else:
            app.inputs.use_keyboard(options.midi or app.settings.midi, app.settings.thru)
        app.run()
