"""`leafturn inspect`."""

from argparse import Namespace

from tqdm import trange

from ...offline.exports.books import write_pdf
from ...offline.exports.overlay import draw_reading
from ...offline.exports.receipts import writing_output
from ..outputs import check_outputs, default_folder, prepare_folder, score_name
from ..terminal import open_score, read_with_progress, tell


def run(options: Namespace) -> None:
    document = open_score(options.score)
    output = options.output or default_folder(options.score) / f"{score_name(options.score[0])}-read.pdf"
    pictures = [output / f"page-{page + 1}.png" for page in range(len(document))]
    as_pdf = output.suffix.lower() == ".pdf"
    if as_pdf:
        check_outputs([output], options.score, [".pdf"], force=options.force)
    else:
        prepare_folder(output)
        # Pictures that are named one by one, as by scans/*.png, are a folder's pages too.
        folders = {file.parent for file in document.files} if len(document.files) > 1 else set()
        check_outputs(pictures, [*options.score, *folders], [".png"], force=options.force)
    sheet = read_with_progress(document, options.device)
    numbers = trange(len(document), desc="Drawing", unit="page", disable=None, leave=False)
    pages = (draw_reading(document, sheet, page) for page in numbers)
    if as_pdf:
        write_pdf(output, pages)
    else:
        for page, path in zip(pages, pictures):
            with writing_output(path) as partial:
                page.save(partial)
    tell(f"Wrote {output}. Upper staff blue, lower green, ties grey, bars orange, jumps purple, doubts red.")
