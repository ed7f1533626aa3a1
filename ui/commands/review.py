"""`leafturn review`."""

from argparse import Namespace
from pathlib import Path

from ...models.performance import Performance
from ...models.sheet import Sheet
from ...offline.alignment.align import align
from ...offline.exports.review.data import values_of
from ...offline.exports.review.painting import Painted
from ...offline.exports.review.report import write_report
from ...offline.exports.tables import write_json
from ...offline.performances.midi import is_midi
from ...offline.reviews.playing import Playing, playing_of
from ...offline.reviews.progress import Sitting, others_tally, progress_of, recent, sitting_of
from ...offline.reviews.review import review
from ...offline.reviews.timing.fermatas import Fermatas
from ...offline.scores.pages.document import Document
from ..library.marks import Mark, confirmed_heads, with_marks
from ..library.store import Store, has_store
from ..library.takes import described
from ..library.titles import title_of
from ..outputs import check_outputs, default_folder
from ..reporting import key_of, sections_of
from ..terminal import naming, open_score, read_with_progress, tell


def run(options: Namespace) -> None:
    document = open_score(options.score)
    output = options.output or default_folder(options.score) / f"{options.take.stem}-review.pdf"
    check_outputs([output], [*options.score, options.take], [".pdf"], force=options.force)
    take = described(options.take, microphone=not is_midi(options.take))
    performance = take.read()
    as_read = read_with_progress(document, options.device)
    marks, sittings = _stored(document.content_key, as_read, take.path)
    sheet, _ = with_marks(as_read, marks)
    with naming(options.take, document.name):
        playing = _aligned(sheet, performance, options.method, document)
    others = others_tally(sittings, take)
    confirmed = confirmed_heads(sheet, marks)
    fermatas = Fermatas(document, sheet)
    found = review(sheet, playing, microphone=take.microphone, confirmed=confirmed, others=others, fermatas=fermatas)

    progress = progress_of(sittings, found)
    sections = sections_of(found, progress)
    if output.suffix.lower() == ".json":
        write_json(output, values_of(found, progress))
    else:
        write_report(output, title_of(options.score), [*sections, key_of(found)], Painted(document, found))
    for section in sections:
        tell(section.heading, *("  " + "  ".join(filter(None, item)) for item in section.items))
    tell(f"Wrote {output}.")


def _stored(key: str, sheet: Sheet, take: Path) -> tuple[list[Mark], list[Sitting]]:
    """The score's marks, and its sittings if the take is one of them: any other file may be somebody else's playing."""
    if not has_store():
        return [], []
    store = Store()
    takes = store.takes(key)
    if not any(take.samefile(other) for other in takes):
        takes = []
    return store.marks(key), [sitting_of(key, sheet, other) for other in recent(map(described, takes))]


def _aligned(sheet: Sheet, performance: Performance, method: str, document: Document) -> Playing:
    """A research method says where the player was. Only the default one takes notes for heads."""
    alignment = align(sheet, performance, method=method, document=document)
    traced = alignment.notes
    if method != "columns":
        traced = traced._replace(columns=sheet.columns_nearest(alignment.along))
    return playing_of(sheet, performance, traced)
