"""The catalogue: what is in it, what it is called, and finding it by name."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from books import COVER, Reader, read, write_score
from locked_pdf import write_locked_pdf
from music import PER_PAGE
from PIL import Image

from leafturn.models.errors import LeafturnError
from leafturn.ui.controller import commands
from leafturn.ui.library.catalogue import Catalogue, Entry, Item, Part
from leafturn.ui.library.marks import Place
from leafturn.ui.library.thumbnails import cover
from leafturn.ui.library.titles import credits_in_name
from leafturn.ui.library.upkeep.folders import scores_in


@pytest.fixture
def reader():
    """With a folder of two scores in the library."""
    write_score("Music/Waltz 10.pdf", [1])
    write_score("Music/Deep/Waltz 2.pdf", [2, 3], pieces=[("Allegro", 0), ("Rondo", PER_PAGE)])
    reader = Reader()
    with reader.controller:
        reader.library.add(["Music"])
        reader.wait()
        yield reader


def entry(reader, title):
    return next(entry for entry in reader.library.catalogue.entries if entry.title == title)


def test_a_folder_is_read_and_is_there_at_once_in_the_next_run(reader):
    assert (reader.titles(), reader.library.unread, reader.library.busy) == (["Waltz 2", "Waltz 10"], 0, False)
    waltz = entry(reader, "Waltz 2")
    assert (waltz.pages, waltz.read, [piece.title for piece in waltz.pieces]) == (2, True, ["Allegro", "Rondo"])
    assert cover(waltz.key).height == 700
    assert Reader().library.catalogue.entries == reader.library.catalogue.entries


def test_folders_are_looked_through_less_often_while_nobody_attends(reader):
    library = reader.library
    library.tick(1000, playing=False, open_key=None)
    library._chores.scan_seconds = 0  # whatever the machine's speed
    write_score("Music/Waltz 3.pdf", [4])
    for attended, scores in ((False, 2), (True, 3)):
        library.tick(1010, playing=False, open_key=None, attended=attended)
        assert len(library.catalogue.entries) == scores


def test_the_last_used_comes_first(reader):
    reader.open("Music/Waltz 10.pdf")
    assert reader.titles() == ["Waltz 10", "Waltz 2"]


def test_files_that_are_added_moved_and_removed_are_noticed(reader):
    reader.library.edit(entry(reader, "Waltz 2").key, tags=["Exam"])
    write_score("Music/New.pdf", [4])
    os.rename("Music/Deep/Waltz 2.pdf", "Music/Moved.pdf")
    os.remove("Music/Waltz 10.pdf")
    reader.wait(10)
    assert (reader.titles(), entry(reader, "Moved").tags) == (["Moved", "New"], ("Exam",))


def test_a_single_file_that_is_renamed_is_found_again(reader):
    reader.library.add([write_score("Elsewhere/scan.pdf", [4])])
    reader.wait()
    os.rename("Elsewhere/scan.pdf", "Elsewhere/Air.pdf")
    reader.wait(10)
    assert reader.titles() == ["Air", "Waltz 2", "Waltz 10"]


def test_an_unplugged_drive_loses_nothing(reader):
    reader.library.edit(entry(reader, "Waltz 2").key, title="Valse", composer="Anon.")
    os.remove("Music/Waltz 10.pdf")
    reader.wait(10)
    before = reader.library.catalogue.entries
    os.rename("Music", "Unplugged")
    reader.wait(10)
    assert reader.library.catalogue.entries == tuple(entry._replace(available=False) for entry in before)
    os.rename("Unplugged", "Music")
    reader.wait(10)
    assert reader.library.catalogue.entries == before


def test_a_score_whose_drive_was_unplugged_as_its_turn_came_is_read_when_it_is_back(reader):
    def unplug(document):
        reader.host.read_sheet = read
        os.rename("Music", "Unplugged")
        return read(document)

    reader.host.read_sheet = unplug
    write_score("Music/Air.pdf", [4])
    write_score("Music/Gigue.pdf", [5])
    reader.wait(10)
    reader.wait(10)
    os.rename("Unplugged", "Music")
    reader.wait(10)
    assert (entry(reader, "Gigue").read, reader.library.unread) == (True, 0)


def test_the_name_of_a_score_that_was_removed_does_not_hide_another(reader):
    reader.library.remove(entry(reader, "Waltz 10").key)
    write_score("Music/Waltz 10.pdf", [4])
    reader.wait(10)
    assert reader.titles() == ["Waltz 2", "Waltz 10"]


def test_a_bad_file_is_named_and_passed_over_until_it_is_whole(reader):
    whole = write_score("whole.pdf", [4]).read_bytes()
    Path("Music/Air.pdf").write_bytes(whole[:2000])
    write_score("Music/Invoice.pdf", [COVER])
    write_locked_pdf(Path("Music/Locked.pdf"), Image.new("RGB", (70, 100)), "sesame")
    reader.wait(10)
    (problem,) = reader.library.catalogue.problems
    assert "Air.pdf is cut off" in problem.message
    assert ("no music" in entry(reader, "Invoice").problem, "locked" in entry(reader, "Locked").problem) == (True, True)
    assert reader.library.unread == 0
    Path("Music/Air.pdf").write_bytes(whole)
    reader.wait(10)
    assert (reader.library.catalogue.problems, entry(reader, "Air").read) == ((), True)


def test_what_is_no_score_is_refused_and_the_rest_is_added(reader):
    Path("notes.txt").touch()
    with pytest.raises(LeafturnError, match=r"notes\.txt is no PDF"):
        reader.library.add(["notes.txt", write_score("Air.pdf", [4])])
    reader.wait()
    assert "Air" in reader.titles()


def test_removing_leaves_the_files_and_what_was_made(reader):
    waltz = entry(reader, "Waltz 2")
    reader.library.edit(waltz.key, title="Valse")
    reader.library.remove(waltz.key)
    reader.wait(10)
    assert reader.titles() == ["Waltz 10"]
    reader.library.remove_folder(*reader.library.catalogue.folders)
    reader.wait(10)
    assert reader.titles() == []
    reader.library.add(["Music"])
    reader.wait()
    assert reader.titles() == ["Valse", "Waltz 10"]


def test_nothing_is_looked_through_while_someone_plays(reader):
    reader.open("Music/Waltz 10.pdf")
    write_score("Music/New.pdf", [4])
    reader.play(range(40))
    assert "New" not in reader.titles()
    reader.wait(10)
    assert "New" in reader.titles()


def test_a_files_own_title_is_used_unless_others_have_it_too_and_can_be_edited(reader):
    write_score("Music/a.pdf", [4], title="Clair de lune", author="Claude Debussy")
    write_score("Music/No. 1.pdf", [5], title="Twelve Studies")
    write_score("Music/No. 2.pdf", [6], title="Twelve Studies")
    reader.wait(10)
    assert reader.titles()[:3] == ["Clair de lune", "No. 1", "No. 2"]
    key = entry(reader, "Clair de lune").key
    reader.library.edit(key, title=" 月の光 ", tags=["b", "A", "b", " "])
    assert reader.library.catalogue.entry(key)[2:5] == ("月の光", "Claude Debussy", ("A", "b"))
    reader.library.edit(key, title="")
    assert reader.library.catalogue.entry(key)[2:5] == ("Clair de lune", "Claude Debussy", ("A", "b"))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems' names are always Unicode")
def test_a_name_that_is_not_text_is_listed_and_opens(reader):
    shutil.move(write_score("a.pdf", [4]), os.fsdecode(b"Music/F\xfcr Elise.pdf"))
    reader.wait(10)
    reader.do(commands.Open(entry(reader, "F?r Elise").paths))
    assert reader.score.ready


def test_a_setlist_follows_its_scores_through_changes(reader):
    library = reader.library
    waltz = entry(reader, "Waltz 2")
    setlist = library.add_setlist("Sunday")
    library.set_items(setlist, [Item(entry(reader, "Waltz 10").key), Item(waltz.key, waltz.pieces[1])])
    library.rename_setlist(setlist, "Monday")
    write_score("Music/Deep/Waltz 2.pdf", [COVER, 2, 3])
    os.remove("Music/Waltz 10.pdf")
    reader.wait(10)
    catalogue = Reader().library.catalogue
    ((_, name, (gone, rondo)),) = catalogue.setlists
    assert (name, catalogue.entry(gone.key).title, catalogue.entry(gone.key).available) == ("Monday", "Waltz 10", False)
    assert (rondo.key, rondo.part.title, rondo.part.place.page) == (entry(reader, "Waltz 2").key, "Rondo", 2)
    library.delete_setlist(setlist)
    assert library.catalogue.setlists == ()


@pytest.mark.usefixtures("symlinks")
def test_what_counts_as_a_score_in_a_folder(tmp_path):
    names = ["a.PDF", "b.png", "c.mxl", "._a.pdf", "a.mid", "Op. 10/1.jpg", "Op. 10/2.jpg", ".trash/d.pdf"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "Op. 10" / "circle").symlink_to(tmp_path)
    assert [path.name for path in scores_in(tmp_path)] == ["a.PDF", "b.png", "c.mxl", "Op. 10"]


@pytest.mark.parametrize(
    ("path", "title", "composer"),
    [
        ("/m/Chopin Op. 10", "Chopin Op. 10", "Chopin"),
        ("/m/Chopin Op. 10.pdf", "Chopin Op. 10", "Chopin"),
        ("/m/dvorak_humoresque.PDF", "dvorak humoresque", "Dvořák"),
        ("/m/J. S. Bach - Aria.pdf", "Aria", "J. S. Bach"),
        ("/m/Aria - Bach, Johann Sebastian.pdf", "Aria", "Bach, Johann Sebastian"),
        ("/m/Ravel/Ondine.mxl", "Ondine", "Ravel"),
        ("/m/Sonata - Allegro.pdf", "Sonata - Allegro", ""),
        ("/m/Variations on a theme of Chopin.pdf", "Variations on a theme of Chopin", ""),
        ("/m/E\u0301tude.pdf", "Étude", ""),
    ],
)
def test_a_title_and_a_composer_from_a_name(path, title, composer):
    assert credits_in_name(path) == (title, composer)


def listed(title, composer="", tags=(), pieces=(), bookmarks=()):
    parts = [tuple(Part(name, Place(0, 0, 0)) for name in names) for names in (pieces, bookmarks)]
    return Entry("", ("/x/y.pdf",), title, composer, tags, 1, 0, None, True, True, "", *parts, ())


CATALOGUE = Catalogue(
    [
        listed("Études Op. 10", "Fryderyk Chopin", ("Exam",), bookmarks=["Hard bit"]),
        listed("Klaviersonate K. 310", "Mozart"),
        listed("Sonate", "Witold Lutosławski"),
        listed("Goldberg Variations", "Bach", pieces=["Aria", "Variatio 18", "Variatio 1"]),
        listed("月光ソナタ"),
        listed("שִׁיר עֶרֶשׂ לַיְלָדִים 27/2"),
        listed("Времена года"),
        listed("엘리제를 위하여"),
        listed("Große Fuge"),
        listed("L’isle joyeuse"),
    ]
)


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("etu", ["Études Op. 10"]),
        ("CHOPIN op10 exam", ["Études Op. 10"]),
        ("10", ["Études Op. 10"]),
        ("sonate", ["Sonate", "Klaviersonate K. 310"]),
        ("lutoslawski", ["Sonate"]),
        ("goldberg", ["Goldberg Variations"]),
        ("goldberg 1", ["Variatio 1", "Variatio 18"]),
        ("aria", ["Aria", "Goldberg Variations"]),
        ("hard", ["Hard bit"]),
        ("光そな", ["月光ソナタ"]),
        ("ｿﾅﾀ", ["月光ソナタ"]),
        ("שיר לילדימ 27", ["שִׁיר עֶרֶשׂ לַיְלָדִים 27/2"]),
        ("ГОДА", ["Времена года"]),
        ("엘ㄹ", ["엘리제를 위하여"]),
        ("grosse", ["Große Fuge"]),
        ("l'isle", ["L’isle joyeuse"]),
        ("pdf", []),
    ],
)
def test_search(typed, found):
    assert [(hit.part or hit.entry).title for hit in CATALOGUE.search(typed)][: len(found) or None] == found


def test_an_empty_search_lists_every_score():
    assert [hit.entry for hit in CATALOGUE.search(" . ")] == list(CATALOGUE.entries)
