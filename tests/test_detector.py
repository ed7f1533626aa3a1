"""The shipped detector on the print of everyday music: other fonts, other heads, and signs that stand for notes."""

import cv2
import numpy as np
import pytest
import resvg_py
from music import bar, mei, notes, some_bar
from PIL import Image

from leafturn.offline import LeafturnError, read_sheet
from leafturn.offline.scores.symbolic.programs import typeset

FILLER = [some_bar(seed) for seed in range(12)]
BASS = notes("c3", 1)


@pytest.fixture
def printed(tmp_path):
    def read(text, font="Leipzig"):
        options = {"font": font, "adjustPageHeight": True, "header": "none", "footer": "none"}
        svg = typeset(text, options, tmp_path)["pages"][0]
        png = resvg_py.svg_to_bytes(svg, background="#fff", skip_system_fonts=True)
        (tmp_path / "page.png").write_bytes(bytes(png))
        return read_sheet(tmp_path / "page.png")

    return read


def pitches(sheet):
    heads = sheet.heads[sheet.heads["confidence"] > 0.4]
    return [sorted(heads["pitch"][heads["column"] == column].tolist()) for column in np.unique(heads["column"])]


def test_a_handwritten_font_reads_like_an_engraved_one(printed):
    text = mei(FILLER, key="3f")
    assert pitches(printed(text, "Petaluma")) == pitches(printed(text))


def test_heads_of_other_shapes_are_notes(printed):
    text = mei(FILLER)
    assert pitches(printed(text.replace("<note ", '<note head.shape="diamond" '))) == pitches(printed(text))


@pytest.mark.parametrize("font", ["Leipzig", "Petaluma"])
def test_the_signs_of_everyday_music(printed, font):
    tremolo = '<bTrem><note pname="b" oct="4" dur="2" stem.mod="3slash"/></bTrem>' + notes("d5", 2)
    text = mei([bar(notes("c5 e5 g5 e5"), BASS), bar("<mRpt/>", notes("d3", 1)), bar(tremolo, BASS), *FILLER])
    text = text.replace('clef.line="4"', 'clef.line="4" clef.dis="8" clef.dis.place="below"')
    sheet = printed(text.replace('meter.count="4" meter.unit="4"', 'meter.count="12" meter.unit="8"'), font)
    assert pitches(sheet)[:10] == [[48, 72], [76], [79], [76], [50, 72], [76], [79], [76], [48, 71], [74]]
    assert sheet.heads["pitch"][sheet.heads["tremolo"] > 0.5].tolist() == [71]


@pytest.mark.parametrize("meter", [(3, 4), (12, 8)])
def test_time_signatures_are_spelt_out(printed, meter):
    text = mei(FILLER).replace('meter.count="4" meter.unit="4"', 'meter.count="{}" meter.unit="{}"'.format(*meter))
    assert printed(text).bars[["beats", "unit"]][0].tolist() == meter


def test_soft_noise_is_no_music(tmp_path):
    noise = cv2.GaussianBlur(np.random.default_rng(3).integers(0, 255, (1200, 900), np.uint8), (0, 0), 1)
    Image.fromarray(cv2.normalize(noise, None, 0, 255, cv2.NORM_MINMAX)).save(tmp_path / "grain.pdf")
    with pytest.raises(LeafturnError, match="no music"):
        read_sheet(tmp_path / "grain.pdf")
