"""What one screen shows of the library: its covers, and the buttons that choose among them."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from natsort import natsort_key

from ...library.catalogue import Catalogue, Entry, Hit, Setlist
from ...library.titles import folded
from ...library.upkeep.study import LOCKED
from ...wording import counted
from .. import commands
from ..commands import FillSetlist, Show, ShowScores, Topic
from ..menus.library import ORDERS, by_surname, picture_of
from ..menus.setlists import place_in
from ..snapshot import Button, Cover, Empty, Shelf

MOST_HITS = 300  # of pieces: one letter finds thousands
MOST_TAGS = 12
ADD = Button("Add scores", Show(Topic.FOLDER), "plus", main=True)
NEW_SETLIST = Button("New setlist", Show(Topic.NEW_SETLIST), "plus", main=True)
SETTINGS = Button("Settings", Show(Topic.SETTINGS), "settings")
WELCOME = Empty(
    "library-big",
    "Bring your music",
    "Add a folder of PDFs, scans or photos, or drop them on this window. They stay where they are. "
    "Then play a few bars of anything, and the right page opens by itself.",
    (ADD, Button("Watch the demo", commands.PlayDemo(), "play")),
)
NO_SETLISTS = Empty(
    "list-music",
    "No setlists yet",
    "Put scores and pieces in order for a concert or a lesson. "
    "The end of each then leads into the next, with nothing to touch.",
    (NEW_SETLIST,),
)


class Browsing(NamedTuple):
    """Where one screen is in the library."""

    setlists: bool = False  # in place of the scores
    query: str = ""
    tag: str = ""
    composer: str = ""
    filling: int | None = None  # the setlist that covers go into


def shelf_of(catalogue: Catalogue, browsing: Browsing, order: str) -> Shelf:
    shelf = _setlists(catalogue, browsing) if browsing.setlists else _scores(catalogue, browsing, order)
    if shelf.empty in (WELCOME, NO_SETLISTS):  # its own button is then the one thing to do
        return shelf._replace(search_hint="", buttons=(SETTINGS,), heading="")
    return shelf


def _tabs(browsing: Browsing) -> tuple[Button, ...]:
    return (
        Button("Scores", ShowScores(), "library-big", on=not browsing.setlists),
        Button("Setlists", commands.ShowSetlists(), "list-music", on=browsing.setlists),
    )


def _nothing_found(browsing: Browsing, searched: str) -> Empty:
    if browsing.tag or browsing.composer:
        way_out = Button("Look among all scores", ShowScores())
        return Empty("search", "Nothing found", f"Only {browsing.tag or browsing.composer} was searched.", (way_out,))
    return Empty("search", "Nothing found", searched, (Button("Clear the search", commands.Search("")),))


# Scores


@lru_cache(10_000)
def _alphabetical(text: str) -> Any:
    return natsort_key(folded(text))


SORT_KEYS: dict[str, Callable[[Entry], Any]] = {  # the catalogue's own order is the last used first
    "title": lambda entry: _alphabetical(entry.title),
    "composer": lambda entry: (not entry.composer, by_surname(entry.composer), _alphabetical(entry.title)),
    "added": lambda entry: -entry.added,
}


def _scores(catalogue: Catalogue, browsing: Browsing, order: str) -> Shelf:
    filling = catalogue.setlist(browsing.filling)
    hits = _hits(catalogue, browsing, order)
    shelf = Shelf(
        tabs=_tabs(browsing),
        query=browsing.query,
        search_hint="Search titles, composers, pieces and tags",
        buttons=(ADD, SETTINGS),
        heading=counted(len(hits), "result" if browsing.query else "score"),
        tags=_tag_buttons(catalogue, browsing),
        arranging=_arranging(browsing, order),
        covers=tuple(_cover(hit, filling) for hit in hits[: MOST_HITS + len(catalogue.entries)]),
        empty=None if hits else _nothing_found(browsing, "No title, composer, tag, piece or bookmark has those words."),
        listing=repr((browsing, order)),
    )
    if filling:
        done = Button("Done", FillSetlist(None), "check", main=True)
        shelf = shelf._replace(tabs=(), buttons=(done,), heading=f"Choose for {filling.name}")
    return shelf if catalogue.entries else shelf._replace(empty=WELCOME)


def _hits(catalogue: Catalogue, browsing: Browsing, order: str) -> list[Hit]:
    hits = [
        hit
        for hit in catalogue.search(browsing.query)
        if browsing.tag in ("", *hit.entry.tags) and browsing.composer in ("", hit.entry.composer)
    ]
    if not browsing.query and order in SORT_KEYS:
        hits.sort(key=lambda hit: SORT_KEYS[order](hit.entry))
    return hits


def _tag_buttons(catalogue: Catalogue, browsing: Browsing) -> tuple[Button, ...]:
    counts = Counter(tag for entry in catalogue.entries for tag in entry.tags)
    commonest = sorted(catalogue.tags, key=lambda tag: -counts[tag])[:MOST_TAGS]
    return tuple(
        Button(tag, ShowScores("" if tag == browsing.tag else tag), on=tag == browsing.tag) for tag in commonest
    )


def _arranging(browsing: Browsing, order: str) -> tuple[Button, ...]:
    chosen = browsing.tag or browsing.composer
    narrowing = Button(chosen or "Filter", Show(Topic.FILTER), "list-filter", on=bool(chosen))
    if browsing.query:  # the best come first
        return (narrowing,)
    return narrowing, Button(ORDERS.get(order, "Order"), Show(Topic.ORDER), "arrow-down-up")


def _cover(hit: Hit, filling: Setlist | None) -> Cover:
    entry, part = hit
    at = part.place if part else None
    badge = _trouble(entry)
    cover = Cover(
        title=part.title if part else entry.title,
        detail=entry.title if part else entry.composer,
        picture=picture_of(entry, part),
        command=commands.OpenEntry(entry.key, at),
        more=Button("Details", Show(Topic.SCORE, entry.key), "ellipsis-vertical"),
        badge=badge or (f"p. {at.page + 1}" if at else ""),
        warning=bool(badge),
    )
    if filling is None:
        return cover
    pieces = Button("Pieces", Show(Topic.PIECES, entry.key), "list") if len(entry.pieces) > 1 else None
    cover = cover._replace(command=commands.ToggleItem(filling.id, entry.key, at), more=pieces)
    index = place_in(filling, entry, at)
    return cover._replace(number=0 if index is None else index + 1)


def _trouble(entry: Entry) -> str:
    if not entry.available:
        return "Missing"
    return {"": "", LOCKED: "Locked"}.get(entry.problem, "Not read")


# Setlists


def _setlists(catalogue: Catalogue, browsing: Browsing) -> Shelf:
    words = folded(browsing.query).split()
    found = [setlist for setlist in catalogue.setlists if all(word in folded(setlist.name) for word in words)]
    empty = _nothing_found(browsing, "No setlist has those words in its name.") if catalogue.setlists else NO_SETLISTS
    return Shelf(
        tabs=_tabs(browsing),
        query=browsing.query,
        search_hint="Search setlists",
        buttons=(NEW_SETLIST, SETTINGS),
        heading=counted(len(found), "setlist"),
        tags=(),
        arranging=(),
        covers=tuple(_setlist_cover(catalogue, setlist) for setlist in found),
        empty=None if found else empty,
        listing=repr(browsing),
    )


def _setlist_cover(catalogue: Catalogue, setlist: Setlist) -> Cover:
    first = catalogue.entry(setlist.items[0].key) if setlist.items else None
    return Cover(
        title=setlist.name,
        detail=counted(len(setlist.items), "item"),
        picture=picture_of(first) if first else None,
        command=Show(Topic.SETLIST, str(setlist.id)),
        more=Button("Play", commands.PlaySetlist(setlist.id), "play") if setlist.items else None,
        stacked=True,
    )
