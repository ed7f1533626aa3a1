"""The menus of an open score: contents, marks and takes."""

from pathlib import Path

from ....follower.ways import LIKELY_JUMP
from ....models.sheet import JumpKind, Sheet
from ....offline.alignment.align import METHODS
from ...library.marks import MarkKind, columns_of, place_of
from ...library.takes import take_title
from ...wording import counted
from .. import commands
from ..commands import GoToPage, Show, Topic
from ..score.bars import bars_named
from ..score.open_score import OpenScore
from ..snapshot import Menu, Panel, Prompt, Row
from .values import switch


def score_menu(score: OpenScore, screen: str, show: Show, unkept_notes: int) -> Panel | None:
    match show.topic:
        case Topic.CONTENTS:
            return _contents(score)
        case Topic.GO_TO_PAGE:
            return Prompt(f"Go to page (1 to {len(score.document)})", GoToPage(0), digits=True)
        case Topic.MARKS:
            return _marks(score, screen)
        case Topic.TAKES:
            return _takes(score, unkept_notes)
        case Topic.TAKE:
            return _take(score, show.subject)
        case Topic.DELETE_TAKE:
            rows = (Row("Keep it", Show(Topic.TAKES)), Row("Delete it", commands.DeleteTake(show.subject)))
            return Menu("Delete this take for good?", rows)
    return None


def _contents(score: OpenScore) -> Menu:
    rows = [Row("Go to page…", Show(Topic.GO_TO_PAGE))]
    rows += [Row("★ Bookmark", GoToPage(page), str(page + 1)) for page in sorted(score.bookmarks())]
    if outline := score.document.outline():
        rows += [Row(title, GoToPage(page), str(page + 1)) for title, page in outline]
    else:
        for piece, column in enumerate(score.sheet.pieces["column"].tolist()):
            page = place_of(score.sheet, column).page
            rows.append(Row(f"Piece {piece + 1}", commands.GoToPiece(piece), str(page + 1)))
    return Menu("Contents", tuple(rows))


def _marks(score: OpenScore, screen: str) -> Menu:
    page = score.place(screen).page
    rows = [Row(f"Bookmark page {page + 1}", commands.ToggleBookmark(), switch(page in score.bookmarks()))]
    if score.ready:
        rows += [
            *_loop_rows(score),
            Row("No repeats today", commands.ToggleRepeats(), switch(score.no_repeats)),
            Row("Follow only this piece", commands.ToggleHold(), switch(bool(score.marks_of(MarkKind.HOLD)))),
            Row("Add a jump…", commands.AddJump()),
            *_jump_rows(score, screen),
        ]
    return Menu("Marks", tuple(rows))


def _loop_rows(score: OpenScore) -> list[Row]:
    if score.loop:
        return [Row("Clear the loop", commands.ToggleLoop(), bars_named(score.sheet, score.loop))]
    rows = [Row("Mark a loop…", commands.ToggleLoop())]
    for mark in score.marks_of(MarkKind.LOOP):
        if columns := columns_of(score.sheet, mark):
            rows.append(Row("Go back to the loop", commands.ResumeLoop(), bars_named(score.sheet, columns)))
        rows.append(Row("Clear the loop", commands.RemoveMark(mark.id)))
    return rows


def _jump_rows(score: OpenScore, screen: str) -> list[Row]:
    """The jumps that the user added or removed, then those that were read on the pages on screen."""
    sheet = score.sheet
    own = {
        tuple(columns): mark
        for mark, columns in score.marked_columns.items()
        if mark.kind in (MarkKind.JUMP, MarkKind.NO_JUMP)
    }
    rows = []
    for (source, target), mark in own.items():
        added = mark.kind == MarkKind.JUMP
        label = f"{'Your jump' if added else 'Removed jump'}, {_route(sheet, source, target)}"
        rows.append(Row(label, commands.RemoveMark(mark.id), "Remove" if added else "Restore"))
    shown = score.pages.shown(screen)
    for jump in sheet.jumps[sheet.jumps["confidence"] >= LIKELY_JUMP]:
        source = int(jump["source"])
        target = int(jump["target"])
        kind = JumpKind(jump["kind"])
        on_screen = place_of(sheet, source).page in shown or place_of(sheet, target).page in shown
        if on_screen and kind != JumpKind.LOOP and (source, target) not in own:
            label = f"{kind.name.capitalize().replace('_', ' ')}, {_route(sheet, source, target)}"
            rows.append(Row(label, commands.RemoveJump(source, target), "Remove"))
    return rows


def _route(sheet: Sheet, source: int, target: int) -> str:
    ends = (sheet.point(source), sheet.point(target))
    return " to ".join(f"p. {point['page'] + 1} bar {point['bar']}" for point in ends)


def _takes(score: OpenScore, unkept_notes: int) -> Menu:
    if unkept_notes:
        rows = [
            Row("Keep what was just played", commands.KeepTake(), counted(unkept_notes, "note")),
            Row("Start afresh", commands.StartTake()),
        ]
    else:
        rows = [Row("Play on a keyboard, then keep it here as a take.")]
    rows += [Row(take_title(take), Show(Topic.TAKE, take.name), "Review or delete…") for take in score.takes()]
    return Menu("Takes", tuple(rows))


def _take(score: OpenScore, name: str) -> Menu:
    usual_method, *research_methods = METHODS
    rows = [Row("Delete…", Show(Topic.DELETE_TAKE, name))]
    if score.ready:
        rows.insert(0, Row("Review", commands.ReviewTake(name, usual_method)))
        rows += [
            Row(f"Review with the research method '{method}'", commands.ReviewTake(name, method))
            for method in research_methods
        ]
    return Menu(take_title(Path(name)), tuple(rows))
