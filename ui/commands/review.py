"""`leafturn review`."""

from argparse import Namespace
from pathlib import Path

import numpy as np

from ...offline.alignment.align import align
from ...offline.exports.books import write_pdf
from ...offline.exports.painting import Painted
from ...offline.performances.reading import read_performance
from ...offline.reviews.review import review
from ..outputs import check_outputs
from ..terminal import naming, open_score, read_with_progress, tell
from ..wording import counted

BARS_LISTED = 3


def run(options: Namespace) -> None:
    document = open_score(options.score)
    output = options.output or Path(f"{options.take.stem}-review.pdf")
    check_outputs([output], [*document.files, options.take], [".pdf"])
    performance = read_performance(options.take)
    sheet = read_with_progress(document, options.device)
    with naming(options.take, document.name):
        alignment = align(sheet, performance, method=options.method, document=document)
    found = review(sheet, alignment.path)
    painted = Painted(document, sheet, found)
    write_pdf(output, painted.played())
    most_played = [bar for bar in np.argsort(-found.passes, kind="stable")[:BARS_LISTED] if found.passes[bar] > 1]
    print(f"{counted(int(np.count_nonzero(found.passes)), 'bar')} played, with {counted(len(found.stops), 'stop')}.")
    for bar in most_played:
        point = sheet.point(int(sheet.bars["column"][bar]))
        print(f"Bar {point['bar']} on page {point['page'] + 1} was played {found.passes[bar]} times.")
    tell(f"Wrote {output}.")
