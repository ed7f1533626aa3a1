"""What another device may do and see: the library and the stand, and nothing else of the computer.

Whatever is not listed here is refused, so a new command reaches devices only once it has been thought about.
"""

import re
from functools import lru_cache
from typing import TypeVar

from . import commands
from .commands import Command, Show, Topic
from .instrument.pedals import PEDALS
from .pencil import commands as pencil
from .pencil.bar import EXPORT
from .review.commands import DownloadReview, ReviewCommand
from .snapshot import Button, LibrarySnapshot, Menu, Row, SceneSnapshot, ScoreSnapshot, Shelf, Snapshot

ALLOWED = (
    *(commands.Choose, commands.Answer, commands.Cancel),
    *(commands.ShowButtons, commands.ToggleFullScreen, commands.Zoom, commands.Upload, commands.PageFailed),
    *(commands.ShowLibrary, commands.GoBack, commands.OpenEntry),
    *(commands.ShowScores, commands.ShowSetlists, commands.Search),
    *(commands.RemoveScore, commands.Describe, commands.Tag),
    *(commands.NewSetlist, commands.RenameSetlist, commands.DeleteSetlist, commands.FillSetlist),
    *(commands.ToggleItem, commands.MoveItem, commands.RemoveItem, commands.PlaySetlist),
    *(commands.Turn, commands.PointAt, commands.StepBar, commands.ToggleFreeze),
    *(commands.GoToPage, commands.GoToPageNumber, commands.GoToBar, commands.GoToEnd),
    *(commands.GoToItem, commands.GoToPiece),
    *(commands.ToggleBookmark, commands.NameBookmark, commands.NumberBar, commands.RemoveMark),
    *(commands.ToggleLoop, commands.ResumeLoop, commands.ToggleRepeats, commands.ToggleHold),
    *(commands.AddJump, commands.RemoveJump, commands.PickBar, commands.StopPicking),
    *(commands.KeepTake, commands.StartTake, commands.DeleteTake, commands.DeleteTakes, commands.ReviewTake),
    ReviewCommand,
    *(pencil.TakePencil, pencil.PutPencilAway, pencil.TogglePencil, pencil.HoldStill, pencil.Write),
    *(pencil.RefuseWrite, pencil.Undo, pencil.Redo, pencil.ErasePage, pencil.DownloadMarks),
)
TOPICS = {
    *(Topic.VIEW, Topic.INPUT, Topic.TEACH, Topic.SETTINGS, Topic.FILTER, Topic.ORDER),
    *(Topic.SCORE, Topic.TITLE, Topic.COMPOSER, Topic.TAGS, Topic.NEW_TAG, Topic.PIECES, Topic.REMOVE_SCORE),
    *(Topic.SETLISTS_OF, Topic.NEW_SETLIST, Topic.SETLIST, Topic.RENAME_SETLIST, Topic.DELETE_SETLIST),
    *(Topic.CONTENTS, Topic.PAGES, Topic.GO_TO_PAGE, Topic.GO_TO_BAR),
    *(Topic.MARKS, Topic.PENCIL, Topic.NAME_BOOKMARK, Topic.NUMBER_BAR, Topic.TAKES, Topic.DELETE_TAKE),
    *(Topic.REVIEW, Topic.REVIEW_BAR, Topic.RECURRING, Topic.WRONG_NOTE, Topic.PROGRESS, Topic.LISTEN_THROUGH),
}
SETTINGS = {
    *("layout", "zoom", "crop", "night", "cursor", "lead", "order"),
    *("transposition", "listen_through", "keep_takes", "find_by_playing", *PEDALS),
}
# From where a path begins to its last separator in the text. A folder's name may hold anything, spaces included.
FOLDERS = re.compile(r"""(?<![^\s'"(])(?:[A-Za-z]:|~|\.\.?)?[/\\](?=\S)(?:.*[/\\])?""")
UPLOAD = Button("Add a PDF", commands.Upload(), "plus", main=True)
DOWNLOAD = Button("Export", DownloadReview(), "file-down")
WELCOME = "Add a PDF from this device, or a whole folder on the computer. Then play a few bars, and its page opens."

Scene = TypeVar("Scene", bound=SceneSnapshot)


def allowed(command: Command) -> bool:
    match command:
        case Show(topic=topic):
            return topic in TOPICS
        case commands.Set(name=name) | commands.Toggle(name=name):
            return name in SETTINGS
    return isinstance(command, ALLOWED)


def for_device(snapshot: Snapshot) -> Snapshot:
    """Without what a device may not press, and without the computer's folders. Any thread may call it."""
    panel = _menu(snapshot.panel) if isinstance(snapshot.panel, Menu) else snapshot.panel
    return snapshot._replace(scene=_scene(snapshot.scene), panel=panel)


def without_paths(text: str) -> str:
    return FOLDERS.sub("", text)


def _scene(scene: Scene) -> Scene:
    status = scene.status._replace(text=without_paths(scene.status.text))
    scene = scene._replace(status=status, buttons=_buttons(scene.buttons))
    if isinstance(scene, LibrarySnapshot):
        return scene._replace(shelf=_shelf(scene.shelf), notice=without_paths(scene.notice))
    if isinstance(scene, ScoreSnapshot) and scene.pencil and scene.pencil.notice:
        return scene._replace(pencil=scene.pencil._replace(notice=without_paths(scene.pencil.notice)))
    return scene


def _shelf(shelf: Shelf) -> Shelf:
    empty = shelf.empty
    if empty:
        buttons = _buttons(empty.buttons)
        empty = empty._replace(buttons=buttons, text=WELCOME if UPLOAD in buttons else empty.text)
    return shelf._replace(buttons=_buttons(shelf.buttons), empty=empty)


@lru_cache(32)
def _buttons(buttons: tuple[Button, ...]) -> tuple[Button, ...]:
    """In place of the computer's folders, a device has its own files."""
    own = {Show(Topic.FOLDER): UPLOAD, commands.ExportReview(): DOWNLOAD}
    offered = (own.get(button.command, button) for button in buttons)
    return tuple(button for button in offered if allowed(button.command))


def _menu(menu: Menu) -> Menu:
    offered = (row._replace(command=pencil.DownloadMarks()) if row == EXPORT else row for row in menu.rows)
    rows = [_row(row) for row in offered if row.command is None or allowed(row.command)]
    following = [*rows[1:], None]
    headed = (row for row, after in zip(rows, following) if not row.heading or (after and not after.heading))
    return menu._replace(rows=tuple(headed), buttons=_buttons(menu.buttons))


def _row(row: Row) -> Row:
    """The way to Input promises no microphone. A row that is only read may tell of an error."""
    if row.command == Show(Topic.INPUT):
        row = row._replace(label="Keyboard and pedals")
    if row.command is None:
        row = row._replace(label=without_paths(row.label), detail=without_paths(row.detail))
    return row._replace(buttons=_buttons(row.buttons))
