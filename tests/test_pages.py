"""Pages that lie the wrong way, are coloured, or cannot be read."""

from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps
from pypdf import PdfReader, PdfWriter

from leafturn import LeafturnError, open_document, read_sheet
from leafturn.follower.layout.spreading import PageSize
from leafturn.models.detector.symbols import SPACE, SYMBOL, Kind, symbol
from leafturn.offline.omr.detection import pixels
from leafturn.offline.omr.detection.ink import staff_space
from leafturn.offline.omr.detection.pixels import Pixels
from leafturn.offline.omr.detection.staves import find_staves
from leafturn.offline.omr.detection.trial import Scan, Trial
from leafturn.offline.scores.omissions import omissions
from leafturn.offline.scores.pages.document import AS_FILED, Posture
from leafturn.offline.scores.scans import postures_of
from leafturn.ui.window.pages import PagePictures

PROSE = "The pedal is to be changed with each harmony, and the melody should sing above it, as in the first edition."


@pytest.fixture(scope="module")
def top(first_page, demo_sheet):
    """The first two lines, which are read sooner than a page."""
    return first_page.crop((0, 0, first_page.width, int(demo_sheet.strips["below"][1] * first_page.height)))


@pytest.fixture(autouse=True)
def few_pixels(monkeypatch, top):
    monkeypatch.setattr(pixels, "PIXELS", top.width * top.height)


def save_book(*pages):
    Path("book").mkdir(exist_ok=True)
    for number, image in enumerate(pages, 1):
        image.save(f"book/{number}.png", compress_level=1)
    return "book"


def prose(size):
    image = Image.new("L", size, 255)
    ImageDraw.Draw(image).text((60, 60), "\n".join(PROSE[line:] for line in range(20)), 0, font_size=20)
    return image


def are_alike(shown, image):
    return shown.size == image.size and np.asarray(ImageChops.difference(shown.convert("L"), image)).mean() < 1


