import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leafturn.offline.lettering.runs import runs_in
from leafturn.ui.window.widgets.lettering import Face, forget_fonts, lettered, shortened, wrapped

FACE = Face(15)


@pytest.fixture(scope="module", autouse=True)
def fonts():
    pygame.font.init()
    yield
    forget_fonts()


@pytest.mark.parametrize(
    ("text", "from_the_left"),
    [
        ("Op. סונטה 14 ירח.pdf", "Op. |<ירח| 14 |<סונטה|.pdf"),
        ("סונטה אופוס 27/2", "27/2 |<אופוס| |<סונטה"),
        ("סונטה Opus 27/2 (ירח)", "(|<ירח|) Opus 27/2 |<סונטה"),
        ("שָׁלוֹם 2", "2 |<שָׁלוֹם"),
        ("می\u200cخواهم ١٢", "١٢ |<می\u200cخواهم"),
    ],
)
def test_each_script_is_set_in_its_own_direction(text, from_the_left):
    drawn = "".join(f"|<{run.text}|" if run.backwards else run.text for run in runs_in(text))
    assert drawn.strip("|") == from_the_left


def test_a_line_break_is_drawn_as_a_space():
    assert [run.text for run in runs_in("Sonata\r\nin F")] == ["Sonata in F"]


def test_a_long_name_keeps_its_number_and_a_script_without_spaces_wraps():
    assert shortened("Prelude and Fugue in C sharp minor, BWV 849", FACE, 150).endswith("… 849")
    assert "".join(wrapped("ก" * 30, FACE, 150, 5)) == "ก" * 30


@given(st.text(st.characters(), max_size=30))
def test_any_text_is_drawn_within_its_room(text):
    for line in wrapped(text, FACE, 100, 2):
        assert lettered(line, FACE, (0, 0, 0)).width <= 100
