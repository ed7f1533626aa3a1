"""Phrases that the terminal and the screens share."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def out_of_tune(shift: int) -> str:
    """For a piano that sounds so many semitones above the page."""
    interval = "a semitone" if abs(shift) == 1 else f"{abs(shift)} semitones"
    return f"the piano is {interval} {'sharp' if shift > 0 else 'flat'}"
