"""The window's controls, driven by events in this process."""

import os
import shutil
import sys
import time

import mido
import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st
from locked_pdf import write_locked_pdf

from leafturn.follower.sources.microphone import Microphone
from leafturn.follower.sources.source import Heard
from leafturn.models.sheet import JumpKind
from leafturn.offline import Note, open_document
from leafturn.offline.scores.cache import cache_folder
from leafturn.ui.library.store import Store
from leafturn.ui.window import takes
from leafturn.ui.window.app import App
from leafturn.ui.window.display import Display
from leafturn.ui.window.lettering import lettered, runs_of
from leafturn.ui.window.reader import Reader
from scripts.common.servers import wait_for


class User:
    def __init__(self, app):
        self.app = app

    @property
    def score(self):
        return self.app.scene.score

    @property
    def pages(self):
        return [band.page for band in self.score.stand.view]

    @property
    def bar(self):
        return self.score.sheet.point(self.score.stand.position.column)["bar"]

    def until(self, condition):
        wait_for(lambda: self.app.step() or condition(), "the window")
        self.app.step()

    def post(self, kind, **details):
        pygame.event.post(pygame.Event(kind, **details))
        self.app.step()

    def drop(self, path):
        before = self.app.scene
        self.post(pygame.DROPFILE, file=str(path))
        self.post(pygame.DROPCOMPLETE)
        self.until(lambda: self.app.panel or (self.app.scene is not before and self.score.ready))

    def keys(self, *names):
        for name in names:
            self.post(pygame.KEYDOWN, key=pygame.key.key_code(name), mod=0, unicode=name * (len(name) == 1))

    def click(self, pixel):
        self.post(pygame.MOUSEBUTTONDOWN, button=1, pos=pixel)

    def choose(self, label):
        rows = [row for row in self.app.panel._rows if row.action]
        self.click(self.app.canvas.targets[[label in row.label for row in rows].index(True)][0].center)

    def click_bar(self, number):
        bar = self.score.sheet.bars[number - 1]
        strip = self.score.sheet.strips[bar["strip"]]
        (part,) = (
            p
            for p in self.app.scene.music.placed
            if p.band.page == strip["page"] and p.band.top < strip["top"] < p.band.bottom
        )
        self.click(part.pixel((bar["left"] + bar["right"]) / 2, strip["top"]))

    def send(self, kind, **fields):
        self.app.inputs.deliver(Heard(time.perf_counter(), None, mido.Message(kind, **fields)))
        self.app.step()

    def play(self, demo, start, end, shift=0):
        for note in demo.performance.notes:
            if start <= note.time < end:
                for velocity, heard in ((60, Note(note.time, note.pitch + shift)), (0, None)):
                    self.app.inputs.deliver(
                        Heard(note.time, heard, mido.Message("note_on", note=note.pitch + shift, velocity=velocity))
                    )
        self.app.step()


@pytest.fixture
def user(demo, demo_sheet, monkeypatch, request):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    with Display(getattr(request, "param", (700, 1000))) as display:
        user = User(App(display, Store()))
        user.app.show_start()
        user.drop(demo.score)
        yield user
        user.app.running = False
        user.app.run()


@pytest.mark.parametrize(("user", "pages"), [((700, 1000), [0]), ((1366, 768), [0, 1])], indirect=["user"])
def test_the_layout_suits_the_screen_and_every_layout_shows_the_cursor(user, pages, demo):
    assert user.pages == pages
    user.play(demo, 0, 40)
    for layout in ("Half-page", "Two pages", "Scrolling"):
        user.keys("v")
        user.choose(layout)
        user.keys("escape")
        user.app.scene.music.pages.wait()
        user.post(pygame.WINDOWEXPOSED)
        red, _, blue = pygame.surfarray.array3d(user.app.display.surface)[:, : -user.app.canvas.unit * 3].astype(int).T
        assert (red < 100).mean() > 0.01
        assert ((blue - red > 50) & (red > 120)).sum() > 200


def test_night_mode_darkens_the_page_and_is_remembered(user):
    user.keys("n")
    user.app.scene.music.pages.wait()
    user.post(pygame.WINDOWEXPOSED)
    assert np.median(pygame.surfarray.array3d(user.app.display.surface)) < 30
    assert Store().settings().night


def test_a_click_on_a_bar_says_i_am_here_and_a_margin_turns(user):
    user.click_bar(10)
    assert user.bar == 10
    user.click((698, 500))
    assert user.pages == [1]


def test_freezing_stops_following(user, demo):
    user.keys("f")
    user.play(demo, 0, 12)
    assert user.bar == 1
    user.keys("f")
    user.play(demo, 12, 18)
    assert user.bar == 12


def test_a_loop_holds_the_cursor_and_goes_round(user, demo):
    user.keys("l")
    user.click_bar(5)
    user.click_bar(6)
    user.play(demo, 6.9, 9.9)
    assert user.bar == 6
    user.app.inputs.deliver(Heard(11, Note(11, 40)))
    user.app.step()
    assert user.bar == 5
    user.keys("l")
    assert user.score.within is None


def test_a_jump_is_added_and_marks_follow_a_renamed_score(user, demo, tmp_path):
    user.keys("b", "m")
    user.choose("Add a jump")
    user.click_bar(8)
    user.click_bar(3)
    user.keys("right")
    user.drop(shutil.copy(demo.score, tmp_path / "Noten für 月光.pdf"))
    assert user.pages == [1]
    sheet = user.score.sheet
    (jump,) = sheet.jumps[sheet.jumps["confidence"] == 1]
    assert (sheet.point(jump["source"])["bar"], sheet.point(jump["target"])["bar"], jump["kind"]) == (
        8,
        3,
        JumpKind.REPEAT,
    )
    user.keys("c")
    user.choose("Bookmark")
    assert user.pages == [0]


