"""Someone at the window, in this process."""

import time

import mido
import pygame

from leafturn.follower.sources.source import Heard
from leafturn.ui.controller.commands import Choose
from scripts.common.servers import wait_for


class User:
    def __init__(self, app, sheet=None):
        self.app = app
        self.sheet = sheet

    @property
    def snapshot(self):
        return self.app.painter.snapshot

    @property
    def pages(self):
        return [part.band.page for part in self.snapshot.scene.music.bands]

    @property
    def cursor(self):
        return self.snapshot.scene.music.cursor

    def until(self, condition):
        wait_for(lambda: self.app.step() or condition(), "the window")
        self.app.step()

    def post(self, kind, **details):
        pygame.event.post(pygame.Event(kind, **details))
        self.app.step()

    def drop(self, path):
        self.post(pygame.DROPFILE, file=str(path))
        self.post(pygame.DROPCOMPLETE)

    def keys(self, *names):
        for name in names:
            self.post(pygame.KEYDOWN, key=pygame.key.key_code(name), mod=0, unicode=name if len(name) == 1 else "")

    def click(self, pixel):
        self.drag(pixel, pixel)

    def drag(self, start, end):
        self.post(pygame.MOUSEBUTTONDOWN, button=1, pos=start)
        if end != start:
            self.post(pygame.MOUSEMOTION, pos=end, touch=True)
        self.post(pygame.MOUSEBUTTONUP, button=1, pos=end)

    def type(self, text):
        for letter in text:
            self.post(pygame.KEYDOWN, key=ord(letter.lower()), scancode=0, mod=0, unicode=letter)
            self.post(pygame.TEXTINPUT, text=letter)

    def settle(self):
        self.until(lambda: not self.app.painter.moving(time.perf_counter()))

    def press(self, command):
        (target, *_) = (target for target in self.app.painter.canvas.targets if target.action == command)
        assert target.is_under(target.area.center)
        self.click(target.area.center)

    def choose(self, label):
        menu = self.snapshot.panel
        buttons = [button.command for button in menu.buttons if button.label == label]
        self.press(buttons[0] if buttons else Choose([label in row.label for row in menu.rows].index(True)))

    def click_bar(self, number):
        bar = self.sheet.bars[number - 1]
        strip = self.sheet.strips[bar["strip"]]
        (part,) = (part for part in self.snapshot.scene.music.bands if part.band.page == strip["page"])
        self.click(part.pixel((bar["left"] + bar["right"]) / 2, strip["top"]))

    def play(self, demo, end):
        for note in demo.performance.notes:
            if note.time < end:
                self.app.host.deliver(Heard(note.time, note, mido.Message("note_on", note=note.pitch)))
        self.app.step()

    def pixels(self):
        """Red, green and blue, above the bar, once the pages are rendered."""
        self.app.painter.music.pages.wait()
        self.post(pygame.WINDOWEXPOSED)
        surface = pygame.surfarray.array3d(self.app.display.surface)
        return surface[:, : -3 * self.app.painter.canvas.unit].astype(int).T
