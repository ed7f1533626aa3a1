"""The commands that change what the library holds."""

from pathlib import Path

from ...library.catalogue import Entry, Item, Part, Setlist
from ...library.library import Library
from ...library.marks import Place
from ...library.titles import folded
from .. import commands
from ..commands import Command
from ..menus.setlists import place_in


def edit(library: Library, command: Command) -> None:
    catalogue = library.catalogue
    match command:
        case commands.RemoveFolder(path=path):
            library.remove_folder(Path(path))
        case commands.RemoveScore(key=key):
            library.remove(key)
        case commands.Describe(key=key, title=title, composer=composer):
            library.edit(key, title=title, composer=composer)
        case commands.Tag(key=key, tag=tag, on=False) if entry := catalogue.entry(key):
            library.edit(key, tags=set(entry.tags) - {tag})
        case commands.Tag(key=key, tag=tag) if entry := catalogue.entry(key):
            as_before = (known for known in catalogue.tags if known.casefold() == tag.casefold())
            library.edit(key, tags=sorted({*entry.tags, next(as_before, tag)}, key=folded))
        case commands.RenameSetlist(setlist=setlist, name=name) if name:
            library.rename_setlist(setlist, name)
        case commands.DeleteSetlist(setlist=setlist):
            library.delete_setlist(setlist)
        case commands.ToggleItem() | commands.MoveItem() | commands.RemoveItem():
            if setlist := catalogue.setlist(command.setlist):
                _edit_items(library, setlist, command)


def _edit_items(library: Library, setlist: Setlist, command: Command) -> None:
    items = list(setlist.items)
    places = range(len(items))
    match command:
        case commands.ToggleItem(key=key, at=at) if entry := library.catalogue.entry(key):
            if (index := place_in(setlist, entry, at)) is not None:
                del items[index]
            else:
                items.append(Item(key, _part_at(entry, at) if at else None))
        case commands.MoveItem(item=index, direction=direction) if index in places and index + direction in places:
            items.insert(index + direction, items.pop(index))
        case commands.RemoveItem(item=index) if index in places:
            del items[index]
    library.set_items(setlist.id, items)


def _part_at(entry: Entry, at: Place) -> Part:
    return next((part for part in (*entry.pieces, *entry.bookmarks) if part.place == at), Part("", at))
