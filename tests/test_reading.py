"""Pages are engraved, turned into pixels, and read back with the shipped detector."""

import cv2
import numpy as np
import pytest
from music import bar, mei, notes, some_bar
from PIL import Image, ImageDraw, ImageFont
from printed import likely_jumps

from leafturn.models.detector.symbols import Kind, symbol
from leafturn.models.sheet import Hand, JumpKind
from leafturn.offline import LeafturnError, open_document, read_sheet
from leafturn.offline.omr.detection.ownership import recentre
from leafturn.offline.omr.leaf import STAFF

FILLER = [some_bar(seed) for seed in range(100, 108)]
BASS = notes("c3", 1)


@pytest.fixture
def scanned(tmp_path):
    def scan(text, change=lambda page: page):
        (tmp_path / "score.mei").write_text(text)
        change(open_document(tmp_path / "score.mei").render(0, 2400)).save(tmp_path / "score.png")
        return read_sheet(tmp_path / "score.png")

    return scan


def chords(sheet):
    """The struck pitches of each column."""
    heads = sheet.heads[(sheet.heads["tied"] < 0.5) & (sheet.heads["confidence"] > 0.4)]
    return [heads["pitch"][heads["column"] == column].tolist() for column in np.unique(heads["column"])]


def test_the_demo_reads_as_it_was_written(demo_sheet, demo_kern):
    stated = read_sheet(demo_kern)
    assert len(demo_sheet.leaves) >= 3
    assert chords(demo_sheet) == chords(stated)
    assert len(demo_sheet.bars) == len(stated.bars) == 57


def test_keys_and_accidentals_hold_through_the_bar(scanned):
    sheet = scanned(mei([bar(notes("f5 c5n c5 g4s"), BASS), bar(notes("c5 g4 b4f b4"), BASS), *FILLER], key="2s"))
    assert chords(sheet)[:8] == [[49, 78], [72], [72], [68], [49, 73], [67], [70], [70]]


def test_a_clef_changes_within_a_line(scanned):
    left = notes("c3 e3") + '<clef shape="G" line="2"/>' + notes("g4 e4") + '<clef shape="F" line="4"/>'
    assert chords(scanned(mei([bar(notes("c6", 1), left), *FILLER])))[:4] == [[48, 84], [52], [67], [64]]


def test_hollow_heads_ledger_lines_and_seconds(scanned):
    sheet = scanned(mei([bar(notes("e6 c5+d5+g5", 2), notes("a1+a2", 1)), *FILLER]))
    assert chords(sheet)[:2] == [[33, 45, 88], [72, 74, 79]]
    assert sheet.heads["kind"][:6].tolist() == [2, 2, 1, 1, 1, 1]


def test_a_tied_note_is_not_struck_and_a_grace_note_is_small(scanned):
    first = notes("c5", 2) + '<note grace="acc" dur="8" pname="g" oct="5"/><note xml:id="a" dur="2" pname="e" oct="5"/>'
    second = '<note xml:id="b" dur="2" pname="e" oct="5"/>' + notes("e5", 2)
    sheet = scanned(mei([bar(first, BASS, more='<tie startid="#a" endid="#b"/>'), bar(second, BASS), *FILLER]))
    assert chords(sheet)[:5] == [[48, 72], [79], [76], [48], [76]]
    assert (sheet.heads["small"][:4] > 0.5).tolist() == [False, False, True, False]


def test_an_octave_line_raises_the_notes_under_it(scanned):
    line = '<octave staff="1" dis="8" dis.place="above" tstamp="1" tstamp2="1m+4"/>'
    sheet = scanned(
        mei(
            [
                bar(notes("c5 d5 e5 f5"), BASS, more=line),
                bar(notes("c5 d5 e5 f5"), BASS),
                bar(notes("c5", 1), BASS),
                *FILLER,
            ]
        )
    )
    assert [chord[-1] for chord in chords(sheet)[:9]] == [84, 86, 88, 89] * 2 + [72]


WITH_ENDINGS = [
    some_bar(1),
    some_bar(2, left="rptstart"),
    some_bar(3),
    f'<ending n="1">{some_bar(4, right="rptend")}</ending><ending n="2">{some_bar(5)}</ending>',
    *FILLER,
]


def test_repeats_and_endings_become_jumps(scanned, tmp_path):
    expected = {(4, 2, JumpKind.REPEAT), (3, 5, JumpKind.ENDING)}
    assert likely_jumps(scanned(mei(WITH_ENDINGS)), 0.4) == expected
    assert likely_jumps(read_sheet(tmp_path / "score.mei")) == expected


def words(text):
    return f'<dir staff="2" place="below" tstamp="3">{text}</dir>'


def test_da_capo_al_fine(scanned, tmp_path):
    bars = [
        *FILLER[:2],
        some_bar(1, more=words("Fine"), right="dbl"),
        *FILLER,
        some_bar(2, more=words("D.C."), right="end"),
    ]
    assert (12, 1, JumpKind.DA_CAPO) in likely_jumps(scanned(mei(bars)), 0.4)
    stated = read_sheet(tmp_path / "score.mei")
    assert likely_jumps(stated) == {(12, 1, JumpKind.DA_CAPO)}
    assert stated.fines.tolist() == [(11, len(stated.columns), JumpKind.FINE, 1)]


