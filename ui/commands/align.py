"""`leafturn align`."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from natsort import natsorted

from ...models.errors import LeafturnError, describe, printable
from ...models.sheet import CONFIDENT, Sheet
from ...offline.alignment.align import METHODS as PAGE_METHODS
from ...offline.alignment.align import Alignment, align
from ...offline.exports.alignments.writing import NOTE_FORMATS, PAGE_FORMATS, format_of, write_alignment
from ...offline.exports.receipts import Author, author_of
from ...offline.files.kinds import MIDI, SCORES, SOUNDS
from ...offline.notes.align import METHODS as NOTE_METHODS
from ...offline.notes.align import align_notes
from ...offline.notes.results import NoteAlignment, Row
from ...offline.notes.score import is_symbolic, read_score
from ...offline.performances.reading import read_performance
from ..outputs import check_outputs, prepare_folder
from ..terminal import naming, open_score, read_with_progress, tell
from ..wording import clock, counted, shifted

NAME = "{name}"  # in an output's path: the performance's name without its suffix
FOLDER = "{folder}"  # and the folder that it lies in
MOST_FAILURES_NAMED = 5


@dataclass(frozen=True)
class Job:
    """One performance, and the files that go with it."""

    performance: Path
    transcription: Path | None
    outputs: list[Path]
    plot: Path | None


def run(options: Namespace) -> None:
    score, performances = _parted([*options.score, options.performance])
    to_notes = len(score) == 1 and is_symbolic(score[0]) and options.method not in PAGE_METHODS
    _check_names(options, len(performances), to_notes=to_notes)
    jobs = [_job(options, performance) for performance in performances]
    _check_places(options, score, jobs, to_notes=to_notes)
    aligner = _ToNotes(score, options) if to_notes else _ToPages(score, options)
    if len(jobs) == 1:
        _do(aligner, jobs[0], opening="")
    else:
        _do_all(aligner, jobs)


def _parted(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The score, which may be several pictures or folders of them, and the performances."""
    score = [paths[0], *takewhile(_is_of_score, paths[1:-1])]
    performances = [file for path in paths[len(score) :] for file in _performances(path, score[0])]
    return score, list(dict.fromkeys(performances))


def _is_of_score(path: Path) -> bool:
    return path.suffix.lower() in SCORES or (path.is_dir() and not _playable_in(path))


def _playable_in(folder: Path) -> list[Path]:
    return [file for file in natsorted(folder.glob("[!.]*")) if file.suffix.lower() in MIDI | SOUNDS]


def _performances(path: Path, score: Path) -> list[Path]:
    """A folder stands for those in it, without the score, and without leafturn's outputs if there are others."""
    if not path.is_dir():
        return [path]
    others = [file for file in _playable_in(path) if file.resolve() != score.resolve()]
    if files := [file for file in others if author_of(file) is not Author.LEAFTURN] or others:
        return files
    raise LeafturnError(f"{path} is a folder with no performance in it. Name a MIDI file or a recording.")


def _job(options: Namespace, performance: Path) -> Job:
    def filled(pattern: Path) -> Path:
        parts = [part.replace(FOLDER, str(performance.parent)) for part in str(pattern).split(NAME)]
        return Path(performance.stem.join(parts))

    transcription, plot = (pattern and filled(pattern) for pattern in (options.transcription, options.plot))
    return Job(performance, transcription, list(map(filled, options.output)), plot)


def _check_names(options: Namespace, count: int, *, to_notes: bool) -> None:
    methods = (*NOTE_METHODS, *PAGE_METHODS) if to_notes else PAGE_METHODS
    if options.method not in (None, *methods):
        raise LeafturnError(f"There is no method '{options.method}' for this score. Choose from {', '.join(methods)}.")
    for output in options.output:
        format_of(output, to_notes=to_notes)
    if options.plot:
        from ...offline.exports.plots import check_plot_name

        check_plot_name(options.plot)
    for path in filter(None, (*options.output, options.plot, options.transcription)):
        if count > 1 and not _is_pattern(path):
            example = path.with_name(NAME + "".join(path.suffixes))
            raise LeafturnError(f"{path} is one file, and there are {count} performances. Write '{example}'.")


def _is_pattern(path: Path) -> bool:
    return NAME in str(path) or FOLDER in str(path)


def _check_places(options: Namespace, score: Sequence[Path], jobs: Sequence[Job], *, to_notes: bool) -> None:
    """A pattern's folders are made, since it may name one for each performance."""
    outputs = [path for job in jobs for path in (*job.outputs, job.plot) if path]
    for folder in {path.parent for path in outputs if path not in (*options.output, options.plot)}:
        prepare_folder(folder)
    inputs = [*score, *(path for job in jobs for path in (job.performance, job.transcription) if path)]
    formats = NOTE_FORMATS if to_notes else PAGE_FORMATS
    check_outputs(outputs, inputs, (*formats, ".png", ".pdf"), force=options.force)


