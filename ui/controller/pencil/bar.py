"""The pencil's buttons and its menu."""

from collections.abc import Sequence
from functools import lru_cache

from ....offline.pencil.marks import Tool
from ..commands import BACK, FORWARD, Show, Topic, Turn
from ..snapshot import Button, Menu, PencilBar, Row
from .commands import ErasePage, ExportMarks, PutPencilAway, Redo, TakePencil, Undo
from .nibs import FINGERS, GRADES, Nib, colours_of, shown_colour

TOOLS = {
    Tool.PEN: ("Pen", "pen-line"),
    Tool.HIGHLIGHTER: ("Highlighter", "highlighter"),
    Tool.TEXT: ("Text", "type"),
    Tool.FINGERING: ("Fingering", "hand"),
    Tool.ERASER: ("Eraser", "eraser"),
}
EXPORT = Row("Export a PDF", ExportMarks(), icon="file-down", detail="A copy with your pencil marks")


@lru_cache(16)
def pencil_bar(nib: Nib, *, out: bool, night: bool, undo: bool, redo: bool, notice: str) -> PencilBar:
    bar = PencilBar(nib, shown_colour(nib.tool, nib.ink, night=night), nib.spaces)
    if not out:
        return bar
    tools = tuple(Button(label, TakePencil(tool), icon, on=tool == nib.tool) for tool, (label, icon) in TOOLS.items())
    others = (
        Button("Undo", Undo(), "undo-2", useful=undo),
        Button("Redo", Redo(), "redo-2", useful=redo),
        Button("More", Show(Topic.PENCIL), "ellipsis"),
        Button("Previous", Turn(BACK), "chevron-left"),
        Button("Next", Turn(FORWARD), "chevron-right"),
        Button("Done", PutPencilAway(), "check", main=True),
    )
    return bar._replace(tools=tools, options=_options(nib, night), others=others, notice=notice)


def _options(nib: Nib, night: bool) -> tuple[Button, ...]:
    """Fingers take the room of the colours, which one button then goes through."""
    colours = colours_of(nib.tool)
    swatches = [
        Button(
            colour.name,
            TakePencil(nib.tool, colour=number),
            on=number == nib.colour,
            colour=colour.night if night and nib.tool != Tool.HIGHLIGHTER else colour.day,
        )
        for number, colour in enumerate(colours)
    ]
    grade = Button(GRADES[nib.grade], TakePencil(nib.tool, grade=(nib.grade + 1) % len(GRADES)), dot=nib.grade + 1)
    if nib.tool == Tool.ERASER:
        return (grade,)
    if nib.tool != Tool.FINGERING:
        return (*swatches, grade)
    fingers = [Button(str(finger), TakePencil(nib.tool, finger=finger), on=finger == nib.finger) for finger in FINGERS]
    next_colour = TakePencil(nib.tool, colour=(nib.colour + 1) % len(colours))
    return (*fingers, swatches[nib.colour]._replace(command=next_colour, on=False), grade)


def pencil_menu(marked: Sequence[tuple[int, int]], *, exports: bool) -> Menu:
    """`marked` are the pages on screen that have marks, each with its page in its own file."""
    rows = [Row(f"Erase all on page {own + 1}", ErasePage(page), icon="eraser") for page, own in marked]
    rows += [EXPORT] if exports else [Row("To export a score, open it by itself", icon="file-down")]
    return Menu("Pencil", tuple(rows), once=True)
