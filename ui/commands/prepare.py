"""`leafturn prepare`."""

from argparse import Namespace

from ...follower.position import warm_up
from ...models.transcriber.stream import StreamingTranscriber
from ..terminal import open_score, read_with_progress
from ..wording import counted


def run(options: Namespace) -> None:
    document = open_score(options.score)
    sheet = read_with_progress(document, options.device)
    warm_up()
    StreamingTranscriber()  # compiles what a microphone needs
    tables = {"piece": sheet.pieces, "line": sheet.strips, "bar": sheet.bars, "notehead": sheet.heads}
    found = ", ".join(counted(len(table), noun) for noun, table in tables.items())
    print(f"Ready: {counted(len(document), 'page')}, {found}.")
