"""Nothing that the user made is lost when a score's file changes, and nothing goes to another score."""

import shutil
from pathlib import Path

import pytest
from books import BLANK, COVER, Reader, give_sheet, sheet_in, write_score
from music import PER_PAGE
from PIL import Image
from pypdf import PdfWriter
from pypdf.annotations import Rectangle

from leafturn import open_document, read_sheet
from leafturn.ui.controller import commands
from leafturn.ui.controller.host import Reading
from leafturn.ui.controller.session import QUIET_SECONDS
from leafturn.ui.library.identity import Page, Print, match
from leafturn.ui.library.marks import MarkKind, Place, place_of
from leafturn.ui.library.upkeep.study import study_of

PAGES = [1, 2, 3, 4]


@pytest.fixture
def reader():
    reader = Reader()
    with reader.controller:
        yield reader


def mark(reader, path="sonata.pdf", pages=PAGES):
    """A bookmark on the third page, a loop on the second, a take, a zoom, a title, and the place on the last page."""
    reader.open(write_score(path, pages))
    score = reader.score
    score.add_mark(MarkKind.BOOKMARK, Place(2, 0.5, 0.5), detail="Coda")
    score.set_loop(place_of(score.sheet, PER_PAGE + 4), place_of(score.sheet, PER_PAGE + 11))
    reader.play(range(20))
    reader.library.edit(score.key, title="Mine", tags=["Recital"])
    reader.do(commands.Set("zoom", 0.5), commands.GoToEnd(), commands.ShowLibrary())


def kept(reader, path):
    """The page of each mark, the number of takes, the zoom, the title and the tags."""
    reader.open(path)
    reader.wait(QUIET_SECONDS)  # the catalogue is not made again while someone plays
    score = reader.score
    entry = reader.library.catalogue.entry(score.key)
    marks = {mark.kind: mark.places[0].page for mark in score.marks}
    return marks, len(score.takes.stored()), reader.session.settings.zoom, score.title, entry.tags


def everything(bookmark=2, loop=1):
    marks = {kind: page for kind, page in (("bookmark", bookmark), ("loop", loop)) if page is not None}
    return marks, 1, 0.5, "Mine", ("Recital",)


def nothing(title):
    return {}, 0, 1.0, title, ()


def annotate(source, target):
    sheet = sheet_in(source)
    writer = PdfWriter(clone_from=source)
    writer.add_annotation(1, Rectangle((100, 100, 400, 500), interior_color="ff0000"))
    writer.write(target)
    give_sheet(target, sheet)
    return target


@pytest.mark.parametrize(
    ("pages", "bookmark", "loop", "left_at"),
    [
        ([COVER, 1, 2, 3, 4], 3, 2, 4),
        ([1, 2, 9, 3, 4], 3, 1, 4),
        ([2, 3, 4], 1, 0, 2),
        ([4, 3, 2, 1], 1, 2, 0),
        ([1, 2, BLANK, 4], None, 1, 3),
        ([1, 2, 3, 4, 5, 6, 7, 8, 9], 2, 1, 3),
    ],
    ids=["cover added", "page inserted", "page removed", "reordered", "page blanked", "more pieces added"],
)
def test_marks_follow_their_pages(reader, pages, bookmark, loop, left_at):
    mark(reader)
    assert kept(reader, write_score("sonata.pdf", pages, quality=70)) == everything(bookmark, loop)
    assert (reader.score.place().page, reader.titles()) == (left_at, ["Mine"])
    first = [page for page in pages if page not in (COVER, BLANK)].index(2) * PER_PAGE
    assert reader.score.loop == range(first + 4, first + 12)


def test_renamed_and_annotated(reader):
    mark(reader)
    annotate("sonata.pdf", "fingered.pdf")
    Path("sonata.pdf").unlink()
    assert kept(reader, "fingered.pdf") == everything()


def test_a_copy_was_once_opened(reader):
    mark(reader)
    assert kept(reader, shutil.copy("sonata.pdf", "copy.pdf")) == everything()
    reader.do(commands.ShowLibrary())
    assert kept(reader, annotate("copy.pdf", "sonata.pdf")) == everything()
    (entry,) = reader.library.catalogue.entries
    assert [Path(paths[0]).name for paths in (entry.paths, *entry.copies)] == ["sonata.pdf", "copy.pdf"]


def test_an_older_version_is_restored_with_the_marks_of_a_page_that_was_gone_and_those_made_since(reader):
    mark(reader)
    backup = Path("sonata.pdf").read_bytes()
    assert kept(reader, write_score("sonata.pdf", [1, 2, 4])) == everything(bookmark=None)
    reader.score.add_mark(MarkKind.BOOKMARK, Place(2, 0.1, 0.1), detail="Later")
    reader.do(commands.ToggleLoop(), commands.ShowLibrary())
    Path("sonata.pdf").write_bytes(backup)
    reader.open("sonata.pdf")
    assert [(mark.name, mark.places[0].page) for mark in reader.score.marks] == [("Coda", 2), ("Later", 3)]


