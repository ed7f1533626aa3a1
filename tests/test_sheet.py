"""Bars are found and renumbered by the numbers that a musician uses."""

from music import PER_BAR, invented_chords, sheet_of


def book(*numbers, second_piece):
    sheet = sheet_of(invented_chords(PER_BAR * len(numbers)), pieces=(0, PER_BAR * second_piece))
    sheet.bars["number"] = numbers
    return sheet


def test_a_bar_is_found_within_its_piece():
    sheet = book(0, 1, 2, 2, 3, 7, 1, 2, second_piece=6)
    assert [sheet.bar_numbered(0, number) for number in (0, 2, 3, 5, 7, 8)] == [0, 2, 4, 4, 5, None]
    assert [sheet.bar_numbered(1, number) for number in (0, 2, 3)] == [None, 7, None]


def test_later_bars_of_the_piece_follow_a_number_that_is_set():
    sheet = book(1, 2, 3, 3, 4, 5, 1, 2, second_piece=6)
    assert sheet.renumbered({5: 20, 1: 10}).bars["number"].tolist() == [1, 10, 11, 11, 12, 20, 1, 2]
    assert sheet.bars["number"].tolist() == [1, 2, 3, 3, 4, 5, 1, 2]
