"""What the words printed with music say of the order of playing, and which of them name a piece or a player."""

import re

from ....models.detector.symbols import Kind

LONGEST_DIRECTION = 8  # words; more is prose

JUMPS = {
    Kind.DAL_SEGNO: re.compile(r"\bd\.? ?s\b|dal? segno", re.IGNORECASE),
    Kind.DA_CAPO: re.compile(r"\bd\.? ?c\b|da ?capo", re.IGNORECASE),
    Kind.FINE: re.compile(r"^\W*fine?\W*$", re.IGNORECASE),
    Kind.CODA: re.compile(r"^\W*(to )?coda\W*$", re.IGNORECASE),
}
ENDING = re.compile(r"\d(\W{1,3}\d)*\.")  # 1.  1, 2.  1.-3.
ROMAN = r"(?=[IVX])X{0,3}(IX|IV|V?I{0,3})"
VARIATION = re.compile(rf"(?i:var(\.|iat[a-z]+|ia[cz]i[oó]ne?)?) ?(\d+|{ROMAN})\b")
# No. 3, Op. 28, IV, 12. Lullaby
NUMBERED = re.compile(rf"{VARIATION.pattern}|(?i:n[or°º]\.?|№|op\.) ?\d|{ROMAN}(\.|$)|\d+\. ?[^\W\d]{{3}}")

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
