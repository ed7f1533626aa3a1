"""What a PDF says in words: its own text, its title and its composer."""

import numpy as np
import pypdfium2
import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure

from leafturn import open_document
from leafturn.offline.scores.pages.credits import credits_of


def write_text(path, texts, **metadata):
    figure = Figure((6, 8))
    for x, y, text, style in texts:
        figure.text(x, 1 - y, text, **style)
    with rc_context({"pdf.fonttype": 42}):
        figure.savefig(path, metadata=metadata)
    return path


def test_text_comes_in_runs_with_sizes_and_fonts(tmp_path):
    texts = [
        (0.6, 0.3, "F♯m7", {"size": 10}),
        (0.2, 0.3, "B♭", {"size": 10}),
        (0.2, 0.1, "Variatio 18. Canone alla Sesta", {"size": 16, "weight": "bold"}),
        (0.05, 0.8, "Printed along the edge", {"rotation": 90}),
        (1.5, 0.5, "Off the page", {}),
    ]
    heading, *chords = open_document(write_text(tmp_path / "a.pdf", texts)).words(0)
    assert heading.text == "Variatio 18. Canone alla Sesta"
    assert (heading.size, heading.font) == (pytest.approx(16 / 72 / 8, rel=0.01), "DejaVuSans-Bold")
    assert sorted(chord.text for chord in chords) == ["B♭", "F♯m7"]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_words_box_is_where_its_ink_is_shown(tmp_path, rotation):
    write_text(tmp_path / "raw.pdf", [(0.4, 0.4, "Adagio", {"size": 30, "rotation": rotation})])
    with pypdfium2.PdfDocument(tmp_path / "raw.pdf") as pdf:
        pdf[0].set_rotation(rotation)
        pdf[0].set_cropbox(30, 50, 400, 560)
        pdf.save(tmp_path / "a.pdf")
    document = open_document(tmp_path / "a.pdf")
    (word,) = document.words(0)
    ink = np.asarray(document.render(0, 1000, for_reading=True)) < 128
    ys, xs = np.nonzero(ink)
    shown = np.array([xs.min(), ys.min(), xs.max(), ys.max()]) / (ink.shape[::-1] * 2)
    assert word.text == "Adagio"
    assert np.allclose(word[1:5], shown, atol=0.004)


def test_a_pdf_names_its_title_and_composer(tmp_path):
    path = write_text(tmp_path / "a.pdf", [], Title=" Lied ohne\nWörter ", Author="Felix Mendelssohn")
    assert open_document(path).credits() == ("Lied ohne Wörter", "Felix Mendelssohn")


@pytest.mark.parametrize(
    "junk",
    [
        *("Untitled", "untitled-2", "Untitled score", "Document1", "Scan 2024-01-03", "Composer / arranger", "User"),
        *("Microsoft Word - x", "Finale 2014 - [Waltz]", "waltz.MUS", "C:\\Music\\waltz", "IMG_0042", "my_waltz"),
        *("someone@example.com", "https://example.com", "SKM0012345678", "0042", "Adobe Scan 3 Jan 2024"),
    ],
)
def test_what_a_program_filled_in_is_no_title(junk):
    assert credits_of(junk, junk) == ("", "")


@pytest.mark.parametrize(
    "title",
    ["Images", "Images, Book 1", "Finale", "Op. 27/2", "K.331", "月光", "Page d'album", "Sibelius", "Temptation"],
)
def test_a_real_title_is_kept(title):
    assert credits_of(title, "").title == title
