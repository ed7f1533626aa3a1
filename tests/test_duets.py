"""Duets on facing pages, and solo music that is none."""

import numpy as np
import pytest
from printed import Page, read

from leafturn.models.detector.symbols import Kind
from leafturn.models.sheet import JumpKind

LOW, HIGH, SOLO = "FF", "GG", "GF"
TO_C = {"F": -1, "G": 1}  # steps from the middle line
BARS = 8


def page(clefs, seed, *, first=False, end="|", bars=BARS, words=()):
    """Pages of one seed have the same harmony."""
    made = Page()
    for bar, root in enumerate(np.random.default_rng(seed).integers(-4, 3, bars)):
        if bar % 4 == 0:
            made.line(clefs=clefs, meter=(4, 4) if first and not bar else None)
        if not bar:
            for row, text in enumerate(words):
                made.text(text, left=30, above=6 + 8 * row, size=4.4)
        made.bar(*(f"{root + TO_C[clef]} " * 4 for clef in clefs), end=end if bar == bars - 1 else "|")
    return made


def spreads(count, left=LOW, right=HIGH):
    """With no harmony between the players."""
    return [
        page(clefs, 2 * spread + side, first=not spread, end="|." if spread == count - 1 else "|")
        for spread in range(count)
        for side, clefs in enumerate((left, right))
    ]


def whole(clefs, seed, **options):
    return page(clefs, seed, first=True, end="|.", **options)


def order(sheet):
    return list(dict.fromkeys(sheet.strips["page"].tolist()))


def test_each_players_pages_run_on_and_face_the_others():
    sheet = read(whole(SOLO, 8), *spreads(3), whole(SOLO, 9))
    assert order(sheet) == [0, 1, 3, 5, 2, 4, 6, 7]
    assert sheet.pieces["title"].tolist() == ["", "Secondo", "Primo", ""]
    assert sheet.bars["facing"].tolist() == [0] * 8 + [24] * 24 + [-24] * 24 + [0] * 8
    assert sheet.bars["number"][8:56].tolist() == [*range(1, 25)] * 2


def test_primo_may_come_first():
    sheet = read(*spreads(3, HIGH, LOW))
    assert (order(sheet), sheet.pieces["title"].tolist()) == ([0, 2, 4, 1, 3, 5], ["Primo", "Secondo"])


def test_one_spread_needs_its_harmony_or_the_players_names():
    assert read(whole(LOW, 1), whole(HIGH, 1)).bars["facing"].all()
    named = read(whole(SOLO, 1, words=["SECONDO.", "March"]), whole(SOLO, 2, words=["Primo"]))
    assert named.pieces["title"].tolist() == ["March (Secondo)", "March (Primo)"]
    assert named.bars["facing"].all()


def test_a_spread_that_is_unlike_a_duets_stays_in_it():
    pages = spreads(5)
    pages[5] = page(SOLO, 5, bars=BARS - 1)
    sheet = read(*pages)
    assert order(sheet) == [0, 2, 4, 6, 8, 1, 3, 5, 7, 9]
    facing = sheet.bars[np.arange(len(sheet.bars)) + sheet.bars["facing"]]
    assert (sheet.strips["page"][facing["strip"]] == sheet.strips["page"][sheet.bars["strip"]] ^ 1).all()


@pytest.mark.parametrize("confidence", [0.9, 0], ids=["read", "unread"])
def test_a_long_rest_faces_all_its_bars(confidence):
    pages = spreads(3)
    pages[1] = Page().line(clefs=HIGH, meter=(4, 4)).sign(Kind.DIGIT_5, across=6.5, step=8, confidence=confidence)
    pages[1].sign(Kind.FILLED, across=6.5, confidence=0.25).bar(". . .").bar("0 1 2 3", "0 . 0 .", times=3)
    facing = read(*pages).bars["facing"]
    assert (np.arange(BARS) + facing[:BARS] - 3 * BARS).tolist() == [0, 0, 0, 0, 0, 1, 2, 3]


def test_a_repeat_goes_back_to_the_players_own_page():
    sheet = read(*spreads(2)[:2], page(LOW, 5, end=":|"), page(HIGH, 6, end=":|"))
    repeats = sheet.jumps[sheet.jumps["kind"] == JumpKind.REPEAT]
    assert [[sheet.point(jump[end])["page"] for end in ("source", "target")] for jump in repeats] == [[2, 0], [3, 1]]


SOLOS = {
    "a low piece and a high one": lambda: [whole(LOW, 1), whole(HIGH, 2)],
    "with their own titles": lambda: [whole(LOW, 1, words=["Bear"]), whole(HIGH, 1, words=["Bird"])],
    "a tune low and then high": lambda: [page(SOLO, 0, first=True), page(LOW, 1), page(HIGH, 1), page(SOLO, 2)],
    "variations of one length": lambda: [whole(SOLO, 1) for _ in range(6)],
    "a left hand that goes up and down": lambda: [page((SOLO, HIGH)[n % 2], n, first=not n) for n in range(4)],
    "Primo alone": lambda: [page(HIGH, n, first=not n, words=["Primo"]) for n in range(4)],
}


@pytest.mark.parametrize("pages", SOLOS.values(), ids=SOLOS)
def test_solo_music_is_no_duet(pages):
    sheet = read(*pages())
    assert not sheet.bars["facing"].any()
    assert order(sheet) == sorted(order(sheet))
