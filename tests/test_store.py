import sqlite3
import tempfile
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from music import invented_chords, sheet_of

from leafturn.models.errors import LeafturnError
from leafturn.models.sheet import JumpKind
from leafturn.offline.scores.cache import content_key
from leafturn.ui.library.marks import Mark, place_of, with_marks
from leafturn.ui.library.store import Store

PLACES = st.tuples(st.integers(0, 5000), st.floats(0, 1), st.floats(0, 1))


def test_format_1_opens_whole(tmp_path):
    with closing(sqlite3.connect(tmp_path / "leafturn.sqlite")) as database:
        database.executescript((Path(__file__).parent / "format-1.sql").read_text("utf-8"))
    take = tmp_path / "takes" / "abc" / "2026-12-31 10.00.00 0a1b2c.mid"
    take.parent.mkdir(parents=True)
    take.touch()
    store = Store(tmp_path)
    assert asdict(store.settings()) == {
        "layout": "scroll", "zoom": 0.8, "crop": False, "night": True, "cursor": False, "midi": "Piano",
        "thru": "Synth", "transposition": -2, "pedal_next": "control 67", "pedal_previous": "note 21",
        "pedal_freeze": "program 3", "lead": 4.0,
    }  # fmt: skip
    assert store.settings("abc") == store.settings()
    assert store.recent() == [("abc", [Path("/music/Étude.pdf")])]
    assert [mark[1:] for mark in store.marks("abc")] == [
        ("bookmark", ((2, 0.0, 0.0),)),
        ("jump", ((1, 0.9, 0.8), (0, 0.1, 0.2))),
        ("no jump", ((3, 0.5, 0.5), (2, 0.25, 0.75))),
        ("loop", ((0, 0.2, 0.3), (0, 0.6, 0.3))),
        ("hold", ((4, 0.1, 0.1),)),
    ]
    assert store.takes("abc") == [take]
    assert store.opened("abc", [Path("moved.pdf")], 6) == (1, 0.5, 0.25)


def test_a_score_has_its_own_zoom_and_keeps_it_when_its_file_is_annotated(tmp_path):
    store = Store(tmp_path)
    store.set("zoom", 0.8)
    store.opened("old", [Path("a.pdf")], 6)
    store.set("zoom", 0.5, "old")
    store.opened("new", [Path("a.pdf")], 6)
    assert [store.settings(key).zoom for key in ("old", "new", "other", None)] == [0.5, 0.5, 0.8, 0.8]


def test_a_newer_format_is_refused_and_left_untouched(tmp_path):
    Store(tmp_path).set("night", True)
    with closing(sqlite3.connect(tmp_path / "leafturn.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    before = (tmp_path / "leafturn.sqlite").read_bytes()
    with pytest.raises(LeafturnError, match="newer leafturn"):
        Store(tmp_path)
    assert (tmp_path / "leafturn.sqlite").read_bytes() == before


def test_damaged_data_is_reported_and_left_untouched(tmp_path):
    (tmp_path / "leafturn.sqlite").write_text("not a database, but perhaps it can be rescued")
    with pytest.raises(LeafturnError, match=r"leafturn\.sqlite"):
        Store(tmp_path)
    assert (tmp_path / "leafturn.sqlite").read_text().endswith("rescued")


def test_two_windows_keep_each_others_changes(tmp_path):
    one = Store(tmp_path)
    other = Store(tmp_path)
    one.set("night", True)
    other.set("zoom", 0.5)
    one.add_mark("k", "bookmark", (1, 0, 0))
    other.add_mark("k", "bookmark", (2, 0, 0))
    assert (one.settings().night, one.settings().zoom, len(one.marks("k"))) == (True, 0.5, 2)
    assert one.new_take("k") != other.new_take("k")


def test_marks_and_takes_survive_annotating_the_pdf(tmp_path):
    store = Store(tmp_path)
    store.opened("before", [Path("a.pdf")], 4)
    store.add_mark("before", "bookmark", (1, 0, 0))
    store.new_take("before").touch()
    store.opened("after", [Path("a.pdf")], 4)
    assert (len(store.marks("after")), len(store.takes("after")), len(store.recent())) == (1, 1, 1)


@given(
    st.lists(st.tuples(st.sampled_from(["bookmark", "jump", "loop"]), st.lists(PLACES, max_size=2)), max_size=4),
    st.text(),
)
def test_stored_data_comes_back_whole(marks, name):
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder))
        store.set("midi", name)
        for kind, places in marks:
            store.add_mark("key", kind, *places)
        again = Store(Path(folder))
        assert again.settings().midi == name
        assert [(mark.kind, list(mark.places)) for mark in again.marks("key")] == marks


def test_a_misread_jump_is_removed_and_following_is_held_to_a_piece():
    sheet = sheet_of(invented_chords(200), [(39, 0, JumpKind.REPEAT), (99, 40, JumpKind.REPEAT)], pieces=(0, 100))
    marks = [Mark(1, "no jump", (place_of(sheet, 40), place_of(sheet, 0))), Mark(2, "hold", (place_of(sheet, 150),))]
    marked, within = with_marks(sheet, marks)
    assert (marked.jumps["source"].tolist(), within) == ([99], range(100, 200))


def test_a_scores_key_never_changes(tmp_path):
    """Marks and takes are stored under it."""
    (tmp_path / "a.pdf").write_text("music")
    assert content_key([tmp_path / "a.pdf"]) == "89fb1506bb0e92556e15170111bd3bbf"


def test_a_damaged_value_is_reported(tmp_path):
    Store(tmp_path).set("night", True)
    with closing(sqlite3.connect(tmp_path / "leafturn.sqlite")) as database, database:
        database.execute("UPDATE settings SET value = 'tr'")
    with pytest.raises(LeafturnError, match=r"leafturn\.sqlite"):
        Store(tmp_path).settings()


def test_takes_that_a_full_disk_kept_from_being_copied_are_copied_later(tmp_path, monkeypatch):
    store = Store(tmp_path)
    store.opened("before", [Path("a.pdf")], 4)
    store.new_take("before").write_text("notes")

    def full(source, target):
        target.write_text("no")
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(LeafturnError):
        patch.setattr("shutil.copyfile", full)
        store.opened("after", [Path("a.pdf")], 4)
    store.opened("after", [Path("a.pdf")], 4)
    assert [take.read_text() for take in store.takes("after")] == ["notes"]