class _ToPages:
    def __init__(self, score: Sequence[Path], options: Namespace) -> None:
        self.name = str(score[0])
        self._document = open_score(score)
        self._options = options

    @cached_property
    def score(self) -> Sheet:
        return read_with_progress(self._document, self._options.device)

    def align(self, job: Job) -> Alignment:
        performance = read_performance(job.transcription or job.performance)  # first: a bad one is told at once
        method = self._options.method or PAGE_METHODS[0]
        alignment = align(self.score, performance, method=method, document=self._document)
        if job.plot:
            from ...offline.exports.plots import plot_alignment

            plot_alignment(job.plot, self._document, self.score, performance, alignment)
        return alignment


class _ToNotes:
    def __init__(self, score: Sequence[Path], options: Namespace) -> None:
        self.name = str(score[0])
        self.score = read_score(score[0])
        self._method = options.method

    def align(self, job: Job) -> NoteAlignment:
        alignment = align_notes(self.score, job.performance, method=self._method, transcription=job.transcription)
        if job.plot:
            from ...offline.exports.plots import plot_notes

            plot_notes(job.plot, alignment)
        return alignment


def _do_all(aligner: _ToPages | _ToNotes, jobs: Sequence[Job]) -> None:
    """A performance that fails is named, and the rest go on."""
    _ = aligner.score  # a bad score is told once
    failed = 0
    for job in jobs:
        try:
            _do(aligner, job, opening=f"{job.performance}: ")
        except BrokenPipeError:
            raise
        except Exception as error:
            cause = describe(error)
            _warn(cause if printable(job.performance.name) in cause else f"{job.performance}: {cause}")
            failed += 1
    if failed:
        raise LeafturnError(f"{failed} of {len(jobs)} performances failed, as told above.")


def _do(aligner: _ToPages | _ToNotes, job: Job, opening: str) -> None:
    """With an `opening`, it is one of several, and gets its line even when it is written."""
    with naming(job.performance, aligner.name):
        alignment = aligner.align(job)
    for output in job.outputs:
        write_alignment(output, alignment)
    if opening or not job.outputs:
        tell(opening + (_of_notes(alignment) if isinstance(alignment, NoteAlignment) else _of_path(alignment.path)))
    if alignment.shift:
        tell(f"{opening}Against the score, {shifted(alignment.shift)}.")
    if alignment.failures:
        _warn(f"{job.performance}: {_of_failures(alignment.failures)}")


def _warn(text: str) -> None:
    print(printable(f"leafturn: {text}"), file=sys.stderr)


def _of_path(path: Sequence[Row]) -> str:
    sure = [point for point in path if point.get("fit", 1) > CONFIDENT] or path
    ends = [f"page {point['page'] + 1}, bar {point['bar']} at {point['time']:.1f} s" for point in (sure[0], sure[-1])]
    chords = counted(len(path), "chord")
    return f"{chords}, {len(sure) / len(path):.0%} placed with confidence, from {' to '.join(ends)}."


def _of_notes(alignment: NoteAlignment) -> str:
    counts = Counter(note["status"] for note in alignment.notes)
    statuses = ", ".join(f"{count:,} {status}" for status, count in counts.most_common())
    ornaments = f"{counted(len(alignment.ornaments), 'note')} of ornaments; " * bool(alignment.ornaments)
    attempts = f", in {len(alignment.attempts)} attempts" * (len(alignment.attempts) > 1)
    written, extra = counted(len(alignment.notes), "score note"), counted(len(alignment.extra), "extra note")
    return f"{written} by {alignment.method}{attempts}: {statuses}; {ornaments}and {extra}."


def _of_failures(failures: Sequence[Row]) -> str:
    longest = sorted(failures, key=lambda failure: failure["start"] - failure["end"])[:MOST_FAILURES_NAMED]
    stretches = [_stretch(failure) for failure in failures if failure in longest]
    if more := len(failures) - len(longest):
        stretches.append(f"and {more} more, which the JSON lists")
    return f"the playing does not fit the score from {'; '.join(stretches)}."


def _stretch(failure: Row) -> str:
    first, last = failure["first_bar"], failure["last_bar"]
    bars = "" if first is None or last is None else f" (bar {first})" if first == last else f" (bars {first} to {last})"
    return f"{clock(failure['start'])} to {clock(failure['end'])}{bars}"
