"""Breaking text into lines."""

from bisect import bisect_left
from collections.abc import Callable, Iterator


def lines_of(text: str, fits: Callable[[str], bool]) -> Iterator[str]:
    while not fits(text):
        line, text = first_line(text, fits)
        yield line
    yield text


def first_line(text: str, fits: Callable[[str], bool]) -> tuple[str, str]:
    """And the rest. It is broken at a space, or anywhere in a script that has none."""
    fitting = bisect_left(range(len(text)), True, key=lambda last: not fits(text[: last + 1]))
    space = text.rfind(" ", 0, fitting + 1)
    end = space if space > 0 else max(fitting, 1)
    return text[:end], text[end:].lstrip()
