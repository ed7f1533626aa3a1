"""The picture of a page whose lines are moved apart. The cuts go round the ink, so that no slur or word is torn."""

import numpy as np
from PIL import Image

from ...follower.layout.spreading import PageSize

CELLS_DOWN = 700  # a page's height, in the cells that a cut goes through
DETOUR = 20  # cells by which a cut may leave its height
DETOUR_COST = 0.0005  # for each of them, against 1 for a cell of ink
WORD_SPACE = 3  # cells on either side of ink, which hold letters together
WORD_COST = 0.2
GRAIN = 16  # grey levels by which bare paper varies
INK = 64  # grey levels more, which are ink for certain
MID_GREY = 128
SURROUNDINGS = 6  # cells on either side, among which there is bare paper
PAPER_PATCHES = 24  # across the page, in each of which the paper has one tone
MARGIN = 0.02  # of the height, clear of a scan's dark edge


def spread_picture(page: Image.Image, size: PageSize) -> Image.Image:
    pixels = np.asarray(page)
    cell = max(round(page.height / CELLS_DOWN), 1)
    ink = _ink(page, cell)
    margin = int(MARGIN * page.height)
    picture = _paper(pixels, np.full(page.width, margin)).resize((page.width, size.spread), Image.Resampling.NEAREST)
    cuts = {0.0: np.zeros(page.width, int), 1.0: np.full(page.width, page.height)}  # the row at each column
    for part in size.slices:
        if part.bottom not in cuts:
            cuts[part.bottom] = np.repeat(_cut(ink, int(part.bottom * len(ink))), cell)[: page.width] * cell
        tops = cuts[part.top]
        bottoms = cuts[part.bottom]
        # The paper at a slice's lower edge goes on down the picture, and the next slice covers what is not gap.
        paper = _paper(pixels, np.minimum(bottoms, page.height - 1 - margin))
        left = round(part.left * page.width)
        right = round(part.right * page.width)
        gap = paper.resize((right - left, size.spread), Image.Resampling.NEAREST, (left, 0, right, 1))
        picture.paste(gap, (left, int(bottoms.min()) + part.drop))
        first = int(tops.min())
        rows = np.arange(first, max(bottoms.max(), first + 1))[:, None]
        mask = Image.fromarray(((tops <= rows) & (rows < bottoms))[:, left:right])
        picture.paste(page.crop((left, first, right, first + len(rows))), (left, first + part.drop), mask)
    return picture


def _paper(pixels: np.ndarray, rows: np.ndarray) -> Image.Image:
    """One row of pixels: the tone along a cut, with a photograph's shadows and without ink."""
    along = pixels[rows, np.arange(len(rows))]
    tones = [np.median(patch, axis=0) for patch in np.array_split(along, min(PAPER_PATCHES, len(rows)))]
    padded = np.pad(tones, [(1, 1)] + [(0, 0)] * (along.ndim - 1), "reflect")
    tones = np.median([padded[:-2], padded[1:-1], padded[2:]], axis=0)  # a bold page number can fill one patch
    return Image.fromarray(np.array([tones], np.uint8)).resize((len(rows), 1), Image.Resampling.BILINEAR)


def _ink(page: Image.Image, cell: int) -> np.ndarray:
    """From 0 to 1 for each cell, against the lightest paper near it."""
    from scipy.ndimage import maximum_filter, maximum_filter1d  # slow to load, and only a tall screen needs it

    grey = np.asarray(page.convert("L").reduce(cell), np.float32)
    if np.median(grey) < grey.mean() < MID_GREY:  # light print on a dark page
        grey = -grey
    paper = maximum_filter(grey, 2 * SURROUNDINGS + 1)
    ink = ((paper - grey - GRAIN) / INK).clip(0, 1)
    return ink + WORD_COST * maximum_filter1d(ink, 2 * WORD_SPACE + 1, axis=1)


def _cut(ink: np.ndarray, row: int) -> np.ndarray:
    """For each column of cells, the row of the path near `row` that crosses the least ink."""
    rows = np.arange(max(row - DETOUR, 0), min(row + DETOUR + 1, len(ink)))
    costs = (ink[rows] + DETOUR_COST * np.abs(rows - row)[:, None]).T
    totals = np.full((len(costs), len(rows) + 2), np.inf)  # with a wall on either side
    totals[0, 1:-1] = costs[0]
    for column in range(1, len(costs)):
        before = totals[column - 1]
        totals[column, 1:-1] = costs[column] + np.minimum(np.minimum(before[:-2], before[2:]), before[1:-1])
    path = [int(totals[-1].argmin())]
    for before in totals[-2::-1]:
        path.append(path[-1] - 1 + int(before[path[-1] - 1 : path[-1] + 2].argmin()))
    return rows[np.array(path[::-1]) - 1]
