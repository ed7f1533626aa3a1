"""Finding by playing, from the command line and in the controller. test_search.py has the search itself."""

import json
import shutil
from concurrent.futures import Future
from pathlib import Path

import pytest
from books import COVER, Reader, chords_on, read_into_cache, write_score
from locked_pdf import write_locked_pdf
from music import invented_chords, play, save_midi
from PIL import Image

from leafturn import LeafturnError, find, open_document, read_performance
from leafturn.ui.controller.commands import Drop
from leafturn.ui.controller.finding import Found
from leafturn.ui.library.library import Library
from leafturn.ui.library.store import Store
from leafturn.ui.library.upkeep.labour import Labour, Lane
from leafturn.ui.window.app import App
from scripts.common.servers import wait_for

WALTZ = chords_on(1)
SONATA = chords_on(2) + chords_on(3)
STRANGER = invented_chords(200, 99)


def add_score(name, pages, **options):
    path = write_score(f"Music/{name}.pdf", pages, **options)
    read_into_cache(open_document(path))
    return path


@pytest.fixture(autouse=True)
def music(private_data, monkeypatch):
    monkeypatch.setenv("LEAFTURN_CACHE", str(Path("cache").resolve()))
    return {"Waltz": add_score("Waltz", [1]), "Sonata": add_score("Mozart/Sonata", [COVER, 2, 3])}


@pytest.fixture
def take():
    chords = play(SONATA, range(50, 110), 1) + play(STRANGER, range(40), 25) + play(WALTZ, range(40), 65)
    return save_midi(Path("take.mid"), [note for chord in chords for note in chord])


@pytest.fixture
def reader(music):
    reader = Reader()
    with reader.controller:
        reader.do(Drop((str(Path("Music").resolve()),)))
        reader.wait(6)
        yield reader


def points_in(text):
    return [json.loads(line) for line in text.splitlines()]


def scores_of(points):
    return list(dict.fromkeys(point["score"] and Path(point["score"]).stem for point in points))


def test_a_headless_trace_names_each_score_and_stores_nothing(leafturn, music, take):
    assert leafturn("follow", "--library", "Music", "--replay", take, "--headless", "--trace", "t.jsonl") == (0, "", "")
    points = points_in(Path("t.jsonl").read_text())
    assert points[0] == {"time": 0, "score": None, "visible": []}
    assert scores_of(points) == [None, "Sonata", "Waltz"]
    assert (points[1]["score"], points[1]["page"], points[1]["time"] < 5) == (str(music["Sonata"]), 1, True)
    assert (points[-1]["column"], points[-1]["state"]) == (39, "following")
    assert not Path("data").exists()


def test_a_headless_run_may_begin_with_a_score(leafturn, music, take):
    _, output, _ = leafturn("follow", music["Waltz"], "--library", "Music", "--replay", take, "--headless")
    assert [point["score"] for point in points_in(output) if point["time"] == 0][-1] == str(music["Waltz"])
    assert scores_of(point for point in points_in(output) if 5 < point["time"] < 60) == ["Sonata"]


def test_the_window_takes_a_folder_into_the_library_and_opens_what_is_played(leafturn, monkeypatch):
    def run_until_found(app):
        def found():
            app.step()
            return app.controller.document

        wait_for(found, "the score", 300)

    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(App, "run", run_until_found)
    save_midi(Path("quick.mid"), [note for chord in play(SONATA, range(100, 160), beat=0.1) for note in chord])
    assert leafturn("follow", "--library", "Music", "--replay", "quick.mid", "--trace", "t.jsonl")[0] == 0
    assert scores_of(points_in(Path("t.jsonl").read_text())) == [None, "Sonata"]
    assert Library(Store(), Labour()).catalogue.folders == (Path("Music").resolve(),)


def test_find_names_the_scores_and_pages_of_a_take(leafturn, music, take):
    expected = f"0:01–0:18  {music['Sonata']}, pages 2–3\n1:05–1:16  {music['Waltz']}, page 1\n"
    assert leafturn("find", take, "--library", "Music") == (0, expected, "")
    assert not Path("data").exists()
    Library(Store(), Labour()).add(["Music"])
    assert leafturn("find", take) == (0, expected, "")


def test_find_says_when_nothing_is_there(leafturn):
    save_midi(Path("other.mid"), [note for chord in play(STRANGER, range(100)) for note in chord])
    assert leafturn("find", "other.mid", "--library", "Music") == (0, "other.mid matches none of 2 scores.\n", "")


