"""Give an engraved page other glyphs: another font's, reshaped as each engraver's punches were."""

import random
from functools import partial

import numpy as np
from lxml import etree

from leafturn.models.detector.symbols import Kind, symbol
from leafturn.offline.scores.symbolic import layout
from leafturn.offline.scores.symbolic.layout import GLYPH_SPACE as SPACE
from leafturn.offline.scores.symbolic.layout import SVG, XLINK

from ...store import DECOY
from ..fonts import BOLD, BRAVURA, ITALIC, UPRIGHT, glyph, sure_glyph
from ..outlines import Outline, ellipse, from_svg

# SMuFL code points.
HEADS = {0xE0A4: Kind.FILLED, 0xE0A3: Kind.HALF, 0xE0A2: Kind.WHOLE}
ON_THEIR_STEP = {0xE050, 0xE05C, 0xE062, 0xE07A, 0xE07B, 0xE07C, *range(0xE260, 0xE265)}  # clefs and accidentals
PLAIN_CLEFS = {0xE052: 0xE050, 0xE053: 0xE050, 0xE064: 0xE062, 0xE065: 0xE062}  # of the octave clefs
DIGITS = {0xE080 + digit: Kind(Kind.DIGIT_0 + digit) for digit in range(10)}
TREMOLOS = range(0xE220, 0xE225)  # of one stroke to five
SIGNS = {  # those that are labelled here
    0xE500: Kind.BAR_REPEAT,
    0xE501: Kind.TWO_BAR_REPEAT,
    0xE069: Kind.TAB_CLEF,  # the percussion clef
    0xE08A: Kind.COMMON_TIME,
    0xE08B: Kind.CUT_TIME,
    **DIGITS,
    **dict.fromkeys(TREMOLOS, Kind.TREMOLO),
}
CENTRED = {0xE047, 0xE048, 0xE566, 0xE567, 0xE568, 0xE56C, 0xE56D, *SIGNS}
RESHAPED = {*HEADS, *ON_THEIR_STEP, *CENTRED}
UNPITCHED = {0xE0A9, 0xE101}  # a cross and a slash
CLEF_EIGHT = 0xE07D
SHAPE_NOTES = range(0xE1B0, 0xE1C0, 2)  # the hollow ones; each is followed by its filled one
NOTE_NAMES = {Kind.WHOLE: 0xE168, Kind.HALF: 0xE17F, Kind.FILLED: 0xE196}  # each begins a run of NAMES_IN_RUN
NAMES_IN_RUN = 21

VARIANTS = 7  # of each labelled glyph on a page
PALEST_HEAD = 215  # grey level
WIDEST = 1.2  # of a glyph, against the one that room was left for

# The chance of each.
NEW_HEAD_CHANCE = 0.35  # that a font's notehead gives way to ellipses
TEXT_DIGITS_CHANCE = 0.25
NEW_TREMOLO_CHANCE = 0.5
FONT_NAMES_CHANCE = 0.4  # that lettered heads are a font's own
OCTAVE_CLEF_CHANCE = 0.13  # on a clef
TEXT_EIGHT_CHANCE = 0.5  # that its 8 is a text font's
COLOURED_NAMES_CHANCE = 0.3  # that lettered heads are coloured too
COLOURED_STEMS_CHANCE = 0.3  # with their heads


