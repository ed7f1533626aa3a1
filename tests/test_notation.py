"""Clefs, keys, and the signs that stand for notes."""

import numpy as np
import pytest
from printed import Page, pitches_by_bar, read

from leafturn.models.detector.symbols import SPACE, Kind, Trait
from leafturn.models.notation import natural_pitch

F5 = "4"  # the top line of the treble staff
F3 = "2"  # and the fourth of the bass staff
NATURAL, SHARP = [[53, 77]], [[54, 78]]
REST = ". . ."


@pytest.mark.parametrize("clefs", ["", "GF"])
def test_a_key_printed_on_the_first_line_only_goes_on(clefs):
    page = Page().line(sharps=(1, 1), meter=(4, 4)).bar(F5, F3)
    for _ in range(4):
        page.line(clefs=clefs).bar(F5, F3)
    assert pitches_by_bar(read(page)) == [SHARP] * 5


def test_a_key_that_was_printed_on_every_line_ends_where_it_is_not():
    page = Page().line(sharps=(1, 1), meter=(4, 4)).bar(F5, F3)
    for sharps in (1, 1, 0, 0, 0):
        page.line(sharps=(sharps, sharps)).bar(F5, F3)
    assert pitches_by_bar(read(page)) == [SHARP] * 3 + [NATURAL] * 3


def test_each_staff_may_have_its_own_key_but_one_miss_makes_none():
    own, missed = Page(), Page()
    for line in range(4):
        own.line(sharps=(0, 2)).bar(F5, F3)
        missed.line(sharps=(0 if line == 2 else 1, 1)).bar(F5, F3)
    assert pitches_by_bar(read(own)) == [[[54, 77]]] * 4
    assert pitches_by_bar(read(missed)) == [SHARP] * 4


def test_a_key_changes_in_mid_bar():
    page = Page().line().notes(f"{F5} . .", F3).key((2, 2)).bar(F5, F3)
    assert pitches_by_bar(read(page)) == [NATURAL + SHARP]


def test_octave_clefs_hold_until_the_next_clef():
    page = Page().line().sign(Kind.CLEF_OCTAVE, 0, across=-2, step=8).sign(Kind.CLEF_OCTAVE, 1, across=-2, step=-6)
    page.bar(F5, F3).line(clefs="").bar(F5, F3).line().bar(F5, F3)
    assert pitches_by_bar(read(page)) == [[[41, 89]], [[41, 89]], NATURAL]


def test_a_bar_number_that_looks_a_little_like_an_8_leaves_the_clef_alone():
    page = Page().line().sign(Kind.CLEF_OCTAVE, 0, across=-2, step=8, confidence=0.6).bar(F5, F3)
    assert pitches_by_bar(read(page)) == [NATURAL]


@pytest.mark.parametrize(("others", "chord"), [([], [76, 77]), ([0], [71, 76, 77])])
def test_a_head_set_aside_towards_the_other_hands_last_note_stays_with_its_chord(others, chord):
    page = Page().line()
    page.sign(Kind.FILLED, 1, across=2.2).sign(Kind.FILLED, 1, across=3.6, step=1)
    page.sign(Kind.FILLED, across=2.4, step=3)
    for step in (4, *others):
        page.sign(Kind.FILLED, across=3.6, step=step, trait=Trait.JOINS_LEFT if step == 4 else None)
    page.x += 5
    assert pitches_by_bar(read(page.bar("")))[0] == [[50], [52, *chord]]


def test_the_note_of_a_metronome_mark_is_no_note():
    page = Page().line().sign(Kind.FILLED, across=1, step=11).text("= 60", left=6.5).bar(F5, F3)
    assert pitches_by_bar(read(page)) == [NATURAL]


def repeated(page, *staves):
    for staff in staves:
        page.sign(Kind.BAR_REPEAT, staff, across=6)
    return page


def test_bar_repeats_run_on_across_a_line_break():
    page = Page().line().bar("0 1 2 3", "0 . 2 .")
    repeated(page, 0, 1).bar(REST).line()
    repeated(page, 0, 1).bar(REST).bar(REST)
    sheet = read(page)
    first, *later = pitches_by_bar(sheet)
    assert later == [first, first, []]
    assert sheet.heads["copied"].tolist() == [False] * 6 + [True] * 12
    bars = sheet.bars[sheet.columns["bar"]]
    assert ((bars["left"] < sheet.columns["x"]) & (sheet.columns["x"] < bars["right"])).all()
    assert sheet.columns["gap"][4:7] == pytest.approx(sheet.columns["gap"][:3])  # however narrow its own bar is
    staves = sheet.staves[sheet.heads["staff"]]
    assert sheet.heads["y"] == pytest.approx(staves["y"][:, 0] - sheet.heads["step"] * staves["space"] / 2, abs=1e-4)


