"""An open score's marks: bookmarks, the loop, bar numbers and jumps."""

from ....follower.ways import LIKELY_JUMP
from ....models.sheet import JumpKind, Sheet
from ...library.marks import MarkKind, columns_of, place_of
from .. import commands
from ..commands import Show, Topic
from ..pencil.bar import EXPORT
from ..score.bars import bars_named
from ..score.open_score import OpenScore
from ..snapshot import Menu, Panel, Prompt, Row


def marks_menu(score: OpenScore, screen: str, show: Show) -> Panel | None:
    match show.topic:
        case Topic.MARKS:
            return _marks(score, screen)
        case Topic.NAME_BOOKMARK:
            for mark in score.marks_of(MarkKind.BOOKMARK):
                if str(mark.id) == show.subject:
                    naming = commands.NameBookmark(mark.id)
                    return Prompt("Name the bookmark", naming, "name", mark.name, back=Show(Topic.CONTENTS))
        case Topic.NUMBER_BAR if score.ready:
            number = str(score.sheet.point(score.stand.position.column)["bar"])
            return Prompt(
                "This bar's number", commands.NumberBar(), "number", number, digits=True, back=Show(Topic.MARKS)
            )
    return None


def _marks(score: OpenScore, screen: str) -> Menu:
    page = score.place(screen).page
    bookmark = score.bookmarks().get(page)
    rows = [Row(f"Bookmark page {page + 1}", commands.ToggleBookmark(), icon="bookmark", on=bookmark is not None)]
    if bookmark:
        rows.append(Row("Name the bookmark", Show(Topic.NAME_BOOKMARK, str(bookmark.id)), bookmark.name, "pencil"))
    rows.append(EXPORT)
    if score.ready:
        held = bool(score.marks_of(MarkKind.HOLD))
        rows += [
            *_loop_rows(score),
            Row("No repeats today", commands.ToggleRepeats(), icon="fast-forward", on=score.no_repeats),
            Row("Follow only this piece", commands.ToggleHold(), icon="pin", on=held),
            Row("Bar numbers", heading=True),
            *_number_rows(score),
            Row("Repeats and jumps", heading=True),
            Row("Add a jump…", commands.AddJump(), icon="plus"),
            *_jump_rows(score, screen),
        ]
    return Menu("Marks", tuple(rows))


def _number_rows(score: OpenScore) -> list[Row]:
    here = bars_named(score.sheet, [score.stand.position.column])
    detail = "Tap a bar first. The bars after it follow."
    rows = [Row("Renumber the cursor's bar", Show(Topic.NUMBER_BAR), here, "hash", detail)]
    for mark, columns in score.marked_columns.items():
        if mark.kind == MarkKind.BAR_NUMBER:
            rows.append(Row(f"Your number: {bars_named(score.sheet, columns)}", commands.RemoveMark(mark.id), "Remove"))
    return rows


def _loop_rows(score: OpenScore) -> list[Row]:
    if score.loop:
        return [Row("Clear the loop", commands.ToggleLoop(), bars_named(score.sheet, score.loop), "repeat")]
    rows = [Row("Mark a loop…", commands.ToggleLoop(), icon="repeat")]
    for mark in score.marks_of(MarkKind.LOOP):
        if columns := columns_of(score.sheet, mark):
            rows.append(Row("Go back to the loop", commands.ResumeLoop(), bars_named(score.sheet, columns), "undo-2"))
        rows.append(Row("Clear the loop", commands.RemoveMark(mark.id), icon="x"))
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
