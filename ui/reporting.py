"""A review in words, for the terminal, the exported PDF and the screens alike."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from math import isnan

from PIL import Image

from ..models.sheet import Sheet
from ..offline.exports.review.report import Item, Section
from ..offline.reviews.passages import Passage
from ..offline.reviews.pitches.spelling import played_name, printed_name
from ..offline.reviews.pitches.witnesses import is_stated
from ..offline.reviews.pitches.wrong_notes import Verdict, WrongNote, questions
from ..offline.reviews.progress import Week
from ..offline.reviews.review import Effort, Review
from ..offline.reviews.timing.course import Stop
from ..offline.reviews.timing.tempo import Beat
from ..offline.scores.omissions import listed
from .wording import counted

NO_METER = "No time signature was read, so this counts bars. Multiply it by the beats in a bar."
NO_TEMPO = "No bar was played through to the next, so there is no tempo."
NOTHING_TO_PRACTISE = "No passage stands out."
ASKING = "Either it was learnt wrongly, or the page was misread."
NOT_MISREAD = "Either it was learnt wrongly, or you learnt it from another edition."
BY_MICROPHONE = "A microphone mishears single notes, so only bars with several wrong ones are marked."
KEY = (
    Item("Red ring", "A wrong note, with the key that was played."),
    Item("Broken purple ring", "The same wrong note every time."),
    Item("Red band", "A stop; or a restart, where you broke off and went back."),
    Item("Yellow bars", "A passage to practise."),
    Item("Blue and orange bars", "Slower and faster than the bars round them."),
    Item("Over each bar", "Its number, its tempo, and how often you played it if that is more than usual."),
)
MICROPHONE_KEY = (Item("Pink bars", "Several wrong notes."), *KEY[2:])


def duration(seconds: float) -> str:
    hours, minutes = divmod(round(seconds / 60), 60)
    if hours:
        return f"{hours} h {minutes} min"
    return f"{minutes} min" if seconds >= 90 else f"{seconds:.0f} s"


def tempo_named(tempo: float, beat: Beat) -> str:
    return f"{tempo:.0f} {beat.name}s a minute"


def bars_named(sheet: Sheet, bars: Sequence[int]) -> str:
    """With their piece, on a page that has several: each counts its bars from 1."""
    first, last = sheet.bars[bars[0]], sheet.bars[bars[-1]]
    name = f"Bar {first['number']}" if first["number"] >= last["number"] else f"Bars {first['number']}–{last['number']}"
    page = sheet.strips["page"][first["strip"]]
    pieces_on_page = sheet.bars["piece"][sheet.strips["page"][sheet.bars["strip"]] == page]
    if (pieces_on_page != first["piece"]).any():
        name = f"{_title(sheet, first['piece'])}, {name.lower()}"
    return f"{name}, p. {page + 1}"


def piece_named(sheet: Sheet, piece: int) -> str:
    """Nothing, in a score of one piece."""
    if len(sheet.pieces) == 1:
        return ""
    return f"{_title(sheet, piece)}, p. {sheet.point(int(sheet.pieces['column'][piece]))['page'] + 1}"


def _title(sheet: Sheet, piece: int) -> str:
    return str(sheet.pieces["title"][piece]) or f"Piece {piece + 1}"


def _joined(*parts: str) -> str:
    return ": ".join(filter(None, parts))


def _some(number: int, noun: str) -> str:
    return counted(number, noun) if number else f"no {noun}s"


def _interruptions(stops: Sequence[Stop]) -> list[str]:
    """Going back is how one practises, so it is counted apart from hesitating."""
    kinds = Counter("stop" if stop.restart is None else "restart" for stop in stops)
    return [counted(kinds[kind], kind) for kind in ("stop", "restart") if kinds[kind]]


def overview(review: Review) -> Item:
    bars = counted(int((review.times_played > 0).sum()), "bar")
    time = duration(sum(effort.seconds for effort in review.efforts))
    if review.microphone:
        slips = _some(len(review.troubled), "troubled bar")
    else:
        slips = _some(sum(len(note.notes) for note in review.slips), "wrong note")
    faults = listed([slips, *(_interruptions(review.stops) or ["no stops"])])
    return Item(f"{bars} in {time}, with {faults}.", BY_MICROPHONE if review.microphone else "")


def passage_item(review: Review, passage: Passage) -> Item:
    faults = _interruptions(passage.stops)
    faults += ["wrong notes" if review.microphone else counted(passage.slips, "wrong note")] * bool(passage.slips)
    faults += [f"slows to {passage.slowest:.0%} of your tempo"] * (passage.slowest < 1)
    return Item(bars_named(review.sheet, passage.bars), ", ".join(faults).capitalize())


def note_item(sheet: Sheet, notes: Sequence[WrongNote]) -> Item:
    """Of one wrong note, or of several that are alike."""
    head = sheet.heads[notes[0].head]
    label = f"{played_name(head, notes[0].pitch)} for {printed_name(head)}"
    times, passes = sum(len(note.notes) for note in notes), sum(note.passes for note in notes)
    detail = f"{times} of {passes} times" if passes > times else {1: "Once", 2: "Twice"}.get(times, f"{times} times")
    if notes[0].verdict == Verdict.RECURRING and times == 1:
        detail += " here, and again elsewhere or in other takes"
    return Item(label, detail + ", and learnt so" * (notes[0].verdict == Verdict.LEARNT))


def question_item(sheet: Sheet, notes: Sequence[WrongNote]) -> Item:
    bar = sheet.columns["bar"][sheet.heads["column"][notes[0].head]]
    item = note_item(sheet, notes)
    return item._replace(label=f"{bars_named(sheet, [bar])}: {item.label}")


def tempo_item(sheet: Sheet, effort: Effort) -> Item:
    item = _tempo_of(effort)
    return item._replace(label=_joined(piece_named(sheet, effort.piece), item.label))


def _tempo_of(effort: Effort) -> Item:
    if isnan(effort.tempo):
        return Item(NO_TEMPO)
    return Item(tempo_named(effort.tempo, effort.beat), "" if effort.beat.unit else NO_METER)


def week_item(week: Week) -> Item:
    facts = [f"{duration(week.seconds)} in {counted(week.takes, 'take')}"]
    facts += [] if isnan(week.tempo) else [tempo_named(week.tempo, week.beat)]
    facts += [] if isnan(week.slips) else [f"{week.slips:.1f} wrong notes in 100"]
    return Item(f"Week of {week.monday.day} {week.monday:%B}", ", ".join(facts))


def tempo_chart(review: Review, piece: int, width: int, height: int) -> Image.Image:
    from ..offline.exports.review import charts  # matplotlib is slow to load

    return charts.tempo_chart(review, piece, width, height)


def progress_chart(weeks: Sequence[Week], width: int, height: int) -> Image.Image:
    from ..offline.exports.review import charts

    return charts.progress_chart(weeks, width, height)


def sections_of(review: Review, progress: Mapping[int, Sequence[Week]]) -> list[Section]:
    """`progress` has each piece's weeks."""
    sheet = review.sheet
    passages = [passage_item(review, passage) for passage in review.passages]
    numbered = [item._replace(label=f"{number}. {item.label}") for number, item in enumerate(passages, 1)]
    sections = [
        Section("This take", [overview(review)]),
        Section("What to practise", numbered or [Item(NOTHING_TO_PRACTISE)]),
    ]
    if recurring := questions(sheet, review.wrong):
        doubt = NOT_MISREAD if is_stated(sheet.heads).all() else ASKING
        items = [Item("", doubt), *(question_item(sheet, notes) for notes in recurring)]
        sections.append(Section("The same every time", items))
    for effort in sorted(review.efforts):
        chart = None if isnan(effort.tempo) else partial(tempo_chart, review, effort.piece)
        sections.append(Section(_joined("Tempo", piece_named(sheet, effort.piece)), [_tempo_of(effort)], chart))
    for piece, weeks in progress.items():
        heading = _joined("Progress", piece_named(sheet, piece))
        chart = partial(progress_chart, weeks) if len(weeks) > 1 else None
        sections.append(Section(heading, [week_item(week) for week in reversed(weeks)], chart))
    return sections


def key_of(review: Review) -> Section:
    return Section("On the pages", MICROPHONE_KEY if review.microphone else KEY)