def test_go_to_page_and_the_keyboard_alone_reaches_the_buttons(user):
    user.keys("g")
    user.post(pygame.TEXTINPUT, text="3")
    user.keys("return")
    assert user.pages == [2]
    user.keys("tab", "return")
    assert user.pages == [1]


def test_a_pedal_is_taught_and_a_hovering_one_turns_once(user):
    user.keys("i")
    user.choose("Next page")
    for control, value in ((88, 90), (67, 127), (67, 0)):
        user.send("control_change", control=control, value=value)
    user.keys("escape")
    assert (user.pages, Store().settings().pedal_next) == ([0], "control 67")
    for value in (70, 60, 80, 127):
        user.send("control_change", control=67, value=value)
    assert user.pages == [1]


def test_a_transposed_keyboard(user, demo):
    user.keys("i")
    for _ in range(3):
        user.choose("higher")
    user.keys("escape")
    user.play(demo, 0, 18, shift=3)
    assert (user.bar, user.score.stand.position.state) == (12, "following")


def test_a_take_is_kept_reviewed_exported_and_deleted(user, demo, tmp_path, monkeypatch):
    monkeypatch.setattr(takes.platformdirs, "user_documents_path", lambda: tmp_path / "Documents")
    user.play(demo, 0, 20)
    user.keys("t")
    user.choose("Keep")
    user.choose(time.strftime("%Y"))
    user.choose("Review")
    user.until(lambda: isinstance(user.app.scene, takes.ReviewScene))
    user.keys("tab", "tab", "tab", "return")
    user.until(lambda: "Wrote" in user.app.notice)
    assert [len(open_document(path)) for path in (tmp_path / "Documents").iterdir()] == [1]
    user.keys("escape", "t")
    for label in (time.strftime("%Y"), "Delete", "Delete it"):
        user.choose(label)
    assert Store().takes(user.score.key) == []


def test_a_password_is_asked_for_and_stored_nowhere(user, demo, tmp_path):
    user.drop(write_locked_pdf(tmp_path / "locked.pdf", open_document(demo.score).render(0, 1600), "sesame"))
    for password, done in (("guess", lambda: user.app.panel), ("sesame", lambda: user.score.title == "locked")):
        user.post(pygame.TEXTINPUT, text=password)
        user.keys("return")
        user.until(done)
    user.until(lambda: user.score.ready)
    assert not any(b"sesame" in path.read_bytes() for path in (tmp_path / "data").rglob("*.*"))


def test_a_bad_file_is_reported_and_the_score_stays(user, tmp_path):
    (tmp_path / "bad.pdf").write_text("nonsense")
    user.app.open([tmp_path / "bad.pdf"])
    user.until(lambda: "bad.pdf is cut off" in user.app.notice)
    assert isinstance(user.app.scene, Reader)


def test_the_start_screen_opens_a_recent_score_and_plays_the_demo(user):
    user.keys("o")
    user.click(user.app.canvas.targets[-1][0].center)
    user.until(lambda: isinstance(user.app.scene, Reader))
    assert user.score.title == "Falling Leaves"
    user.keys("o", "tab", "tab", "return")
    user.until(lambda: isinstance(user.app.scene, Reader) and user.score.stand.position.column > 2)
    assert pygame.mixer.get_busy()
    assert not isinstance(user.app.inputs.source, Microphone)


def test_a_damaged_thumbnail_is_made_again(user):
    (path := cache_folder() / "thumbnails" / f"{user.score.key}.png").parent.mkdir(exist_ok=True)
    path.write_bytes(b"\x89PNG")
    user.keys("o")
    user.until(lambda: user.app.scene._thumbnails)
    assert pygame.image.load(path).height == 700


def test_a_reading_that_is_killed_is_reported_and_the_pages_still_turn(user, demo, tmp_path):
    (tmp_path / "new.pdf").write_bytes(demo.score.read_bytes() + b"\n")
    user.app.open([tmp_path / "new.pdf"])
    user.until(lambda: user.score.title == "new" and user.score.reading._process)
    user.score.reading._process.kill()
    user.until(lambda: "killed" in user.score.reading.failure)
    user.keys("right")
    assert user.pages == [1]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems' names are always Unicode")
def test_a_name_that_is_not_text(user, demo, tmp_path):
    user.app.open([shutil.copy(demo.score, tmp_path / os.fsdecode(b"\xc9tude.pdf"))])
    user.until(lambda: user.app.display.window.title.startswith("?tude"))
    user.keys("o")
    user.until(lambda: user.app.scene._thumbnails)


def test_each_script_is_set_in_its_own_direction(user):
    runs = [(run.text, run.backwards) for run in runs_of("Op. סונטה 14 ירח.pdf") if run.text.strip(" .")]
    assert runs == [("Op", False), ("ירח", True), ("14", False), ("סונטה", True), ("pdf", False)]


@given(st.text(st.characters(), max_size=12))
def test_any_text_is_drawn_within_its_room(text):
    pygame.font.init()
    assert lettered(text, 15, (0, 0, 0), 150).width <= 150


def test_the_keys_work_in_a_cyrillic_layout(user):
    user.post(pygame.KEYDOWN, key=ord("т"), scancode=pygame.KSCAN_N, mod=0, unicode="т")
    assert user.app.settings.night
