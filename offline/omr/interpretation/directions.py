"""What the words printed with music say of the order of playing, and which of them name a piece or a player."""

import re

from ....models.detector.symbols import Kind

LONGEST_DIRECTION = 8  # words; more is prose

JUMPS = {
    Kind.DAL_SEGNO: re.compile(r"\bd\. ?s\b|\bd ?s al\b|^ds$|dal? segno", re.IGNORECASE),
    Kind.DA_CAPO: re.compile(r"\bd\. ?c\b|\bd ?c al\b|^dc$|da ?capo", re.IGNORECASE),  # D C are two chords
    Kind.FINE: re.compile(r"^\W*fine?\W*$", re.IGNORECASE),
    Kind.CODA: re.compile(r"^\W*(to )?coda\W*$", re.IGNORECASE),
}
ENDING = re.compile(r"\d(\W{1,3}\d)*\.")  # 1.  1, 2.  1.-3.
ROMAN = r"(?=[IVX])X{0,3}(IX|IV|V?I{0,3})"
VARIATION = re.compile(rf"(?i:var(\.|iat[a-z]+|ia[cz]i[oó]ne?)?) ?(\d+|{ROMAN})\b")
# No. 3, Op. 28, IV, 12. Lullaby
NUMBERED = re.compile(rf"{VARIATION.pattern}|(?i:n[or°º]\.?|№|op\.) ?\d|{ROMAN}(\.|$)|\d+\. ?[^\W\d]{{3}}")

CHORD = re.compile(r"[A-G][#b♯♭]?(maj|min|dim|aug|sus|add|alt|no|[Mm]|[\W\d_]|b\d|/[A-G]b?)*", re.IGNORECASE)
# What is printed like a piece, but goes back to the one before it.
MIDDLE_PART = re.compile(r"trio|alternativo|minore|maggiore|musette|double|\b(II|2)\W*$", re.IGNORECASE)
SECONDO, PRIMO = "Secondo", "Primo"
PLAYERS = {
    SECONDO: re.compile(r"\W*(second[oa]|teacher|lehrer)('?s)?( part)?\W*", re.IGNORECASE),
    PRIMO: re.compile(r"\W*(prim[oa]|student|pupil|schüler)('?s)?( part)?\W*", re.IGNORECASE),
}


def player_named(words: str) -> str | None:
    """Of a duet."""
    return next((player for player, pattern in PLAYERS.items() if pattern.fullmatch(words)), None)


def ending_kind(words: str) -> Kind:
    return Kind.FIRST_ENDING if "1" in words else Kind.SECOND_ENDING


def jump_kind(words: str) -> Kind | None:
    if len(words.split()) > LONGEST_DIRECTION:
        return None
    return next((kind for kind, pattern in JUMPS.items() if pattern.search(words)), None)
