"""Scores as people really save them."""

import zipfile

import numpy as np
import pillow_heif
import pypdfium2
import pytest
from locked_pdf import write_locked_pdf
from PIL import Image, ImageOps

from leafturn.models.errors import PasswordNeededError
from leafturn.offline import LeafturnError, open_document, read_sheet
from leafturn.offline.exports.books import write_pdf
from leafturn.ui.demo import prepare_demo


def likeness(image, page):
    return np.corrcoef(
        *(np.asarray(i.convert("L").resize((200, 280), Image.Resampling.BOX)).ravel() for i in (image, page))
    )[0, 1]


def turned(page, path):
    pillow_heif.register_heif_opener()  # to save it
    exif = Image.Exif()
    exif[0x0112] = 6
    page.rotate(90, expand=True).save(path, exif=exif.tobytes())


def transparent(page, path):
    Image.merge("LA", (Image.new("L", page.size, 0), ImageOps.invert(page))).save(path)


def deep(page, path):
    Image.fromarray(np.asarray(page).astype(np.uint16) * 257).save(path)


def rotated_and_cropped(page, path):
    ImageOps.expand(page.rotate(90, expand=True), 100, 0).save(path.with_name("raw.pdf"), resolution=72)
    with pypdfium2.PdfDocument(path.with_name("raw.pdf")) as pdf:
        pdf[0].set_rotation(90)
        pdf[0].set_cropbox(100, 100, 100 + page.height, 100 + page.width)
        pdf.save(path)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("photo.JPG", turned),
        ("photo.heic", turned),
        ("scan.tif", turned),
        ("ink.png", transparent),
        ("deep.png", deep),
        *((f"plain.{suffix}", lambda page, path: page.save(path)) for suffix in ("bmp", "gif", "jp2", "webp")),
        ("palette.tif", lambda page, path: page.convert("RGB").quantize().save(path, compression="tiff_lzw")),
        ("misnamed.jpg", lambda page, path: page.save(path, "WEBP")),
        ("cmyk.jpg", lambda page, path: page.convert("CMYK").save(path)),
        ("sideways.pdf", rotated_and_cropped),
        ("poster.pdf", lambda page, path: page.save(path, resolution=10)),
    ],
)
def test_a_page_comes_out_upright_and_black_on_white(page, tmp_path, name, save):
    save(page, tmp_path / name)
    document = open_document(tmp_path / name)
    assert document.aspect(0) == pytest.approx(page.width / page.height, abs=0.01)
    for for_reading in (False, True):
        image = document.render(0, 900, for_reading=for_reading)
        assert image.height == 900
        assert likeness(image, page) > 0.9


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif"])
def test_a_programs_own_limit_of_pixels_is_not_ours(page, tmp_path, monkeypatch, name):
    page.save(tmp_path / name)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    assert open_document(tmp_path / name).render(0, 900).height == 900
    assert Image.MAX_IMAGE_PIXELS == 1000


def test_a_folder_is_read_in_natural_order_without_its_litter(tmp_path):
    for number in (10, 2, 1):
        Image.new("L", (10 * number, 100)).save(tmp_path / f"Page {number}.png")
    (tmp_path / "._Page 1.png").write_bytes(b"resource fork")
    (tmp_path / "Thumbs.db").write_bytes(b"thumbnails")
    document = open_document(tmp_path)
    assert [document.aspect(page) for page in range(len(document))] == [0.1, 0.2, 1.0]


@pytest.mark.parametrize("name", ["book.pdf", "book.tiff"])
def test_covers_and_blank_pages_keep_their_numbers(page, demo_sheet, tmp_path, name):
    blank = Image.new("L", (900, 600), 255)
    blank.save(tmp_path / name, save_all=True, append_images=[page.copy(), blank.copy()])
    sheet = read_sheet(tmp_path / name)
    assert set(sheet.strips["page"]) == {1}
    expected = demo_sheet.columns[: len(sheet.columns)]
    assert np.allclose(sheet.columns["x"], expected["x"], atol=0.003)
    assert np.allclose(sheet.columns["y"], expected["y"], atol=0.003)


def test_a_locked_pdf_needs_its_password(page, tmp_path):
    path = write_locked_pdf(tmp_path / "locked.pdf", page, "secret")
    for password in (None, "wrong"):
        with pytest.raises(PasswordNeededError, match=r"locked\.pdf is locked"):
            open_document(path, password=password)
    assert likeness(open_document(path, password="secret").render(0, 900), page) > 0.9


