"""The menus: contents, marks, view, input and help."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from ...follower.sources.keyboard import OWN_NAME, lasting_name, midi_system
from ...follower.sources.microphone import microphones
from ...follower.turner import LIKELY_JUMP
from ...models.errors import LeafturnError
from ...models.sheet import JumpKind
from ..library.marks import columns_of, place_of
from .inputs import PEDALS
from .panels import Menu, Prompt, Row

if TYPE_CHECKING:
    from .app import App
    from .reader import Reader

LAYOUTS = {"auto": "To suit the screen", "half": "Half-page turns", "two": "Two pages", "scroll": "Scrolling lines"}
KEYS = (
    ("Next page", "→  ↓  Page Down  Space"),
    ("Previous page", "←  ↑  Page Up"),
    ("Turn by touch", "Tap a margin"),
    ("First page, last page, go to page", "Home  End  G"),
    ("I am here", "Click a bar, or [ and ]"),
    ("Freeze following", "F"),
    ("Mark or clear a loop", "L"),
    ("Bookmark this page", "B"),
    ("Keep the playing as a take", "K"),
    ("Scores, contents, marks", "O  C  M"),
    ("View, input, takes", "V  I  T"),
    ("Night, full screen", "N  F11"),
    ("Zoom", "+  −"),
    ("Choose a button, and press it", "Tab  Enter"),
    ("Close a menu, quit", "Esc  Ctrl+Q"),
)


def keys(app: "App") -> None:
    app.show(Menu("Keys", lambda: [Row(what, value=how) for what, how in KEYS]))


def contents(reader: "Reader") -> None:
    score = reader.score

    def go(page: int, column: int | None = None) -> None:
        reader.app.panel = None
        score.open_page(page)
        if column is not None and (not score.within or column in score.within):
            score.stand.move_to(column)

    def rows() -> list[Row]:
        listed = [Row(title, partial(go, page), str(page + 1)) for title, page in score.document.outline()]
        for number, column in enumerate([] if listed else score.sheet.pieces["column"].tolist(), 1):
            page = place_of(score.sheet, column)[0]
            listed.append(Row(f"Piece {number}", partial(go, page, column), str(page + 1)))
        marked = sorted({mark.places[0][0] for mark in score.marks_of("bookmark")})
        bookmarks = [Row("★ Bookmark", partial(go, page), str(page + 1)) for page in marked]
        return [Row("Go to page…", partial(go_to_page, reader)), *bookmarks, *listed]

    reader.app.show(Menu("Contents", rows))


def go_to_page(reader: "Reader") -> None:
    count = len(reader.score.document)

    def go(text: str) -> None:
        reader.app.panel = None
        if text:
            reader.score.open_page(min(max(int(text), 1), count) - 1)

    reader.app.show(Prompt(f"Go to page (1 to {count})", go, digits=True))


def toggle_bookmark(reader: "Reader") -> None:
    score = reader.score
    here = [mark for mark in score.marks_of("bookmark") if mark.places[0][0] == score.page]
    score.remove_mark(here[0]) if here else score.add_mark("bookmark", score.place)


def toggle_loop(reader: "Reader") -> None:
    def mark(*columns: int) -> None:
        reader.score.add_mark("loop", reader.bar_place(min(columns)), reader.bar_place(max(columns), end=True))

    if loops := reader.score.marks_of("loop"):
        reader.score.remove_mark(loops[0])
    else:
        reader.ask_for_bars(["Click the loop's first bar", "Click the loop's last bar"], mark)


def marks(reader: "Reader") -> None:
    score = reader.score

    def add_jump(source: int, target: int) -> None:
        score.add_mark("jump", reader.bar_place(source, end=True), reader.bar_place(target))

    def route(source: int, target: int) -> str:
        return " to ".join(
            f"p. {point['page'] + 1} bar {point['bar']}" for point in map(score.sheet.point, (source, target))
        )

    def rows() -> list[Row]:
        marked = any(mark.places[0][0] == score.page for mark in score.marks_of("bookmark"))
        listed = [Row(f"Bookmark page {score.page + 1}", partial(toggle_bookmark, reader), _switch(marked))]
        if not score.ready:
            return listed
        holds, here = score.marks_of("hold"), place_of(score.sheet, score.stand.position.column)
        hold = partial(score.remove_mark, holds[0]) if holds else partial(score.add_mark, "hold", here)
        listed += [
            Row("Clear the loop" if score.marks_of("loop") else "Mark a loop…", partial(toggle_loop, reader)),
            Row("Follow only this piece", hold, _switch(bool(holds))),
            Row(
                "Add a jump…",
                partial(
                    reader.ask_for_bars, ["Click the last bar before the jump", "Click the bar it leads to"], add_jump
                ),
            ),
        ]
        own = {
            tuple(ends): mark for mark in score.marks_of("jump", "no jump") if (ends := columns_of(score.sheet, mark))
        }
        for ends, mark in own.items():
            label, value = ("Your jump", "Remove") if mark.kind == "jump" else ("Removed jump", "Restore")
            listed.append(Row(f"{label}, {route(*ends)}", partial(score.remove_mark, mark), value))
        shown = {band.page for band in score.stand.view}
        for source, target, kind, _ in score.sheet.jumps[score.sheet.jumps["confidence"] >= LIKELY_JUMP].tolist():
            places = place_of(score.sheet, source), place_of(score.sheet, target)
            if kind != JumpKind.LOOP and (source, target) not in own and any(place[0] in shown for place in places):
                label = f"{JumpKind(kind).name.capitalize().replace('_', ' ')}, {route(source, target)}"
                listed.append(Row(label, partial(score.add_mark, "no jump", *places), "Remove"))
        return listed

    reader.app.show(Menu("Marks", rows))


def view(app: "App") -> None:
    def rows() -> list[Row]:
        settings = app.settings
        switches = {"crop": "Crop the margins", "night": "Night", "cursor": "Show the cursor"}
        return [
            *(
                Row(label, partial(app.set, "layout", name), _tick(settings.layout == name))
                for name, label in LAYOUTS.items()
            ),
            Row("Larger", partial(app.zoom, 1)),
            Row("Smaller", partial(app.zoom, -1)),
            *(
                Row(label, partial(app.toggle, name), _switch(getattr(settings, name)))
                for name, label in switches.items()
            ),
            Row("Full screen", app.display.toggle_full_screen, _switch(app.display.full_screen)),
        ]

    app.show(Menu("View", rows))


def instrument(app: "App") -> None:
    system, inputs = midi_system(), app.inputs

    def keyboard(setting: str, name: str | None) -> None:
        app.set(setting, name)
        inputs.use_keyboard(app.settings.midi, app.settings.thru)

    def ports(names: list[str]) -> list[str]:
        return [lasting_name(name) for name in names if OWN_NAME not in name]

    def thru() -> list[Row]:
        names = [None, *ports(system.outputs() if system else [])]
        return [Row(name or "Off", partial(keyboard, "thru", name), _tick(app.settings.thru == name)) for name in names]

    def microphone() -> list[Row]:
        names = [""]
        with suppress(LeafturnError):  # the source itself says what is wrong, once it is chosen
            names += microphones()
        return [
            Row(name or "The system's choice", partial(inputs.use_microphone, name), _tick(inputs.microphone == name))
            for name in names
        ]

    def rows() -> list[Row]:
        settings, names = app.settings, [None, *ports(system.inputs() if system else [])]
        shift = settings.transposition
        return [
            *(
                Row(
                    name or "Any MIDI keyboard",
                    partial(keyboard, "midi", name),
                    _tick(inputs.microphone is None and settings.midi == name),
                )
                for name in names
            ),
            Row("Microphone…", lambda: app.show(Menu("Microphone", microphone)), _tick(inputs.microphone is not None)),
            Row("MIDI thru…", lambda: app.show(Menu("Pass the playing on to", thru)), settings.thru or "Off"),
            Row(
                "The keyboard sends a semitone higher",
                partial(app.set, "transposition", min(shift + 1, 36)),
                f"{shift:+}" * (shift > 0),
            ),
            Row(
                "The keyboard sends a semitone lower",
                partial(app.set, "transposition", max(shift - 1, -36)),
                f"{shift:+}" * (shift < 0),
            ),
            *(
                Row(f"Forget the pedal for: {label}", partial(app.set, name, None), taught)
                if (taught := getattr(settings, name))
                else Row(f"Teach a pedal or key: {label}", partial(app.teach, name))
                for name, label in PEDALS.items()
            ),
        ]

    app.show(Menu("Input", rows))


def _switch(on: bool) -> str:
    return "On" if on else "Off"


def _tick(chosen: bool) -> str:
    return "✓" * chosen
