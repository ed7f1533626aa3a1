"""The stored formats, and a database that cannot be used."""

import json
import os
import shutil
import sqlite3
import stat
import subprocess
import sys
import tempfile
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pytest
from books import COVER, Reader, write_score
from hypothesis import given
from hypothesis import strategies as st
from music import invented_chords, sheet_of
from pianist import Pianist, write_book

from leafturn.models.sheet import JumpKind
from leafturn.offline.scores.cache import content_key
from leafturn.ui.controller import commands
from leafturn.ui.library.identity import match
from leafturn.ui.library.library import Library
from leafturn.ui.library.marks import Mark, place_of, with_marks
from leafturn.ui.library.store import Store
from leafturn.ui.library.tables import database
from leafturn.ui.library.upkeep.labour import Labour

PLACES = st.tuples(st.integers(0, 5000), st.floats(0, 1), st.floats(0, 1))
SETTINGS = {
    "layout": "scroll", "zoom": 0.8, "crop": False, "night": True, "cursor": False, "midi": "Piano",
    "thru": "Synth", "transposition": -2, "pedal_next": "control 67", "pedal_previous": "note 21",
    "pedal_freeze": "program 3",
}  # fmt: skip
MARKS = [
    ("bookmark", ((2, 0.0, 0.0),)),
    ("jump", ((1, 0.9, 0.8), (0, 0.1, 0.2))),
    ("no jump", ((3, 0.5, 0.5), (2, 0.25, 0.75))),
    ("loop", ((0, 0.2, 0.3), (0, 0.6, 0.3))),
    ("hold", ((4, 0.1, 0.1),)),
]
TAKE = "2026-12-31 10.00.00 0a1b2c.mid"
OLDER_TAKE = "2026-12-01 10.00.00 3d4e5f.mid"


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data").mkdir()
    return tmp_path / "data"


def run_sql(folder, script):
    with closing(sqlite3.connect(folder / "leafturn.sqlite")) as connection:
        connection.executescript(script)


def write_format(folder, number, key="abc", path=None):
    """The sample, with a take. It can be made that of a real file."""
    script = (Path(__file__).parent / f"format-{number}.sql").read_text("utf-8").replace("abc", key)
    run_sql(folder, script.replace(r'"/music/\u00c9tude.pdf"', json.dumps(str(path))) if path else script)
    add_takes(folder, key, TAKE)


def add_takes(folder, key, *names):
    (folder / "takes" / key).mkdir(parents=True)
    for name in names:
        (folder / "takes" / key / name).touch()


def add_older_version(folder, key, pages=6):
    """As format 1 left it when a file was annotated: the newer key has copies of its marks and of some takes."""
    run_sql(
        folder,
        f"""INSERT INTO scores SELECT '{key}', paths, {pages}, opened - 9, NULL FROM scores;
        INSERT INTO marks (score, kind, places) SELECT '{key}', kind, places FROM marks;
        INSERT INTO marks (score, kind, places) VALUES ('{key}', 'bookmark', '[[5, 0.0, 0.0]]');""",
    )
    add_takes(folder, key, TAKE, OLDER_TAKE)


def dump(folder):
    with closing(sqlite3.connect(folder / "leafturn.sqlite")) as connection:
        return connection.execute("PRAGMA user_version").fetchone(), list(connection.iterdump())


def test_format_1_opens_whole(data):
    write_format(data, 1)
    store = Store()
    assert (store.trouble, asdict(store.settings()).items() >= SETTINGS.items()) == ("", True)
    assert store.settings("abc") == store.settings()
    (entry,) = Library(store, Labour()).catalogue.entries
    assert (entry.key, entry.paths, entry.pages, entry.used) == ("abc", ("/music/Étude.pdf",), 6, 1798711200)
    assert [mark[1:3] for mark in store.marks("abc")] == MARKS
    assert (store.takes("abc"), store.left_at("abc")) == ([data / "takes" / "abc" / TAKE], (1, 0.5, 0.25))


@pytest.mark.parametrize("pages", [6, 5])
def test_format_1_gives_a_file_the_takes_under_its_older_keys_and_no_mark_that_was_removed(data, pages):
    write_format(data, 1)
    add_older_version(data, "old", pages)
    store = Store()
    assert [take.name for take in store.takes("abc")] == [TAKE, OLDER_TAKE]
    assert (len(store.marks("abc")), len(store.marks("old"))) == (5, 6)
    store.delete_takes("abc", store.takes("abc")[:1])
    assert [take.name for take in data.rglob("*.mid")] == [OLDER_TAKE]


