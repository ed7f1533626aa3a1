"""An open score's takes: listing, reviewing and deleting them."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from ...library.takes import TAKE_STAMP, take_summary, take_title
from ...wording import clock, counted, dotted
from .. import commands
from ..commands import Show, Topic
from ..score.open_score import OpenScore
from ..session import Session
from ..snapshot import Button, Menu, Panel, Row
from .library import keeping_row

TAKES = Show(Topic.TAKES)


def takes_menu(session: Session, score: OpenScore, show: Show) -> Panel | None:
    match show.topic:
        case Topic.TAKES:
            return _takes(session, score)
        case Topic.DELETE_TAKE:
            return _deleting(score, show.subject)
    return None


def take_named(take: Path) -> str:
    """Such as "3 March 2027, 18:05". A file that the user has renamed keeps its name."""
    with suppress(ValueError):
        began = datetime.strptime(take_title(take), TAKE_STAMP)
        return f"{began.day} {began:%B %Y, %H:%M}"
    return take.stem


def _deleting(score: OpenScore, name: str) -> Menu:
    """One take, or with no name all of them."""
    what = take_named(Path(name)) if name else f"{counted(len(score.takes.stored()), 'take')} of {score.title}"
    delete = Button("Delete", commands.DeleteTake(name) if name else commands.DeleteTakes(), "trash", warning=True)
    return Menu("Delete for good?", (Row(what),), TAKES, (Button("Keep", TAKES), delete))


def _takes(session: Session, score: OpenScore) -> Menu:
    rows = [keeping_row(session)]
    if notes := session.instrument.recorder.notes:
        label = "End this take" if session.settings.keep_takes else "Keep what was just played"
        discard = Button("Discard", commands.StartTake(), "trash")
        rows.append(Row(label, commands.KeepTake(), counted(notes, "note"), "circle-dot", buttons=(discard,)))
    takes = score.takes.stored()
    if not takes:
        return Menu("Takes", (*rows, Row("", detail="What you play from this score is listed here, to be reviewed.")))
    rows += [Row(dotted(counted(len(takes), "take"), "Tap one for its review"), heading=True), *map(_take_row, takes)]
    return Menu("Takes", tuple(rows), buttons=(Button("Delete all", Show(Topic.DELETE_TAKE), "trash"),))


def _take_row(take: Path) -> Row:
    delete = Button("Delete", Show(Topic.DELETE_TAKE, take.name), "trash")
    row = Row(take_named(take), commands.ReviewTake(take.name), icon="piano", buttons=(delete,))
    if summary := take_summary(take):
        value = dotted(clock(summary.seconds), counted(summary.notes, "note"))
        return row._replace(value=value, icon="mic" if summary.microphone else "piano")
    return row
