"""Finding one's way in an open score: its pieces, bookmarks, pages and bars."""

from collections.abc import Collection, Mapping

from ....follower.stand import Stand
from ....models.sheet import Sheet
from ....offline.scores.omissions import omissions
from ....offline.scores.pages.document import Document
from ...library.marks import Mark, place_of
from .. import commands
from ..commands import GoToPage, Show, Topic
from ..score.open_score import OpenScore
from ..score.pages import Pages
from ..snapshot import Button, Menu, Panel, Picture, Prompt, Row

CONTENTS = Show(Topic.CONTENTS)


def contents_menu(score: OpenScore, screen: str, show: Show) -> Panel | None:
    pages = len(score.document)
    match show.topic:
        case Topic.CONTENTS:
            return _contents(score, screen)
        case Topic.PAGES:
            labels = {page: str(page + 1) for page in range(pages)}
            return pages_menu(score.document, score.pages, screen, labels, score.bookmarks())
        case Topic.GO_TO_PAGE:
            return Prompt("Go to page", commands.GoToPageNumber(), "number", hint=f"1 to {pages}", digits=True)
        case Topic.GO_TO_BAR if score.ready:
            return bar_prompt(score.stand)
    return None


def pages_menu(
    document: Document, pages: Pages, screen: str, labels: Mapping[int, str], bookmarked: Collection[int] = ()
) -> Menu:
    icons = dict.fromkeys(bookmarked, "bookmark") | dict.fromkeys(pages.unreadable(), "triangle-alert")
    shown = pages.shown(screen)
    rows = (
        Row(label, GoToPage(page), icon=icons.get(page, ""), chosen=page in shown, picture=_picture(document, page))
        for page, label in labels.items()
    )
    return Menu("Pages", tuple(rows), CONTENTS, tiles=True)


def bar_prompt(stand: Stand) -> Prompt:
    sheet = stand.sheet
    numbers = sheet.bars["number"][sheet.bars["piece"] == sheet.point(stand.position.column)["piece"]]
    hint = f"{numbers.min()} to {numbers.max()}" + " in this piece" * (len(sheet.pieces) > 1)
    return Prompt("Go to bar", commands.GoToBar(), "number", hint=hint, digits=True)


def _contents(score: OpenScore, screen: str) -> Menu:
    rows = []
    if score.ready and (left_out := omissions(score.document, score.sheet)):
        rows.append(Row(left_out, icon="triangle-alert"))
    pieces = _piece_rows(score, screen)
    if bookmarks := [_bookmark_row(page, mark) for page, mark in sorted(score.bookmarks().items())]:
        rows += [Row("Bookmarks", heading=True), *bookmarks, Row("Pieces", heading=True)]
    buttons = [Button("Go to page", Show(Topic.GO_TO_PAGE), "file"), Button("Pages", Show(Topic.PAGES), "layout-grid")]
    if score.ready:
        buttons.insert(1, Button("Go to bar", Show(Topic.GO_TO_BAR), "hash"))
    return Menu("Contents", (*rows, *pieces), buttons=tuple(buttons))


def _bookmark_row(page: int, mark: Mark) -> Row:
    buttons = (
        Button("Name", Show(Topic.NAME_BOOKMARK, str(mark.id)), "pencil"),
        Button("Remove", commands.RemoveMark(mark.id), "trash"),
    )
    return Row(mark.name or "Bookmark", GoToPage(page), f"p. {page + 1}", "bookmark", buttons=buttons)


def _piece_rows(score: OpenScore, screen: str) -> list[Row]:
    """The file's own outline, unless more pieces have headings than it has lines."""
    sheet = score.sheet
    outline = score.document.outline()
    if outline and len(outline) >= (sheet.pieces["title"] != "").sum():
        return [Row(title, GoToPage(page), f"p. {page + 1}") for title, page in outline]
    if not score.ready:
        return [Row("The pieces are listed once the pages have been read.")]
    column = sheet.column_near(*score.place(screen))
    present = None if column is None or len(sheet.pieces) == 1 else sheet.point(column)["piece"]
    return [_piece_row(score, piece)._replace(chosen=piece == present) for piece in range(len(sheet.pieces))]


def _piece_row(score: OpenScore, piece: int) -> Row:
    sheet = score.sheet
    title = str(sheet.pieces["title"][piece]) or (score.title if len(sheet.pieces) == 1 else "")
    page = place_of(sheet, int(sheet.pieces["column"][piece])).page
    picture = None if title else _heading_picture(score.document, sheet, piece)
    return Row(title or f"Piece {piece + 1}", commands.GoToPiece(piece), f"p. {page + 1}", picture=picture)


def _heading_picture(document: Document, sheet: Sheet, piece: int) -> Picture | None:
    page, left, top, right, bottom = sheet.pieces[["page", "left", "top", "right", "bottom"]][piece].tolist()
    return _picture(document, page)._replace(crop=(left, top, right, bottom)) if left < right and top < bottom else None


def _picture(document: Document, page: int) -> Picture:
    return Picture(document.content_key, page, stage=str(document.posture(page)))
