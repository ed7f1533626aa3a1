"""Which staves hold music, which make a system, and whose they are, given what the detector saw."""

import numpy as np
import pytest

from leafturn.models.detector.symbols import SPACE, SYMBOL, Kind, symbol
from leafturn.offline.omr.detection import ownership, systems
from leafturn.offline.omr.leaf import STAFF, new_staff

LEFT, RIGHT, GAP = 50, 650, 100
BARLINES = (250, 450, 650)
TREBLE, BASS, TAB = Kind.G_CLEF, Kind.F_CLEF, Kind.TAB_CLEF


class Page:
    """Staves GAP apart, each with its clef or None."""

    def __init__(self, *clefs, heads=6, clef_confidence=1.0):
        self.ink = np.zeros((GAP * (len(clefs) + 1), 700), np.float32)
        self.middles = GAP * np.arange(1, len(clefs) + 1)
        self.staves = np.array([new_staff(left=LEFT, right=RIGHT, space=SPACE, middle=y) for y in self.middles], STAFF)
        self.symbols = []
        for clef, y, count in zip(clefs, self.middles, np.broadcast_to(heads, len(clefs))):
            self.symbols += [symbol(Kind.BARLINE, x, y) for x in BARLINES]
            self.symbols += [symbol(Kind.FILLED, 120 + 80 * index, y) for index in range(count)]
            if clef is not None:
                self.symbols.append(symbol(clef, LEFT + 15, y))
                self.symbols[-1]["confidence"] = clef_confidence

    def join(self, first, last, xs=(LEFT,)):
        for x in xs:
            self.ink[self.middles[first] : self.middles[last], x] = 1
        return self

    def read(self):
        """Each staff's system, whether it is optional, and how many heads it owns."""
        symbols = np.array(self.symbols, SYMBOL)
        staves = ownership.with_music(self.staves, symbols)
        systems.group(staves, self.ink, symbols)
        symbols, owners = ownership.assign(staves, self.ink, symbols)
        heads = np.bincount(owners[symbols["kind"] == Kind.FILLED], minlength=len(staves))
        return staves["system"].tolist(), staves["optional"].tolist(), heads.tolist()


@pytest.mark.parametrize("page", [Page(None, None), Page(TREBLE, TREBLE, clef_confidence=0.55)])
def test_music_needs_no_sure_clef(page):
    assert page.read() == ([0, 1], [False, False], [6, 6])


def test_ruled_paper_is_no_music():
    assert Page(None, None, heads=[2, 0]).read() == ([], [], [])


def test_a_staff_that_rests_and_has_no_clef_stays_in_its_system():
    assert Page(None, None, heads=[6, 0]).join(0, 1, BARLINES).read() == ([0, 0], [False, False], [6, 0])


def test_text_between_two_lines_of_a_song_is_no_brace():
    page = Page(TREBLE, TREBLE)
    page.ink[100:150, LEFT + 18] = page.ink[150:200, LEFT - 10] = 1
    assert page.read()[0] == [0, 1]


def test_a_hymn_is_one_system_though_its_barlines_stop_for_the_words():
    assert Page(TREBLE, BASS, None, None).join(0, 1).join(2, 3).read()[:2] == ([0, 0, 1, 1], [False] * 4)


@pytest.mark.parametrize(
    ("clefs", "piano", "heads"),
    [
        ((TREBLE, BASS, TAB), (0, 1), [6, 6, 0]),
        ((TREBLE, TAB, TREBLE, BASS), (2, 3), [6, 0, 6, 6]),
        ((TREBLE, TREBLE, BASS, BASS), (1, 2), [6, 6, 6, 6]),
    ],
    ids=["drums below", "guitar and tablature above", "a voice above and a bass below"],
)
def test_the_piano_is_found_among_a_band(clefs, piano, heads):
    page = Page(*clefs).join(0, len(clefs) - 1).join(*piano, BARLINES)
    assert page.read() == ([0] * len(clefs), [row not in piano for row in range(len(clefs))], heads)


def test_tablature_alone_is_no_piano_music():
    assert Page(TAB, TAB).read() == ([], [], [])


def test_tablature_with_no_clef_is_known_by_its_wide_lines():
    page = Page(TREBLE, BASS, None).join(0, 2).join(0, 1, BARLINES)
    page.staves["space"][2] = 1.5 * SPACE
    assert page.read() == ([0, 0, 0], [False, False, True], [6, 6, 0])


def test_a_doubtful_clef_on_a_time_signature_is_none():
    page = Page(BASS)
    symbols = np.array([*page.symbols, symbol(Kind.METER, 100, GAP), symbol(TREBLE, 100, GAP + SPACE)], SYMBOL)
    symbols["confidence"][-2:] = 0.5
    kept, _ = ownership.assign(page.staves, page.ink, symbols)
    assert kept["kind"].tolist() == symbols["kind"][:-1].tolist()
