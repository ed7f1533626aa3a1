"""`leafturn find`."""

from argparse import Namespace
from pathlib import Path

from ...models.errors import LeafturnError
from ...offline.finding.takes import Passage, passages_among
from ...offline.performances.reading import read_performance
from ..cataloguing import read_folder, read_library, require_scores
from ..library.settings import Settings
from ..library.store import Store, TransientStore
from ..terminal import tell
from ..wording import clock, counted, pages_named


def run(options: Namespace) -> None:
    if options.library:
        require_scores(options.library)  # before a long recording is transcribed
    performance = read_performance(options.recording)
    if not performance.surely_played().notes:
        raise LeafturnError(f"{options.recording}: no piano was heard. Check that the recording worked.")
    if options.library:
        entries = read_folder(options.library, TransientStore(Settings()), options.device)
    else:
        entries = read_library(Store(), options.device)
    passages = passages_among({entry.key: Path(entry.paths[0]) for entry in entries}, performance)
    if passages:
        tell(*map(_line, passages))
    else:
        tell(f"{options.recording} matches none of {counted(len(entries), 'score')}.")


def _line(passage: Passage) -> str:
    pages = f"page{'s' * (len(passage.pages) > 1)} {pages_named(passage.pages)}"
    return f"{clock(int(passage.start))}–{clock(int(passage.end))}  {passage.score}, {pages}"
