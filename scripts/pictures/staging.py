"""What the pictures of the window and of the tablet both show of the demo."""

from leafturn import Note, Sheet
from leafturn.ui.demo import Demo

# Seconds into the demo.
NEAR_THE_TURN = 27.6
NEAR_THE_SECOND_TURN = 58.0
LOOP_COLUMNS = (24, 42)


def notes_before(demo: Demo, seconds: float) -> list[Note]:
    return [note for note in demo.performance.notes if note.time < seconds]


def invented_repeat(sheet: Sheet) -> tuple[int, int]:
    """Its source and target columns: from the end of the second page to the top. The demo has none of its own."""
    on_two_pages = sheet.strips["page"][sheet.columns["strip"]] < 2
    return int(on_two_pages.sum()) - 1, 0