def test_format_1_keeps_a_scores_own_zoom_and_the_marks_of_one_that_was_never_listed(data):
    write_format(data, 1)
    run_sql(data, "INSERT INTO settings VALUES ('abc/zoom', '0.5'); INSERT INTO marks VALUES (9, 'z', 'hold', '[]')")
    store = Store()
    assert (store.settings("abc").zoom, store.settings().zoom, len(store.marks("z"))) == (0.5, 0.8, 1)
    assert len(Library(store, Labour()).catalogue.entries) == 1


def test_format_1_marks_follow_their_pages_from_then_on_and_an_older_version_brings_no_doubles(data):
    pages = [1, 2, 3, 4, 5, 6]
    older = write_score("older.pdf", pages, quality=60)
    path = write_score("sonata.pdf", pages)
    write_format(data, 1, content_key([path]), path)
    add_older_version(data, content_key([older]))
    reader = Reader()
    reader.wait()
    reader.open(write_score(path, [COVER, *pages]))
    assert [mark.places[0].page for mark in reader.score.marks] == [3, 2, 4, 1, 5]
    reader.open(older)
    assert (len(reader.score.marks), len(reader.score.takes.stored())) == (6, 2)
    reader.score.remove_mark(reader.score.bookmarks()[2])
    assert list(reader.score.bookmarks()) == [5]


def test_a_file_that_was_annotated_just_before_the_upgrade_keeps_its_format_1_marks(data):
    write_format(data, 1, path=write_score("sonata.pdf", [1, 2, 3, 4, 5, 6]))
    reader = Reader()
    reader.open("sonata.pdf")
    assert ([mark[1:3] for mark in reader.score.marks], len(reader.score.takes.stored())) == (MARKS, 1)


def test_another_piece_does_not_get_format_1_marks_whose_own_file_is_still_there(data):
    moved = write_score("Music/moved.pdf", [1, 2, 3, 4, 5, 6])
    write_format(data, 1, content_key([moved]), write_score("Music/sonata.pdf", [7, 8, 9, 10, 11, 12]))
    reader = Reader()
    reader.library.add(["Music"])
    reader.wait()
    assert [len(reader.session.store.marks(content_key([path]))) for path in sorted(moved.parent.iterdir())] == [5, 0]