@pytest.mark.parametrize("pages", [[5, 6, 7, 8], [5, 6]])
def test_another_piece_under_the_same_name_inherits_nothing(reader, pages):
    mark(reader)
    shutil.copy("sonata.pdf", "backup.pdf")
    assert kept(reader, write_score("sonata.pdf", pages)) == nothing("sonata")
    assert reader.score.place().page == 0
    assert kept(reader, "backup.pdf") == everything()


def test_two_editions_are_two_scores(reader):
    mark(reader)
    assert kept(reader, write_score("urtext.pdf", PAGES, edition=1)) == nothing("urtext")


@pytest.mark.parametrize("other", [[COVER, BLANK, 7, COVER], [2, 3]], ids=["the same covers", "a page in common"])
def test_pieces_that_share_some_pages_are_two_scores(reader, other):
    reader.open(write_score("first.pdf", [COVER, BLANK, 1, COVER] if COVER in other else [1, 2]))
    reader.open(write_score("second.pdf", other))
    assert reader.titles() == ["second", "first"]


def test_a_piece_that_begins_on_the_last_page_of_the_one_it_is_saved_over_gets_no_loop_or_take(reader):
    reader.open(write_score("sonata.pdf", [1, 2]))
    reader.score.set_loop(place_of(reader.score.sheet, PER_PAGE), place_of(reader.score.sheet, PER_PAGE + 3))
    reader.play(range(20))
    assert kept(reader, write_score("sonata.pdf", [2, 3])) == nothing("sonata")


def test_exercises_that_look_alike_are_told_apart_by_their_notes():
    def exercise(figure):
        """24 bars of semiquavers, in octaves."""
        rows = ["**kern\t**kern", "*clefF4\t*clefG2", "*M2/4\t*M2/4"]
        for bar in range(24):
            for step, beam in zip(figure, ["LL", "", "", "JJ"] * 2):
                octave, letter = divmod(bar % 8 + step, 7)
                name = "cdefgab"[letter]
                rows.append(f"16{name.upper() * (2 - octave)}{beam}\t16{name * (1 + octave)}{beam}")
            rows.append("=\t=")
        path = Path("".join(map(str, figure)) + ".krn")
        path.write_text("\n".join([*rows, "*-\t*-\n"]))
        document = open_document(path)
        return study_of(document, read_sheet(document)).prints[0]

    one, other = exercise([0, 2, 5, 4, 3, 4, 3, 2]), exercise([0, 2, 5, 4, 3, 2, 3, 4])
    assert match([Print(other.fingerprint)], {"one": [Page(1, one)]}, {"one"}) == ("one", {0: 1})
    assert match([other], {"one": [Page(1, one)]}, {"one"}) == (None, {})


def test_a_score_that_is_engraved_anew_and_saved_over_keeps_all_but_what_was_on_its_pages(reader):
    mark(reader)
    assert kept(reader, write_score("sonata.pdf", PAGES, edition=1)) == everything(None, None)


def test_a_page_takes_its_bookmark_into_another_score_and_nothing_else(reader):
    mark(reader)
    assert kept(reader, write_score("recital.pdf", [7, 8, 9, 2, 3])) == ({"bookmark": 4}, *nothing("recital")[1:])
    assert [hit.entry.title for hit in reader.library.catalogue.search("coda")] == ["recital", "Mine"]


def test_a_file_that_holds_two_scores_does_not_make_them_one(reader):
    mark(reader)
    reader.open(write_score("other.pdf", [3, 4, 5, 6]))
    reader.open(write_score("both.pdf", [1, 2, 3, 4, 5, 6]))
    reader.open("other.pdf")
    assert (reader.score.takes.stored(), reader.score.title) == ([], "other")


def test_a_book_is_still_listed_when_a_copy_of_it_is_cut_down(reader):
    mark(reader)
    reader.open(shutil.copy("sonata.pdf", "coda.pdf"))
    reader.do(commands.ShowLibrary())
    reader.open(write_score("coda.pdf", [3]))
    reader.library.edit(reader.score.key, title="The coda")
    reader.wait(10)
    assert reader.titles() == ["The coda", "Mine"]
    reader.library.remove(reader.score.key)
    assert [Path(entry.paths[0]).name for entry in reader.library.catalogue.entries] == ["sonata.pdf"]