DOCTYPE = '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 3.1 Partwise//EN" "partwise.dtd">'
MUSICXML = """<?xml version="1.0" encoding="{}"?>{}<score-partwise version="3.1">
<work><work-title>{}</work-title></work>
<part-list><score-part id="P"><part-name>Piano</part-name></score-part></part-list><part id="P"><measure number="1">
<attributes><divisions>1</divisions><clef><sign>G</sign><line>2</line></clef></attributes>
<note><pitch><step>F</step><alter>1</alter><octave>4</octave></pitch><duration>4</duration><type>whole</type></note>
</measure></part></score-partwise>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_musicxml_plain_and_packed(tmp_path, encoding):
    content = MUSICXML.format(encoding, DOCTYPE, "Étude").encode(encoding)
    (tmp_path / "a.musicxml").write_bytes(content)
    with zipfile.ZipFile(tmp_path / "a.mxl", "w") as archive:
        archive.writestr(
            "META-INF/container.xml", '<container><rootfiles><rootfile full-path="s.xml"/></rootfiles></container>'
        )
        archive.writestr("s.xml", content)
    for name in ("a.musicxml", "a.mxl"):
        assert read_sheet(tmp_path / name).heads["pitch"].tolist() == [66]


def test_xml_cannot_read_other_files(tmp_path, monkeypatch):
    (tmp_path / "private.txt").write_text("PRIVATE WORDS")
    entity = f'<!DOCTYPE score-partwise [<!ENTITY x SYSTEM "{(tmp_path / "private.txt").as_uri()}">]>'
    (tmp_path / "a.xml").write_text(MUSICXML.format("utf-8", entity, "&x;"))
    first = open_document(tmp_path / "a.xml").render(0, 600).tobytes()
    (tmp_path / "private.txt").write_text("other")
    monkeypatch.setenv("LEAFTURN_CACHE", str(tmp_path / "empty"))  # so that it is engraved again
    assert open_document(tmp_path / "a.xml").render(0, 600).tobytes() == first


def test_a_zip_bomb_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.mxl", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("s.xml", bytes(101_000_000))
    with pytest.raises(LeafturnError, match="over 100 MB"):
        open_document(tmp_path / "bomb.mxl")


def test_a_damaged_demo_is_made_again(demo, tmp_path, monkeypatch):
    monkeypatch.setenv("LEAFTURN_CACHE", str(tmp_path))
    (copy := tmp_path.joinpath(*demo.score.parts[-3:])).parent.mkdir(parents=True)
    copy.write_bytes(demo.score.read_bytes()[:999])
    assert prepare_demo().score == copy
    assert len(open_document(copy)) == len(open_document(demo.score))


def test_postscript_named_as_a_picture_is_not_opened(tmp_path):
    Image.new("L", (50, 50)).save(tmp_path / "a.png", "EPS")
    with pytest.raises(LeafturnError, match="not a picture"):
        open_document(tmp_path / "a.png")


KERN = "**kern\n*clefG2\n=1\n4c\n4d\n4e\n4f\n==\n*-\n"


def test_kern_cannot_run_filters(tmp_path):
    (tmp_path / "a.krn").write_text(f"!!!filter: transpose -t P5\n{KERN}")
    assert read_sheet(tmp_path / "a.krn").heads["pitch"].tolist() == [60, 62, 64, 65]


def test_a_score_that_crashes_the_engraver_is_refused(tmp_path):
    (tmp_path / "a.krn").write_text(KERN.replace("4d", "4d\t4e"))
    with pytest.raises(LeafturnError, match=r"a\.krn is cut off, damaged") as refusal:
        open_document(tmp_path / "a.krn")
    assert refusal.value.__cause__.returncode


def test_a_score_that_hangs_the_engraver_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("leafturn.offline.scores.symbolic.programs.PATIENCE", 0)
    monkeypatch.setattr("leafturn.offline.scores.symbolic.programs.PATIENCE_PER_LINE", 0)
    (tmp_path / "a.krn").write_text(KERN.replace("4d", "4g"))
    with pytest.raises(LeafturnError, match=r"a\.krn was not engraved"):
        open_document(tmp_path / "a.krn")


def test_kern_with_trailing_spaces_and_windows_line_ends(tmp_path):
    (tmp_path / "a.krn").write_bytes(KERN.replace("\n", " \r\n").encode("utf-8-sig"))
    heads = read_sheet(tmp_path / "a.krn").heads
    assert (heads["pitch"].tolist(), heads["step"].tolist()) == ([60, 62, 64, 65], [-6, -5, -4, -3])


def test_a_long_pdf_is_written_in_order(tmp_path):
    write_pdf(tmp_path / "a.pdf", (Image.new("L", (50 + page, 100)) for page in range(45)))
    document = open_document(tmp_path / "a.pdf")
    assert [round(100 * document.aspect(page)) for page in range(len(document))] == list(range(50, 95))


def test_a_picture_that_is_too_large_is_never_decoded(tmp_path, monkeypatch):
    Image.new("L", (300, 400), "white").save(tmp_path / "vast.png")
    monkeypatch.setattr("leafturn.offline.scores.pages.pictures.MOST_PIXELS", 100_000)
    monkeypatch.setattr("PIL.PngImagePlugin.PngImageFile.load", lambda _: pytest.fail("It was decoded."))
    with pytest.raises(LeafturnError, match="has over 100,000 pixels"):
        open_document(tmp_path / "vast.png").render(0, 100)
