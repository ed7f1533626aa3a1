import numpy as np
import pytest

from leafturn.follower.bootleg import NOWHERE, bootleg_column, usual_positions


def spellings(pitch):
    column = bootleg_column(pitch)
    signs = {-2: "bb", -1: "b", 0: "", 1: "#", 2: "##"}
    return ["CDEFGAB"[at % 7] + signs[column[at]] + str(at // 7) for at in np.flatnonzero(column != NOWHERE)]


@pytest.mark.parametrize(
    ("pitch", "names"), [(60, "B#3 C4 Dbb4"), (68, "G#4 Ab4"), (21, "G##0 A0 Bbb0"), (108, "B#7 C8 Dbb8"), (0, "")]
)
def test_a_column_holds_every_spelling(pitch, names):
    assert spellings(pitch) == names.split()


def test_a_white_key_is_usually_on_one_position_and_a_black_key_on_two():
    assert [usual_positions(pitch).tolist() for pitch in (60, 61, 65)] == [[28], [28, 29], [31]]
