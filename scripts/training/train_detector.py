"""Make the detector's weights, WORK/tuned.npz. Every step is seeded, and resumes from what it finds in WORK."""

import argparse
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatch
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from leafturn.models.detector.symbols import Kind
from leafturn.offline.evaluation.cases import read_cases

from ..common.inputs import files_in
from .detector.crops import Cropper
from .detector.fit import fit, grown_network
from .detector.mistakes import mark_mistakes
from .detector.pages.fonts import KEPT_OUT_MUSIC, LILYPOND_MUSIC
from .detector.pages.musescore.engrave import engrave_musescore
from .detector.pages.relabel import relabel
from .detector.pages.verovio.engrave import engrave, engrave_song
from .detector.precision import report
from .detector.store import LabelledPage, load_pages
from .detector.wear import ENGRAVED_WEAR, MUSESCORE_WEAR, SCANNED_WEAR, SONG_WEAR
from .loop import WORKERS, one_thread_each

SEED = 1
HELD_OUT = 12  # one score or invented page in this many is for measuring: one in four of the scores that are engraved
SCORE_STEP = 3  # every third score is engraved
INVENTED_PAGES = 4 * HELD_OUT
SONG_PAGES = 228
LILYPOND_FONT_PAGES = 24  # more songs, as this font differs most from the others
MUSESCORE_PAGES = 96
KEPT_OUT_FONT_PAGES = 16
FIRST_STEPS = 7000
SECOND_STEPS = 11000
FIRST_RATE = 0.005
SECOND_RATE = 0.003
MOST_PROCESSES = 16

Job = tuple[object, int, Path]  # what to engrave, its seed, and its folder


class Source(NamedTuple):
    crops: int  # in each batch
    wear: float
    fully_labelled_from: Kind = Kind.FILLED


SOURCES = {  # by their folders
    "songs": Source(4, SONG_WEAR),
    "musescore": Source(3, MUSESCORE_WEAR),
    "scans": Source(4, SCANNED_WEAR, Kind.SEGNO),
    "engraved": Source(2, ENGRAVED_WEAR),
}


def in_parallel(work: Callable[..., None], jobs: list[tuple], done: Path) -> None:
    """The last of each job's arguments is the folder that it writes to."""
    if done.exists():
        return
    for *_, folder in jobs:
        folder.mkdir(exist_ok=True)
    with ProcessPoolExecutor(min(WORKERS, MOST_PROCESSES), get_context("spawn"), one_thread_each) as pool:
        list(pool.map(work, *zip(*jobs)))
    done.touch()


def shared_out(sources: list, folder: Path) -> list[Job]:
    held_out = folder.with_name(f"{folder.name}_held_out")
    return [(source, seed, folder if seed % HELD_OUT else held_out) for seed, source in enumerate(sources)]


def engrave_all(scores: Path, work: Path) -> None:
    jobs = shared_out([*[None] * INVENTED_PAGES, *files_in(scores, "*.krn")], work / "engraved")
    in_parallel(engrave, jobs[:INVENTED_PAGES] + jobs[INVENTED_PAGES::SCORE_STEP], work / "engraved.done")
    songs = shared_out([None] * SONG_PAGES, work / "songs")
    songs += [(KEPT_OUT_MUSIC, SONG_PAGES + page, work / "font_held_out") for page in range(KEPT_OUT_FONT_PAGES)]
    songs += [(LILYPOND_MUSIC[1], len(songs) + page, work / "songs") for page in range(LILYPOND_FONT_PAGES)]
    in_parallel(engrave_song, songs, work / "songs.done")
    arrangements = [(seed, folder) for _, seed, folder in shared_out([None] * MUSESCORE_PAGES, work / "musescore")]
    in_parallel(engrave_musescore, arrangements, work / "musescore.done")


def relabel_all(options: argparse.Namespace, teacher: Path) -> None:
    cases = read_cases(options.scans, options.root)
    cases = [case for case in cases if not any(fnmatch(case.name, pattern) for pattern in options.keep_out)]
    jobs = [(case.score, case.performance, teacher, options.work / "scans") for case in cases]
    in_parallel(relabel, jobs, options.work / "scans.done")


def batch_of(pages: dict[str, list[LabelledPage]]) -> list[Cropper]:
    return [
        cropper for name, source in SOURCES.items() for cropper in [Cropper(pages[name], source.wear)] * source.crops
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--start", type=Path, required=True, help="weights to go on from, which also label the scans")
    parser.add_argument("--scores", type=Path, required=True, help="a folder of piano scores in kern")
    parser.add_argument("--scans", type=Path, required=True, help="a folder of cases, as for `leafturn evaluate`")
    parser.add_argument("--root", type=Path, help="the folder that the cases' paths start from")
    parser.add_argument("--keep-out", nargs="*", default=[], metavar="PATTERN", help="cases not to train on")
    parser.add_argument("--steps", type=int, default=SECOND_STEPS, help="of the second round")
    options = parser.parse_args()
    work = options.work
    work.mkdir(parents=True, exist_ok=True)
    network = grown_network(options.start, SEED)
    network.save(work / "start.npz")
    engrave_all(options.scores, work)
    relabel_all(options, work / "start.npz")

    pages = {name: load_pages(work / name) for name in SOURCES}
    fit(network, batch_of(pages), FIRST_STEPS, FIRST_RATE, SEED, work / "first.pt")
    for name, source in SOURCES.items():
        mark_mistakes(work / "first.npz", pages[name], source.wear, source.fully_labelled_from)
    fit(network, batch_of(pages), options.steps, SECOND_RATE, SEED + 1, work / "tuned.pt")
    held_out = {"engraved": ENGRAVED_WEAR, "songs": SONG_WEAR, "musescore": MUSESCORE_WEAR, "font": SONG_WEAR}
    for name, wear in held_out.items():
        print(f"\nKept out: {name}")
        report(work / "tuned.npz", load_pages(work / f"{name}_held_out"), wear)


if __name__ == "__main__":
    main()
