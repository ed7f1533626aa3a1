"""`leafturn inspect`."""

from argparse import Namespace
from pathlib import Path

from tqdm import trange

from ...offline.exports.books import write_pdf
from ...offline.exports.overlay import draw_reading
from ...offline.files.writing import replacing
from ..outputs import check_folder, check_outputs
from ..terminal import open_score, read_with_progress, tell


def run(options: Namespace) -> None:
    document = open_score(options.score)
    first = options.score[0].resolve()
    output = options.output or Path(f"{first.name if first.is_dir() else first.stem}-read.pdf")
    pictures = [output / f"page-{page + 1}.png" for page in range(len(document))]
    as_pdf = output.suffix.lower() == ".pdf"
    if as_pdf:
        check_outputs([output], document.files, [".pdf"])
    else:
        check_folder(output)
        check_outputs(filter(Path.exists, pictures), document.files, [".png"])
    sheet = read_with_progress(document, options.device)
    numbers = trange(len(document), desc="Drawing", unit="page", disable=None, leave=False)
    pages = (draw_reading(document, sheet, page) for page in numbers)
    if as_pdf:
        write_pdf(output, pages)
    else:
        output.mkdir(parents=True, exist_ok=True)
        for page, path in zip(pages, pictures):
            with replacing(path) as partial:
                page.save(partial)
    tell(f"Wrote {output}. Upper staff blue, lower green, ties grey, bars orange, jumps purple, doubts red.")
