"""`leafturn prepare`."""

from argparse import Namespace
from importlib import import_module

from ...follower.position import warm_up
from ...follower.search.search import warm_up_search
from ...models.transcriber.stream import StreamingTranscriber
from ..terminal import open_score, read_with_progress
from ..wording import counted


def run(options: Namespace) -> None:
    found = _read(options) if options.score else _set_up()
    warm_up()
    warm_up_search()
    StreamingTranscriber()  # compiles what a microphone needs
    print(f"Ready: {found}.")


def _read(options: Namespace) -> str:
    document = open_score(options.score)
    sheet = read_with_progress(document, options.device)
    tables = {"page": document, "piece": sheet.pieces, "line": sheet.strips, "bar": sheet.bars, "notehead": sheet.heads}
    return ", ".join(counted(len(table), noun) for noun, table in tables.items())


def _set_up() -> str:
    from ...offline.omr.detection.scanning import warm_up_scanning  # OpenCV and SciPy are slow to load

    warm_up_scanning()
    import_module("matplotlib.font_manager")  # lists the fonts, once, or the first review's chart would wait for that
    return "leafturn is compiled for this computer"