def test_a_repeat_on_one_staff_is_merged_with_the_other():
    page = Page().line().bar("0 . 0 .", "0 1 2 3")
    repeated(page, 1).bar("4 . 5 .")
    assert pitches_by_bar(read(page))[1] == [[50, 77], [52], [53, 79], [55]]


@pytest.mark.parametrize("barline", ["|", ""])
def test_a_two_bar_repeat_stands_on_its_barline(barline):
    page = Page().line().bar("0 1").bar("2 3").bar(REST, end=barline).sign(Kind.TWO_BAR_REPEAT).bar(REST)
    bars = pitches_by_bar(read(page))
    assert bars == [[[71], [72]], [[74], [76]]] * 2


def test_a_sign_among_notes_or_in_the_first_bar_repeats_nothing():
    page = repeated(Page().line(), 0).bar(REST).bar("0 1")
    assert pitches_by_bar(read(repeated(page, 0).bar("2 . . 3"))) == [[], [[71], [72]], [[74], [76]]]


def test_tremolos_on_a_stem_and_between_two_notes():
    page = Page().line().sign(Kind.TREMOLO, 0, across=2, step=4).sign(Kind.TREMOLO, 1, across=7.5)
    heads = read(page.bar("0 1 2 3", "-2 -1h 1h 2")).heads
    assert np.sort(heads["pitch"][heads["tremolo"] > 0.5]).tolist() == [48, 52, 71]


def test_the_stroke_of_a_grace_note_is_no_tremolo():
    page = Page().line().notes("0").sign(Kind.FILLED, across=-0.5, step=2, trait=Trait.SMALL)
    page.sign(Kind.TREMOLO, across=0, step=5)
    assert not read(page.bar("1 2")).heads["tremolo"].any()


def with_octave_line(page, staff, step, confidence=0.9):
    """Over or under the next two notes."""
    page.sign(Kind.OCTAVE, staff, across=1, step=step, confidence=confidence)
    for across in range(3, 7):
        page.sign(Kind.OCTAVE_LINE, staff, across=across, step=step, confidence=confidence)
    return page


@pytest.mark.parametrize(("staff", "step", "moved"), [(0, 9, [53, 89]), (1, -9, [41, 77]), (1, 11, [65, 77])])
def test_an_octave_line_moves_the_notes_along_it(staff, step, moved):
    page = with_octave_line(Page().line(), staff, step).bar(f"{F5} {F5} {F5}", f"{F3} {F3} {F3}")
    assert pitches_by_bar(read(page)) == [[moved, moved, *NATURAL]]


def test_an_octave_line_between_two_lines_goes_with_the_nearer_notes():
    def moved(bass, treble):
        page = with_octave_line(Page().line().bar("0 0", bass).line(), 0, 19).bar(treble, "0 0")
        heads = read(page).heads
        return set((heads["pitch"] - natural_pitch(heads["clef"] + heads["step"])).tolist()) - {0}

    assert moved("-14 -14", "0 0") == {-12}
    assert moved("0 0", "14 14") == {12}


def test_a_faint_8_with_faint_dashes_moves_nothing():
    assert pitches_by_bar(read(with_octave_line(Page().line(), 1, -9, 0.4).bar(F5, F3))) == [NATURAL]


@pytest.mark.parametrize("spacing", [1, 1.15])
def test_ledger_lines_may_be_wider_apart_than_the_staffs(spacing):
    steps = [6, 7, 8, 9, 10, 9, 8, 6]
    page = Page().line().bar(" ".join(map(str, steps)))
    for head, step in zip([symbol for symbol in page.symbols if symbol["kind"] == Kind.FILLED], steps):
        head["y"] -= (step - 4) * (spacing - 1) * SPACE / 2
        head["traits"][Trait.ON_LINE] = 0.5 if step % 2 else 1  # in a space, the detector is often in doubt
    assert read(page).heads["step"].tolist() == steps
