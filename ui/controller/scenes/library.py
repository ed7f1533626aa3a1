"""The library on the screens: where each one is in it, and the status."""

from collections import defaultdict
from functools import lru_cache
from pathlib import Path

from ....models.errors import LeafturnError
from ....offline.scores.cache import cache_folder
from ....offline.scores.opening import open_document
from ....offline.scores.pages.document import Document
from ....offline.scores.reading import recalled_sheet
from ...library.catalogue import Catalogue, Item
from ...library.thumbnails import cover, make_cover
from ...wording import counted, dotted, naming_files_alone
from .. import commands
from ..commands import Command, Show, Topic, Turn, UseKeyboard, UseMicrophone
from ..menus.folders import folder_menu
from ..menus.library import library_menu
from ..menus.setlists import setlist_menu
from ..session import ScreenState, Session
from ..snapshot import WHOLE_PAGE, Button, LibrarySnapshot, Panel, Picture, Progress, Shelf, Status
from .editing import edit
from .scene import Render, Scene, render_part
from .shelf import Browsing, shelf_of

BLINK_SECONDS = 0.15  # for which the lamp shows a note
ARRIVING_SECONDS = 5.0  # after a note, for which notes are said to be arriving
FINDING = ("Play a few bars, and the score opens", "Listening for your score…")  # in silence, and while notes arrive
TRYING = ("Play a note to try it", "Notes are arriving")


