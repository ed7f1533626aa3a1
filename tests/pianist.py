"""Someone at a controller with no window, and an invented book to put on it."""

from pathlib import Path

import mido
from music import PER_BAR, PER_PAGE, invented_chords, play, sheet_of
from PIL import Image

from leafturn.follower.layout.geometry import Shape
from leafturn.follower.sources.source import Heard, Source
from leafturn.models.sheet import JumpKind
from leafturn.offline.exports.books import write_pdf
from leafturn.ui.controller.commands import Choose, Open, PointAt
from leafturn.ui.controller.controller import Controller
from leafturn.ui.controller.host import Host, Reading
from leafturn.ui.library.marks import place_of
from leafturn.ui.library.store import Store

PAGES = 6
CHORDS = invented_chords(PAGES * PER_PAGE)
SECOND_PIECE = 4 * PER_PAGE
SHEET = sheet_of(CHORDS, [(139, 120, JumpKind.REPEAT)], pieces=(0, SECOND_PIECE))
SHAPES = {"portrait": Shape(700, 1000), "landscape": Shape(1600, 900)}


class Device(Source):
    def __init__(self, status):
        self.status = status
        self.started = False
        self.closed = False

    def start(self):
        self.started = True

    def close(self):
        self.closed = True


class Studio(Host):
    """It has a device of each kind, and takes every score for SHEET. While it is `slow`, a reading waits."""

    def __init__(self):
        super().__init__(lambda _: SHEET)
        self.slow = False
        self.devices = []

    def read(self, document):
        self.reading = Reading(None if self.slow else SHEET)
        return self.reading

    def keyboard(self, name, thru):
        return self._opened(f"keyboard {name}, thru {thru}")

    def microphone(self, name):
        return self._opened(f"microphone {name}")

    def playback(self, performance, name, sound):
        return self._opened(f"playing {name}")

    def midi_inputs(self):
        return ["Piano"]

    def midi_outputs(self):
        return ["Synth"]

    def microphones(self):
        return ["Webcam"]

    def _opened(self, status):
        self.devices.append(Device(status))
        return self.devices[-1]


def write_book(path="book.pdf", width=70):
    write_pdf(Path(path), [Image.new("RGB", (width, 100), "white")] * PAGES)
    return Path(path).resolve()


class Pianist:
    """Has a portrait screen and a landscape one, and uses the portrait one unless told otherwise."""

    def __init__(self, *, raise_errors=True):
        self.now = 0.0
        self.host = Studio()
        self.trace = []
        self.controller = Controller(Store(), self.host, self.now, trace=self.trace.append, raise_errors=raise_errors)
        for name, shape in SHAPES.items():
            self.controller.set_screen(name, shape)

    @property
    def column(self):
        return self.controller.position.column

    def scene(self, on="portrait"):
        return self.controller.snapshot(on).scene

    def panel(self, on="portrait"):
        return self.controller.snapshot(on).panel

    def view(self, on="portrait"):
        return [part.band for part in self.scene(on).music.bands]

    def pages(self, on="portrait"):
        return [band.page for band in self.view(on)]

    def wait(self, seconds=0.01):
        self.now += seconds
        self.controller.tick(self.now)

    def do(self, *commands, on="portrait"):
        for command in commands:
            self.controller.handle(on, command, self.now)
            self.wait()

    def open(self, path):
        self.do(Open((str(path),)))

    def cover(self, title, on="portrait"):
        return next(cover for cover in self.scene(on).shelf.covers if cover.title == title)

    def row(self, label, on="portrait"):
        return next(row for row in self.panel(on).rows if label in row.label and not row.heading)

    def choose(self, *labels, on="portrait"):
        """A button at the menu's foot by its whole label, or a row by part of its own."""
        for label in labels:
            menu = self.panel(on)
            buttons = [button.command for button in menu.buttons if button.label == label]
            self.do(buttons[0] if buttons else Choose(menu.rows.index(self.row(label, on))), on=on)

    def press(self, row, label, on="portrait"):
        """One of a row's own buttons."""
        self.do(next(button.command for button in self.row(row, on).buttons if button.label == label), on=on)

    def point_at(self, *bars, on="portrait"):
        self.do(*(PointAt(place_of(SHEET, (bar - 1) * PER_BAR + 1)) for bar in bars), on=on)

    def send(self, kind, **fields):
        self.controller.hear(Heard(self.now, None, mido.Message(kind, **fields)), self.now)

    def play(self, columns, shift=0, chords=CHORDS):
        for chord in play(chords, columns, self.now + 0.3):
            for note in chord:
                self.now = note.time
                message = mido.Message("note_on", note=note.pitch + shift)
                self.controller.hear(Heard(self.now, note._replace(pitch=message.note), message), self.now)
                self.send("note_off", note=message.note)
            self.wait()
