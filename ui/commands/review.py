"""`leafturn review`."""

from argparse import Namespace
from pathlib import Path

import numpy as np

from ...offline import align, read_performance
from ...offline.exports.books import write_pdf
from ...offline.exports.painting import Painted
from ...offline.reviews.review import review
from ..outputs import check_outputs
from ..terminal import counted, naming, open_score, read_with_progress, tell


def run(options: Namespace) -> None:
    document, output = open_score(options.score), options.output or Path(f"{options.take.stem}-review.pdf")
    check_outputs([output], [*document.files, options.take], [".pdf"])
    performance = read_performance(options.take)
    sheet = read_with_progress(document, options.device)
    with naming(options.take, document.name):
        found = review(sheet, align(sheet, performance, method=options.method, document=document).path)
    painted = Painted(document, sheet, found)
    write_pdf(output, painted.played())
    most = [bar for bar in np.argsort(-found.passes, kind="stable")[:3] if found.passes[bar] > 1]
    print(f"{counted(int(np.count_nonzero(found.passes)), 'bar')} played, with {counted(len(found.stops), 'stop')}.")
    for bar in most:
        point = sheet.point(int(sheet.bars["column"][bar]))
        print(f"Bar {point['bar']} on page {point['page'] + 1} was played {found.passes[bar]} times.")
    tell(f"Wrote {output}.")
