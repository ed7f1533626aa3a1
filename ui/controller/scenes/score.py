"""A score on the stand: following, turning, pointing and marking."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ....follower.position import Position, State
from ....models.performance import Note
from ....offline.scores.pages.document import Document
from ...library.marks import MarkKind, place_of
from ...wording import out_of_tune
from .. import commands
from ..commands import BACK, FORWARD, Command, Show, Topic, Turn
from ..menus.score import score_menu
from ..score.bars import bar_at, bars_named, neighbouring_bar
from ..score.open_score import OpenScore
from ..score.picking import Picking
from ..session import ScreenState, Session
from ..snapshot import Button, Cursor, Music, Panel, ScoreSnapshot, Sign, Status
from .scene import Scene

BUTTON_SECONDS = 4.0  # for which the buttons stay after the pointer moved
MARGIN = 0.25  # of the screen's width on either side, where a tap beside the music turns
STATES = {State.LISTENING: "Ready", State.FOLLOWING: "Following", State.UNSURE: "Looking for the place"}
SIGNS: dict[str, tuple[tuple[str, bool], ...]] = {  # for each end of a mark: its label, and whether it stands after
    MarkKind.LOOP: (("loop", False), ("loop end", True)),
    MarkKind.JUMP: (("jump from", True), ("jump to", False)),
}


def _buttons(*, frozen: bool) -> tuple[Button, ...]:
    return (
        Button("‹", Turn(BACK)),
        Button("Scores", commands.ShowStart()),
        Button("Contents", Show(Topic.CONTENTS)),
        Button("Marks", Show(Topic.MARKS)),
        Button("View", Show(Topic.VIEW)),
        Button("Input", Show(Topic.INPUT)),
        Button("Takes", Show(Topic.TAKES)),
        Button("Freeze", commands.ToggleFreeze(), on=frozen),
        Button("Help", Show(Topic.HELP)),
        Button("›", Turn(FORWARD)),
    )


BUTTONS = {frozen: _buttons(frozen=frozen) for frozen in (False, True)}


class LaidOut(NamedTuple):
    inputs: tuple
    music: Music
    page_label: str


class ScoreScene(Scene):
    def __init__(self, session: Session, document: Document, paths: Sequence[Path]) -> None:
        self._session = session
        self.score = OpenScore(session, document, paths)
        self._show_document()
        self._frozen = False
        self._picking: Picking | None = None
        self._page_failure = ""
        self._laid_out: dict[str, LaidOut] = {}
        session.trace(self.score.stand)

    @property
    def position(self) -> Position | None:
        return self.score.stand.position if self.score.ready else None

    def hear(self, note: Note) -> None:
        if not self._frozen and not self._picking:
            stand = self.score.stand
            stand.hear(note, self._session.now)
            if stand.position.settled and self.score.far_from_loop(stand.position.column):
                self._leave_loop()
            self.score.pages.fit_to_reading()
            self._session.trace(stand)

    def tick(self) -> None:
        session = self._session
        score = self.score
        if score.tick():
            self._picking = None
            self._page_failure = ""
        self._show_document()
        if score.ready:
            session.instrument.start_replay(session.now)
        if not self._frozen and not self._picking:
            score.stand.wait(session.now)
        score.pages.fit_to_reading()
        session.trace(score.stand)

    def handle(self, screen: ScreenState, command: Command) -> None:
        score = self.score
        match command:
            case Turn() | commands.ToggleFreeze():
                self.pedal(screen.name, command)
            case commands.GoToPage(page=page):
                self._go_to_page(screen, page)
            case commands.GoToEnd():
                self._go_to_page(screen, len(score.document) - 1)
            case commands.PointAt():
                self._point_at(screen, command)
            case commands.ToggleBookmark():
                self._toggle_bookmark(screen)
            case commands.RemoveMark(id=mark_id):
                for mark in score.marks:
                    if mark.id == mark_id:
                        score.remove_mark(mark)
            case commands.KeepTake():
                self._keep_take()
            case commands.StartTake():
                score.discard_take()
            case commands.DeleteTake(take=name):
                screen.showing = Show(Topic.TAKES)
                score.delete_take(name)
            case commands.PageFailed(message=message):
                self._page_failure = message
            case _ if score.ready:
                self._handle_once_read(screen, command)
        score.pages.fit_to_reading()

    def pedal(self, screen: str | None, command: Command) -> None:
        if isinstance(command, Turn):
            self.score.stand.turn(command.direction, self._session.now, screen, browsing=self._picking is not None)
            self._keep_picking_on(screen)
        elif isinstance(command, commands.ToggleFreeze):
            self._frozen = not self._frozen

    def cancel(self) -> bool:
        was_picking = self._picking is not None
        self._stop_picking()
        return was_picking

    def menu(self, screen: ScreenState, show: Show) -> Panel | None:
        return score_menu(self.score, screen.name, show, self._session.instrument.recorder.notes)

    def fit_screens(self) -> None:
        self.score.pages.fit_screens()
        self._laid_out.clear()

    def width_filled(self, screen: ScreenState) -> float:
        return self.score.pages.width_filled(screen)

    def close(self) -> None:
        self.score.close()

    def snapshot(self, screen: ScreenState) -> ScoreSnapshot:
        laid_out = self._lay_out(screen)
        text, warning = self._status()
        following = self.score.stand.position.state == State.FOLLOWING
        return ScoreSnapshot(
            music=laid_out.music,
            status=Status(text, warning, lit=following, level=self._session.instrument.level),
            page_label=laid_out.page_label,
            buttons=BUTTONS[self._frozen],
            buttons_shown=self._buttons_shown(screen),
        )

    def _show_document(self) -> None:
        """Both may change while the score is open."""
        self.document = self.score.document
        self.title = f"{self.score.title} – leafturn"

    # Commands

    def _handle_once_read(self, screen: ScreenState, command: Command) -> None:
        score = self.score
        match command:
            case commands.GoToPiece(piece=piece):
                column = int(score.sheet.pieces["column"][piece])
                self._go_to_page(screen, place_of(score.sheet, column).page)
                if score.allows(column) and not self._picking:
                    self._move_to(column)
            case commands.StepBar(direction=direction):
                self._step_bar(direction)
            case commands.PickBar() if self._picking:
                self._pick(self._picking, self._picking.cursor)
            case commands.StopPicking():
                self.cancel()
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
                    score.add_mark(MarkKind.HOLD, place_of(score.sheet, score.stand.position.column))
            case commands.AddJump():
                self._start_picking(screen, MarkKind.JUMP)
            case commands.RemoveJump(source=source, target=target):
                score.add_mark(MarkKind.NO_JUMP, place_of(score.sheet, source), place_of(score.sheet, target))

    def _go_to_page(self, screen: ScreenState, page: int) -> None:
        screen.close_panel()
        self.score.pages.open_page(page, screen.name, browsing=self._picking is not None)
        self._keep_picking_on(screen.name)

    def _point_at(self, screen: ScreenState, point: commands.PointAt) -> None:
        bar = bar_at(self.score.sheet, point.place) if point.place else None
        if bar is None:
            if not MARGIN <= point.across <= 1 - MARGIN:
                self.pedal(screen.name, Turn(BACK if point.across < MARGIN else FORWARD))
        elif self._picking:
            self._pick(self._picking, bar)
        else:
            self._move_to(bar)

    def _step_bar(self, direction: int) -> None:
        score = self.score
        if self._picking:
            self._picking.cursor = neighbouring_bar(score.sheet, self._picking.cursor, direction)
            self._picking.wandered = True
            score.stand.bring_into_view(self._picking.cursor)
        else:
            self._move_to(neighbouring_bar(score.sheet, score.stand.position.column, direction))

    def _move_to(self, column: int) -> None:
        if not self.score.allows(column):
            self._session.say("Following is held to one piece. Let go of it in Marks")
            return
        if self.score.far_from_loop(column):
            self._leave_loop()
        self.score.stand.move_to(column)

    def _leave_loop(self) -> None:
        self.score.leave_loop()
        self._session.say("You have left the loop, so it is off. Marks has the way back")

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
        self._picking = Picking(kind, self.score.stand.position.column)

    def _keep_picking_on(self, screen: str | None) -> None:
        """After a turn by hand."""
        if self._picking:
            self._picking.wandered = True
            column = self.score.pages.first_column(screen)
            if column is not None:
                self._picking.cursor = column

    def _stop_picking(self) -> None:
        if self._picking and self._picking.wandered:
            self.score.stand.bring_into_view(self.score.stand.position.column)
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
        session = self._session
        if session.instrument.recorder.notes:
            self.score.keep_take()
            session.say("The take is kept")
        else:
            session.say("Nothing has been played since the last take")

    # The snapshot

    def _lay_out(self, screen: ScreenState) -> LaidOut:
        """An idle screen asks for the same again and again, so the last answer is kept with all that it came from."""
        score = self.score
        music = score.pages.music(screen)
        position = score.stand.position
        column = self._cursor_column()
        picked = tuple(self._picking.picked) if self._picking else ()
        inputs = (music, score.ready, position.column, position.state, column, picked, score.marks, score.loop)
        laid_out = self._laid_out.get(screen.name)
        if laid_out is None or laid_out.inputs != inputs:
            if score.ready:
                music = self._marked(music)._replace(cursor=self._cursor(music, column))
            laid_out = LaidOut(inputs, music, self._page_label(screen))
            self._laid_out[screen.name] = laid_out
        return laid_out

    def _cursor_column(self) -> int | None:
        """None while the cursor is hidden."""
        if self._picking:
            return self._picking.cursor
        return self.score.stand.position.column if self._session.settings.cursor and not self._frozen else None

    def _cursor(self, music: Music, column: int | None) -> Cursor | None:
        score = self.score
        boxes = [] if column is None else score.pages.column_boxes(music, column)
        if column is None or not boxes:
            return None
        return Cursor(boxes[0], int(score.sheet.point(column)["bar"]), score.stand.position.state, tuple(boxes[1:]))

    def _marked(self, music: Music) -> Music:
        loop = self.score.pages.passage_boxes(music, self.score.loop) if self.score.loop else ()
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
            Sign(box, label, after)
            for column, label, after in ends
            for box in self.score.pages.column_boxes(music, column)
        )

    def _page_label(self, screen: ScreenState) -> str:
        score = self.score
        shown = sorted({page + 1 for page in score.pages.shown(screen.name)})
        if len(shown) > 1 and shown[-1] - shown[0] == len(shown) - 1:
            label = f"{shown[0]}–{shown[-1]} / {len(score.document)}"
        else:
            label = f"{', '.join(map(str, shown))} / {len(score.document)}"
        bookmarks = score.bookmarks()
        return f"★ {label}" if bookmarks and score.place(screen.name).page in bookmarks else label

    def _buttons_shown(self, screen: ScreenState) -> bool:
        session = self._session
        lately_pointed = session.now < screen.pointed + BUTTON_SECONDS
        played_since = session.instrument.last_note >= screen.pointed
        return lately_pointed and not (played_since or self._picking or session.notice)

    def _status(self) -> tuple[str, bool]:
        """What is said under the music, and whether it is a warning."""
        session = self._session
        score = self.score
        source = session.instrument.source
        if self._picking:
            return self._picking.question, True
        if problem := session.notice or score.reading.failure or self._page_failure:
            return problem, True
        if not score.ready:
            return score.reading.progress, False
        if self._frozen:
            return "Frozen: pages turn only by hand", True
        if source.trouble:
            return source.status, True
        position = score.stand.position
        parts = [STATES[position.state] + (" in one piece" if score.within else "")]
        if score.loop:
            parts.append(f"Loop: {bars_named(score.sheet, score.loop)}")
        if score.no_repeats:
            parts.append("No repeats")
        if position.shift:
            parts.append(out_of_tune(position.shift))
        parts.append(source.status)
        if session.settings.transposition:
            parts.append(f"keyboard {session.settings.transposition:+}")
        return "  ·  ".join(filter(None, parts)), score.loop is not None