def test_a_da_capo_in_the_first_piece_has_one_place_to_go(tmp_path):
    (tmp_path / "s.mei").write_text(mei([*FILLER, some_bar(2, more=words("D.C."), right="end")]))
    assert read_sheet(tmp_path / "s.mei").jumps[["target", "confidence"]].tolist() == [(0, 1)]


def test_dal_segno_al_coda(tmp_path):
    def sign(name, beat):
        return f'<repeatMark func="{name}" staff="1" tstamp="{beat}"/>'

    bars = [some_bar(1), some_bar(2, more=sign("segno", 1)), some_bar(3, more=sign("coda", 5)), some_bar(4)]
    bars += [some_bar(5, more=words("D.S. al Coda"), right="dbl"), some_bar(6, more=sign("coda", 1)), *FILLER]
    (tmp_path / "s.mei").write_text(mei(bars))
    assert likely_jumps(read_sheet(tmp_path / "s.mei")) == {(5, 2, JumpKind.DAL_SEGNO), (3, 6, JumpKind.CODA)}


@pytest.mark.parametrize(
    ("staves", "braced", "hands"),
    [
        (("G2",), None, [Hand.UPPER]),
        (("G2", "G2", "F4"), 2, [Hand.OTHER, Hand.UPPER, Hand.LOWER]),
        (("G2", "G2", "F4"), 3, [Hand.UPPER, Hand.UPPER, Hand.LOWER]),
    ],
)
def test_single_staves_a_solo_part_and_three_staves(scanned, tmp_path, staves, braced, hands):
    sheet = scanned(mei([some_bar(seed, len(staves)) for seed in range(20)], staves=staves, braced=braced))
    for read in (sheet, read_sheet(tmp_path / "score.mei")):
        assert read.staves["hand"].tolist() == hands * len(read.strips)
        assert (len(read.columns), len(read.bars)) == (80, 20)


def photographed(page):
    width, height = page.size
    corners = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    seen = np.float32([(330, 190), (1800, 260), (1930, 2500), (150, 2420)])
    photo = cv2.warpPerspective(
        np.asarray(page), cv2.getPerspectiveTransform(corners, seen), (2100, 2700), borderValue=(90, 60, 40)
    )
    return Image.fromarray((photo * np.linspace(0.5, 1, 2100)[:, None]).astype(np.uint8))


def bent(page):
    y, x = np.indices(page.size[::-1], np.float32)
    return Image.fromarray(
        cv2.remap(
            np.asarray(page), x, y - 40 * (x / page.width) ** 4, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
    )


def ruled_and_lettered(page):
    pen = ImageDraw.Draw(page)
    for line in range(5):
        pen.text(
            (90, 1900 + 34 * line),
            "Some words about this piece, and how to play it. " * 2,
            "black",
            ImageFont.load_default(28),
        )
        pen.line((60, 2150 + 14 * line, 1640, 2150 + 14 * line), "black", 2)
    return page


@pytest.mark.parametrize(
    "change",
    [
        lambda page: page.rotate(3, Image.Resampling.BICUBIC, True, fillcolor="white"),
        bent,
        photographed,
        ruled_and_lettered,
    ],
    ids=["skewed", "bent", "photographed", "rules and text"],
)
def test_a_spoilt_page_reads_like_a_clean_one(scanned, tmp_path, change):
    sheet = scanned(mei([some_bar(seed) for seed in range(24)]), change)
    stated = read_sheet(tmp_path / "score.mei")
    assert chords(sheet) == chords(stated)
    assert len(sheet.strips) == len(stated.strips)


def test_two_pages_side_by_side_are_read_left_then_right(demo, demo_sheet, tmp_path):
    pages = [np.asarray(open_document(demo.score).render(page, 2000)) for page in (0, 1)]
    Image.fromarray(np.hstack(pages)).save(tmp_path / "spread.png")
    sheet = read_sheet(tmp_path / "spread.png")
    assert sheet.strips["leaf"].tolist() == demo_sheet.strips["page"][demo_sheet.strips["page"] < 2].tolist()
    assert chords(sheet) == chords(demo_sheet)[: len(chords(sheet))]


def test_a_staff_is_not_taken_a_line_too_high():
    staves = np.array([(0, 500, 8, 92, 0, False)], STAFF)
    recentre(staves, np.array([symbol(Kind.F_CLEF, 20, 92), *(symbol(Kind.BARLINE, x, 100) for x in (200, 500))]))
    assert staves["middle"].mean() == 100


def test_pages_with_no_music_are_refused(tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (900, 700), np.uint8)
    Image.fromarray(noise).save(tmp_path / "words.pdf", append_images=[Image.new("L", (700, 900), 255)], save_all=True)
    with pytest.raises(LeafturnError, match=r"words\.pdf: no music"):
        read_sheet(tmp_path / "words.pdf")
