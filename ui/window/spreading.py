"""The picture of a page whose lines are moved apart. The cuts go round the ink, so that no slur or word is torn."""

import numpy as np
from PIL import Image, ImageFilter

from ...follower.layout.spreading import PageSize

CELLS_DOWN = 500  # a page's height, in the cells that a cut goes through
DETOUR = 12  # cells by which a cut may leave its height
DETOUR_COST = 0.002  # for each of them, against 1 for a cell of ink
WORD_SPACE = 2  # cells on either side of ink, which hold letters together
INK = 48  # grey levels from the paper's
PAPER_CELLS = 96  # across and down the picture of the bare paper
PAPER_MEDIAN = 15  # of them


def spread_picture(page: Image.Image, size: PageSize) -> Image.Image:
    paper = _bare_paper(page)
    picture = paper.resize((page.width, size.spread), Image.Resampling.BILINEAR)
    cell = max(page.height // CELLS_DOWN, 1)
    ink = _ink(page, paper, cell)
    cuts = {
        height: np.repeat(_cut(ink, round(height * page.height / cell)), cell)[: page.width] * cell
        for height in {edge for part in size.slices for edge in (part.top, part.bottom)} - {0.0, 1.0}
    }
    for part in size.slices:
        left = round(part.left * page.width)
        right = round(part.right * page.width)
        tops = cuts.get(part.top, np.zeros(page.width, int))[left:right]
        bottoms = cuts.get(part.bottom, np.full(page.width, page.height))[left:right]
        first = int(tops.min())
        end = max(int(bottoms.max()), first)
        rows = np.arange(first, end)[:, None]
        mask = Image.fromarray((tops <= rows) & (rows < bottoms))
        picture.paste(page.crop((left, first, right, end)), (left, first + part.drop), mask)
    return picture


def _bare_paper(page: Image.Image) -> Image.Image:
    """Small, with the tone and the shadows of a scan or a photograph."""
    sampled = page.resize((PAPER_CELLS, PAPER_CELLS), Image.Resampling.NEAREST)
    return sampled.filter(ImageFilter.MedianFilter(PAPER_MEDIAN))


def _ink(page: Image.Image, paper: Image.Image, cell: int) -> np.ndarray:
    grey = page.convert("L").reduce(cell)
    ink = np.abs(np.asarray(grey, int) - np.asarray(paper.convert("L").resize(grey.size), int)) > INK
    return np.any([np.roll(ink, shift, 1) for shift in range(-WORD_SPACE, WORD_SPACE + 1)], 0)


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
