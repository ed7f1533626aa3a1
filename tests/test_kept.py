"""An open score stays whole, and is known again, whatever other programs do to its files."""

import errno
import gc
import hashlib
import io
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from leafturn import open_document
from leafturn.offline.scores.cache import cache_folder, content_key
from leafturn.offline.scores.fingerprints import SAME_PAGE, fingerprints, frame_of, likeness
from leafturn.offline.scores.pages import kept, pdf
from leafturn.offline.scores.symbolic import engraving

MISHAPS = {
    "saved over": lambda path: Image.new("L", (50, 50)).save(path),
    "emptied": lambda path: path.write_bytes(b""),
    "moved": lambda path: path.rename("elsewhere"),
}


@pytest.fixture
def thick(monkeypatch):
    """Every file counts as too large for the memory."""
    monkeypatch.setattr(kept, "IN_MEMORY", 0)
    monkeypatch.setattr(kept, "CHUNK", 10_000)
    monkeypatch.setattr(pdf, "KEPT_BYTES", 0)


@pytest.mark.parametrize("is_thick", [False, True])
@pytest.mark.parametrize("suffix", [".pdf", ".tif"])
@pytest.mark.parametrize("mishap", MISHAPS)
def test_an_open_score_stays_whole(page, request, is_thick, suffix, mishap):
    if is_thick:
        request.getfixturevalue("thick")
    small = page.reduce(4)
    small.save(path := Path("a" + suffix), save_all=True, append_images=[ImageOps.mirror(small)])
    intact = open_document(shutil.copy(path, "intact" + suffix))
    document = open_document(path)
    if is_thick:
        document._kept._copy.thread.join()
    assert not document.changed()
    MISHAPS[mishap](path)
    assert document.changed()
    for number in (0, 1, 0):
        assert document.render(number, 200).tobytes() == intact.render(number, 200).tobytes()
    assert document._kept.content_key() == document.content_key == content_key(intact.files)


@pytest.mark.parametrize("suffix", [".pdf", ".png"])
def test_without_room_for_a_copy_a_changed_file_is_never_taken_for_the_old_one(page, thick, monkeypatch, suffix):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(kept._Copy, "_append", full)
    page.save(path := Path("a" + suffix))
    document = open_document(path)
    path.chmod(0o600)  # which changes no content
    assert np.asarray(document.render(0, 200)).min() < 200
    ImageOps.mirror(page).save(path)
    with pytest.raises(kept.FileChangedError, match=r"a\.p.. changed"):
        document.render(0, 200)


def test_a_thick_pdf_is_let_go_of_between_pages_and_leaves_nothing_behind(demo, thick):
    threads = threading.active_count()
    document = open_document(demo.score)
    first, opened = document.render(0, 300).tobytes(), document._pdf
    assert document.render(0, 300).tobytes() == first
    assert document._pdf is not opened
    copy = document._kept._copy
    file = copy._file
    del document
    gc.collect()
    copy.thread.join()
    assert file.closed
    assert threading.active_count() <= threads


@pytest.mark.parametrize("is_thick", [False, True])
def test_no_file_is_held_open_which_on_windows_would_keep_others_from_saving_it(demo, request, monkeypatch, is_thick):
    if is_thick:
        request.getfixturevalue("thick")
    path = Path(shutil.copy(demo.score, "a.pdf")).absolute()
    handles = []
    open_path = Path.open

    def opening(opened, *arguments, **named):
        file = open_path(opened, *arguments, **named)
        handles.extend([file] * (opened.absolute() == path))
        return file

    class Holding(pdf.pypdfium2.PdfDocument):
        def __init__(self, source, password):
            """PDFium opens a file that it is given by name, and keeps it open."""
            self.held = Path(source).open("rb") if isinstance(source, str | Path) else None  # noqa: SIM115
            super().__init__(source, password)

    monkeypatch.setattr(Path, "open", opening)
    monkeypatch.setattr(pdf.pypdfium2, "PdfDocument", Holding)
    document = open_document(path)
    document.render(0, 100)
    if is_thick:
        document._kept._copy.thread.join()
    assert handles
    assert all(file.closed for file in handles)


def test_a_symbolic_score_that_is_saved_as_it_opens_is_not_cached(monkeypatch):
    def saved_meanwhile(path, _):
        path.write_text("**kern\n2d\n2e\n*-\n")
        return {}

    monkeypatch.setattr(engraving, "_typeset", saved_meanwhile)
    Path("a.krn").write_text("**kern\n1c\n*-\n")
    key = content_key([Path("a.krn")])
    with pytest.raises(kept.FileChangedError):
        open_document("a.krn")
    assert not (cache_folder() / "engravings" / key).exists()


def test_a_folder_has_changed_when_its_pages_have(tmp_path):
    Image.new("L", (50, 70)).save("1.png")
    document = open_document(tmp_path)
    Path(".DS_Store").write_text("litter")
    assert not document.changed()
    Image.new("L", (50, 70)).save("2.png")
    assert document.changed()


def prints_of(*images):
    images[0].save("book.tif", save_all=True, append_images=images[1:])
    return fingerprints(open_document("book.tif"))


def test_a_page_is_known_by_its_looks(demo, page):
    compressed = io.BytesIO()
    page.reduce(2).save(compressed, "JPEG", quality=30)
    scribbled = page.copy()
    pen = ImageDraw.Draw(scribbled)
    pen.text((10, 10), "For Tuesday", 40, font_size=50)
    pen.ellipse((400, 600, 520, 700), outline=40, width=4)
    widened = ImageOps.expand(page, (200, 0, 0, 0), 255)
    other = open_document(demo.score).render(1, 1800).convert("L")
    blank = Image.new("L", page.size, 255)
    ours, *theirs = prints_of(page.copy(), Image.open(compressed).convert("L"), scribbled, widened, other, blank)
    assert (likeness([ours], theirs)[0] > SAME_PAGE).tolist() == [True, True, True, False, False]
    assert theirs[-1] == b""
    assert frame_of(theirs[2])[0] * widened.width == pytest.approx(frame_of(ours)[0] * page.width + 200, abs=5)
    assert fingerprints(open_document("book.tif")) == [ours, *theirs]  # from the cache


def test_fingerprints_never_change():
    """Users' marks are filed under them."""
    pixels = np.full((480, 340), 255, np.uint8)
    for staff in range(8):
        pixels[50 * staff + 40 : 50 * staff + 60 : 4, 30:310] = 90
        for note in range(20):
            y = 50 * staff + 36 + (note * note + 3 * staff) % 11 * 2
            x = 40 + 13 * note + staff * note % 5
            pixels[y : y + 4, x : x + 5] = 0
    (fingerprint,) = prints_of(Image.fromarray(pixels))
    assert hashlib.sha256(fingerprint).hexdigest()[:16] == "7fb227cc3133bfa1"
