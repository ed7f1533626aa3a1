"""Bar numbers, time signatures, and pieces with their headings."""

import pytest
from printed import Page, likely_jumps, read

from leafturn.models.detector.symbols import SPACE, Kind
from leafturn.models.sheet import JumpKind

REST = ". . ."


def numbers(*pages):
    return read(*pages).bars["number"].tolist()


def opening(meter=(4, 4), **options):
    return Page().line(meter=meter, **options)


def test_an_upbeat_is_bar_0_and_a_split_bar_counts_once():
    page = opening().bar("0").bar(times=2).bar("0 1 2", end=":|").bar("0").bar()
    page.line().bar(times=2).bar("0 1 2", end="|.")
    bars = read(page).bars
    assert bars["number"].tolist() == [0, 1, 2, 3, 3, 4, 5, 6, 7]
    assert bars["partial"].nonzero()[0].tolist() == [0, 3, 4, 8]


@pytest.mark.parametrize("first", ["0w", ". . . 0", REST])
def test_a_long_note_or_a_rest_makes_no_upbeat(first):
    assert numbers(opening().bar(first).bar(times=3)) == [1, 2, 3, 4]


def test_a_repeat_between_whole_bars_splits_none():
    assert numbers(opening().bar("0").bar().bar(end=":|").bar(times=2)) == [0, 1, 2, 3, 4]


def test_a_bar_that_a_line_break_splits_counts_once():
    assert numbers(opening().bar(times=2).bar("0 1", end="").line().bar("0 1").bar()) == [1, 2, 3, 3, 4]


def with_endings():
    page = opening().bar(times=2).sign(Kind.FIRST_ENDING, across=1.5, step=9).bar().bar(end=":|")
    return page.sign(Kind.SECOND_ENDING, across=1.5, step=9).bar(times=2).line()


@pytest.mark.parametrize(
    ("printed", "expected"),
    [(None, [3, 4, 5]), ("5", [3, 4, 5]), ("7", [5, 6, 7])],
    ids=["scan", "shared", "counted on"],
)
def test_a_second_ending_has_the_numbers_of_the_first_unless_the_print_counts_on(printed, expected):
    page = with_endings().text(printed, left=0) if printed else with_endings()
    assert numbers(page.bar()) == [1, 2, 3, 4, *expected]


def test_a_long_rest_counts_its_bars():
    scanned = opening().bar().sign(Kind.DIGIT_8, across=6.5, step=8).bar(REST).bar()
    assert numbers(scanned) == [1, 2, 10]
    assert numbers(opening().bar().bar(REST).bar().line().text("11", left=0).bar()) == [1, 2, 10, 11]


def numbered(*printed):
    page = opening().bar(times=2)
    for number in printed:
        page.line().text(number, left=0).bar(times=2)
    return page


def test_printed_numbers_overrule_the_count():
    assert numbers(numbered("85", "87", "89")) == list(range(83, 91))
    assert numbers(numbered("2", "4")) == list(range(6))


def test_a_number_that_fits_no_other_is_no_bar_number():
    assert numbers(numbered("3", "57", "7")) == list(range(1, 9))
    assert numbers(opening().bar().text("4").bar().text("5").bar()) == [1, 2, 3]  # fingerings


def test_time_signatures_hold_until_they_change():
    page = opening((12, 8)).bar().meter(Kind.CUT_TIME).bar().bar().meter(3, 4).line().bar()
    assert read(page).bars[["beats", "unit"]].tolist() == [(12, 8), (2, 2), (2, 2), (3, 4)]
    assert read(Page().line().bar()).bars[["beats", "unit"]].tolist() == [(0, 0)]


def titles(*pages):
    return read(*pages).pieces["title"].tolist()


def test_headings_name_pieces_and_divide_them():
    page = (
        opening().text("Minuet in B", left=20, above=10, size=4.4).text("♭", left=44.5, above=10, size=4, font="Music")
    )
    page.text("J. S. Bach", left=66, above=6, size=2.4).text("Allegro", left=7, size=2.4).bar(times=3).bar(end=":|")
    page.line().text("Chorus", left=0, size=3).bar(times=3).bar(end=":|")
    page.line().text("March", left=30, above=6, size=4.4).bar(times=3).bar(end="|.")
    page.line(meter=(3, 4)).text("No. 3", left=0, above=6).bar(times=3).bar(end="|.")
    page.line(meter=(3, 4)).text("Adagio", left=7, size=3).bar(times=4)
    sheet = read(page)
    assert sheet.pieces["title"].tolist() == ["Minuet in B♭", "March", "No. 3", ""]
    assert sheet.bars["number"].tolist() == [*range(1, 9), *[1, 2, 3, 4] * 3]
    march, line = sheet.pieces[1], sheet.strips[2]
    heading = next(word for word in page.words if word.text == "March")
    assert sheet.strips[1]["bottom"] < march["top"] < heading.top < line["bottom"] < march["bottom"]