def test_bad_files_are_named_and_passed_over(leafturn, take):
    Path("Music/broken.pdf").write_text("<html>Not found</html>")
    write_locked_pdf(Path("Music/locked.pdf"), Image.new("L", (70, 100)), "secret")
    for command in (("find", take), ("follow", "--replay", take, "--headless")):
        status, output, errors = leafturn(*command, "--library", "Music")
        assert (status, "Waltz" in output, errors.count("\n")) == (0, True, 2)
        assert "broken.pdf" in errors and "locked.pdf" in errors


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("find take.mid", "--library FOLDER"),
        ("find take.mid --library Nowhere", "Nowhere: no such folder"),
        ("find take.mid --library Music/Waltz.pdf", "Waltz.pdf is no folder"),
        ("find take.mid --library Empty", "Empty holds no scores"),
        ("find gone.mid --library Music", "gone.mid: no such file"),
        ("find Music/Waltz.pdf --library Music", "is a score"),
        ("follow --library Nowhere", "Nowhere: no such folder"),
        ("follow --library Music --headless", "--replay"),
        ("follow --library Music --headless --replay take.mid --trace Music/Waltz.pdf", "holds music"),
    ],
)
def test_bad_input_is_refused_in_one_line(leafturn, take, arguments, words):
    Path("Empty").mkdir()
    status, output, errors = leafturn(*arguments.split())
    assert (status, output, errors.count("\n"), words in errors) == (1, "", 1, True), errors


def test_the_api_names_the_earlier_of_two_copies_and_refuses_a_missing_score(music, take):
    performance = read_performance(take)
    copy = Path(shutil.copy(music["Waltz"], "copy.pdf"))
    passages = find([copy, *music.values()], performance)
    assert [(passage.score, passage.pages) for passage in passages] == [(music["Sonata"], (1, 2)), (copy, (0,))]
    assert [passage.score for passage in find("copy.pdf", performance)] == [copy]
    with pytest.raises(LeafturnError, match="gone"):
        find(["gone.pdf"], performance)


@pytest.mark.parametrize("last_used", ["Waltz", "Album"])
def test_of_two_editions_the_one_last_used_opens(reader, music, last_used):
    paths = music | {"Album": add_score("Album", [7, 8, 1], edition=1)}
    reader.wait(6)
    for name in (*paths, last_used, "Sonata"):
        reader.open(paths[name])
        reader.wait(6)
    reader.play(range(10, 40), chords=WALTZ)
    assert reader.score.title == last_used


def test_going_back_and_forth_in_the_open_edition_never_brings_the_other(reader):
    reader.open(add_score("Album", [7, 8, 1], edition=1))
    for start in (40, 0, 60, 20):
        reader.wait(6)
        reader.play(range(start, start + 20), chords=WALTZ)
        assert (reader.score.title, reader.column) == ("Album", 160 + start + 19)


def test_a_score_outside_the_index_stays_while_it_is_followed_and_until_a_pause(reader):
    reader.open(write_score("unindexed.pdf", [1], edition=1))
    reader.wait(6)
    reader.play(range(50), chords=WALTZ)
    reader.play(range(40), chords=SONATA)
    assert reader.score.title == "unindexed"
    reader.wait(2)
    reader.play(range(20), chords=SONATA)
    assert reader.score.title == "Sonata"


@pytest.mark.parametrize("columns", [20, 22, 24])
def test_the_notes_before_a_pause_do_not_keep_the_next_score_out(reader, columns):
    reader.open(write_score("unindexed.pdf", [9]))
    reader.wait(6)
    reader.play(range(columns), chords=chords_on(9))
    reader.wait(2)
    reader.play(range(20), chords=SONATA)
    assert reader.score.title == "Sonata"


def test_a_find_leaves_the_catalogue_alone_until_the_playing_stops(reader):
    before = reader.library.catalogue
    reader.play(range(10, 40), chords=WALTZ)
    assert (reader.score.title, reader.library.catalogue) == ("Waltz", before)
    reader.wait(6)
    assert reader.titles() == ["Waltz", "Sonata"]


@pytest.mark.parametrize("shift", [-12, -1, 5])
def test_a_transposed_instrument_finds_its_score(reader, shift):
    reader.play(range(90, 150), shift, SONATA)
    assert (reader.score.title, reader.column, reader.controller.position.shift) == ("Sonata", 149, shift)


def test_notes_played_while_a_score_is_being_opened_are_caught_up_with(reader, monkeypatch):
    waiting = []

    def submit(work, lane=Lane.ASKED, at_once=reader.host.submit):
        done = at_once(work, lane)
        if not isinstance(done.result(), Found):
            return done
        waiting.append((future := Future(), done.result()))
        return future

    monkeypatch.setattr(reader.host, "submit", submit)
    reader.play(range(60, 100), chords=SONATA)
    ((future, found),) = waiting
    future.set_result(found)
    reader.wait()
    assert (reader.score.title, reader.column, 2 in reader.pages()) == ("Sonata", 99, True)
