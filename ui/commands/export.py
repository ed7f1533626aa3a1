"""`leafturn export`."""

from argparse import Namespace

from ...models.errors import LeafturnError
from ...offline.files.writing import unused_path
from ...offline.pencil.export import export, require_free
from ..library.pencil import anchors_of, pencil_marks
from ..library.store import Store
from ..library.upkeep.study import study_of
from ..outputs import check_outputs, default_folder, score_name
from ..terminal import open_score, read_with_progress, tell
from ..wording import counted


def run(options: Namespace) -> None:
    document = open_score(options.score)
    title = f"{score_name(options.score[0])} (marked)"
    output = options.output or unused_path(default_folder(options.score), title, ".pdf")
    if not options.force:
        require_free(output)
    check_outputs([output], options.score, [".pdf"], force=options.force)
    sheet = read_with_progress(document, options.device)
    store = Store()
    key = document.content_key
    if not store.is_recognised(key):  # it may be a new version of a score that has marks
        store.opened(key, options.score, len(document))
        store.recognise(key, study_of(document, sheet))
    marks = pencil_marks(store, document, anchors_of(document))
    if store.trouble and not marks:
        raise LeafturnError(f"No pencil marks could be read. {store.trouble}")
    export(document, marks, output, force=options.force)
    locked = " It has the same password." if document.password else ""
    tell(f"Wrote {output}, with {counted(len(marks), 'pencil mark')}.{locked}")
