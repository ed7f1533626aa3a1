"""`leafturn align`."""

from argparse import Namespace
from collections import Counter
from pathlib import Path

from ...models.errors import LeafturnError
from ...models.sheet import CONFIDENT
from ...offline.alignment.align import METHODS as PAGE_METHODS
from ...offline.alignment.align import align
from ...offline.exports.midi import write_notes
from ...offline.exports.tables import write_bar_labels, write_csv, write_json
from ...offline.notes.align import align_notes
from ...offline.notes.score import is_symbolic
from ...offline.performances.reading import read_performance
from ..outputs import check_outputs
from ..terminal import naming, open_score, read_with_progress
from ..wording import counted, shifted

LABEL_FORMATS = (".txt", ".lab")
PAGE_FORMATS = (".json", ".csv", *LABEL_FORMATS)
NOTE_FORMATS = (".mid", ".midi", ".match")
VELOCITY = 64  # of a note that was timed from its neighbours


def run(options: Namespace) -> None:
    to_notes = len(options.score) == 1 and is_symbolic(options.score[0]) and options.method not in PAGE_METHODS
    formats = PAGE_FORMATS + NOTE_FORMATS if to_notes else PAGE_FORMATS
    for output in options.output:
        if output.suffix.lower() not in formats:
            raise LeafturnError(f"{output}: for this score an output's name must end in {', '.join(formats)}.")
    inputs = [*options.score, options.performance, *filter(None, [options.transcription])]
    if options.plot:
        from ...offline.exports.plots import check_plot_name

        check_plot_name(options.plot)
    check_outputs([*options.output, options.plot], inputs, (*formats, ".png", ".pdf"), force=options.force)
    with naming(options.performance, str(options.score[0])):
        if to_notes:
            _to_notes(options)
        else:
            _to_pages(options)


def _to_pages(options: Namespace) -> None:
    document = open_score(options.score)
    performance = read_performance(options.transcription or options.performance)
    sheet = read_with_progress(document, options.device)
    method = options.method or PAGE_METHODS[0]
    alignment = align(sheet, performance, method=method, document=document)
    content = {"method": method, "shift": alignment.shift, "path": alignment.path}
    for output in options.output:
        _write(output, content, alignment.path, performance.duration)
    if options.plot:
        from ...offline.exports.plots import plot_alignment

        plot_alignment(options.plot, document, sheet, performance, alignment)
    if not options.output:
        sure = [point for point in alignment.path if point.get("fit", 1) > CONFIDENT] or alignment.path
        ends = " to ".join(
            f"page {point['page'] + 1}, bar {point['bar']} at {point['time']:.1f} s" for point in (sure[0], sure[-1])
        )
        share = len(sure) / len(alignment.path)
        print(f"{counted(len(alignment.path), 'chord')}, {share:.0%} placed with confidence, from {ends}.")
    _tell_shift(alignment.shift)


def _to_notes(options: Namespace) -> None:
    found = align_notes(
        options.score[0], options.performance, method=options.method, transcription=options.transcription
    )
    played = [note for note in found.notes if note["onset"] is not None]
    if found.path is None and any(output.suffix.lower() in LABEL_FORMATS for output in options.output):
        raise LeafturnError(f"{options.score[0]} is MIDI, which has no printed bars to label. Write .json or .csv.")
    for output in options.output:
        if output.suffix.lower() == ".match":
            from ...offline.exports.matchfile import write_match

            write_match(output, found)
        elif output.suffix.lower() in NOTE_FORMATS:
            notes = [(note["onset"], note["offset"], note["pitch"], note.get("velocity", VELOCITY)) for note in played]
            write_notes(output, notes)
        else:
            rows = [*found.notes, *({**note, "status": "extra"} for note in found.extra)]
            names = ("method", "notes", "extra", "path", "shift")
            content = {name: getattr(found, name) for name in names if getattr(found, name) is not None}
            _write(output, content, rows, max(note["offset"] for note in played))
    if options.plot:
        from ...offline.exports.plots import plot_notes

        plot_notes(options.plot, found)
    if not options.output:
        counts = Counter(note["status"] for note in found.notes)
        statuses = ", ".join(f"{count:,} {status}" for status, count in counts.most_common())
        extra = counted(len(found.extra), "extra note")
        print(f"{counted(len(found.notes), 'score note')} by {found.method}: {statuses}; and {extra}.")
    _tell_shift(found.shift)


def _tell_shift(shift: int) -> None:
    if shift:
        print(f"Against the score, {shifted(shift)}.")


def _write(output: Path, content: dict, rows: list[dict], end: float) -> None:
    match output.suffix.lower():
        case ".json":
            write_json(output, content)
        case ".csv":
            write_csv(output, rows)
        case _:
            write_bar_labels(output, content["path"], end)
