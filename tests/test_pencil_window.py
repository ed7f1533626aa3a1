"""The pencil in the window."""

import numpy as np
import pygame
import pytest

from leafturn.offline.pencil.marks import Tool
from leafturn.ui.controller.pencil.commands import PutPencilAway, TakePencil, Undo


def inked(user):
    user.app.painter.music.pencil.pictures.wait()
    return user.pixels()


def reds(user):
    red, green, blue = inked(user)
    return np.argwhere((red - green > 60) & (red - blue > 60))


def test_a_stroke_shows_while_it_is_drawn_and_turns_no_page(user):
    user.keys("d")
    user.post(pygame.MOUSEBUTTONDOWN, button=1, pos=(650, 400))
    user.post(pygame.MOUSEMOTION, pos=(100, 420))  # which would be a swipe
    wet = reds(user)
    user.post(pygame.MOUSEBUTTONUP, button=1, pos=(100, 420))
    assert (*wet.min(0), *wet.max(0)) == pytest.approx((400, 100, 420, 650), abs=2)
    assert len(reds(user)) == pytest.approx(len(wet), rel=0.02)
    user.click((690, 500))  # which would turn
    assert (user.pages, len(user.snapshot.scene.music.layers[0].ink.marks)) == ([0], 2)
    user.press(Undo())
    user.press(TakePencil(Tool.ERASER))
    user.drag((300, 300), (300, 500))
    assert len(reds(user)) == 0
    user.press(PutPencilAway())
    user.click((690, 500))
    assert user.pages == [1]


@pytest.mark.parametrize("night", [False, True])
def test_the_highlighter_hides_no_print_however_often_it_is_laid_on(user, night):
    user.keys(*"n" * night)
    before = inked(user)[:, 300:500, 300:500]
    user.keys("d")
    user.press(TakePencil(Tool.HIGHLIGHTER))
    for x in range(290, 510, 7):
        user.drag((x, 280), (x, 520))
    after = inked(user)[:, 300:500, 300:500]
    printed = before[0] > 180 if night else before[0] < 60
    assert printed.sum() > 100 and abs(after - before)[:, printed].max() < 30
    assert np.ptp(after[:, before[0] == np.median(before[0])], axis=1).max() <= 2  # the paper has one tint
    assert (after != before).mean() > 0.3


def test_a_finger_is_picked_by_its_key_and_a_text_is_typed(user):
    user.keys("4")
    user.click((300, 300))
    user.press(TakePencil(Tool.TEXT))
    user.click((300, 600))
    user.type("dolce 2")
    user.keys("return")
    assert [mark.text for mark in user.snapshot.scene.music.layers[0].ink.marks] == ["4", "dolce 2"]
    assert {round(row, -2) for row, _ in reds(user).tolist()} == {300, 600}
