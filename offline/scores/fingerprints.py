"""Pages recognised by their looks, with no detector: through annotations, compression and cropped margins.

A fingerprint is the frame round a page's staves, and a bit for each cell of that frame that is darker than the cells
beside it. Staff lines are alike on every page, and set no bits. Users' marks are filed under fingerprints, so nothing
here may ever change.
"""

import struct
import zlib
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image, ImageFilter

from .cache import ScoreCache
from .pages.document import Document
from .pages.facsimile import DamagedPageError

SAME_PAGE = 0.6  # the likeness from which two pages are one

HEIGHT = 480  # pixels
PAPER_SHRINK = 4
PAPER_WINDOW = 5  # pixels of that smaller picture
GRAIN = 12  # grey levels of darkness that still count as paper
LEAST_INK = 0.05  # the mean darkness of a page that is not blank, in grey levels
LONG = 21  # pixels along a staff. Letters, fingerings and pencilled rings are shorter
LEAST_LONG = 0.1  # of the ink, on a page with staves
OUTSIDE_FRAME = 0.03  # of that ink, on each side
FLATTEST = 0.6  # a frame's height over its width, so that a lone line is not cut into slivers
CELLS = (48, 64)  # across and down
NEIGHBOURS = 2  # cells on either side
DARKER = 0.1  # of a cell's mean ink

FRAME = struct.Struct("<4e")
WORDS = CELLS[0] * CELLS[1] // 64


def fingerprints(document: Document) -> list[bytes]:
    """One for each page, which is upright if the score has been read. That of a blank or damaged page is empty."""
    postures = np.array([document.posture(page) for page in range(len(document))], np.uint8)
    cache = ScoreCache("fingerprints", document.content_key, str(zlib.crc32(postures.tobytes())))
    if known := cache.load("pages"):
        return [prints.tobytes() for prints in np.split(known["bytes"], known["ends"])[:-1]]
    found = [_fingerprint(document, page) for page in range(len(document))]
    ends = np.cumsum([len(fingerprint) for fingerprint in found])
    cache.store("pages", {"bytes": np.frombuffer(b"".join(found), np.uint8), "ends": ends})
    return found


def frame_of(fingerprint: bytes) -> tuple[float, float, float, float]:
    """Left, top, right and bottom, as fractions of the page. It moves with the print when margins are cropped."""
    return FRAME.unpack_from(fingerprint) if fingerprint else (0.0, 0.0, 1.0, 1.0)


def likeness(ours: Sequence[bytes], theirs: Sequence[bytes]) -> np.ndarray:
    """For each of `ours` and each of `theirs`, the share of their bits that both have. Blank pages have none."""
    their_bits = _bits(theirs)
    shares = np.zeros((len(ours), len(theirs)), np.float32)
    for row, bits in enumerate(_bits(ours)):
        either = np.bitwise_count(bits | their_bits).sum(1)
        shares[row] = np.bitwise_count(bits & their_bits).sum(1) / np.maximum(either, 1)
    return shares


def _bits(prints: Sequence[bytes]) -> np.ndarray:
    joined = b"".join(fingerprint[FRAME.size :] or bytes(8 * WORDS) for fingerprint in prints)
    return np.frombuffer(joined, np.uint64).reshape(-1, WORDS)


def _fingerprint(document: Document, page: int) -> bytes:
    try:
        ink = _ink(document.render(page, HEIGHT, for_reading=True))
    except DamagedPageError:
        return b""
    if ink.mean() < LEAST_INK or ink.shape[1] < LONG:
        return b""
    staves = sliding_window_view(np.pad(ink, ((0, 0), (LONG // 2, LONG // 2))), LONG, axis=1).min(2)
    framed = staves if staves.sum() > LEAST_LONG * ink.sum() else ink
    left, right = _span(framed.sum(0))
    top, bottom = _span(framed.sum(1))
    bottom = max(bottom, top + FLATTEST * (right - left))
    height, width = ink.shape
    extended = Image.fromarray(np.pad(ink, ((0, width), (0, 0))))
    cells = np.asarray(extended.resize(CELLS, Image.Resampling.BILINEAR, (left, top, right, bottom)))
    rows = np.pad(cells, ((0, 0), (NEIGHBOURS, NEIGHBOURS)), mode="edge")
    around = sliding_window_view(rows, 2 * NEIGHBOURS + 1, axis=1).mean(2)
    frame = FRAME.pack(left / width, top / height, right / width, bottom / height)
    return frame + np.packbits(cells > around + DARKER * cells.mean()).tobytes()


def _ink(grey: Image.Image) -> np.ndarray:
    """How much darker each pixel is than the paper near it."""
    paper = grey.reduce(PAPER_SHRINK).filter(ImageFilter.MaxFilter(PAPER_WINDOW))
    paper = paper.filter(ImageFilter.MinFilter(PAPER_WINDOW)).resize(grey.size, Image.Resampling.BILINEAR)
    return np.maximum(np.asarray(paper, np.float32) - np.asarray(grey) - GRAIN, 0)


def _span(profile: np.ndarray) -> tuple[float, float]:
    """The pixels between which nearly all the ink lies."""
    gathered = np.cumsum(np.append(0, profile)) / profile.sum()
    first, last = np.interp([OUTSIDE_FRAME, 1 - OUTSIDE_FRAME], gathered, np.arange(len(gathered)))
    return float(first), float(last)
