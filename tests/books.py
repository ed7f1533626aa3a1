"""Invented scores whose pages can be told apart, and a host that reads them without the detector."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from music import PER_PAGE, invented_chords, sheet_of
from pianist import Pianist
from PIL import Image, ImageDraw

from leafturn.models.detector.symbols import WEIGHTS
from leafturn.models.errors import LeafturnError
from leafturn.models.sheet import Sheet, pieces_at
from leafturn.offline.scores.cache import content_key
from leafturn.offline.scores.reading import _sheet_cache
from leafturn.ui.controller.host import Reading

SIZE = (560, 800)
SPACE = 5  # pixels between staff lines
COVER = "cover"
BLANK = "blank"
_SHEETS = {}  # by content key


def chords_on(page):
    """A page of music is named by a number."""
    return invented_chords(PER_PAGE, seed=page)


@cache
def _picture(page, edition):
    picture = Image.new("L", SIZE, 255)
    draw = ImageDraw.Draw(picture)
    width, height = SIZE
    if page == COVER:
        draw.rectangle((40, 40, width - 40, height - 40), outline=0, width=4)
        draw.text((90, 250), "EDITION", fill=0, font_size=90)
    elif page != BLANK:
        sheet = sheet_of(chords_on(page))
        for top in sheet.strips["top"] * height:
            for line in (*range(5), *range(14, 19)):
                draw.line((0.05 * width, top + line * SPACE, 0.95 * width, top + line * SPACE), fill=0)
        for head in sheet.heads:
            column = sheet.columns[head["column"]]
            x = (0.1 + 0.75 * ((column["x"] - 0.0999) / 0.75) ** (1 + 0.15 * edition)) * width
            y = sheet.strips["top"][column["strip"]] * height + (2 + 14 * head["hand"] - head["step"] / 2) * SPACE
            draw.ellipse((x - 4, y - 3, x + 4, y + 3), fill=0)
            draw.line((x + 4, y, x + 4, y - 17), fill=0)
    return picture


def write_score(path, pages, *, edition=0, quality=90, margin=0, pieces=(), **stated):
    """Another `quality` gives other bytes, as saving from another program does. `pieces` are (title, column)."""
    pictures = [_picture(page, edition) for page in pages]
    framed = [Image.new("L", (SIZE[0] + margin, SIZE[1] + margin), 255) for _ in pages]
    for frame, picture in zip(framed, pictures):
        frame.paste(picture, (margin, margin))
    path = Path(path).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    stated = {"title": None, "creationDate": None, "modDate": None} | stated
    framed[0].save(path, "PDF", save_all=True, append_images=framed[1:], quality=quality, **stated)

    music = [number for number, page in enumerate(pages) if page not in (COVER, BLANK)]
    if music:
        sheet = sheet_of([chord for number in music for chord in chords_on(pages[number])])
        sheet.strips["page"] = sheet.strips["leaf"] = np.array(music)[sheet.strips["page"]]
        table = pieces_at([column for _, column in pieces] or [0])
        table["title"] = [title for title, _ in pieces] or ""
        sheet.bars["piece"] = table["column"].searchsorted(sheet.bars["column"], "right") - 1
        give_sheet(path, replace(sheet, leaves=Sheet.unread([0.7] * len(pages)).leaves, pieces=table))
    return path


def give_sheet(path, sheet):
    """The file, as it is now, reads as this."""
    _SHEETS[content_key([Path(path)])] = sheet


def sheet_in(path):
    return _SHEETS[content_key([Path(path)])]


def read(document):
    if document.content_key not in _SHEETS:
        raise LeafturnError(f"{document.name}: no music was found.")
    return _SHEETS[document.content_key]


def read_into_cache(document):
    """Finding by playing looks there."""
    sheet = read(document)
    _sheet_cache(document.content_key, WEIGHTS).store("sheet", vars(sheet))
    return sheet


class Reader(Pianist):
    """A pianist whose host knows these scores."""

    def __init__(self, **options):
        super().__init__(**options)
        self.session = self.controller._session
        self.library = self.session.library
        self.host.read_sheet = read
        self.host.read = self._reading

    def _reading(self, document):
        reading = Reading()
        try:
            reading.sheet = read(document)
        except LeafturnError as error:
            reading.failure = str(error)
        return reading

    @property
    def score(self):
        return self.controller._scene.score

    def titles(self):
        return [entry.title for entry in self.library.catalogue.entries]
