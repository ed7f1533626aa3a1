"""The library's menus: its settings and folders, narrowing and ordering it, and one score's details."""

from collections import Counter
from pathlib import Path

from ...library.catalogue import Catalogue, Entry, Part, Problem
from ...library.titles import folded
from ...wording import counted, dotted, without_folders
from .. import commands
from ..commands import Describe, OpenEntry, Show, ShowScores, Tag, Toggle, Topic
from ..session import Session
from ..snapshot import Button, Menu, Panel, Picture, Prompt, Row

ORDERS = {"used": "Last played", "title": "Title", "composer": "Composer", "added": "Newest"}


def library_menu(session: Session, show: Show, chosen: ShowScores) -> Panel | None:
    """`chosen` is how the screen's list is narrowed."""
    catalogue = session.library.catalogue
    match show.topic:
        case Topic.SETTINGS:
            return _settings(session)
        case Topic.FOLDERS:
            return _folders(catalogue)
        case Topic.PROBLEMS:
            rows = tuple(map(_problem_row, catalogue.problems)) or (Row("Every file could be opened."),)
            return Menu("Files that were passed over", rows)
        case Topic.FILTER:
            return _filter(catalogue, chosen)
        case Topic.ORDER:
            order = session.settings.order
            rows = (Row(label, commands.Set("order", name), chosen=name == order) for name, label in ORDERS.items())
            return Menu("Order by", tuple(rows), once=True)
    entry = catalogue.entry(show.subject)
    return _score_menu(catalogue, entry, show.topic) if entry else None


def picture_of(entry: Entry, part: Part | None = None) -> Picture:
    """Its cover, or the page on which the part is."""
    return Picture(entry.key, part.place.page if part else 0, stage="read" if entry.read else "")


def _settings(session: Session) -> Menu:
    settings = session.settings
    catalogue = session.library.catalogue
    rows = (
        Row(
            "Find scores by playing",
            Toggle("find_by_playing"),
            icon="ear",
            detail="Play a few bars of anything in the library, and its page opens.",
            on=settings.find_by_playing,
        ),
        keeping_row(session),
        Row("Night", Toggle("night"), icon="moon", on=settings.night),
        Row("Folders", Show(Topic.FOLDERS), str(len(catalogue.folders)), "folder"),
        Row("Keyboard, microphone and pedals", Show(Topic.INPUT), icon="piano"),
        Row("View", Show(Topic.VIEW), icon="eye"),
        Row("Keys", Show(Topic.HELP), icon="keyboard"),
        Row("Watch the demo", commands.PlayDemo(), icon="play"),
    )
    return Menu("Settings", rows)


def keeping_row(session: Session) -> Row:
    detail = "As notes, never as sound, and on this computer only."
    label = "Keep every sitting as a take"
    return Row(label, Toggle("keep_takes"), icon="audio-lines", detail=detail, on=session.settings.keep_takes)


def _folders(catalogue: Catalogue) -> Menu:
    rows = [
        Row(
            folder.name,
            icon="folder",
            detail=_whereabouts(folder),
            buttons=(Button("Remove from the library", commands.RemoveFolder(str(folder)), "x"),),
        )
        for folder in catalogue.folders
    ]
    rows.append(Row("", detail="Scores that are put in these folders appear by themselves. No file is ever changed."))
    add = Button("Add a folder", Show(Topic.FOLDER), "folder-plus", main=True)
    return Menu("Folders", tuple(rows), Show(Topic.SETTINGS), (add,))


def _whereabouts(path: Path) -> str:
    return f"In {path.parent.name}" if path.parent.name else ""


def _problem_row(problem: Problem) -> Row:
    path = Path(problem.paths[0])
    return Row(
        path.name,
        value=_whereabouts(path),
        icon="file-x",
        detail=without_folders(problem.message, problem.paths).replace(f"{path.name} is", "It is", 1),
    )


