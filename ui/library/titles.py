"""What a score's file name says of it, and text as it is compared in a search."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from ...models.errors import printable
from ...offline.files.kinds import SCORES

REMEMBERED_TEXTS = 50_000  # the catalogue is made again after every change, from much the same text
# "A - B" may have its composer on either side or on neither, so only a known name is taken for one.
COMPOSERS = (
    "Albéniz Alkan Bach Balakirev Bartók Beethoven Beyer Brahms Burgmüller Busoni Chaminade Chopin Clementi Couperin "
    "Czerny Debussy Diabelli Dussek Duvernoy Dvořák Einaudi Fauré Franck Gershwin Granados Grieg Gurlitt Handel Händel "
    "Hanon Haydn Heller Hisaishi Hummel Janáček Joplin Kabalevsky Kapustin Khachaturian Kuhlau Ligeti Liszt Medtner "
    "Mendelssohn Messiaen Mompou Moszkowski Mozart Mussorgsky Pachelbel Piazzolla Poulenc Prokofiev Purcell "
    "Rachmaninoff Rachmaninov Rameau Ravel Saint-Saëns Satie Scarlatti Schubert Schumann Scriabin Shostakovich "
    "Sibelius Tchaikovsky Telemann Tiersen Villa-Lobos Yiruma"
)
MOST_WORDS_IN_A_NAME = 3
DASH = re.compile(r"\s+[-–—]\s+")
KATAKANA = range(0x30A1, 0x30F7)
KATAKANA_OVER_HIRAGANA = 0x60
# Letters that people type for one another, and that Unicode does not take apart.
ALIKE = {
    **str.maketrans("łøđðħıךםןףץىة", "loddhiכמנפציه", "'’ʼ׳״ـ"),
    **str.maketrans({"æ": "ae", "œ": "oe", "þ": "th", "♭": "b", "♯": "#"}),
    **{letter: letter - KATAKANA_OVER_HIRAGANA for letter in KATAKANA},
}
WORD = re.compile(r"\d+|[^\d\s!-\"$-/:-@\[-`{-~\u2000-\u206f\u3000-\u3004\u3008-\u3020\u30fb\u05be«»¿¡]+")


@lru_cache(REMEMBERED_TEXTS)
def folded(text: str) -> str:
    """Its words and numbers, without case, accents, vowel points or punctuation, each between two spaces."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    bare = "".join(letter for letter in letters if not _is_accent(letter)).translate(ALIKE)
    return f" {' '.join(WORD.findall(bare))} "


def _is_accent(letter: str) -> bool:
    return bool(unicodedata.combining(letter)) or unicodedata.category(letter) == "Cf"


_SURNAMES = {folded(name): name for name in COMPOSERS.split()}


def title_of(paths: Sequence[Path]) -> str:
    """The name of the first file or folder. Only a score's own ending is dropped: "Op. 10" has none."""
    first = paths[0]
    name = first.stem if first.suffix.lower() in SCORES else first.name
    return printable(unicodedata.normalize("NFC", name)).replace("_", " ")


@lru_cache(REMEMBERED_TEXTS)
def credits_in_name(path: str) -> tuple[str, str]:
    """A title and a composer, from names such as "Ravel - Ondine", "ravel_ondine" and "Ravel/Ondine"."""
    title = title_of([Path(path)])
    first, *others = DASH.split(title)
    if others and _is_composer(first):
        return " - ".join(others), first
    if others and _is_composer(others[-1]):
        return " - ".join([first, *others[:-1]]), others[-1]
    if surname := _SURNAMES.get(folded(re.split(r"[\s,]", title)[0])):
        return title, surname
    folder = title_of([Path(path).parent])
    return title, folder if _is_composer(folder) else ""


def _is_composer(text: str) -> bool:
    """Such as "J. S. Bach" and "Bach, Johann Sebastian"."""
    words = text.partition(",")[0].split()
    return 0 < len(words) <= MOST_WORDS_IN_A_NAME and folded(words[-1]) in _SURNAMES
