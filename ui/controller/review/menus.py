"""A review's menus."""

from collections.abc import Mapping, Sequence
from math import isnan
from typing import NamedTuple

import numpy as np

from ....offline.exports.review.report import Item
from ....offline.reviews.passages import Passage
from ....offline.reviews.pitches.spelling import played_name, printed_name
from ....offline.reviews.pitches.wrong_notes import Verdict, WrongNote, questions
from ....offline.reviews.progress import progress_of
from ....offline.reviews.review import Review
from ....offline.reviews.timing.tempo import beat_of
from ... import reporting
from ...library.marks import Mark
from ...wording import clock, counted, dotted
from ..commands import Cancel, Command, RemoveMark, Set, Show, Topic
from ..session import Session
from ..snapshot import Button, Menu, Picture, Row
from .commands import Listen, LookAt, LoopBars, SayPitch
from .history import History
from .listening import SPEAKERS, output_of

SUMMARY = Show(Topic.REVIEW)
TEMPO_CHART = "tempo"  # a Picture's stage. Its page is then the piece
PROGRESS_CHART = "progress"
NOTE_VIEW = (0.14, 0.04)  # of the page, on either side of a head in its picture


class Menus(NamedTuple):
    session: Session
    title: str
    edition: str  # differs whenever the review does
    review: Review
    history: History
    confirmed: Mapping[int, Mark]  # by head

    def of(self, show: Show) -> Menu | None:
        numbers = [int(word) for word in show.subject.split() if word.isdecimal()]
        match show.topic, numbers:
            case Topic.REVIEW, _:
                return self._summary()
            case Topic.REVIEW_BAR, [bar] if bar < len(self.review.sheet.bars):
                return self._bar(bar)
            case Topic.RECURRING, _:
                return self._recurring()
            case Topic.WRONG_NOTE, [head, pitch] if notes := asked_with(self.review, head, pitch):
                return self._wrong_note(notes)
            case Topic.PROGRESS, _:
                return self._progress()
            case Topic.LISTEN_THROUGH, _:
                return self._outputs()
        return None

    def _summary(self) -> Menu:
        review = self.review
        rows = [_row(reporting.overview(review)), Row("What to practise", heading=True)]
        rows += [self._passage(number, passage) for number, passage in enumerate(review.passages, 1)]
        if not review.passages:
            rows.append(Row(reporting.NOTHING_TO_PRACTISE))
        if asked := questions(review.sheet, review.wrong):
            label = "The same wrong note every time"
            rows.append(Row(label, Show(Topic.RECURRING), counted(len(asked), "place"), "circle-dashed"))
        rows.append(Row("Tempo", heading=True))
        for effort in sorted(review.efforts):
            rows.append(_row(reporting.tempo_item(review.sheet, effort)))
            if not isnan(effort.tempo):
                rows.append(Row("Tempo by bar", picture=Picture(self.edition, effort.piece, stage=TEMPO_CHART)))
        key = reporting.key_of(review)
        rows += [self._output_row(), Row(key.heading, heading=True), *map(_row, key.items)]
        buttons = (Button("Progress", Show(Topic.PROGRESS), "trending-up"), Button("Pages", Cancel(), main=True))
        return Menu(self.title, tuple(rows), buttons=buttons)

    def _passage(self, number: int, passage: Passage) -> Row:
        first, last = passage.bars[0], passage.bars[-1]
        label, detail = reporting.passage_item(self.review, passage)
        passes = self.review.passes
        listen = Button("Listen", Listen(float(passes["time"][np.isin(passes["bar"], passage.bars)][0])), "play")
        buttons = (listen, Button("Show", LookAt(first), "eye"))
        return Row(label, LoopBars(first, last), "Loop", detail=detail, number=number, buttons=buttons)

    def _bar(self, bar: int) -> Menu:
        review = self.review
        sheet = review.sheet
        bar_of = sheet.columns["bar"][sheet.heads["column"]]
        rows = [self._note_row([note]) for note in review.wrong if bar_of[note.head] == bar]
        for head, mark in self.confirmed.items():
            if bar_of[head] == bar:
                label = f"You said that the page has {printed_name(sheet.heads[head])}"
                rows.append(Row(label, RemoveMark(mark.id), "Undo", "check"))
        passes = review.passes[review.passes["bar"] == bar]
        rows.append(Row("Listen from here" if len(passes) else "This bar was not played", heading=True))
        for _, time, tempo in passes.tolist():
            speed = "" if isnan(tempo) else reporting.tempo_named(tempo, beat_of(sheet, bar))
            rows.append(Row(f"At {clock(time)}", Listen(time), speed, "play"))
        if len(passes):
            rows.append(self._output_row())
        last = bar + (sheet.bars["piece"][bar : bar + 2] == sheet.bars["piece"][bar]).sum() - 1
        loop = Button("Loop it with the next", LoopBars(bar, int(last)), "repeat")
        return Menu(reporting.bars_named(sheet, [bar]), tuple(rows), buttons=(loop,))

    def _note_row(self, notes: Sequence[WrongNote], item: Item | None = None) -> Row:
        note = notes[0]
        icon = "circle-dashed" if note.verdict == Verdict.RECURRING else "circle"
        command = Show(Topic.WRONG_NOTE, f"{note.head} {note.pitch}")
        return _row(item or reporting.note_item(self.review.sheet, notes), command)._replace(icon=icon)

    def _recurring(self) -> Menu:
        sheet = self.review.sheet
        asked = questions(sheet, self.review.wrong)
        rows = [Row("", detail=f"{reporting.ASKING} Which was it?" if asked else "There is nothing more to ask.")]
        rows += [self._note_row(notes, reporting.question_item(sheet, notes)) for notes in asked]
        return Menu("The same every time", tuple(rows), SUMMARY)

    def _wrong_note(self, notes: Sequence[WrongNote]) -> Menu:
        sheet = self.review.sheet
        note = notes[0]
        head = sheet.heads[note.head]
        played, printed = played_name(head, note.pitch), printed_name(head)
        item = reporting.question_item(sheet, notes)
        centre = np.array([head["x"], head["y"]], float).clip(NOTE_VIEW, 1 - np.array(NOTE_VIEW))
        left, top, right, bottom = np.append(centre - NOTE_VIEW, centre + NOTE_VIEW).tolist()
        picture = Picture(self.edition, int(sheet.point(int(head["column"]))["page"]), (left, top, right, bottom))
        misread = "I was right. From now on it counts so, in following too."
        rows = (
            Row(item.label, picture=picture),
            Row("", detail=dotted(f"You played {played}", item.detail)),
            Row(f"The page has {printed}", SayPitch(note.head, note.pitch, False), detail="I played it wrongly."),
            Row(f"The page has {played}", SayPitch(note.head, note.pitch, True), detail=misread),
        )
        return Menu(item.label, rows, after_answer(self.review, note))

    def _progress(self) -> Menu:
        history = self.history
        if not history.complete:
            doing = f"Going through {counted(len(history.takes), 'take')}: {len(history.sittings)} so far…"
            return Menu("Progress", (Row(doing),), SUMMARY)
        rows = []
        for piece, weeks in progress_of(history.sittings, self.review).items():
            if name := reporting.piece_named(self.review.sheet, piece):
                rows.append(Row(name, heading=True))
            if len(weeks) > 1:
                rows.append(Row("Progress by week", picture=Picture(self.edition, piece, stage=PROGRESS_CHART)))
            rows += [_row(reporting.week_item(week)) for week in reversed(weeks)]
        return Menu("Progress", tuple(rows) or (Row("This piece was not played in the latest weeks."),), SUMMARY)

    def _output_row(self) -> Row:
        return Row("Listen through", Show(Topic.LISTEN_THROUGH), output_named(output_of(self.session)), "volume-2")

    def _outputs(self) -> Menu:
        chosen = output_of(self.session)
        outputs = [SPEAKERS, *self.session.host.midi_outputs()]
        rows = (Row(output_named(name), Set("listen_through", name), chosen=name == chosen) for name in outputs)
        return Menu("Listen through", tuple(rows), SUMMARY)


def asked_with(review: Review, head: int, pitch: int) -> list[WrongNote]:
    """A wrong note, and then any others that the same answer does for. Nothing, if it is wrong no longer."""
    own = [note for note in review.wrong if (note.head, note.pitch) == (head, pitch)]
    others = [note for notes in questions(review.sheet, review.wrong) if set(own) & set(notes) for note in notes]
    return list(dict.fromkeys(own + others))


def after_answer(review: Review, note: WrongNote) -> Show:
    if note.verdict == Verdict.RECURRING:
        return Show(Topic.RECURRING)
    return Show(Topic.REVIEW_BAR, str(review.sheet.columns["bar"][review.sheet.heads["column"][note.head]]))


def output_named(output: str) -> str:
    return output or "The computer's speakers"


def _row(item: Item, command: Command | None = None) -> Row:
    return Row(item.label, command, detail=item.detail)
