"""Exported marks, as two independent readers show them."""

import io
import subprocess
from pathlib import Path

import numpy as np
import pikepdf
import pypdf
import pytest
from installed import needs
from PIL import Image, ImageDraw
from scipy.ndimage import binary_erosion

from leafturn.models.errors import LeafturnError, PasswordNeededError
from leafturn.offline.files.writing import unused_path
from leafturn.offline.lettering.outlines import lettered
from leafturn.offline.pencil.export import export
from leafturn.offline.pencil.marks import PencilMark, Tool, packed
from leafturn.offline.scores.opening import open_document
from leafturn.offline.scores.pages.document import Posture

HEIGHT = 500
RED, BLUE, YELLOW = "#ff0000", "#0000ff", "#ffff00"


def mark(tool, colour, size, places, text="", page=0):
    return PencilMark(f"{tool}{page}", 1.8e9, tool, colour, size, page, packed(places), (0.5, 0.5), text)


MARKS = [
    mark(Tool.PEN, RED, 0.01, [(0.1, 0.2), (0.25, 0.2), (0.4, 0.2)]),
    mark(Tool.TEXT, BLUE, 0.04, [(0.5, 0.8)], "L (\\) тихо"),
    mark(Tool.HIGHLIGHTER, YELLOW, 0.1, [(0.4, 0.5), (0.6, 0.5)]),
]


def by_pdfium(path, password=None):
    return open_document(path, password=password).render(0, HEIGHT)


def by_poppler(path):
    png = subprocess.check_output(["pdftoppm", "-cropbox", "-png", "-singlefile", "-scale-to", str(HEIGHT), path])
    return Image.open(io.BytesIO(png)).convert("RGB")


def where(picture, test):
    """Left, top, right and bottom of the pixels that pass, as fractions."""
    rows, columns = np.nonzero(test(*np.asarray(picture).astype(int).transpose(2, 0, 1)))
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]) / (picture.size * 2)


def is_grey(red, green, blue):
    return binary_erosion((abs(red - 128) < 9) & (abs(blue - 128) < 9), iterations=2)


def printed(negative=False):
    """A black square in the middle of a page, and a grey one that tells which way up it is."""
    picture = Image.new("L", (400, 500), 0 if negative else 255)
    ImageDraw.Draw(picture).rectangle((190, 240, 210, 260), fill=255 if negative else 0)
    ImageDraw.Draw(picture).rectangle((110, 160, 130, 180), fill=128)
    return picture


def write_page(path="score.pdf", negative=False, encryption=None, **entries):
    printed(negative).save(plain := io.BytesIO(), "PDF")
    with pikepdf.open(plain) as pdf:
        for name, value in entries.items():
            pdf.pages[0][f"/{name}"] = value
        pdf.save(path, encryption=encryption)
    return Path(path)


def assert_marked(picture):
    assert where(picture, lambda r, g, b: r - g > 128) == pytest.approx((0.1, 0.195, 0.4, 0.205), abs=0.012)
    left, top, right, bottom = where(picture, lambda r, g, b: b - g > 100)
    assert (left, (top + bottom) / 2) == pytest.approx((0.5, 0.8), abs=0.012) and right - left > 0.1
    lit = where(picture, lambda r, g, b: g - b > 60)
    assert (lit[:2] + lit[2:]) / 2 == pytest.approx((0.5, 0.5), abs=0.01)
    assert max(picture.getpixel((picture.width // 2, picture.height // 2))) < 10  # the print under the highlighter
    assert picture.getpixel((3, 3)) == (255, 255, 255)


@pytest.mark.parametrize("render", [by_pdfium, pytest.param(by_poppler, marks=needs("pdftoppm"))])
@pytest.mark.parametrize(
    ("entries", "posture"),
    [
        ({}, Posture()),
        ({"Rotate": 90, "CropBox": [40, 100, 360, 400]}, Posture()),
        ({"Rotate": 180, "CropBox": [380, 450, 20, 50]}, Posture()),
        ({"Rotate": -90, "CropBox": [-50, -50, 450, 550]}, Posture()),
        ({"Rotate": 90}, Posture(turns=3)),
        ({"MediaBox": [30, 30, 370, 470]}, Posture(turns=1, negative=True)),
    ],
)
def test_marks_lie_where_they_were_made_however_the_page_is_filed(entries, posture, render):
    document = open_document(write_page(negative=posture.negative, **entries))
    document._postures = {0: posture}
    export(document, MARKS, Path("out.pdf"))
    picture = render("out.pdf")
    assert picture.width / picture.height == pytest.approx(document.aspect(0), abs=0.01)
    assert where(picture, is_grey) == pytest.approx(where(document.render(0, HEIGHT), is_grey), abs=0.012)
    assert_marked(picture)


def test_annotations_are_standard_and_others_are_kept_and_none_is_doubled():
    link = pikepdf.Dictionary(Subtype=pikepdf.Name.Link, Rect=[0, 0, 9, 9])
    before = write_page(Annots=[link]).read_bytes()
    export(open_document("score.pdf"), MARKS, Path("once.pdf"))
    export(open_document("once.pdf"), MARKS, Path("twice.pdf"))
    found = [annotation.get_object() for annotation in pypdf.PdfReader("twice.pdf").pages[0]["/Annots"]]
    assert [annotation["/Subtype"] for annotation in found] == ["/Link", "/Ink", "/Ink", "/FreeText"]
    assert (found[2]["/InkList"][0][:2], found[2]["/C"]) == (pytest.approx([40, 400], abs=0.1), [1, 0, 0])
    assert (found[3]["/Contents"], Path("score.pdf").read_bytes()) == (MARKS[1].text, before)


def test_pictures_become_a_pdf():
    printed().save("page.png")
    export(open_document("page.png"), MARKS, Path("out.pdf"))
    assert_marked(by_pdfium("out.pdf"))


@pytest.mark.parametrize("revision", [4, 6])
def test_a_locked_score_gives_a_locked_copy(revision):
    write_page(encryption=pikepdf.Encryption(user="pw", owner="other", R=revision))
    export(open_document("score.pdf", password="pw"), MARKS, Path("out.pdf"))
    with pytest.raises(PasswordNeededError):
        open_document("out.pdf")
    assert_marked(by_pdfium("out.pdf", "pw"))


def test_no_file_is_replaced_and_a_title_leads_nowhere(tmp_path):
    document = open_document(write_page())
    Path("other.pdf").write_text("mine")
    for name in ("score.pdf", "other.pdf"):
        with pytest.raises(LeafturnError, match="replaces no file"):
            export(document, MARKS, Path(name))
    assert (Path("other.pdf").read_text(), len(list(tmp_path.iterdir()))) == ("mine", 2)
    assert unused_path(tmp_path, "../other", ".pdf") == tmp_path / "other (2).pdf"


def test_letters_are_shaped_and_signs_have_outlines():
    joined, apart = lettered("ببب"), lettered("ب")
    assert joined.width < 2.5 * apart.width
    missing = lettered("\U0010fffd")
    assert all(lettered(sign).contours and lettered(sign).width != missing.width for sign in "♭♯♮𝄞𝄐שЖ")
