import shutil
from pathlib import Path

import numpy as np
import pytest
from locked_pdf import write_locked_pdf
from pypdf import PdfReader, PdfWriter
from pypdf.annotations import Rectangle

from leafturn import read_sheet
from leafturn.models.detector.inference import Detector
from leafturn.models.errors import PasswordNeededError
from leafturn.offline.omr.detection import pixels
from leafturn.offline.scores import reading, versions
from leafturn.offline.scores.cache import ScoreCache, content_key


@pytest.fixture
def work(monkeypatch, tmp_path):
    """The costly steps that have been run, with an empty cache."""
    monkeypatch.setenv("LEAFTURN_CACHE", str(tmp_path / "cache"))
    done = []

    def watch(owner, name, step):
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, **named: done.append(step) or original(*given, **named))

    watch(reading, "open_document", "open")
    watch(pixels, "straighten", "deskew")
    watch(Detector, "detect", "network")
    yield done
    versions.detection_version.cache_clear()


def test_a_score_that_was_read_is_not_opened_even_under_another_name(page, tmp_path, work):
    page.save(tmp_path / "a.png")
    first = read_sheet(tmp_path / "a.png")
    renamed = (tmp_path / "a.png").rename(tmp_path / "b.png")
    assert (read_sheet(renamed).heads == first.heads).all()
    assert work == ["open", "deskew", "network"]


@pytest.mark.parametrize(
    ("stage", "again"),
    [("INTERPRETATION", ["open"]), ("SYSTEMS", ["open", "deskew"]), ("DETECTION", ["open", "deskew", "network"])],
)
def test_a_new_version_reruns_its_own_stage_and_none_before(page, tmp_path, monkeypatch, work, stage, again):
    page.save(tmp_path / "a.png")
    first = read_sheet(tmp_path / "a.png")
    entries = len(list(tmp_path.rglob("*.npz")))
    work.clear()
    monkeypatch.setattr(versions, stage, getattr(versions, stage) + 1)
    versions.detection_version.cache_clear()
    assert (read_sheet(tmp_path / "a.png").heads == first.heads).all()
    assert work == again
    assert len(list(tmp_path.rglob("*.npz"))) == entries


def test_only_the_pages_whose_music_changed_are_read_again(demo, page, work):
    def edited(name, pages, note=False):
        book = PdfWriter()
        for source, number in pages:
            book.add_page(PdfReader(source).pages[number])
        if note:
            book.add_annotation(0, Rectangle(rect=(50, 500, 300, 600), interior_color="000000"))
        book.write(name)
        work.clear()
        return read_sheet(name)

    page.save("other.pdf")
    first = edited("a.pdf", [(demo.score, 0), (demo.score, 1)])
    annotated = edited("a.pdf", [(demo.score, 0), (demo.score, 1)], note=True)
    assert (annotated.heads == first.heads).all()
    assert work == ["open"]
    reordered = edited("a.pdf", [(demo.score, 1), ("other.pdf", 0), (demo.score, 0)])
    assert work == ["open", "deskew", "network"]
    assert (
        reordered.strips["top"][reordered.strips["page"] == 2] == first.strips["top"][first.strips["page"] == 0]
    ).all()


def test_saving_over_a_score_while_it_is_read_spoils_neither_version(demo, demo_sheet, page, work):
    path = Path(shutil.copy(demo.score, "a.pdf"))
    sheet = read_sheet(path, progress=lambda *_: page.save(path))
    assert (sheet.heads == demo_sheet.heads).all()
    assert (read_sheet(demo.score).heads == demo_sheet.heads).all()
    assert len(read_sheet(path).leaves) == 1


def test_a_damaged_cache_is_made_again(page, tmp_path, work):
    page.save(tmp_path / "a.png")
    first = read_sheet(tmp_path / "a.png")
    entries = {path: path.read_bytes() for path in tmp_path.rglob("*.npz")}
    for damage in (lambda whole: b"", lambda whole: whole[:500], lambda whole: whole[:900] + b"x" * 50 + whole[950:]):
        for path, whole in entries.items():
            path.write_bytes(damage(whole))
        assert (read_sheet(tmp_path / "a.png").heads == first.heads).all()
    assert work.count("network") == 4


def test_the_cache_does_not_unlock_a_pdf(page, tmp_path, work):
    path = write_locked_pdf(tmp_path / "locked.pdf", page, "secret")
    first = read_sheet(path, password="secret")
    with pytest.raises(PasswordNeededError):
        read_sheet(path)
    assert (read_sheet(path, password="secret").heads == first.heads).all()
    assert work.count("network") == 1


def test_no_change_to_a_cached_reading_goes_unnoticed(tmp_path, monkeypatch):
    monkeypatch.setenv("LEAFTURN_CACHE", str(tmp_path))
    ScoreCache("stage", "key", "1").store("table", {"pitches": np.arange(30000)})
    (path,) = tmp_path.rglob("*.npz")
    path.write_bytes(path.read_bytes().replace(b"(30000,)", b"(10000,)"))
    assert ScoreCache("stage", "key", "1").load("table") is None


def test_a_cache_cannot_run_code(tmp_path, monkeypatch):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    monkeypatch.setenv("LEAFTURN_CACHE", str(tmp_path))
    ScoreCache("stage", "key", "1").store("table", {"pitches": np.arange(3)})
    np.savez(*tmp_path.rglob("*.npz"), pitches=np.array([Trap()]))
    assert ScoreCache("stage", "key", "1").load("table") is None
    assert not (tmp_path / "ran").exists()


def test_a_thick_books_key_is_remembered_until_it_changes(tmp_path, monkeypatch):
    (book := tmp_path / "book.pdf").write_text("one")
    key = content_key([book])
    monkeypatch.setattr("leafturn.offline.scores.cache.QUICK_TO_HASH", 0)
    assert content_key([book]) == key
    with monkeypatch.context() as patch:
        patch.delattr("hashlib.file_digest")
        assert content_key([book]) == key
    book.write_text("other")
    assert content_key([book]) != key