@pytest.mark.parametrize("left_open", [True, False])
def test_a_bookmark_outlasts_a_change_of_a_file_that_was_never_read(reader, left_open):
    reading, reader.host.read = reader.host.read, lambda _: Reading()
    reader.open(write_score("sonata.pdf", PAGES))
    reader.score.add_mark(MarkKind.BOOKMARK, Place(2, 0.5, 0.5))
    reader.host.read = reading
    write_score("sonata.pdf", [COVER, *PAGES])
    if left_open:
        reader.wait(2)
        reader.wait()
    else:
        reader.open("sonata.pdf")
    assert list(reader.score.bookmarks()) == [3]


def test_marks_stay_with_their_pages_when_a_better_reader_finds_other_notes(reader, monkeypatch):
    mark(reader)
    reader.open(write_score("copy.pdf", [COVER, *PAGES]))
    sheet_in("copy.pdf").heads["step"] += 1
    monkeypatch.setattr("leafturn.ui.library.upkeep.study.sheet_version", lambda _: "a later one")
    assert kept(reader, "copy.pdf") == everything(3, 2)


def test_a_deleted_take_stays_deleted(reader, tmp_path):
    mark(reader)
    backup = Path("sonata.pdf").read_bytes()
    reader.open(write_score("sonata.pdf", [COVER, *PAGES]))
    reader.do(commands.DeleteTake(reader.score.takes.stored()[0].name), commands.ShowLibrary())
    Path("sonata.pdf").write_bytes(backup)
    reader.open("sonata.pdf")
    assert reader.score.takes.stored() == list(tmp_path.rglob("*.mid")) == []


def test_a_mark_stays_on_its_music_when_the_margins_change(reader):
    mark(reader)
    reader.open(write_score("sonata.pdf", PAGES, margin=100))
    (bookmark,) = reader.score.marks_of(MarkKind.BOOKMARK)
    assert bookmark.places[0] == pytest.approx((2, (280 + 100) / 660, (400 + 100) / 900), abs=0.01)


def test_a_bookmark_on_a_blank_page_follows_its_neighbours(reader):
    reader.open(write_score("sonata.pdf", [1, BLANK, 2]))
    reader.score.add_mark(MarkKind.BOOKMARK, Place(1, 0, 0))
    reader.open(write_score("sonata.pdf", [BLANK, 9, 1, BLANK, 2]))
    assert list(reader.score.bookmarks()) == [3]


def test_a_score_that_cannot_be_read_keeps_its_bookmarks_too(reader):
    reader.open(write_score("manuscript.pdf", [COVER]))
    reader.do(commands.ToggleBookmark())
    reader.open(write_score("manuscript.pdf", [BLANK, COVER]))
    assert list(reader.score.bookmarks()) == [1]


def test_the_library_recognises_a_new_version_that_is_never_opened(reader):
    mark(reader)
    write_score("sonata.pdf", [COVER, *PAGES])
    reader.wait(10)
    (entry,) = reader.library.catalogue.entries
    assert (entry.title, entry.pages, entry.bookmarks) == ("Mine", 5, (("Coda", (3, 0.5, 0.5)),))


def test_an_open_score_that_is_saved_again_is_reloaded_at_the_same_music(reader):
    reader.open(write_score("sonata.pdf", PAGES))
    reader.do(commands.ToggleBookmark())
    reader.point_at(45)
    reader.do(commands.PageFailed("It has changed"))
    write_score("sonata.pdf", [9, *PAGES])
    reader.wait(2)
    reader.wait()
    assert not reader.scene().status.warning
    assert (len(reader.controller.document), reader.column) == (5, PER_PAGE + 44 * 4)
    assert (3 in reader.pages(), list(reader.score.bookmarks())) == (True, [1])


def test_other_music_that_is_saved_over_an_open_score_opens_at_its_beginning(reader):
    reader.open(write_score("sonata.pdf", PAGES))
    reader.point_at(45)
    write_score("sonata.pdf", [5, 6, 7, 8])
    reader.wait(2)
    reader.wait()
    assert reader.score.place() == place_of(reader.score.sheet, 0)


def test_a_photo_that_is_added_to_an_open_folder_is_shown(reader):
    Path("photos").mkdir()
    for page in (1, 2):
        Image.new("L", (70, 100), 255 - page).save(f"photos/{page}.png")
    reader.open("photos")
    reader.wait(2)
    Image.new("L", (70, 100), 250).save("photos/3.png")
    reader.wait(2)
    assert len(reader.controller.document) == 3


def test_an_open_score_stays_while_its_file_is_gone_or_half_written(reader):
    path = write_score("sonata.pdf", PAGES)
    reader.open(path)
    document = reader.controller.document
    path.unlink()
    reader.wait(2)
    whole = write_score("next.pdf", PAGES[:3]).read_bytes()
    path.write_bytes(whole[:5000])
    reader.wait(2)
    assert reader.controller.document is document
    path.write_bytes(whole)
    reader.wait(2)
    assert len(reader.controller.document) == 3
