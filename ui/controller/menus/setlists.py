"""The menus that make setlists, and that choose a piece of a book."""

from ...library.catalogue import Catalogue, Entry, Item, Part, Setlist
from ...library.marks import Place
from ...wording import counted, dotted
from .. import commands
from ..commands import BACK, FORWARD, MoveItem, PlaySetlist, Show, ToggleItem, Topic
from ..snapshot import Button, Menu, Panel, Prompt, Row
from .library import picture_of

# Fractions of the page round a piece's first note, which hold its heading and its first line.
ABOVE = 0.12
BELOW = 0.08


def place_in(setlist: Setlist, entry: Entry, at: Place | None) -> int | None:
    """Which of its items is that score, or that piece of it."""
    wanted = (entry.key, at)
    items = [(item.key, item.part.place if item.part else None) for item in setlist.items]
    return items.index(wanted) if wanted in items else None


def item_title(catalogue: Catalogue, item: Item) -> str:
    entry = catalogue.entry(item.key)
    book = entry.title if entry else "A score that is gone"
    return (item.part.title or f"{book}, p. {item.part.place.page + 1}") if item.part else book


def setlist_menu(catalogue: Catalogue, show: Show, filling: Setlist | None) -> Panel | None:
    """`filling` is the setlist that the screen is choosing for."""
    entry = catalogue.entry(show.subject)
    setlist = catalogue.setlist(int(show.subject)) if show.subject.isdecimal() else None
    match show.topic:
        case Topic.NEW_SETLIST:
            back = Show(Topic.SETLISTS_OF, entry.key) if entry else None
            return Prompt("New setlist", commands.NewSetlist(first_key=show.subject), "name", hint="Name", back=back)
        case Topic.SETLISTS_OF if entry:
            return _setlists_of(catalogue, entry)
        case Topic.PIECES if entry:
            return _pieces(entry, filling)
        case Topic.SETLIST if setlist:
            return _setlist(catalogue, setlist)
        case Topic.RENAME_SETLIST if setlist:
            back = Show(Topic.SETLIST, show.subject)
            return Prompt("Rename the setlist", commands.RenameSetlist(setlist.id), "name", setlist.name, back=back)
        case Topic.DELETE_SETLIST if setlist:
            back = Show(Topic.SETLIST, show.subject)
            delete = Button("Delete", commands.DeleteSetlist(setlist.id), "trash", warning=True)
            rows = (Row(setlist.name, detail="Its scores stay in the library."),)
            return Menu("Delete this setlist?", rows, back, (Button("Keep it", back), delete))
    return None


def _setlists_of(catalogue: Catalogue, entry: Entry) -> Menu:
    rows = tuple(
        Row(
            setlist.name,
            ToggleItem(setlist.id, entry.key),
            detail=counted(len(setlist.items), "item"),
            on=place_in(setlist, entry, None) is not None,
        )
        for setlist in catalogue.setlists
    )
    new = Button("New setlist", Show(Topic.NEW_SETLIST, entry.key), "plus", main=True)
    return Menu("Setlists", rows or (Row("There are no setlists yet."),), Show(Topic.SCORE, entry.key), (new,))


def _pieces(entry: Entry, filling: Setlist | None) -> Menu:
    def row(number: int, piece: Part) -> Row:
        page, _, y = piece.place
        crop = (0, max(y - ABOVE, 0), 1, min(y + BELOW, 1))
        picture = None if piece.title else picture_of(entry, piece)._replace(crop=crop)
        opening = Row(piece.title or f"Piece {number}", commands.OpenEntry(entry.key, piece.place), picture=picture)
        if filling is None:
            return opening._replace(value=f"p. {page + 1}")
        listed = place_in(filling, entry, piece.place) is not None
        return opening._replace(command=ToggleItem(filling.id, entry.key, piece.place), on=listed)

    rows = tuple(row(number, piece) for number, piece in enumerate(entry.pieces, 1))
    return Menu(f"Pieces in {entry.title}", rows, None if filling else Show(Topic.SCORE, entry.key))


def _setlist(catalogue: Catalogue, setlist: Setlist) -> Menu:
    rows = tuple(_item_row(catalogue, setlist, index) for index in range(len(setlist.items)))
    buttons = [
        Button("Rename", Show(Topic.RENAME_SETLIST, str(setlist.id)), "pencil"),
        Button("Delete", Show(Topic.DELETE_SETLIST, str(setlist.id)), "trash"),
        Button("Add", commands.FillSetlist(setlist.id), "plus", main=not rows),
    ]
    if rows:
        buttons.append(Button("Play", PlaySetlist(setlist.id), "play", main=True))
    return Menu(setlist.name, rows or (Row("Add scores, or pieces of books."),), buttons=tuple(buttons))


def _item_row(catalogue: Catalogue, setlist: Setlist, index: int) -> Row:
    item = setlist.items[index]
    entry = catalogue.entry(item.key)
    buttons = (
        Button("Earlier", MoveItem(setlist.id, index, BACK), "arrow-up", useful=index > 0),
        Button("Later", MoveItem(setlist.id, index, FORWARD), "arrow-down", useful=index + 1 < len(setlist.items)),
        Button("Take out", commands.RemoveItem(setlist.id, index), "x"),
    )
    row = Row(item_title(catalogue, item), PlaySetlist(setlist.id, index), number=index + 1, buttons=buttons)
    if entry is None or not entry.available:
        return row._replace(detail="Its file is missing", icon="triangle-alert")
    row = row._replace(cover=picture_of(entry, item.part))
    if entry.problem:
        return row._replace(detail="It could not be read, so it will not be followed", icon="triangle-alert")
    book = entry.title if item.part and item.part.title else ""
    return row._replace(detail=dotted(book, entry.composer))