def _filter(catalogue: Catalogue, chosen: ShowScores) -> Menu:
    def row(label: str, command: ShowScores, count: int) -> Row:
        return Row(label, command, str(count), chosen=command == chosen)

    rows = [row("All scores", ShowScores(), len(catalogue.entries))]
    if tags := Counter(tag for entry in catalogue.entries for tag in entry.tags):
        rows += [Row("Tags", heading=True), *(row(tag, ShowScores(tag), tags[tag]) for tag in catalogue.tags)]
    if composers := Counter(entry.composer for entry in catalogue.entries if entry.composer):
        rows.append(Row("Composers", heading=True))
        rows += [row(name, ShowScores(composer=name), composers[name]) for name in sorted(composers, key=by_surname)]
    return Menu("Show", tuple(rows))


def by_surname(composer: str) -> tuple[str, str]:
    """For "J. S. Bach", "Bach, Johann Sebastian" and "Bach (1685-1750)" alike."""
    surname = composer.partition(",")[0].partition("(")[0].split()[-1:]
    return folded("".join(surname)), folded(composer)


def _score_menu(catalogue: Catalogue, entry: Entry, topic: Topic) -> Panel | None:
    details = Show(Topic.SCORE, entry.key)
    hint = "Leave it empty for the file's own"
    match topic:
        case Topic.SCORE:
            return _details(catalogue, entry)
        case Topic.TITLE:
            return Prompt("Title", Describe(entry.key), "title", entry.title, hint, back=details)
        case Topic.COMPOSER:
            return Prompt("Composer", Describe(entry.key), "composer", entry.composer, hint, back=details)
        case Topic.TAGS:
            rows = (
                Row(tag, Tag(entry.key, tag, tag not in entry.tags), on=tag in entry.tags) for tag in catalogue.tags
            )
            new = Button("New tag", Show(Topic.NEW_TAG, entry.key), "plus", main=True)
            return Menu(
                "Tags", tuple(rows) or (Row("Tags gather scores, by style, pupil or occasion."),), details, (new,)
            )
        case Topic.NEW_TAG:
            return Prompt("New tag", Tag(entry.key), "tag", back=Show(Topic.TAGS, entry.key))
        case Topic.REMOVE_SCORE:
            rows = (Row(entry.title, detail="Its file, marks and takes stay. Open the file to have it back."),)
            remove = Button("Remove", commands.RemoveScore(entry.key), "x", warning=True)
            return Menu("Remove from the library?", rows, details, (Button("Keep it", details), remove))
    return None


def _details(catalogue: Catalogue, entry: Entry) -> Menu:
    def row(label: str, topic: Topic, value: str, icon: str) -> Row:
        return Row(label, Show(topic, entry.key), value, icon)

    setlists = [
        setlist.name
        for setlist in catalogue.setlists
        if any(catalogue.entry(item.key) == entry for item in setlist.items)
    ]
    path = Path(entry.paths[0])
    pages = counted(entry.pages, "page") if entry.pages else ""  # a locked file does not say
    rows = [
        Row(path.name, detail=dotted(pages, _whereabouts(path)), cover=picture_of(entry)),
        row("Title", Topic.TITLE, entry.title, "pencil"),
        row("Composer", Topic.COMPOSER, entry.composer or "Add", "user"),
        row("Tags", Topic.TAGS, ", ".join(entry.tags) or "Add", "tag"),
        row("Setlists", Topic.SETLISTS_OF, ", ".join(setlists) or "Add", "list-music"),
    ]
    if len(entry.pieces) > 1:
        rows.append(row("Pieces", Topic.PIECES, str(len(entry.pieces)), "list"))
    if problem := "Its file is missing. Is its drive plugged in?" if not entry.available else entry.problem:
        rows.append(Row(without_folders(problem, entry.paths), icon="triangle-alert"))
    if entry.copies:
        rows += [Row("Other files of this music", heading=True), *map(_copy_row, entry.copies)]
    remove = Button("Remove", Show(Topic.REMOVE_SCORE, entry.key), "x")
    return Menu(
        entry.title, tuple(rows), buttons=(remove, Button("Open", OpenEntry(entry.key), "book-open", main=True))
    )


def _copy_row(paths: tuple[str, ...]) -> Row:
    path = Path(paths[0])
    return Row(path.name, commands.Open(paths), _whereabouts(path), "file-music")
