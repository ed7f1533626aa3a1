"""`leafturn follow`, `leafturn SCORE` and `leafturn` alone."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from ...models.errors import LeafturnError, PasswordNeededError
from ...offline.exports.receipts import growing_trace, writing_output
from ...offline.performances.reading import read_performance
from ...offline.scores.opening import open_document
from ...offline.scores.pages.folders import pictures_in
from .. import headless
from ..cataloguing import read_folder, require_scores
from ..controller.commands import AddToLibrary, Open, UseKeyboard, UseMicrophone
from ..controller.session import Trace
from ..library.store import Store, TransientStore
from ..library.upkeep.folders import scores_in
from ..outputs import check_outputs
from ..terminal import open_score, read_with_progress


def run(options: Namespace) -> None:
    if not (options.library or options.headless) and _is_a_library(options.score):
        options.library = options.score[0]
        options.score = []
    if options.replay and not (options.score or options.library):
        raise LeafturnError("--replay needs a score to follow. Name it first, or give --library FOLDER.")
    if options.library:
        require_scores(options.library)
    check_outputs([options.trace], [*options.score, *filter(None, [options.replay])], force=options.force)
    if options.headless:
        _without_window(options)
    else:
        _in_window(options)


def _is_a_library(paths: list[Path]) -> bool:
    """A folder of scores, and not one of a score's pages."""
    return len(paths) == 1 and paths[0].is_dir() and not pictures_in(paths[0]) and bool(scores_in(paths[0]))


def _trace_to(file: TextIO) -> Trace:
    return lambda point: file.write(json.dumps(point) + "\n")


@contextmanager
def _whole_trace(path: Path | None) -> Iterator[Trace]:
    """To a file that appears only once it is complete, or else to standard output."""
    if path is None:
        yield _trace_to(sys.stdout)
        return
    with writing_output(path) as partial, partial.open("w", encoding="utf-8") as file:
        yield _trace_to(file)


def _without_window(options: Namespace) -> None:
    if not options.replay:
        raise LeafturnError("--headless needs a performance. Add --replay FILE.")
    document = open_score(options.score) if options.score else None
    performance = read_performance(options.replay, live=True)
    sheet = None if document is None else read_with_progress(document, options.device)
    if options.library:
        store = TransientStore(headless.SETTINGS)
        read_folder(options.library, store, options.device)
        with _whole_trace(options.trace) as trace:
            headless.follow_library(store, document, options.score, performance, trace)
    elif document is not None and sheet:
        with _whole_trace(options.trace) as trace:
            for _ in headless.follow(document, options.score, sheet, performance, trace):
                pass


def _in_window(options: Namespace) -> None:
    # pygame and the devices' libraries are slow to load, and a headless run has no use for them.
    from ...follower.sources.keyboard import require_port
    from ...follower.sources.microphone import require_microphone
    from ..window.app import open_app
    from ..window.display import Display, NoScreenError

    # Whatever is wrong with the arguments is said in the terminal, before a window opens.
    document = None
    locked = None
    try:
        if options.score:
            # A replay starts by itself, so its password is asked for in the terminal.
            document = open_score(options.score) if options.replay else open_document(options.score)
    except PasswordNeededError as error:
        if options.replay:
            raise
        locked = error
    if options.midi:
        require_port(options.midi)
    if options.mic is not None:
        require_microphone(options.mic)
    performance = read_performance(options.replay, live=True) if options.replay else None
    try:
        display = Display()
    except NoScreenError as error:
        raise locked or error from None  # the lock is the first thing to put right

    with display, ExitStack() as stack:
        store = Store()
        trace = _trace_to(stack.enter_context(growing_trace(options.trace))) if options.trace else None
        app = stack.enter_context(open_app(display, store, options.device, trace, name_scores=bool(options.library)))
        if options.library:
            app.send(AddToLibrary((str(options.library.resolve()),)))
        if document is not None:
            app.controller.show_score(document, options.score)
        elif locked:
            app.send(Open(tuple(map(str, options.score))))
        if performance:
            app.controller.play(performance, options.replay.name)
        elif options.mic is not None:
            app.send(UseMicrophone(options.mic))
        else:
            app.send(UseKeyboard(options.midi))
        app.run()
