"""The library as a pianist uses it, through the controller."""

from functools import partial
from pathlib import Path

import pypdf
import pytest
from books import Reader, chords_on, give_sheet, read_into_cache, sheet_in, write_score
from music import PER_PAGE, play
from PIL import Image

from leafturn.follower.sources.source import Heard
from leafturn.ui.controller import commands
from leafturn.ui.controller.commands import Answer, Cancel, Drop, Search, Show, ShowLibrary, Topic
from leafturn.ui.controller.snapshot import LibrarySnapshot
from leafturn.ui.library.thumbnails import cover_path

WALTZ = chords_on(1)
SONATA = chords_on(2) + chords_on(3)
SCALES = [[pitch] for pitch in (60, 62, 64, 65, 67, 69, 71, 72, 71, 69, 67, 65, 64, 62) * 5]


@pytest.fixture
def reader(monkeypatch):
    monkeypatch.setenv("LEAFTURN_CACHE", str(Path("cache").resolve()))
    write_score("Music/Waltz 10.pdf", [1], author="J. Brahms")
    write_score("Music/Sonata.pdf", [2, 3], pieces=[("Allegro", 0), ("Rondo", PER_PAGE)], author="W. A. Mozart")
    write_score("Music/Waltz 9.pdf", [4], author="Chopin, Frédéric")
    reader = Reader()
    reader.host.read_sheet = read_into_cache
    with reader.controller:
        reader.do(Drop((str(Path("Music").resolve()),)))
        reader.wait(6)
        yield reader


def titles(reader, on="portrait"):
    return [cover.title for cover in reader.scene(on).shelf.covers]


def test_an_empty_library_says_how_to_fill_it():
    write_score("Music/Waltz.pdf", [1])
    reader = Reader()
    assert [button.label for button in reader.scene().shelf.empty.buttons] == ["Add scores", "Watch the demo"]
    reader.do(Show(Topic.FOLDER, str(Path.cwd())))
    reader.choose("Music", "Add this folder")
    assert (titles(reader), reader.scene().shelf.empty, reader.panel()) == (["Waltz"], None, None)
    reader.do(Show(Topic.FOLDERS))
    reader.press("Music", "Remove from the library")
    assert titles(reader) == []


def test_what_is_dropped_opens_if_it_is_one_score_and_else_joins(reader):
    reader.do(Drop((str(write_score("a.pdf", [5])), str(write_score("b.pdf", [6])))))
    assert titles(reader)[:2] == ["a", "b"]
    Path("Photos").mkdir()
    for name in "12":
        Image.new("RGB", (70, 100), "white").save(f"Photos/{name}.png")
    reader.do(Drop(("Photos",)))
    assert len(reader.controller.document) == 2


def test_each_screen_has_its_own_search_and_a_piece_opens_at_its_page(reader):
    reader.do(Search(" mozart ron"))
    assert (titles(reader), len(titles(reader, "landscape"))) == (["Rondo"], 3)
    reader.do(reader.cover("Rondo").command)
    assert (reader.pages(), reader.column) == ([1], PER_PAGE)
    reader.do(ShowLibrary(), Search("zzz"))
    assert reader.scene().shelf.empty.title == "Nothing found"
    reader.do(Cancel())
    assert len(titles(reader)) == 3


def test_the_pieces_of_a_scan_are_found_by_its_outline(reader):
    scan = write_score("scan.pdf", [5, 6], pieces=[("", 0), ("", PER_PAGE)])
    writer = pypdf.PdfWriter(clone_from=scan)
    for title, page in (("First book", 0), ("Aria", 0), ("Sarabande", 1), ("archive002.TIF", 1)):
        writer.add_outline_item(title=title, page_number=page)
    writer.write("Music/Suites.pdf")
    give_sheet("Music/Suites.pdf", sheet_in(scan))
    reader.wait(10)
    reader.do(Search("suites ar"))
    assert titles(reader) == ["Aria", "Sarabande"]


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ("Last played", ["Waltz 10", "Sonata", "Waltz 9"]),
        ("Title", ["Sonata", "Waltz 9", "Waltz 10"]),
        ("Composer", ["Waltz 10", "Waltz 9", "Sonata"]),
    ],
)
def test_the_order_of_the_covers(reader, order, expected):
    reader.do(reader.cover("Waltz 10").command, ShowLibrary(), Show(Topic.ORDER))
    reader.choose(order)
    assert (titles(reader), reader.panel()) == (expected, None)


def test_a_title_is_edited_and_tags_narrow_the_list(reader):
    reader.do(reader.cover("Sonata").more.command)
    reader.choose("Title")
    assert reader.panel().text == "Sonata"
    reader.do(Answer("Соната"))
    reader.choose("Tags", "New tag")
    reader.do(Answer("Exam"), Cancel(), reader.cover("Waltz 9").more.command)
    reader.choose("Tags", "New tag")
    reader.do(Answer("exam"), Cancel())
    (tag,) = reader.scene().shelf.tags
    reader.do(tag.command)
    assert (tag.label, sorted(titles(reader))) == ("Exam", ["Waltz 9", "Соната"])
    reader.do(Show(Topic.FILTER))
    reader.choose("Brahms")
    assert titles(reader) == ["Waltz 10"]


def test_a_score_is_removed_and_its_file_stays(reader):
    reader.do(reader.cover("Sonata").more.command)
    reader.choose("Remove", "Remove")
    assert ("Sonata" in titles(reader), Path("Music/Sonata.pdf").exists()) == (False, True)