class Punchcutter:
    """Recuts one page. `heads` is "plain", "shaped", "lettered", "big" or "coloured"."""

    def __init__(self, font: str | None, heads: str, rng: random.Random) -> None:
        """With no `font`, Verovio's glyphs are reshaped."""
        self.font = font
        self.heads = heads
        self.rng = rng
        self.letter_font = None if rng.random() < FONT_NAMES_CHANCE else rng.choice(BOLD)
        self.head_size = rng.uniform(1.05, 1.25) if heads in ("big", "lettered") else 1
        self.wobble = rng.choice([0, 5, 10, 16])
        self.greys = [rng.randint(0, PALEST_HEAD) for _ in range(VARIANTS)]
        self.is_coloured = heads == "coloured" or (heads == "lettered" and rng.random() < COLOURED_NAMES_CHANCE)
        self.rim = rng.choice([None, None, "#000"])  # of a coloured head
        self.colours_stems = rng.random() < COLOURED_STEMS_CHANCE

    def recut(self, svg: etree._Element) -> list[np.void]:
        """Returns the labels, in the SVG's units, of the signs that `layout` does not read."""
        definitions = svg.find(SVG + "defs")
        assert definitions is not None
        originals = {group.attrib["id"][:4]: group[0].attrib["d"] for group in definitions if len(group)}
        cut: dict[str, Outline] = {}
        labels = []
        for use in list(svg.iter(SVG + "use")):
            name = use.attrib[XLINK][1:5]
            if not originals.get(name):
                continue
            code = int(name, 16)
            original = from_svg(originals[name])
            variant = self.rng.randrange(VARIANTS) if code in RESHAPED else 0
            key = f"{name}v{variant}"
            if key not in cut:
                cut[key] = self._outline(code, original)
                self._define(definitions, key, cut[key])
            use.set(XLINK, f"#{key}")
            if code in HEADS and self.is_coloured:
                self._colour(use, self.greys[variant])
            labels += self._signs_of(use, code, cut[key])
        dot_size = self.rng.uniform(0.85, 1.5 if self.font else 1.1)
        for dot in svg.iter(SVG + "ellipse"):
            dot.attrib.update({radius: str(float(dot.attrib[radius]) * dot_size) for radius in ("rx", "ry")})
        return labels + [label for group in layout.groups(svg, "fTrem") for label in self._beamed_tremolo(group)]

    def _beamed_tremolo(self, group: etree._Element) -> list[np.void]:
        """One between two notes. Other engravers draw its beams shorter and steeper, and nearer the heads."""
        beams = group.findall(SVG + "polygon")
        if not beams:
            return []
        corners = np.array([layout.numbers(beam.attrib["points"]) for beam in beams]).reshape(len(beams), -1, 2)
        centre = corners.mean((0, 1))
        if self.rng.random() < NEW_TREMOLO_CHANCE:
            heights = [layout.numbers(head[0].attrib["transform"])[1] for head in layout.groups(group, "notehead")]
            reshaping = [[self.rng.uniform(0.4, 0.85), self.rng.uniform(-0.2, 0.05)], [0, self.rng.uniform(0.7, 1)]]
            corners = (corners - centre) @ reshaping
            centre[1] += self.rng.uniform(0, 0.8) * (np.mean(heights) - centre[1])
            for beam, points in zip(beams, corners + centre):
                beam.set("points", " ".join(f"{x},{y}" for x, y in points))
        return [symbol(Kind.TREMOLO, *centre)]

    def _signs_of(self, use: etree._Element, code: int, outline: Outline) -> list[np.void]:
        holder = use.getparent()
        assert holder is not None
        role = holder.get("class", "").partition(" ")[0]
        label = partial(_label, use)
        if role == "clef" and code not in SIGNS and self.rng.random() < OCTAVE_CLEF_CHANCE:
            eight = self._eight_on(outline)
            etree.SubElement(holder, SVG + "path", d=eight.svg(), transform=use.attrib["transform"])
            return [label(Kind.CLEF_OCTAVE, eight)]
        if code in UNPITCHED or (code in DIGITS and role != "meterSig"):
            return [label(DECOY, outline)]
        if SIGNS.get(code) == Kind.TWO_BAR_REPEAT:
            return [label(Kind.TWO_BAR_REPEAT, outline), label(Kind.BARLINE, outline)]
        return [label(SIGNS[code], outline)] if code in SIGNS else []

    def _define(self, definitions: etree._Element, key: str, outline: Outline) -> None:
        is_lettered = self.heads == "lettered" and int(key[:4], 16) in HEADS
        weight = 0 if is_lettered else self.rng.choice([0, 0, 6, 12, 20])
        etree.SubElement(definitions, SVG + "path", {"id": key, "d": outline.svg(), "stroke-width": str(weight)})

    def _colour(self, use: etree._Element, grey: int) -> None:
        colour = f"rgb({grey},{grey},{grey})"
        painted = list(use.iterancestors())[2] if self.colours_stems and not self.rim else use
        if painted is not use and painted.get("class") != "chord":
            painted = use
        painted.set("fill", colour)
        painted.set("color", self.rim or colour)

    def _outline(self, code: int, original: Outline) -> Outline:
        rng = self.rng
        x, y = original.centre
        if code in PLAIN_CLEFS:
            code = PLAIN_CLEFS[code]
            original = sure_glyph(BRAVURA, code)
        outline = (self.font and glyph(self.font, code)) or original
        if code in HEADS:
            return self._head(HEADS[code], outline, original.size[0]).centred(x, 0)
        if code in DIGITS:
            if rng.random() < TEXT_DIGITS_CHANCE:
                outline = sure_glyph(rng.choice(BOLD), ord("0") + code - min(DIGITS))
            outline = outline.with_height(2 * SPACE * rng.uniform(0.95, 1.1))
        elif code in TREMOLOS and rng.random() < NEW_TREMOLO_CHANCE:
            outline = self._strokes(code - TREMOLOS.start + 1)
        elif code not in RESHAPED:
            return outline
        across = min(rng.uniform(0.8, 1.15), WIDEST * original.size[0] / outline.size[0])
        down = 1 if code in DIGITS else rng.uniform(0.8, 1.15)
        outline = outline.centred(0).transformed([[across, rng.gauss(0, 0.03)], [rng.gauss(0, 0.05), down]])
        return outline.wobbled(self.wobble, rng).centred(x, y if code in CENTRED else None)

    def _head(self, kind: Kind, outline: Outline, width: float) -> Outline:
        rng = self.rng
        if self.heads == "lettered":
            return self._lettered_head(kind, width)
        if self.heads == "shaped":
            font = rng.choice([BRAVURA, self.font or BRAVURA])
            outline = sure_glyph(font, rng.choice(SHAPE_NOTES) + (kind == Kind.FILLED))
        elif rng.random() < NEW_HEAD_CHANCE:
            outline = self._oval_head(kind, width)
        across = width / outline.size[0] * rng.uniform(0.94, 1.08)
        down = min(rng.uniform(0.94, 1.08), 1.3 * SPACE / outline.size[1])
        return outline.scaled(across * self.head_size, down * self.head_size).wobbled(self.wobble / 2, rng)

    def _oval_head(self, kind: Kind, width: float) -> Outline:
        uniform = self.rng.uniform
        oval = ellipse(width * uniform(0.49, 0.55), uniform(100, 138), 0 if kind == Kind.WHOLE else uniform(10, 42))
        if kind == Kind.HALF:
            return oval + -ellipse(width * uniform(0.35, 0.48), uniform(40, 85), uniform(20, 42))
        if kind == Kind.WHOLE:
            return oval + -ellipse(uniform(95, 125), uniform(60, 95), uniform(95, 145))
        return oval

    def _lettered_head(self, kind: Kind, width: float) -> Outline:
        rng = self.rng
        height = SPACE * self.head_size
        if self.letter_font is None:
            outline = sure_glyph(self.font or BRAVURA, NOTE_NAMES[kind] + rng.randrange(NAMES_IN_RUN))
            return outline.scaled(width * self.head_size / outline.size[0], height / outline.size[1])
        letter = sure_glyph(self.letter_font, ord(rng.choice("ABCDEFG"))).with_height(0.62 * height).centred(0, 0)
        oval = ellipse(width * self.head_size / 2, height / 2, rng.uniform(0, 20))
        return oval + -letter if kind == Kind.FILLED else oval + -oval.scaled(0.82, 0.85) + letter

    def _strokes(self, count: int) -> Outline:
        """Of a tremolo."""
        uniform = self.rng.uniform
        half = uniform(0.55, 0.85) * SPACE
        rise = uniform(0.15, 0.55) * half
        thickness = uniform(0.25, 0.52) * SPACE
        step = thickness + uniform(0.22, 0.4) * SPACE
        stroke = np.array([(-half, -rise), (half, rise), (half, rise + thickness), (-half, thickness - rise)])
        return Outline(tuple(stroke + np.array([0, index * step]) for index in range(count)))

    def _eight_on(self, clef: Outline) -> Outline:
        rng = self.rng
        eight = sure_glyph(self.font or BRAVURA, CLEF_EIGHT)
        if rng.random() < TEXT_EIGHT_CHANCE:
            eight = sure_glyph(rng.choice(ITALIC + UPRIGHT), ord("8"))
        eight = eight.with_height(rng.uniform(0.85, 1.3) * SPACE)
        side = rng.choice([-1, -1, 1])
        tip = clef.points[(side * clef.points[:, 1]).argmax()]
        x = rng.choice([tip[0], clef.centre[0]]) + rng.uniform(-0.15, 0.15) * SPACE
        is_f_clef = clef.size[1] < 4.5 * SPACE
        gap = rng.uniform(-0.1, 0.8 if is_f_clef and side < 0 else 0.2) * SPACE
        return eight.centred(x, tip[1] + side * (eight.size[1] / 2 + gap))


def _label(use: etree._Element, kind: int, outline: Outline) -> np.void:
    x, y, scale = layout.numbers(use.attrib["transform"])[:3]
    across, up = outline.centre * scale
    return symbol(kind, x + across, y - up)  # pyright: ignore[reportArgumentType]
