"""A score on the stand, with its marks and takes."""

from collections.abc import Sequence

from ....models.performance import Note
from ....offline.scores.omissions import omissions
from ....offline.scores.pages.document import Document
from ...library.marks import Mark, MarkKind, place_of
from ...wording import pages_named
from .. import commands
from ..commands import Command, Show, Topic
from ..menus.contents import contents_menu
from ..menus.marks import marks_menu
from ..menus.takes import takes_menu
from ..score.bars import bars_named, neighbouring_bar
from ..score.loader import ScoreLoader
from ..score.pages import Pages
from ..score.picking import Picking
from ..session import ScreenState, Session
from ..snapshot import Button, Music, Panel, Sign
from .playing import PlayingScene, tools

SIGNS: dict[str, tuple[tuple[str, bool], ...]] = {  # for each end of a mark: its label, and whether it stands after
    MarkKind.LOOP: (("loop", False), ("loop end", True)),
    MarkKind.JUMP: (("jump from", True), ("jump to", False)),
}
BUTTONS = tools(
    Button("Contents", Show(Topic.CONTENTS), "list"),
    Button("Marks", Show(Topic.MARKS), "bookmark"),
    Button("Takes", Show(Topic.TAKES), "audio-lines"),
)


class ScoreScene(PlayingScene):
    """The notes that were `played_since` a time were from this score, and belong in its take."""

    def __init__(self, session: Session, loader: ScoreLoader, played_since: float | None = None) -> None:
        super().__init__(session, BUTTONS)
        self.score = loader.score
        self._loader = loader
        self._picking: Picking | None = None
        self._omissions_told = False
        session.play_from(self.score.key, played_since)

    @property
    def title(self) -> str:
        return f"{self.score.title} – leafturn"

    @property
    def document(self) -> Document:
        return self.score.document

    @property
    def pages(self) -> Pages:
        return self.score.pages

    @property
    def may_be_replaced(self) -> bool:
        return self._listening and not self._written_on

    def follow_from(self, column: int, notes: Sequence[Note]) -> None:
        """Catch up with playing that began at this column before the score was open."""
        self.stand.move_to(column)
        for note in notes:
            self.stand.hear(note, self._session.now)

    def tick(self) -> None:
        if not self._written_on and self._loader.tick():  # another program has saved the file
            self._picking = None
            self._omissions_told = False
            self._page_failure = ""
        if self.score.ready and not self._omissions_told:
            self._omissions_told = True
            if left_out := omissions(self.document, self.score.sheet):
                self._session.say(left_out)
        super().tick()

    def cancel(self, screen: ScreenState) -> bool:
        was_picking = self._picking is not None
        self._stop_picking()
        return was_picking

    def menu(self, screen: ScreenState, show: Show) -> Panel | None:
        score = self.score
        return (
            contents_menu(score, screen.name, show)
            or marks_menu(score, screen.name, show)
            or takes_menu(self._session, score, show)
        )

    def close(self) -> None:
        self._loader.close()

    # Commands

    @property
    def _asking(self) -> str:
        return self._picking.question if self._picking else ""

    def _after_note(self, note: Note) -> None:
        position = self.stand.position
        if position.settled and self.score.far_from_loop(position.column):
            self._leave_loop()

    def _handle(self, screen: ScreenState, command: Command) -> None:
        score = self.score
        match command:
            case commands.GoToPageNumber(number=number):
                self._go_to_page(screen, number - 1)
            case commands.ToggleBookmark():
                self._toggle_bookmark(screen)
            case commands.NameBookmark(id=mark_id, name=name) if mark := self._mark(mark_id):
                score.rename_mark(mark, name)
            case commands.RemoveMark(id=mark_id) if mark := self._mark(mark_id):
                score.remove_mark(mark)
            case commands.KeepTake():
                self._keep_take()
            case commands.StartTake():
                self._session.instrument.recorder.discard()
            case commands.DeleteTake(take=name):
                screen.showing = Show(Topic.TAKES)
                score.takes.delete(name)
            case commands.DeleteTakes():
                screen.showing = Show(Topic.TAKES)
                score.takes.delete_all()
            case _ if score.ready:
                self._handle_once_read(screen, command)
            case _:
                super()._handle(screen, command)

    def _handle_once_read(self, screen: ScreenState, command: Command) -> None:
        score = self.score
        picking = self._picking
        match command:
            case commands.GoToPiece(piece=piece) if 0 <= piece < len(score.sheet.pieces):
                column = int(score.sheet.pieces["column"][piece])
                self._go_to_page(screen, place_of(score.sheet, column).page)
                if score.allows(column) and not picking:
                    self._point_at(column)
            case commands.StepBar(direction=direction) if picking:
                picking.cursor = neighbouring_bar(score.sheet, picking.cursor, direction)
                picking.wandered = True
                self.stand.bring_into_view(picking.cursor)
            case commands.PickBar() if picking:
                self._pick(picking, picking.cursor)
            case commands.StopPicking():
                self._stop_picking()
            case commands.NumberBar(number=number):
                score.set_bar_number(self.stand.position.column, number)
            case commands.ToggleLoop():
                if not (score.loop and self._remove_mark_of(MarkKind.LOOP)):
                    self._start_picking(screen, MarkKind.LOOP)
            case commands.ResumeLoop():
                screen.close_panel()
                score.resume_loop()
            case commands.ToggleRepeats():
                score.toggle_repeats()
            case commands.ToggleHold():
                if not self._remove_mark_of(MarkKind.HOLD):
                    score.add_mark(MarkKind.HOLD, place_of(score.sheet, self.stand.position.column))
            case commands.AddJump():
                self._start_picking(screen, MarkKind.JUMP)
            case commands.RemoveJump(source=source, target=target):
                if (source, target) in score.sheet.jumps[["source", "target"]].tolist():  # a screen may lag
                    score.add_mark(MarkKind.NO_JUMP, place_of(score.sheet, source), place_of(score.sheet, target))
            case _:
                super()._handle(screen, command)

    def _turn(self, screen: str | None, direction: int) -> None:
        super()._turn(screen, direction)
        self._keep_picking_on(screen)

    def _go_to_page(self, screen: ScreenState, page: int) -> None:
        super()._go_to_page(screen, page)
        self._keep_picking_on(screen.name)

    def _point_at(self, column: int) -> None:
        if self._picking:
            self._pick(self._picking, column)
        elif not self.score.allows(column):
            self._session.say("Following is held to one piece. Let go of it in Marks")
        else:
            if self.score.far_from_loop(column):
                self._leave_loop()
            self.stand.move_to(column)

    def _leave_loop(self) -> None:
        self.score.leave_loop()
        self._session.say("You have left the loop, so it is off. Marks has the way back")

    def _mark(self, mark_id: int) -> Mark | None:
        return next((mark for mark in self.score.marks if mark.id == mark_id), None)

    def _toggle_bookmark(self, screen: ScreenState) -> None:
        place = self.score.place(screen.name)
        if bookmark := self.score.bookmarks().get(place.page):
            self.score.remove_mark(bookmark)
        else:
            self.score.add_mark(MarkKind.BOOKMARK, place)

    def _remove_mark_of(self, kind: MarkKind) -> bool:
        """Whether there was one."""
        marks = self.score.marks_of(kind)
        if marks:
            self.score.remove_mark(marks[0])
        return bool(marks)

    def _start_picking(self, screen: ScreenState, kind: MarkKind) -> None:
        screen.close_panel()
        self._picking = Picking(kind, self.stand.position.column)

    def _keep_picking_on(self, screen: str | None) -> None:
        """After a turn by hand."""
        if self._picking:
            self._picking.wandered = True
            column = self.pages.first_column(screen)
            if column is not None:
                self._picking.cursor = column

    def _stop_picking(self) -> None:
        if self._picking and self._picking.wandered:
            self.stand.bring_into_view(self.stand.position.column)
        self._picking = None

    def _pick(self, picking: Picking, column: int) -> None:
        picking.picked.append(column)
        picking.cursor = column
        if picking.done:
            self._stop_picking()
            places = picking.places(self.score.sheet)
            if picking.kind == MarkKind.LOOP:
                self.score.set_loop(*places)
            else:
                self.score.add_mark(picking.kind, *places)

    def _keep_take(self) -> None:
        recorder = self._session.instrument.recorder
        if recorder.notes:
            recorder.keep()
            self._session.say("The take is kept")
        else:
            self._session.say("Nothing has been played since the last take")

    # The snapshot

    def _cursor_column(self) -> int | None:
        return self._picking.cursor if self._picking else super()._cursor_column()

    def _marking(self) -> tuple:
        score = self.score
        return tuple(self._picking.picked) if self._picking else (), score.marks, score.marked_columns, score.loop

    def _marked(self, screen: ScreenState, music: Music) -> Music:
        loop = self.pages.passage_boxes(music, self.score.loop) if self.score.loop else ()
        return music._replace(signs=self._signs(music), loop=tuple(loop))

    def _signs(self, music: Music) -> tuple[Sign, ...]:
        ends = [
            (column, label, after)
            for mark, columns in self.score.marked_columns.items()
            for column, (label, after) in zip(columns, SIGNS.get(mark.kind, ()))
        ]
        if self._picking:
            ends += [(column, "", False) for column in self._picking.picked]
        return tuple(
            Sign(box, label, after) for column, label, after in ends for box in self.pages.column_boxes(music, column)
        )

    def _playing_title(self, screen: ScreenState) -> str:
        return self.score.title

    def _page_label(self, screen: ScreenState) -> str:
        score = self.score
        label = f"{pages_named(self.pages.shown(screen.name))} / {len(score.document)}"
        bookmarks = score.bookmarks()
        return f"★ {label}" if bookmarks and score.place(screen.name).page in bookmarks else label

    def _failure(self) -> str:
        return self._loader.reading.failure

    def _progress(self) -> str:
        return "" if self.score.ready else self._loader.reading.progress

    def _remarks(self, state: str) -> tuple[list[str], bool]:
        score = self.score
        parts = [state + (" in one piece" if score.within else "")]
        if score.loop:
            parts.append(f"Loop: {bars_named(score.sheet, score.loop)}")
        if score.no_repeats:
            parts.append("No repeats")
        return parts, score.loop is not None