class LibraryScene(Scene):
    """It lasts while scores are open, so that each screen finds it as it was left."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._library = session.library
        self._browsing: defaultdict[str, Browsing] = defaultdict(Browsing)  # by screen, as are the next two
        self._reached: dict[str, tuple[str, int]] = {}  # by pedal: a listing, and a cover in it
        self._shelves: dict[str, tuple[tuple, Shelf]] = {}  # each with all that it was made from
        self._opened = lru_cache(1)(_upright)  # the book whose pieces are pictured
        self._most_unread = 0  # since all was last read

    @property
    def may_be_replaced(self) -> bool:
        return all(self._browsing[name].filling is None for name in self._session.screens)

    def snapshot(self, screen: ScreenState) -> LibrarySnapshot:
        return LibrarySnapshot(
            shelf=self._shelf(screen.name),
            status=self._status(self._browsing[screen.name]),
            progress=self._progress(),
            buttons=self._buttons(),
            notice=self._session.notice,
            chosen=self._chosen(screen.name),
        )

    def picture(self, picture: Picture) -> Render:
        entry = self._catalogue.entry(picture.source)
        if entry is None:
            return super().picture(picture)
        if picture.page == 0 and picture.crop == WHOLE_PAGE:
            return lambda width, height: cover(entry.key) or make_cover(self._opened(entry.key, entry.paths))
        return lambda width, height: render_part(self._opened(entry.key, entry.paths), picture, width, height)

    def menu(self, screen: ScreenState, show: Show) -> Panel | None:
        catalogue = self._catalogue
        browsing = self._browsing[screen.name]
        if show.topic == Topic.FOLDER:
            folder = Path(show.subject) if show.subject else self._last_folder()
            with naming_files_alone([folder]):
                return folder_menu(folder)
        filling = catalogue.setlist(browsing.filling)
        chosen = commands.ShowScores(browsing.tag, browsing.composer)
        return setlist_menu(catalogue, show, filling) or library_menu(self._session, show, chosen)

    def handle(self, screen: ScreenState, command: Command) -> None:
        browsing = self._browsing[screen.name]
        match command:
            case commands.Search(text=text):
                self._browsing[screen.name] = browsing._replace(query=text)
            case commands.ShowScores(tag=tag, composer=composer):
                screen.close_panel()
                query = "" if browsing.setlists else browsing.query
                self._browsing[screen.name] = Browsing(False, query, tag, composer, browsing.filling)
            case commands.ShowSetlists():
                self._browsing[screen.name] = Browsing(setlists=True)
            case commands.FillSetlist(setlist=setlist):
                self._fill(screen, setlist)
            case commands.AddToLibrary(paths=paths):
                screen.close_panel()
                self._add(paths)
            case commands.NewSetlist(name=name, first_key=key):
                setlist = self._library.add_setlist(name or f"Setlist {len(self._catalogue.setlists) + 1}")
                if key:
                    self._library.set_items(setlist, [Item(key)])
                else:
                    self._fill(screen, setlist)
            case _:
                if isinstance(command, commands.RemoveScore | commands.DeleteSetlist):
                    screen.close_panel()
                edit(self._library, command)

    def pedal(self, screen: str | None, command: Command) -> Command | None:
        """Turning goes from cover to cover, and the third pedal opens one."""
        screen = screen or next(iter(self._session.screens), "")
        shelf = self._shelf(screen)
        chosen = self._chosen(screen)
        if isinstance(command, Turn) and shelf.covers:
            reached = 0 if chosen is None else (chosen + command.direction) % len(shelf.covers)
            self._reached[screen] = (shelf.listing, reached)
        elif chosen is not None:
            opened = shelf.covers[chosen]
            return opened.more.command if opened.stacked and opened.more else opened.command  # a setlist is played
        return None

    def tick(self) -> None:
        unread = self._library.unread
        self._most_unread = max(self._most_unread, unread) if unread else 0

    def cancel(self, screen: ScreenState) -> bool:
        browsing = self._browsing[screen.name]
        if browsing.query:
            self._browsing[screen.name] = browsing._replace(query="")
        elif browsing.filling is not None:
            self._fill(screen, None)
        else:
            self._browsing[screen.name] = Browsing()
        return browsing != Browsing()

    def fit_screens(self) -> None:
        """Each shelf holds on to a whole catalogue, so none is kept for a screen that has gone."""
        for name in self._shelves.keys() - self._session.screens.keys():
            del self._shelves[name]

    def close(self) -> None:
        self._opened.cache_clear()
        self._shelves.clear()
        self._reached.clear()
        left = {name: browsing._replace(query="", filling=None) for name, browsing in self._browsing.items()}
        self._browsing = defaultdict(Browsing, {name: left[name] for name in left if left[name] != Browsing()})

    @property
    def _catalogue(self) -> Catalogue:
        return self._library.catalogue

    # Commands

    def _add(self, paths: tuple[str, ...]) -> None:
        with naming_files_alone(paths):
            self._library.add(paths)
        first, *others = paths
        more = f" and {len(others):,} more" if others else ""
        self._session.say(f"Added {Path(first).name}{more} to the library")

    def _fill(self, screen: ScreenState, setlist: int | None) -> None:
        filled = self._browsing[screen.name].filling
        self._browsing[screen.name] = Browsing(setlists=setlist is None, filling=setlist)
        screen.close_panel()
        if setlist is None and filled is not None:
            screen.showing = Show(Topic.SETLIST, str(filled))

    def _last_folder(self) -> Path:
        used = (Path(entry.paths[0]).parent for entry in self._catalogue.entries if entry.used and entry.available)
        own = (folder for folder in used if folder.is_dir() and cache_folder() not in folder.parents)  # not the demo's
        return next(own, Path.home())

    # The snapshot

    def _shelf(self, screen: str) -> Shelf:
        inputs = (self._catalogue, self._browsing[screen], self._session.settings.order)
        known_inputs, shelf = self._shelves.get(screen, (None, None))
        if shelf is None or inputs != known_inputs:
            shelf = shelf_of(*inputs)
            self._shelves[screen] = (inputs, shelf)
        return shelf

    def _chosen(self, screen: str) -> int | None:
        shelf = self._shelf(screen)
        listing, index = self._reached.get(screen, (None, 0))
        return index if listing == shelf.listing and index < len(shelf.covers) else None

    def _status(self, browsing: Browsing) -> Status:
        session = self._session
        source = session.instrument.source
        silence = session.now - session.instrument.last_note
        if browsing.filling is not None:
            return Status("Press covers in the order of playing")
        finding = session.settings.find_by_playing and any(entry.read for entry in self._catalogue.entries)
        waiting, hearing = FINDING if finding else TRYING
        remark = "" if source.trouble else hearing if silence < ARRIVING_SECONDS else waiting
        return Status(dotted(remark, source.status), source.trouble, silence < BLINK_SECONDS, session.instrument.level)

    def _progress(self) -> Progress | None:
        unread = self._library.unread
        if not unread:
            return None
        reading = self._library.reading
        text = f"Reading {reading.title}" if reading else "Looking at the files"
        return Progress(text, f"{unread:,} left", 1 - unread / max(self._most_unread, unread))

    def _buttons(self) -> tuple[Button, ...]:
        microphone_on = self._session.instrument.microphone is not None
        buttons = (
            Button("Keyboard", UseKeyboard(), "piano", on=not microphone_on),
            Button("Microphone", UseMicrophone(), "mic", on=microphone_on),
            Button("Show on a tablet", Show(Topic.TABLET), "tablet", on=self._session.sharing),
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