KILLED_AT_EACH_STEP = """if True:
    import os, shutil, signal, sqlite3, sys
    from itertools import count
    from pathlib import Path
    from leafturn.ui.library.tables.database import Database

    def connect(*arguments, connect=sqlite3.connect, **options):
        database = connect(*arguments, **options)
        database.execute("PRAGMA cache_size = 1")  # so that the file itself is half-written
        statements = count()
        database.set_trace_callback(lambda _: next(statements) == step and os.kill(os.getpid(), signal.SIGKILL))
        return database

    sqlite3.connect = connect
    for step in count():
        folder = Path(shutil.copytree("data", f"killed {step}"))
        if not os.fork():
            Database(folder / "leafturn.sqlite")
            os._exit(0)
        if not os.wait()[1]:
            break
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")
def test_a_migration_that_is_killed_at_any_statement_leaves_one_format_or_the_other(data, tmp_path):
    write_format(data, 1)
    add_older_version(data, "old")
    subprocess.run([sys.executable, "-c", KILLED_AT_EACH_STEP], check=True)
    original = (data / "leafturn.sqlite").read_bytes()
    before = dump(data)
    Store()
    after = dump(data)
    half_written = 0
    for folder in tmp_path.glob("killed *"):
        half_written += (folder / "leafturn.sqlite-journal").exists() and (
            (folder / "leafturn.sqlite").read_bytes() != original
        )
        untouched = Path(shutil.copytree(folder, folder / "copy"))
        assert dump(untouched) in (before, after)
        store = Store(folder)
        assert (store.trouble, dump(folder), len(store.takes("abc"))) == ("", after, 2)
    assert half_written > 10


def test_format_2_opens_whole(data):
    write_format(data, 2)
    add_takes(data, "def", OLDER_TAKE)
    before = dump(data)
    store = Store()
    assert asdict(store.settings()).items() >= (SETTINGS | {"lead": 8.0, "keep_takes": False}).items()
    assert (store.settings("def").layout, store.settings("def").zoom) == ("two", 0.5)
    assert [mark[1:3] for mark in store.marks("abc")] == [*MARKS, ("bar number", ((1, 0.5, 0.5),))]
    assert [(mark.places[0], mark.detail) for mark in store.marks("def")][::5] == [
        ((3, 0.0, 0.0), "Coda"),
        ((2, 0.4375, 0.5), 17),
    ]
    assert (store.left_at("def"), len(store.takes("def"))) == ((2, 0.4375, 0.25), 2)
    catalogue = Library(store, Labour()).catalogue
    study, away = catalogue.entries
    assert study[:6] == ("def", ("/music/Étude.pdf",), "練習曲", "Chopin", ("Exam", "Recital"), 7)
    assert (study.bookmarks, study.copies) == ((("Coda", (3, 0.0, 0.0)),), (("/backup/Étude.pdf",),))
    assert (away.title, away.paths, away.available) == ("1", ("/stick/1.jpg", "/stick/2.jpg"), False)
    assert catalogue.setlists == ((1, "Sunday", (("ghi", None), ("def", ("No. 2", (5, 0.1, 0.1))))),)
    assert (catalogue.folders, catalogue.problems) == ((Path("/music"),), ((("/music/bad.pdf",), "It is cut off."),))
    assert dump(data) == before


def test_a_page_that_format_2_stored_is_still_recognised(data):
    write_format(data, 2)
    reader = Reader()
    reader.open(write_score("air.pdf", [COVER, 41], quality=60))
    assert [(mark.name, mark.places[0].page) for mark in reader.score.marks] == [("Air", 1)]


def test_a_new_database_has_the_tables_of_the_sample(data, tmp_path):
    def tables(folder):
        return ["".join(line.split()) for line in dump(folder)[1] if line.startswith("CREATE")]

    write_format(data, 2)
    Store(tmp_path / "new")
    assert tables(tmp_path / "new") == tables(data)


def _overwrite(folder, offset, content):
    with (folder / "leafturn.sqlite").open("r+b") as file:
        file.seek(offset)
        file.write(content)


TROUBLES = {
    "no database": ("is damaged", lambda folder: _overwrite(folder, 0, b"perhaps it can be rescued")),
    "a spoilt page": ("is damaged", lambda folder: _overwrite(folder, 4096, b"\xff" * 4096)),
    "cut off": ("is damaged", lambda folder: os.truncate(folder / "leafturn.sqlite", 5000)),
    "a spoilt value": (
        "is damaged",
        lambda folder: run_sql(folder, "PRAGMA ignore_check_constraints = 1; UPDATE marks SET places = '[[1'"),
    ),
    "a spoilt letter": (
        "is damaged",
        lambda folder: run_sql(folder, "UPDATE marks SET kind = CAST(x'ff' AS TEXT)"),
    ),
    "newer": ("newer leafturn", lambda folder: run_sql(folder, "PRAGMA user_version = 3")),
    "read-only": ("cannot be written", lambda folder: (folder / "leafturn.sqlite").chmod(0o444)),
}


@pytest.mark.parametrize("number", [1, 2])
@pytest.mark.parametrize("trouble", TROUBLES)
def test_the_music_opens_with_a_message_and_an_unusable_database_is_left_as_it_is(data, trouble, number, monkeypatch):
    def connect(path, *patience):
        """As SQLite does for anyone but root, who may be running the tests."""
        read_only = isinstance(path, Path) and not path.stat().st_mode & stat.S_IWUSR
        return connect_as_root(f"{path.as_uri()}?mode=ro" if read_only else path, *patience)

    connect_as_root = database._connect
    monkeypatch.setattr(database, "_connect", connect)
    words, spoil = TROUBLES[trouble]
    book = write_book()
    write_format(data, number, content_key([book]))
    spoil(data)
    before = (data / "leafturn.sqlite").read_bytes()
    pianist = Pianist()
    with pianist.controller:
        pianist.open(book)
        session = pianist.controller._session
        assert words in session.notice and "leafturn.sqlite" in session.notice
        assert (session.settings.night, bool(session.store.marks(content_key([book])))) == (trouble == "read-only",) * 2
        pianist.do(commands.Set("transposition", 0), commands.GoToPage(4), commands.ToggleBookmark())
        assert 4 in pianist.controller._scene.score.bookmarks()
        pianist.wait(30)
        assert session.notice == ""
        pianist.controller._scene.score.add_mark("bookmark", (0, 0, 0))
        assert words in session.notice
    assert [path.read_bytes() for path in data.glob("leafturn*")] == [before]


@pytest.mark.parametrize("lock", ["IMMEDIATE", "EXCLUSIVE"])
@pytest.mark.parametrize("from_the_start", [True, False])
def test_the_music_opens_with_a_message_while_another_program_holds_the_database(
    data, lock, from_the_start, monkeypatch
):
    monkeypatch.setattr(database, "FIRST_PATIENCE" if from_the_start else "PATIENCE", 0.0)
    write_format(data, 2)
    before = (data / "leafturn.sqlite").read_bytes()
    pianist = None if from_the_start else Pianist(raise_errors=False)
    with closing(sqlite3.connect(data / "leafturn.sqlite", isolation_level=None)) as other:
        other.execute(f"BEGIN {lock}")
        pianist = pianist or Pianist(raise_errors=False)
        with pianist.controller:
            pianist.open(write_book())
            assert "held by another program" in pianist.controller._session.notice
            pianist.do(commands.Set("transposition", 0), commands.Set("keep_takes", True))
            pianist.play(range(30))
            assert pianist.column == 29
            pianist.do(commands.ShowLibrary())
            assert pianist.controller.document is None
    assert (data / "leafturn.sqlite").read_bytes() == before
    assert len(list(data.glob("takes/*/*.mid"))) == 2


def test_a_data_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    assert "cannot be written" in Store(tmp_path / "file" / "data").trouble


def test_two_windows_keep_each_others_changes(tmp_path):
    one = Store(tmp_path)
    other = Store(tmp_path)
    one.set("night", True)
    other.set("zoom", 0.5)
    one.add_mark("k", "bookmark", (1, 0, 0))
    other.add_mark("k", "bookmark", (2, 0, 0))
    assert (one.settings().night, one.settings().zoom, len(one.marks("k"))) == (True, 0.5, 2)
    assert one.new_take("k") != other.new_take("k")


def test_a_window_shows_what_another_has_changed():
    one, other = Reader(), Reader()
    one.open(write_score("sonata.pdf", [1, 2]))
    other.open("sonata.pdf")
    one.wait(10)
    other.do(commands.ToggleBookmark())
    other.library.edit(other.score.key, title="Mine")
    one.wait(10)
    assert (one.score.title, list(one.score.bookmarks())) == ("Mine", [0])


def test_two_versions_that_two_windows_recognise_at_once_find_each_other(monkeypatch):
    def match_while_the_other_finishes(*arguments):
        monkeypatch.setattr("leafturn.ui.library.store.match", match)
        Reader().open(write_score("copy.pdf", [1, 2], quality=60))
        return match(*arguments)

    monkeypatch.setattr("leafturn.ui.library.store.match", match_while_the_other_finishes)
    reader = Reader()
    reader.open(write_score("sonata.pdf", [1, 2]))
    assert len(reader.titles()) == 1


@given(
    st.lists(
        st.tuples(st.sampled_from(["bookmark", "jump"]), st.lists(PLACES, max_size=2).map(tuple), st.text()),
        max_size=4,
        unique=True,
    ),
    st.text(),
)
def test_stored_data_comes_back_whole(marks, name):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # Windows deletes no open database
        store = Store(Path(folder))
        store.set("midi", name)
        for kind, places, detail in marks:
            store.add_mark("key", kind, *places, detail=detail)
        again = Store(Path(folder))
        assert again.settings().midi == name
        assert [mark[1:] for mark in again.marks("key")] == marks


def test_a_misread_jump_is_removed_and_following_is_held_to_a_piece():
    sheet = sheet_of(invented_chords(200), [(39, 0, JumpKind.REPEAT), (99, 40, JumpKind.REPEAT)], pieces=(0, 100))
    marks = [Mark(1, "no jump", (place_of(sheet, 40), place_of(sheet, 0))), Mark(2, "hold", (place_of(sheet, 150),))]
    marked, within = with_marks(sheet, marks)
    assert (marked.jumps["source"].tolist(), within) == ([99], range(100, 200))


def test_a_scores_key_never_changes(tmp_path):
    """Marks and takes are stored under it."""
    (tmp_path / "a.pdf").write_text("music")
    assert content_key([tmp_path / "a.pdf"]) == "89fb1506bb0e92556e15170111bd3bbf"
