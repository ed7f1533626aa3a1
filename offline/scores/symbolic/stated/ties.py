"""From noteheads to the notes that are struck."""

from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction

from .....models.sheet import Table
from .written import Written, WrittenNote

LONGEST_GAP = 4  # quarter notes: a broken chord's notes may be tied over the rest of it


@dataclass(slots=True)
class Struck:
    """A note and those tied to it. Its times are in quarter notes from the start of the score."""

    heads: list[WrittenNote]
    start: Fraction
    end: Fraction
    after_gaps: list["Struck"] = field(default_factory=list)  # those of the tied ones that follow a gap


def struck_notes(score: Written, jumps: Table) -> list[Struck]:
    """In order of time. A tie with one end missing joins nothing, unless a jump leads to that end."""
    starts = score.bar_starts()
    timed = [Struck([note], at := starts[note.bar] + note.start, at + note.length) for note in score.notes]
    timed.sort(key=lambda note: (float(note.start), not note.heads[0].grace))
    reached_from = defaultdict(set)
    for source, target in jumps[["source", "target"]].tolist():
        if target > source:
            reached_from[starts[target]].add(starts[source + 1])
    tied_at = {(note.heads[0].pitch, note.end) for note in timed if note.heads[0].tie_out}

    struck = []
    waiting: defaultdict[int, list[Struck]] = defaultdict(list)  # by pitch; two voices may share one
    for note in timed:
        head = note.heads[0]
        pitch = head.pitch
        held = _tied_from(note, waiting[pitch]) if head.tie_in else None
        if held:
            waiting[pitch] = [other for other in waiting[pitch] if other is not held]
            held.heads.append(head)
            if note.start > held.end:
                held.after_gaps.append(note)
            held.end = note.end
        elif head.tie_in and any((pitch, end) in tied_at for end in reached_from.get(note.start, ())):
            held = note  # as in a second ending, where the note goes on from before the first
        else:
            waiting[pitch] = [other for other in waiting[pitch] if other.end >= note.start]
            struck.append(note)
        if head.tie_out:
            waiting[pitch].append(held or note)
    return struck


def _tied_from(note: Struck, waiting: list[Struck]) -> Struck | None:
    """That of the same voice, or else the one that ended last."""
    head = note.heads[0]
    ended = [other for other in waiting if 0 <= note.start - other.end <= LONGEST_GAP]
    return max(ended, key=lambda other: (other.heads[-1].voice == head.voice, other.end), default=None)
