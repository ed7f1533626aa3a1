"""Whatever the detector sees, the rules make a Sheet whose rows refer to each other rightly."""

import numpy as np
import pytest
from printed import Page, read

from leafturn.models.detector.symbols import Kind, Trait

ROUNDS = 8
WORDS = ["1.", "2.", "Fine", "D.C.", "D.S. al Coda", "Coda", "Var. 2", "Secondo", "Primo", "7", "12", "= 60", "8va"]


def jumbled(rng):
    page = Page()
    for _ in range(rng.integers(1, 4)):
        page.line(clefs=rng.choice(["", "GF", "GG", "FF"]))
        for _ in range(rng.integers(1, 4)):
            for kind in rng.integers(len(Kind), size=rng.integers(8)):
                place = {"across": rng.uniform(-2, 10), "step": rng.choice([0, 0, 0, 2, -2, 8, -8])}
                for staff in range(rng.integers(1, 3)):
                    page.sign(kind, staff, confidence=rng.uniform(0.3, 1), trait=rng.integers(len(Trait)), **place)
            page.text(str(rng.choice(WORDS)), above=rng.uniform(-20, 8), size=rng.choice([2, 4.6]))
            page.bar(rng.choice(["0", "0 1 2", ". . ."]), rng.choice(["", "0h"]), rng.choice(["|", "|.", ":|", ""]))
    return page


@pytest.mark.parametrize("seed", range(4))
def test_any_symbols_make_a_whole_sheet(seed):
    rng = np.random.default_rng(seed)
    sheets = [read(*(jumbled(rng) for _ in range(rng.integers(1, 4)))) for _ in range(ROUNDS)]
    with_notes = [sheet for sheet in sheets if len(sheet.columns)]
    assert len(with_notes) > ROUNDS / 2
    for sheet in with_notes:
        columns, bars = sheet.columns, sheet.bars
        assert np.array_equal(np.unique(sheet.heads["column"]), np.arange(len(columns)))
        assert (bars["strip"][columns["bar"]] == columns["strip"]).all()
        assert (bars["column"] == columns["bar"].searchsorted(np.arange(len(bars)))).all()
        assert (columns["gap"] > 0).all()
        assert (sheet.staves["strip"][sheet.heads["staff"]] == columns["strip"][sheet.heads["column"]]).all()
        assert bars["piece"][columns["bar"][sheet.pieces["column"]]].tolist() == list(range(len(sheet.pieces)))
        assert sheet.pieces["column"][0] == 0
        assert bars["number"].min() >= 0
        assert (sheet.jumps["target"] < len(columns)).all()
