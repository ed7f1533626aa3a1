"""Which score and which performance belong to each file of truth, in a dataset's folders as they are published.

ASAP        Bach/Fugue/bwv_846/{xml_score.musicxml, Shi05M.mid, Shi05M.match, Shi05M_annotations.txt}
Vienna      musicxml/Chopin_op38.musicxml, midi/Chopin_op38_p01.mid, match/Chopin_op38_p01.match
Batik       scores/kv279_1.musicxml, midi/kv279_1.mid, match/kv279_1.match
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from natsort import natsorted

from ...models.errors import LeafturnError
from ...models.sheet import Table
from ..exports.receipts import Author, author_of
from ..files.kinds import MIDI, SOUNDS, SYMBOLIC
from ..notes.score import read_score
from .ids import share_known
from .published import read_match

MATCH = ".match"
ANNOTATIONS = "_annotations.txt"
SCORE_AS_MIDI = "midi_score"  # ASAP annotates this too, and it is no performance


@dataclass(frozen=True)
class Recorded:
    name: str
    score: Path
    performance: Path
    match: Path | None
    pairs: Table | None  # of the match file
    annotations: Path | None


def recorded_in(place: Path, root: Path) -> list[Recorded]:
    """A performance for each name that has truth under `place`. Its other files are looked for under `root`."""
    truths: defaultdict[Path, dict[str, Path]] = defaultdict(dict)  # by the path without the ending
    for file in [place] if place.is_file() else _files_under(place):
        for ending in (MATCH, ANNOTATIONS):
            stem = file.name[: -len(ending)]
            if file.name.lower().endswith(ending) and stem != SCORE_AS_MIDI and not _is_ours(file):
                truths[file.parent / stem][ending] = file
    if not truths:
        return []
    files = _Files(root)
    top = Path(os.path.commonpath([os.path.abspath(base.parent) for base in truths]))
    names = {Path(os.path.abspath(base)).relative_to(top).as_posix(): base for base in truths}
    return [_recorded(name, base, truths[base], files) for name, base in natsorted(names.items())]


def _recorded(name: str, base: Path, truths: dict[str, Path], files: "_Files") -> Recorded:
    match = read_match(truths[MATCH]) if MATCH in truths else None
    score_stem, midi_stem = (_stem(match.score_name), _stem(match.midi_name)) if match else ("", "")
    shortened = [base.name[:end] for end in range(len(base.name) - 1, 0, -1) if not base.name[end].isalnum()]
    scores = files.named([score_stem, base.name], SYMBOLIC, base) or files.only_score_beside(base)
    scores = scores or files.named(shortened, SYMBOLIC, base)
    if not scores:
        raise LeafturnError(
            f"{next(iter(truths.values()))}: no MusicXML, MEI or kern of that name lies under {files.root}. "
            "Name the folder that holds the scores too, with --root."
        )
    if match and len(scores) > 1:  # editions of one name may number their notes differently
        scores.sort(key=lambda score: -share_known(match.pairs, read_score(score).notes))
    stems = [base.name, midi_stem]
    performances = files.named(stems, MIDI, base) or files.named(stems, SOUNDS, base)
    fallback = truths.get(MATCH) or base.with_name(f"{base.name}.mid")  # which is then reported as missing
    performance = min(performances, key=_is_ours, default=fallback)
    return Recorded(name, scores[0], performance, truths.get(MATCH), match and match.pairs, truths.get(ANNOTATIONS))


class _Files:
    """The scores and performances under a folder."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._by_stem: defaultdict[str, list[Path]] = defaultdict(list)
        for file in _files_under(root):
            self._by_stem[file.stem.lower()].append(file)

    def named(self, stems: Iterable[str], suffixes: Collection[str], near: Path) -> list[Path]:
        """Those with the first of these stems that any has, and of them the nearest in the tree of folders."""
        for stem in stems:
            files = [file for file in self._by_stem.get(stem.lower(), []) if file.suffix.lower() in suffixes]
            if files:
                kinships = [_kinship(file, near) for file in files]
                return [file for file, kinship in zip(files, kinships) if kinship == max(kinships)]
        return []

    @staticmethod
    def only_score_beside(base: Path) -> list[Path]:
        scores = [file for file in base.parent.glob("[!.]*") if file.suffix.lower() in SYMBOLIC]
        return scores if len(scores) == 1 else []


def _kinship(file: Path, other: Path) -> tuple[int, bool]:
    """How many folders two paths share, and whether they lie side by side."""
    ours, theirs = (Path(os.path.abspath(path)).parents for path in (file, other))
    return len(set(ours) & set(theirs)), ours[0] == theirs[0]


def _files_under(folder: Path) -> Iterator[Path]:
    """In order, and without hidden ones."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def _stem(name: str) -> str:
    return PureWindowsPath(name).stem  # which takes either slash


def _is_ours(file: Path) -> bool:
    """One that has been corrected by hand is the user's."""
    return author_of(file) is Author.LEAFTURN