def test_another_file_of_the_same_music_is_opened_from_its_details(reader):
    copy = write_score("Music/Lessons/Waltz 9.pdf", [4], quality=70)
    reader.wait(10)
    assert len(titles(reader)) == 3
    opened = set()
    for _ in range(2):  # the one that was opened last is the score's own
        reader.do(reader.cover("Waltz 9").more.command)
        reader.do(reader.panel().rows[-1].command)
        opened.add(reader.score.paths[0])
        reader.do(ShowLibrary())
    assert opened == {copy, Path("Music/Waltz 9.pdf").resolve()}


def test_a_bad_file_is_named_without_its_path(reader):
    Path("Music/torn.pdf").write_text("nonsense")
    reader.wait(10)
    button = reader.scene().buttons[0]
    reader.do(button.command)
    (row,) = reader.panel().rows
    assert (button.label, row.label, row.value) == ("1 file passed over", "torn.pdf", "In Music")
    assert "cut off" in row.detail
    assert str(Path.cwd()) not in row.detail


@pytest.mark.parametrize(
    "make", [lambda path: commands.AddToLibrary((path,)), lambda path: Drop((path,)), partial(Show, Topic.FOLDER)]
)
def test_what_goes_wrong_names_no_path(make):
    reader = Reader(raise_errors=False)
    reader.do(make(str(Path("gone.pdf").resolve())))
    assert reader.scene().notice.startswith("gone.pdf")


def test_the_progress_of_reading_is_shown(reader, monkeypatch):
    shares = []
    for unread in (4, 3, 1):
        monkeypatch.setattr(type(reader.library), "unread", unread)
        reader.wait()
        shares.append(reader.scene().progress.share)
    assert (shares, reader.scene().progress.remaining) == ([0, 0.25, 0.75], "1 left")


def test_a_cover_that_is_lost_is_made_again(reader):
    picture = reader.cover("Sonata").picture
    cover_path(picture.source).write_bytes(b"torn")
    assert reader.controller.picture(picture)(100, 140).convert("L").getextrema()[0] < 100


def test_pedals_alone_choose_a_score_and_open_it(reader):
    pedals = {"pedal_previous": 1, "pedal_next": 2, "pedal_freeze": 3}
    reader.do(*(commands.Set(name, f"program {program}") for name, program in pedals.items()))
    for program in (3, 2, 1, 1):
        reader.send("program_change", program=program)
    assert (reader.scene().chosen, reader.scene("landscape").chosen) == (1, None)
    title = titles(reader)[1]
    reader.send("program_change", program=3)
    reader.wait()
    assert reader.scene().title == title


def test_an_idle_library_makes_its_covers_once(reader):
    shelf = reader.scene().shelf
    reader.wait(10)
    assert reader.scene().shelf is shelf


def test_playing_opens_the_page_and_one_press_goes_back(reader):
    reader.play(range(100, 130), chords=SONATA)
    assert (reader.score.title, reader.pages(), reader.column) == ("Sonata", [1], 129)
    assert reader.scene().offer.label == "Back to the library"
    reader.wait(10)
    reader.play(range(10, 50), chords=WALTZ)
    assert (reader.score.title, reader.column) == ("Waltz 10", 49)
    reader.do(reader.scene().offer.command)
    assert (reader.score.title, reader.pages(), reader.scene().offer) == ("Sonata", [1], None)
    reader.wait(10)
    reader.play(range(10, 50), chords=WALTZ)
    assert reader.score.title == "Sonata"


def test_the_microphone_finds_a_score(reader):
    reader.do(commands.UseMicrophone())
    for chord in play(SONATA, range(100, 140), reader.now):
        for note in chord:
            reader.controller.hear(Heard(note.time, note._replace(certainty=0.9)), note.time)
        reader.wait(chord[-1].time - reader.now)
    assert (reader.scene().title, reader.pages()) == ("Sonata", [1])


def test_another_score_needs_a_pause(reader):
    reader.play(range(100, 130), chords=SONATA)
    reader.play(range(10, 50), chords=WALTZ)
    assert reader.score.title == "Sonata"


def test_a_score_that_the_user_opens_has_no_way_back(reader):
    reader.play(range(100, 130), chords=SONATA)
    reader.open(Path("Music/Waltz 9.pdf").resolve())
    reader.do(commands.GoBack())
    assert (reader.scene().title, reader.scene().offer) == ("Waltz 9", None)


def test_nothing_opens_while_a_setlist_is_filled_unless_that_screen_has_left(reader):
    reader.do(commands.NewSetlist("Recital"), on="landscape")
    reader.play(range(100, 130), chords=SONATA)
    assert isinstance(reader.scene(), LibrarySnapshot)
    reader.controller.remove_screen("landscape")
    reader.wait(10)
    reader.play(range(100, 130), chords=SONATA)
    assert reader.scene().title == "Sonata"


def test_scales_open_nothing(reader):
    reader.play(range(len(SCALES)), chords=SCALES)
    assert isinstance(reader.scene(), LibrarySnapshot)


@pytest.mark.parametrize(
    "command", [commands.ToggleFreeze(), commands.Toggle("find_by_playing"), Show(Topic.VIEW), commands.ToggleLoop()]
)
def test_the_open_score_stays(reader, command):
    reader.do(reader.cover("Sonata").command, command)
    reader.wait(10)
    reader.play(range(10, 50), chords=WALTZ)
    assert reader.score.title == "Sonata"


def test_a_setlist_stays(reader):
    reader.do(commands.NewSetlist("Recital", reader.cover("Sonata").command.key), commands.PlaySetlist(1))
    reader.wait(10)
    reader.play(range(10, 50), chords=WALTZ)
    assert reader.controller.snapshot("portrait").title.startswith("Recital")
