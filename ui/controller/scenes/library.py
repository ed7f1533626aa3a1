"""The library: looking through it, describing its scores, and making setlists."""

from collections import Counter, defaultdict
from functools import lru_cache
from pathlib import Path

from ....models.errors import LeafturnError
from ....offline.scores.cache import cache_folder
from ....offline.scores.opening import open_document
from ....offline.scores.pages.document import Document
from ....offline.scores.reading import recalled_sheet
from ...library.catalogue import Catalogue, Item, Part, Setlist
from ...library.thumbnails import cover, make_cover
from ...library.titles import folded
from ...wording import counted
from .. import commands
from ..commands import Command, Show, Topic, Turn, UseKeyboard, UseMicrophone
from ..menus.folders import folder_menu
from ..menus.library import library_menu
from ..menus.setlists import place_in, setlist_menu, setlist_of
from ..session import ScreenState, Session
from ..snapshot import Button, LibrarySnapshot, Panel, Picture, Progress, Shelf, Status
from .scene import Render, Scene, render_part
from .shelf import Browsing, shelf_of

BLINK_SECONDS = 0.15  # for which the lamp shows a note
ARRIVING_SECONDS = 5.0  # after a note, for which notes are said to be arriving


class LibraryScene(Scene):
    """It lasts while scores are open, so that each screen finds it as it was left."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._library = session.library
        self._browsing: defaultdict[str, Browsing] = defaultdict(Browsing)  # by screen, as are the next two
        self._turns: Counter[str] = Counter()
        self._shelves: dict[str, tuple[tuple, Shelf]] = {}  # each with all that it was made from
        self._opened = lru_cache(1)(_upright)  # the book whose pieces are pictured

    @property
    def may_be_replaced(self) -> bool:
        return all(browsing.filling is None for browsing in self._browsing.values())

    def snapshot(self, screen: ScreenState) -> LibrarySnapshot:
        return LibrarySnapshot(
            shelf=self._shelf(screen.name),
            status=self._status(),
            progress=self._progress(),
            buttons=self._buttons(),
            notice=self._session.notice,
            turns=self._turns[screen.name],
        )

    def picture(self, picture: Picture) -> Render:
        entry = self._catalogue.entry(picture.source)
        if entry is None:
            return super().picture(picture)
        if picture == Picture(entry.key):
            return lambda width, height: cover(entry.key) or make_cover(self._opened(entry.key, entry.paths))
        return lambda width, height: render_part(self._opened(entry.key, entry.paths), picture, width, height)

    def menu(self, screen: ScreenState, show: Show) -> Panel | None:
        catalogue = self._catalogue
        browsing = self._browsing[screen.name]
        if show.topic == Topic.FOLDER:
            return folder_menu(Path(show.subject) if show.subject else self._last_folder())
        filling = setlist_of(catalogue, browsing.filling)
        chosen = commands.ShowScores(browsing.tag, browsing.composer)
        return setlist_menu(catalogue, show, filling) or library_menu(self._session, show, chosen)

    def handle(self, screen: ScreenState, command: Command) -> None:
        browsing = self._browsing[screen.name]
        match command:
            case Turn():
                self.pedal(screen.name, command)
            case commands.Search(text=text):
                self._browsing[screen.name] = browsing._replace(query=text.lstrip())
            case commands.ShowScores(tag=tag, composer=composer):
                screen.close_panel()
                query = "" if browsing.setlists else browsing.query
                self._browsing[screen.name] = Browsing(False, query, tag, composer, browsing.filling)
            case commands.ShowSetlists():
                self._browsing[screen.name] = Browsing(setlists=True)
            case commands.FillSetlist(setlist=setlist):
                self._fill(screen, setlist)
            case commands.RemoveFolder(path=path):
                self._library.remove_folder(Path(path))
            case commands.RemoveScore(key=key):
                screen.close_panel()
                self._library.remove(key)
            case commands.Describe(key=key, title=title, composer=composer):
                self._library.edit(key, title=title, composer=composer)
            case commands.Tag():
                self._tag(command)
            case commands.NewSetlist(name=name, first_key=key):
                setlist = self._library.add_setlist(name or f"Setlist {len(self._catalogue.setlists) + 1}")
                if key:
                    self._library.set_items(setlist, [Item(key)])
                else:
                    self._fill(screen, setlist)
            case _ if setlist := setlist_of(self._catalogue, getattr(command, "setlist", None)):
                self._change_setlist(screen, setlist, command)

    def pedal(self, screen: str | None, command: Command) -> None:
        if isinstance(command, Turn):
            self._turns[screen or next(iter(self._session.screens), "")] += command.direction

    def cancel(self, screen: ScreenState) -> bool:
        browsing = self._browsing[screen.name]
        if browsing.query:
            self._browsing[screen.name] = browsing._replace(query="")
        elif browsing.filling is not None:
            self._fill(screen, None)
        else:
            self._browsing[screen.name] = Browsing()
        return browsing != Browsing()

    def close(self) -> None:
        self._opened.cache_clear()
        for name, browsing in self._browsing.items():
            self._browsing[name] = browsing._replace(query="", filling=None)

    @property
    def _catalogue(self) -> Catalogue:
        return self._library.catalogue

    # Commands

    def _tag(self, command: commands.Tag) -> None:
        """A tag that is typed another way than before is still that tag."""
        entry = self._catalogue.entry(command.key)
        if entry and command.tag:
            known = (tag for tag in self._catalogue.tags if tag.casefold() == command.tag.casefold())
            tag = next(known, command.tag) if command.on else command.tag
            tags = {*entry.tags, tag} if command.on else set(entry.tags) - {tag}
            self._library.edit(command.key, tags=sorted(tags, key=folded))

    def _fill(self, screen: ScreenState, setlist: int | None) -> None:
        filled = self._browsing[screen.name].filling
        self._browsing[screen.name] = Browsing(setlists=setlist is None, filling=setlist)
        screen.close_panel()
        if setlist is None and filled is not None:
            screen.showing = Show(Topic.SETLIST, str(filled))

    def _change_setlist(self, screen: ScreenState, setlist: Setlist, command: Command) -> None:
        items = list(setlist.items)
        match command:
            case commands.RenameSetlist(name=name) if name:
                self._library.rename_setlist(setlist.id, name)
            case commands.DeleteSetlist():
                screen.close_panel()
                self._library.delete_setlist(setlist.id)
            case commands.ToggleItem(key=key, at=at) if entry := self._catalogue.entry(key):
                if (index := place_in(setlist, entry, at)) is not None:
                    del items[index]
                else:
                    parts = (part for part in (*entry.pieces, *entry.bookmarks) if part.place == at)
                    items.append(Item(key, next(parts, Part("", at)) if at else None))
            case commands.MoveItem(item=index, direction=direction) if {index, index + direction} <= {
                *range(len(items))
            }:
                items.insert(index + direction, items.pop(index))
            case commands.RemoveItem(item=index) if 0 <= index < len(items):
                del items[index]
        if items != list(setlist.items):
            self._library.set_items(setlist.id, items)

    def _last_folder(self) -> Path:
        used = (Path(entry.paths[0]).parent for entry in self._catalogue.entries if entry.used and entry.available)
        return next(
            (folder for folder in used if folder.is_dir() and cache_folder() not in folder.parents), Path.home()
        )

    # The snapshot

    def _shelf(self, screen: str) -> Shelf:
        inputs = (self._catalogue, self._browsing.get(screen, Browsing()), self._session.settings.order)
        known_inputs, shelf = self._shelves.get(screen, (None, None))
        if shelf is None or inputs != known_inputs:
            shelf = shelf_of(*inputs)
            self._shelves[screen] = (inputs, shelf)
        return shelf

    def _status(self) -> Status:
        session = self._session
        source = session.instrument.source
        silence = session.now - session.instrument.last_note
        if source.trouble:
            remark = ""
        elif session.settings.find_by_playing and any(entry.read for entry in self._catalogue.entries):
            remark = (
                "Listening for your score…" if silence < ARRIVING_SECONDS else "Play a few bars, and the score opens"
            )
        else:
            remark = "Notes are arriving" if silence < ARRIVING_SECONDS else "Play a note to try it"
        text = "  ·  ".join(filter(None, (remark, source.status)))
        return Status(text, source.trouble, silence < BLINK_SECONDS, session.instrument.level)

    def _progress(self) -> Progress | None:
        unread = self._library.unread
        if not unread:
            return None
        reading = self._library.reading
        read = sum(entry.read for entry in self._catalogue.entries)
        text = f"{unread:,} to read" + (f": {reading.title}" if reading else "")
        return Progress(text, read / (read + unread))

    def _buttons(self) -> tuple[Button, ...]:
        microphone_on = self._session.instrument.microphone is not None
        buttons = (
            Button("Keyboard", UseKeyboard(), "piano", on=not microphone_on),
            Button("Microphone", UseMicrophone(), "mic", on=microphone_on),
        )
        if problems := self._catalogue.problems:
            label = f"{counted(len(problems), 'file')} passed over"
            return Button(label, Show(Topic.PROBLEMS), "triangle-alert", warning=True), *buttons
        return buttons


def _upright(key: str, paths: tuple[str, ...]) -> Document:
    document = open_document(paths)
    if document.content_key != key:
        raise LeafturnError(f"{document.name} has changed.")
    recalled_sheet(document)
    return document