def test_each_page_is_put_right_by_itself(top):
    negative = ImageOps.invert(top)
    filed = [
        top,
        *(top.rotate(-90 * turns, expand=True) for turns in (1, 2, 3)),
        negative,
        negative.rotate(90, expand=True),
        negative.point(lambda grey: 155 + grey * 100 // 255),
    ]
    document = open_document(save_book(*filed))
    sheet = read_sheet(document)
    postures = [(0, False), (1, False), (2, False), (3, False), (0, True), (3, True), (0, True)]
    assert sheet.leaves[["turns", "negative"]].tolist() == postures
    assert np.allclose(sheet.leaves["aspect"], top.width / top.height)
    for place in ("x", "y"):
        places = sheet.columns[place].reshape(len(filed), -1)
        assert np.allclose(places, places[0], atol=0.002)
    for shown in (document, open_document("book")):
        assert all(are_alike(shown.render(page, top.height), top) for page in range(len(filed) - 1))


def test_an_ordinary_page_is_tried_once_and_no_cover_is_turned(top, monkeypatch):
    tried = []
    halves = Pixels.halves
    monkeypatch.setattr(Pixels, "halves", lambda self, posture: tried.append(posture) or halves(self, posture))
    dim = top.point(lambda grey: 10 + grey * 0.4)
    read_sheet(save_book(dim, top.point(lambda grey: max(grey, 1))))
    assert tried == [AS_FILED] * 2

    night = Image.fromarray(np.random.default_rng(0).integers(0, 90, (40, 60), np.uint8)).resize(top.size)
    manuscript_paper = np.full((top.height, top.width), 255, np.uint8)
    for line in range(5):
        manuscript_paper[60 + 11 * line : -60 : 110, 80:-80] = 0
    others = [ImageOps.invert(prose(top.size)), night, prose(top.size), Image.fromarray(manuscript_paper)]
    document = open_document(save_book(dim, *others, Image.new("L", top.size, 255)))
    sheet = read_sheet(document)
    assert {document.posture(page) for page in range(len(document))} == {AS_FILED}
    assert omissions(document, sheet) == ""


@pytest.mark.parametrize(
    ("as_filed", "upside_down", "expected"),
    [
        ([], [], None),
        ([], [Kind.FLAT] * 2, None),
        ([], [Kind.FLAT] * 3, Posture(2)),
        ([], [Kind.G_CLEF], Posture(2)),
        ([Kind.FLAT] * 4, [Kind.G_CLEF], None),
        ([Kind.G_CLEF], [Kind.G_CLEF], None),
    ],
)
def test_a_page_with_few_clefs_is_turned_only_on_clear_evidence(top, as_filed, upside_down, expected):
    trial = Trial(Pixels(open_document(save_book(top)), 0), {})
    trial.advance()
    while not trial.is_over:
        for (posture, half), ink in trial.undetected().items():
            first = find_staves(ink)[0]
            kinds = {AS_FILED: as_filed, Posture(2): upside_down}.get(posture, [])
            symbols = [symbol(kind, first["left"] + 2 * SPACE, first["middle"][0]) for kind in kinds]
            trial.scan.detections[posture, half] = np.array(symbols, SYMBOL)
        trial.judge()
    assert trial.scan.posture == expected


@pytest.mark.parametrize(
    ("told", "expected"),
    [
        ([None, 1, None, 1, None], [1, 1, 1, 1, 1]),
        ([None, 0, None, 2, None], [0, 0, 0, 2, 0]),
        ([None, 2, None, None, None], [2, 2, 2, 2, 2]),
        ([None] * 5, [0] * 5),
    ],
)
def test_pages_without_music_go_with_their_neighbours(told, expected):
    document = open_document(save_book(*[Image.new("L", (70, 50))] * 5))
    scans = [Scan("key", None if turns is None else Posture(turns)) for turns in told]
    assert [posture.turns for posture in postures_of(document, scans)] == expected


def test_a_cover_of_another_kind_does_not_go_with_them():
    document = open_document(save_book(*(Image.new("L", size) for size in [(50, 70), (70, 50), (70, 50)])))
    scans = [Scan("white cover"), Scan("music", Posture(1, True)), Scan("dark", light_print=True)]
    assert postures_of(document, scans) == [AS_FILED, Posture(1, True), Posture(1, True)]


def test_words_are_those_of_the_upright_page():
    figure = Figure((6, 8))
    figure.text(0.2, 0.9, "Cover")
    figure.text(0.9, 0.8, "Adagio", rotation=-90, rotation_mode="anchor")
    figure.savefig("a.pdf")
    book = PdfWriter(clone_from="a.pdf")
    book.add_blank_page()
    book.write("a.pdf")
    document = open_document("a.pdf")
    assert postures_of(document, [Scan("cover"), Scan("music", Posture(1))])[0] == AS_FILED  # it can be read as it is
    document.settle([Posture(1)] * 2)
    (word,) = document.words(0)
    assert (word.text, word.left, word.top) == ("Adagio", pytest.approx(0.2, abs=0.01), pytest.approx(0.08, abs=0.01))


def test_the_window_shows_a_page_anew_once_it_is_put_right(top):
    document = open_document(save_book(ImageOps.invert(top)))
    pictures = PagePictures(document, lambda: None)
    size = PageSize(0, 100, 100)
    pictures.want([size], [], night=False)
    corners = []
    for negative in (False, True):
        document.settle([Posture(0, negative)])
        pictures.wait()
        corners.append(pictures.get(size).get_at((0, 0)).r)
    pictures.close()
    assert corners == [0, 255]


def test_no_page_is_dropped_in_silence(top, page, leafturn, monkeypatch):
    monkeypatch.setattr(pixels, "PIXELS", page.width * page.height)
    askew = page.rotate(14, Image.Resampling.BICUBIC, fillcolor=255)
    save_book(top, page.filter(ImageFilter.GaussianBlur(5)), top, top, top, top, askew)
    Path("book/3.png").write_bytes(Path("book/3.png").read_bytes()[:5000])
    Path("book/4.png").write_bytes(b"")
    Path("book/5.png").write_text("<html>")
    Path("book/8.pdf").write_text("%PDF")
    Path("book/Thumbs.db").write_text("litter")
    for command in (("inspect", "book", "--output", "read.pdf"), ("prepare", "book")):
        status, _, errors = leafturn(*command)
        assert status == 0
        assert errors == (
            "leafturn: book: Pages 2 (2.png), 3 (3.png), 4 (4.png), 5 (5.png) and 7 (7.png) could not be read, so the"
            " cursor cannot follow on them. 8.pdf in the folder is not a picture, and is not used.\n"
        )
    assert set(read_sheet("book").strips["page"]) == {0, 5}
    assert len(open_document("read.pdf")) == 7


def test_nor_is_a_part_of_a_page_or_one_that_has_faded(page, demo_sheet, monkeypatch):
    monkeypatch.setattr(pixels, "PIXELS", page.width * page.height)
    blurred = page.filter(ImageFilter.GaussianBlur(5))
    partly = blurred.copy()
    partly.paste(page.crop((0, 0, page.width, int(demo_sheet.strips["below"][1] * page.height))))
    facing = Image.fromarray(np.hstack([page, blurred]))
    faded, showing_through = (page.point(lambda grey, least=least: max(grey, least)) for least in (215, 235))
    document = open_document(save_book(partly, facing, faded, showing_through))
    sheet = read_sheet(document)
    assert sheet.leaves["unread"].tolist() == [True, False, True, True, False]
    assert omissions(document, sheet) == (
        "Page 3 (3.png) could not be read, so the cursor cannot follow on it."
        " Pages 1 (1.png) and 2 (2.png) could be read only in part."
    )


def test_a_scan_that_cannot_be_decoded_is_no_blank_page(top):
    top.save("a.pdf", save_all=True, append_images=[top.copy(), Image.new("L", top.size, 255)])
    book = PdfWriter(clone_from=PdfReader("a.pdf"))
    book.pages[1]["/Resources"]["/XObject"]["/image"].get_object()._data = bytes(100)
    book.write("a.pdf")
    document = open_document("a.pdf")
    assert omissions(document, read_sheet(document)) == "Page 2 could not be read, so the cursor cannot follow on it."
    assert np.asarray(document.render(1, 400)).min() < 100  # it says so


def test_a_folder_is_named_in_full(top, leafturn):
    Path(save_book(top)).rename("Chopin Op. 10")
    assert leafturn("inspect", "Chopin Op. 10")[0] == 0
    assert Path("Chopin Op. 10-read.pdf").exists()


def test_a_folder_with_no_whole_picture_is_refused():
    save_book()
    for name in ("1.jpg", "2.jpg"):
        Path("book", name).write_text("<html>")
    with pytest.raises(LeafturnError, match=r"1\.jpg is cut off"):
        open_document("book")


def ink_of_coloured(draw, paper="white"):
    """A staff of 14 pixels to the space, with whatever `draw` puts on or under it."""
    under, over = Image.new("RGB", (600, 200), paper), Image.new("RGB", (600, 200), "white")
    for line in range(5):
        ImageDraw.Draw(over).line((20, 70 + 14 * line, 580, 70 + 14 * line), "black", 2)
    draw(ImageDraw.Draw(under), ImageDraw.Draw(over))
    return pixels.ink_and_space(ImageChops.multiply(under, over))[0]


@pytest.mark.parametrize("paper", ["white", "#e8d8a8"])
@pytest.mark.parametrize("colour", ["yellow", "#fff9b0", "orange", "lightgreen", "#a8d8ff", "pink"])
def test_a_coloured_head_is_black(colour, paper):
    def heads(_, pen):
        pen.ellipse((100, 84, 118, 98), colour)
        pen.ellipse((200, 77, 218, 91), "white", colour, 4)

    ink = ink_of_coloured(heads, paper)
    assert min(ink[91, 109], ink[84, 202]) > 0.85
    assert ink[84, 209] < 0.1  # the hollow one stays hollow


def test_highlighter_and_age_spots_are_not():
    def marks(pen, over):
        pen.line((50, 91, 200, 91), "yellow", 22)
        pen.line((250, 40, 250, 160), "#80ffb0", 28)
        pen.ellipse((296, 80, 322, 102), "yellow")
        over.ellipse((300, 84, 318, 98), "black")
        pen.ellipse((400, 85, 414, 97), "#e6d2aa")

    ink = ink_of_coloured(marks)
    assert ink[91, [120, 250, 297, 407]].max() < 0.25
    assert ink[91, 309] > 0.9


def test_tablature_does_not_set_the_staff_space():
    ink = np.zeros((400, 600), np.float32)
    ink[50:110:13] = ink[200:320:20] = 1
    assert staff_space(ink) == 13
    assert staff_space(ink[150:]) == 20
