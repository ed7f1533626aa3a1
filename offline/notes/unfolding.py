"""A score's bars in the order in which they were played."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...models.sheet import Table
from .score import Score


def unfold(score: Score, order: Sequence[int]) -> Score:
    """The bars of these rows one after another, on one running clock, with their notes and no jumps.

    A note that is tied over the end of a stretch is cut off there.
    """
    rows = np.asarray(order, int)
    stretches = np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1)
    passes = np.zeros(len(score.bars), int)
    all_bars, all_notes = [score.bars[:0]], [score.notes[:0]]
    count, beat, seconds = 0, 0.0, 0.0
    for stretch in filter(len, stretches):
        passes[stretch] += 1
        bars = score.bars[stretch]
        notes = score.notes[(score.notes["bar"] >= stretch[0]) & (score.notes["bar"] <= stretch[-1])]
        bars["pass"], notes["pass"] = passes[stretch], passes[notes["bar"]]
        _cut_off(notes, bars["beat"][-1] + bars["beats"][-1], bars["offset"][-1])
        notes["bar"] += count - stretch[0]
        beats_later, seconds_later = beat - bars["beat"][0], seconds - bars["onset"][0]
        for table, fields in ((bars, ["beat"]), (notes, ["beat", "ornament_start", "ornament_end"])):
            for field in fields:
                table[field] += beats_later
            table["onset"] += seconds_later
            table["offset"] += seconds_later
        all_bars.append(bars)
        all_notes.append(notes)
        count, beat, seconds = count + len(bars), bars["beat"][-1] + bars["beats"][-1], bars["offset"][-1]
    notes = np.concatenate(all_notes)
    notes = notes[np.argsort(notes["onset"], kind="stable")]  # grace notes may reach back into the last stretch
    return replace(score, notes=notes, bars=np.concatenate(all_bars), jumps=score.jumps[:0], fines=score.fines[:0])


def _cut_off(notes: Table, beat: float, seconds: float) -> None:
    notes["beats"] = np.minimum(notes["beats"], np.maximum(beat - notes["beat"], 0))
    notes["ornament_end"] = np.minimum(notes["ornament_end"], beat)
    notes["offset"] = np.minimum(notes["offset"], seconds)
