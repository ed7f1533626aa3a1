"""Naming a key as a pianist would, who has the page before them."""

from ....models.notation import LETTER_NAMES, LETTERS, OCTAVE, key_accidental, natural_pitch
from ....models.sheet import Record

SIGNS = {-2: "♭♭", -1: "♭", 0: "", 1: "♯", 2: "♯♯"}
NATURAL = "♮"
STEPS = range(-3, 4)  # from a head, within which a wrong key lies


def printed_name(head: Record) -> str:
    position = position_of_head(head)
    return _name(position, int(head["pitch"] - natural_pitch(position)), natural=bool(head["marked"]))


def played_name(head: Record, pitch: int) -> str:
    """Of a key that was played for the head. B for B flat is B natural."""
    position = spelt(head, pitch)
    expects_sign = position == position_of_head(head) or _in_key(head, position) != 0
    return _name(position, pitch - int(natural_pitch(position)), natural=expects_sign)


def position_of_head(head: Record) -> int:
    """With its octave line."""
    position = int(head["clef"] + head["step"])
    return position + LETTERS * round((head["pitch"] - natural_pitch(position)) / OCTAVE)


def spelt(head: Record, pitch: int) -> int:
    """The position of a key near the head's: as a note of the key signature, else a white key, else the nearest."""
    own = position_of_head(head)

    def strangeness(position: int) -> tuple[bool, int, int]:
        alteration = pitch - int(natural_pitch(position))
        return alteration != _in_key(head, position), abs(alteration), abs(position - own)

    return min((own + step for step in STEPS), key=strangeness)


def _in_key(head: Record, position: int) -> int:
    return key_accidental(int(head["key"]), position)


def _name(position: int, alteration: int, *, natural: bool) -> str:
    return LETTER_NAMES[position % LETTERS] + (SIGNS.get(alteration) or NATURAL * natural)
