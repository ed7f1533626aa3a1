"""Put the leaves of a score together into a Sheet."""

from collections.abc import Sequence
from itertools import chain, groupby

import numpy as np

from ....models.detector.symbols import Kind, of_kind
from ....models.sheet import CONFIDENT, LEAF, Sheet
from ....models.words import Word
from ..leaf import Leaf, Line, lines_of
from .builder import Builder
from .duets import find_duets, in_playing_order, join_players
from .form.bars import Barline, Mark, read_barlines
from .form.numbering import printed_numbers
from .headings import ACCIDENTALS
from .notes.clefs import opens_with_clef, read_clefs
from .notes.keys import read_keys
from .notes.octaves import read_octave_lines
from .notes.pitches import Ties, read_heads
from .system import System
from .text import corrected_line, music_fonts, nearest_words

LEAST_CONFIDENCE = 0.2  # of a notehead

# In staff spaces.
INDENT = 3  # from which a line counts as indented
CLEF_WIDTH = 2.5
COURTESY = 4.5  # too little room for a bar
METER_REACH = 13  # after the clef, within which a time signature opens its line


def assemble(pages: Sequence[Sequence[Leaf]], aspects: Sequence[float], words: Sequence[Sequence[Word]] = ()) -> Sheet:
    """The Sheet of a score, from each page's leaves, its width over its height, and any text that it holds."""
    in_order = [(page, leaf) for page, halves in enumerate(pages) for leaf in halves]
    leaves = np.zeros(len(in_order), LEAF)
    systems = []
    for row, (page, leaf) in enumerate(in_order):
        left, right = leaf.span
        leaves[["page", "left", "right", "aspect"]][row] = (page, left, right, aspects[page])
        own = [word for word in (words[page] if words else ()) if left <= word.left < right]
        for number, line in enumerate(lines_of(leaf)):
            line = _without_stray_heads(line)
            systems.append(System(line, leaf, number, leaf_row=row, page=page, aspect=aspects[page], words=own))
    _correct_by_text(systems)

    builder = _read(systems)
    sheet = builder.sheet(leaves)
    if duets := find_duets(sheet, builder.bars, printed_numbers(builder.bars)):
        sheet = _read(in_playing_order(systems, duets)).sheet(leaves)
        join_players(sheet, duets)
    return sheet


def _read(systems: Sequence[System]) -> Builder:
    """Clefs, keys and ties are carried from each system to the next."""
    lines = [system.line for system in systems]
    clefs = read_clefs(lines)
    keys = read_keys(lines, clefs)
    on_leaves = ([system.line for system in own] for _, own in groupby(systems, lambda system: system.leaf_row))
    octave_lines = chain.from_iterable(map(read_octave_lines, on_leaves))
    builder = Builder()
    ties: Ties = {}
    for system, line_clefs, line_keys, line_octaves in zip(systems, clefs, keys, octave_lines):
        barlines = read_barlines(system.line)
        barlines[0].note(Mark.INDENT, _is_indented(system, barlines[0]))
        edges = np.array([barline.x for barline in barlines])
        builder.add(system, read_heads(system.line, line_clefs, line_keys, line_octaves, edges, ties), barlines)
    return builder


def _without_stray_heads(line: Line) -> Line:
    """The bowls of clefs and digits look like noteheads, and a metronome mark holds a real one."""
    xs = line.symbols["x"]
    confidences = line.symbols["confidence"]
    start = line.left + CLEF_WIDTH * line.space * opens_with_clef(line)
    opening = line.symbols[(confidences > CONFIDENT) & (xs < start + METER_REACH * line.space)]
    meters = of_kind(opening, Kind.METER)["x"]
    on_every_staff = len(meters) >= len(line.piano) and np.ptp(meters) < line.space
    if on_every_staff and (of_kind(opening, Kind.BARLINE)["x"] > meters.max()).all():
        start = meters.max() + line.space
    is_note = (confidences >= LEAST_CONFIDENCE) & (xs > start) & (xs < _end_of_notes(line))
    keep = (line.symbols["kind"] > Kind.WHOLE) | is_note
    return Line(line.staves, line.symbols[keep], line.owners[keep], line.pitches[keep])


def _end_of_notes(line: Line) -> float:
    """Just after a double bar, a line may end with the next one's time signature."""
    right = float(line.staves["right"].max())
    last = line.symbols[(line.symbols["confidence"] > CONFIDENT) & (line.symbols["x"] > right - COURTESY * line.space)]
    xs = of_kind(last, Kind.DOUBLE_BARLINE, Kind.HEAVY_BARLINE)["x"]
    return float(xs.max()) if len(xs) >= len(line.piano) else np.inf


def _correct_by_text(systems: Sequence[System]) -> None:
    """Leave each system only the words that are text, and let them correct its line."""
    fonts = music_fonts(systems)
    for _, on_leaf in groupby(systems, lambda system: system.leaf_row):
        on_leaf = list(on_leaf)
        text = [word for word in on_leaf[0].words if word.font not in fonts or word.text in ACCIDENTALS]
        for system in on_leaf:
            system.words = text
        for system, nearest in zip(on_leaf, nearest_words(on_leaf)):
            system.line = corrected_line(system, nearest)


def _is_indented(system: System, start: Barline) -> bool:
    staves = system.leaf.staves
    margin = staves["left"][~staves["optional"]].min()
    return start.x > margin + INDENT * system.line.space
