"""Glyphs as outlines that can be reshaped."""

import random
from dataclasses import dataclass
from functools import cache

import numpy as np
from fontTools.pens.basePen import BasePen
from fontTools.svgLib.path import parse_path
from numpy.typing import ArrayLike

CURVE_POINTS = np.linspace(0, 1, 5)[1:, None]
ELLIPSE_POINTS = np.linspace(0, 2 * np.pi, 28, endpoint=False)
WAVELENGTHS = (300, 1200)  # of a wobble


@dataclass(frozen=True)
class Outline:
    """Closed polygons, each (points, 2) with y upwards. Ink is wound anticlockwise, and holes the other way."""

    contours: tuple[np.ndarray, ...]

    @property
    def points(self) -> np.ndarray:
        return np.concatenate(self.contours)

    @property
    def size(self) -> np.ndarray:
        return np.ptp(self.points, axis=0)

    @property
    def centre(self) -> np.ndarray:
        return self.points.min(0) + self.size / 2

    def __add__(self, other: "Outline") -> "Outline":
        return Outline(self.contours + other.contours)

    def __neg__(self) -> "Outline":
        """A hole of this shape."""
        return Outline(tuple(contour[::-1] for contour in self.contours))

    def centred(self, x: float, y: float | None = None) -> "Outline":
        """With no `y`, it keeps its height."""
        shift = np.array([x, self.centre[1] if y is None else y]) - self.centre
        return Outline(tuple(contour + shift for contour in self.contours))

    def transformed(self, matrix: ArrayLike) -> "Outline":
        return Outline(tuple(contour @ np.transpose(matrix) for contour in self.contours))

    def scaled(self, across: float, down: float) -> "Outline":
        return self.transformed(np.diag([across, down]))

    def with_height(self, height: float) -> "Outline":
        return self.scaled(height / self.size[1], height / self.size[1])

    def wobbled(self, amount: float, rng: random.Random) -> "Outline":
        """Bent smoothly, as another hand would draw it. The origin stays where it is."""
        waves = np.array([[rng.choice([-2, 2]) * np.pi / rng.uniform(*WAVELENGTHS) for _ in "xy"] for _ in "xy"])
        phases = np.array([rng.uniform(0, 2 * np.pi) for _ in "xy"])
        bent = (part + amount * (np.sin(part @ waves + phases) - np.sin(phases)) for part in self.contours)
        return Outline(tuple(bent))

    def svg(self) -> str:
        """Path data, with y downwards."""
        return "".join(f"M{' '.join(f'{x:.0f},{-y:.0f}' for x, y in part.tolist())}z" for part in self.contours)


class PolygonPen(BasePen):
    def __init__(self, glyphs: object = None) -> None:
        super().__init__(glyphs)
        self.contours: list[list] = []

    def _moveTo(self, pt: tuple) -> None:
        self.contours.append([pt])

    def _lineTo(self, pt: tuple) -> None:
        self.contours[-1].append(pt)

    def _curveToOne(self, pt1: tuple, pt2: tuple, pt3: tuple) -> None:
        t = CURVE_POINTS
        bernstein = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
        self.contours[-1].extend(bernstein @ [self.contours[-1][-1], pt1, pt2, pt3])

    def outline(self) -> Outline:
        contours = tuple(np.array(contour, float) for contour in self.contours)
        area = sum(x @ np.roll(y, -1) - y @ np.roll(x, -1) for x, y in map(np.transpose, contours))
        return Outline(contours) if area > 0 else -Outline(contours)


@cache
def from_svg(path: str) -> Outline:
    pen = PolygonPen()
    parse_path(path, pen)
    return pen.outline()


def ellipse(major: float, minor: float, tilt: float = 0) -> Outline:
    """Round the origin, with these radii and a tilt in degrees."""
    points = (major * np.cos(ELLIPSE_POINTS) + 1j * minor * np.sin(ELLIPSE_POINTS)) * np.exp(1j * np.radians(tilt))
    return Outline((np.stack([points.real, points.imag], 1),))
