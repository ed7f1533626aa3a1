import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leafturn.ui.window.lettering import lettered, runs_of


@pytest.fixture(scope="module", autouse=True)
def fonts():
    pygame.font.init()


def test_each_script_is_set_in_its_own_direction():
    runs = [(run.text, run.backwards) for run in runs_of("Op. סונטה 14 ירח.pdf") if run.text.strip(" .")]
    assert runs == [("Op", False), ("ירח", True), ("14", False), ("סונטה", True), ("pdf", False)]


@given(st.text(st.characters(), max_size=12))
def test_any_text_is_drawn_within_its_room(text):
    assert lettered(text, 15, (0, 0, 0), 150).width <= 150