def test_running_heads_chords_and_lyrics_are_no_headings():
    def headed(page):
        return page.text("Sonatas", left=28, above=15, size=3)

    first = headed(opening()).text("Cmaj7", left=0, size=4).bar(times=4)
    second = headed(Page().line()).bar(times=3).bar(end="|.")
    third = headed(opening()).bar(times=3).bar(end="|.").line(meter=(3, 4))
    third.text("Oh,", left=0, above=9).text("Susanna", left=30, above=9).bar(times=4)
    assert titles(first, second, third) == ["", "", ""]


def test_a_change_of_time_after_a_repeat_is_no_break_where_the_numbers_go_on():
    def page():
        return opening().bar().bar(end=":|").line(meter=(3, 8))

    assert len(titles(page().bar())) == 2
    assert len(titles(page().text("3", left=0).bar())) == 1


def test_the_text_overrules_what_was_seen_in_its_letters():
    page = opening().bar().text("dolce").sign(Kind.DA_CAPO, across=2, step=11).bar(end="||")
    page.text("1.").bar(end=":|").text("2.").bar().text("D.C. al Fine").bar().bar()
    assert likely_jumps(read(page)) == {(3, 1, JumpKind.REPEAT), (2, 4, JumpKind.ENDING), (5, 1, JumpKind.DA_CAPO)}


def test_glyphs_and_a_scans_recognised_text_are_not_read():
    page = opening().text("rJJ^", left=30, above=8, size=5, font="OCR").text("D.C.", left=30, font="OCR")
    sheet = read(
        page.text("f^", left=9, above=-3, size=4, font="OCR").text("J", above=-14, size=4, font="OCR").bar(times=4)
    )
    assert (sheet.pieces["title"].tolist(), len(sheet.jumps)) == ([""], 0)


def test_a_split_bar_bears_out_a_long_upbeat():
    def page():
        return opening().bar("0 1 2 3").bar("0 1 2 3 4 5", times=3)

    assert numbers(page()) == [1, 2, 3, 4]
    assert numbers(page().bar("0 1", end=":|").bar("0 1 2 3")) == [0, 1, 2, 3, 4, 4]


def test_a_short_bar_after_a_whole_one_is_no_part_of_it():
    assert numbers(opening().bar(times=3).bar(end=":|").bar("0 1").bar()) == [1, 2, 3, 4, 5, 6]


def test_a_second_ending_shares_one_bar_with_a_first_that_was_not_seen():
    page = opening().bar(times=2).bar(end=":|").sign(Kind.SECOND_ENDING, across=1.5, step=9)
    assert numbers(page.bar(times=2)) == [1, 2, 3, 3, 4]


def test_a_time_signature_at_the_end_of_a_line_is_no_bar():
    page = opening().bar().bar(end="||").sign(Kind.WHOLE, across=1.5, step=-2).bar(".", end="")
    page.staves[0]["right"] = page.staves[1]["right"] = SPACE * (page.x - 1)
    assert numbers(page.line(meter=(6, 8)).bar()) == [1, 2, 3]


def test_fingerings_alone_make_no_repeat():
    page = opening().bar().sign(Kind.FIRST_ENDING, across=1.5, step=9).bar()
    assert not likely_jumps(read(page.sign(Kind.SECOND_ENDING, across=1.5, step=9).bar()))


def test_lyrics_and_chords_are_no_directions():
    page = opening().bar(times=2).text("D C").bar().text("Fine", above=-19).bar(end="||")
    for left, syllable in enumerate(["1.", "Oh", "such", "very", "fine", "day"]):
        page.text(syllable, left=8 + 8 * left, above=-8)
    page.bar().text("D.C. al Fine", above=-19).bar().bar()
    assert likely_jumps(read(page)) == {(6, 1, JumpKind.DA_CAPO), (4, 7, JumpKind.FINE)}


@pytest.mark.parametrize(("heading", "targets"), [("Trio", {1, 5}), ("Waltz", {5})])
def test_only_a_trio_goes_back_to_the_piece_before(heading, targets):
    page = opening().bar(times=3).bar(end="|.").line(meter=(3, 4)).text(heading, left=30, above=6, size=4.4)
    assert {target for _, target, _ in likely_jumps(read(page.bar(times=3).text("D.C.").bar(end="||")))} == targets


def test_the_first_piece_has_its_own_heading_below_the_books_title():
    page = opening().text("Little Pieces", left=25, above=14, size=5).text("Minuet", left=0, above=6)
    page.text("Op. 3", left=69, above=6).bar(times=3).bar(end="|.")
    assert titles(page.line(meter=(3, 4)).text("Waltz", left=0, above=6).bar(times=4)) == ["Minuet", "Waltz"]
