"""What the window draws, and the commands that its events become, in this process."""

import os
import shutil
import sys
import threading
import time
from functools import partial
from types import SimpleNamespace

import numpy as np
import pygame
import pytest
from locked_pdf import write_locked_pdf
from PIL import Image, ImageDraw

from leafturn.follower.layout.spreading import PageSize, Slice
from leafturn.follower.sources.source import Heard
from leafturn.offline.scores.opening import open_document
from leafturn.ui.controller.commands import FORWARD, AddJump, Choose, Show, Topic, Turn
from leafturn.ui.controller.snapshot import ReviewSnapshot, ScoreSnapshot
from leafturn.ui.live import loop, worker
from leafturn.ui.screens.spreading import spread_picture
from leafturn.ui.window import pointer


@pytest.mark.parametrize(("user", "pages"), [((700, 1000), [0]), ((1366, 768), [0, 1])], indirect=["user"])
def test_the_layout_suits_the_screen_and_every_layout_shows_the_cursor(user, pages, demo):
    assert user.pages == pages
    user.play(demo, 40)
    for layout in ("Half-page", "Two pages", "Scrolling"):
        user.keys("v")
        user.choose(layout)
        user.keys("escape")
        red, _, blue = user.pixels()
        assert (red < 100).mean() > 0.01
        assert ((blue - red > 50) & (red > 120)).sum() > 200


def test_a_window_that_is_made_wide_shows_two_pages(user):
    user.app.display.window.size = (1366, 768)
    user.until(lambda: len(user.pages) == 2)
    assert user.snapshot.scene.music.layout == "two"


def test_drawing_changes_nothing(user, demo):
    user.play(demo, 28)
    snapshot = user.app.controller.snapshot("window")
    user.app.painter.draw(pygame.Surface((1900, 700)), time.perf_counter())
    assert user.app.controller.snapshot("window") == snapshot


@pytest.mark.parametrize("user", [(700, 1300)], indirect=True)
def test_a_click_finds_its_bar_on_a_page_whose_lines_are_moved_apart(user):
    (part,) = user.snapshot.scene.music.bands
    assert part.size.spread > 1.2 * part.size.height
    last_bar = int(user.sheet.bars["number"][user.sheet.strips["page"][user.sheet.bars["strip"]] == 0][-1])
    user.click_bar(last_bar)
    red, _, _ = user.pixels()
    assert user.cursor.bar == last_bar
    assert (red[user.cursor.box.top : user.cursor.box.top + user.cursor.box.height] < 160).mean() > 0.03


def test_moving_lines_apart_tears_no_ink():
    page = Image.new("RGB", (400, 500), "ivory")
    ImageDraw.Draw(page).rectangle((100, 235, 130, 254), "black")  # it hangs over the cut
    size = PageSize(0, 500, 600, (Slice(0, 1, 0, 0.5, 20), Slice(0, 1, 0.5, 1, 80)))
    picture = spread_picture(page, size)
    assert sorted(picture.getcolors()) == [(31 * 20, (0, 0, 0)), (400 * 600 - 31 * 20, page.getpixel((0, 0)))]
    assert np.flatnonzero(np.asarray(picture)[:, 110, 0] == 0).tolist() == list(range(255, 275))


def test_a_bold_page_number_is_not_taken_for_the_paper():
    page = Image.new("RGB", (400, 500), "ivory")
    ImageDraw.Draw(page).rectangle((0, 5, 15, 14), "black")
    picture = spread_picture(page, PageSize(0, 500, 600, (Slice(0, 1, 0, 0.5, 20), Slice(0, 1, 0.5, 1, 80))))
    assert sorted(picture.getcolors()) == [(160, (0, 0, 0)), (400 * 600 - 160, page.getpixel((0, 0)))]


def test_night_mode_darkens_the_page(user):
    user.keys("n")
    assert np.median(user.pixels()) < 30


def test_a_click_on_a_bar_says_i_am_here_and_a_margin_or_the_wheel_turns(user, monkeypatch):
    user.click_bar(10)
    assert user.cursor.bar == 10
    user.click((698, 500))
    user.click((698, 500))
    assert user.pages == [2]
    monkeypatch.setattr(pointer, "WHEEL_SECONDS", 3600)  # so that these are one stroke, however slow the machine
    for _ in range(3):
        user.post(pygame.MOUSEWHEEL, y=1)
    assert user.pages == [1]


def test_a_stroke_on_a_touchpad_turns_one_page_however_long_it_coasts(user, monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(pointer, "time", SimpleNamespace(perf_counter=lambda: clock.now))
    for page in (1, 2):
        for step in range(10):
            clock.now += 0.1
            user.post(pygame.MOUSEWHEEL, y=0, precise_y=-0.9 * 0.8**step)
        assert user.pages == [page]
        clock.now += 1


def test_the_keypad_picks_a_fingering(user):
    user.post(pygame.KEYDOWN, key=pygame.K_KP3, mod=0, unicode="3")
    assert user.snapshot.scene.pencil.nib.finger == 3


def test_a_double_click_opens_one_folder_and_turns_two_pages(user, tmp_path):
    def double_click(action):
        (target,) = (target for target in user.app.painter.canvas.targets if target.action == action)
        for clicks in (1, 2):
            user.post(pygame.MOUSEBUTTONDOWN, button=1, pos=target.area.center, clicks=clicks)
            user.post(pygame.MOUSEBUTTONUP, button=1, pos=target.area.center)

    user.keys("d")  # the pencil's buttons never hide
    double_click(Turn(FORWARD))
    assert user.pages == [2]
    (tmp_path / "Music" / "Bach" / "Suites").mkdir(parents=True)
    user.keys("o")
    user.app.send(Show(Topic.FOLDER, str(tmp_path / "Music")))
    user.app.step()
    double_click(Choose(0))
    assert user.snapshot.panel.title == "Bach"


def test_a_loop_is_picked_by_mouse_and_keys_and_its_signs_are_drawn(user):
    def orange():
        red, _, blue = user.pixels()
        return (red - blue > 100).sum()

    assert orange() == 0
    user.keys("l")
    user.click_bar(5)
    user.keys("]", "return")
    assert [sign.label for sign in user.snapshot.scene.music.signs] == ["loop", "loop end"]
    assert orange() > 200


def test_the_inset_is_framed(user, demo):
    def blue_rows():
        red, _, blue = user.pixels()
        return ((blue - red > 100).mean(axis=1) > 0.8).sum()

    assert blue_rows() == 0
    user.app.send(AddJump())
    user.click_bar(20)
    user.click_bar(5)
    user.play(demo, 29)
    assert user.snapshot.scene.music.inset.label == "Going on: bar 21, p. 2"
    assert blue_rows() >= 4


def test_go_to_page_and_the_keyboard_alone_reaches_the_buttons(user):
    user.keys("g")
    user.post(pygame.TEXTINPUT, text="31")
    user.keys("backspace", "return")
    assert user.pages == [2]
    user.keys("tab", "return")
    assert user.pages == [1]
    user.keys("v", "down", "down", "down", "return")
    assert user.snapshot.scene.music.layout == "two"


def test_a_long_menu_scrolls_and_a_click_beside_it_closes_it(user, demo, tmp_path):
    for number in range(60):
        shutil.copy(demo.score, tmp_path / f"study {number}.pdf")
    user.drop(tmp_path / "study 0.pdf")
    user.until(lambda: user.snapshot.title.startswith("study 0"))
    user.keys("o")
    user.post(pygame.KEYDOWN, key=pygame.K_o, mod=pygame.KMOD_LCTRL, unicode="\x0f")
    assert user.snapshot.panel.title == tmp_path.name
    user.click((2, 2))
    assert user.snapshot.panel is None
    user.press(Show(Topic.FOLDER))
    user.keys("end")
    user.settle()
    user.choose("study 59")
    user.until(lambda: user.snapshot.title.startswith("study 59"))
    assert user.pages == [0]


def test_a_review_is_painted_and_escape_leaves_it(user, demo):
    user.play(demo, 20)
    user.keys("k", "t")
    user.until(lambda: user.snapshot.panel.buttons)  # which come with the take, once it is written
    user.choose(time.strftime("%Y"))
    user.until(lambda: isinstance(user.snapshot.scene, ReviewSnapshot))
    user.keys("escape")  # the summary
    user.settle()
    red, green, _ = user.pixels()
    assert (abs(red - green) > 8).mean() > 0.001
    user.keys("escape")
    assert isinstance(user.snapshot.scene, ScoreSnapshot)


def test_a_locked_score_is_read_once_its_password_is_typed(user, demo, tmp_path):
    user.drop(write_locked_pdf(tmp_path / "locked.pdf", open_document(demo.score).render(0, 1600), "open sesame"))
    user.until(lambda: user.snapshot.panel)
    user.type("open sesame")
    user.keys("return")
    user.until(lambda: user.snapshot.title.startswith("locked") and user.app.controller.position)
    assert user.cursor.bar == 1


def test_the_library_opens_a_score_by_its_cover_and_plays_the_demo(user):
    user.keys("o")
    user.until(lambda: user.snapshot.scene.shelf.covers)
    user.press(user.snapshot.scene.shelf.covers[0].command)
    user.until(lambda: user.snapshot.title.startswith("Falling Leaves"))
    user.keys("o")
    user.press(Show(Topic.SETTINGS))
    user.choose("demo")
    user.until(lambda: user.app.controller.position and user.app.controller.position.column > 2)
    assert pygame.mixer.get_busy()


def test_a_swipe_turns_and_the_pages_have_small_pictures(user):
    user.drag((500, 400), (200, 420))
    assert user.pages == [1]
    user.keys("p")
    user.app.painter.thumbnails.wait()
    user.post(pygame.WINDOWEXPOSED)
    for tile in user.app.painter.canvas.targets[:3]:
        assert pygame.surfarray.array3d(user.app.display.surface.subsurface(tile.area.scale_by(0.6))).std() > 15
    user.choose("3")
    assert user.pages == [2]


def test_a_reading_that_is_killed_is_reported_and_the_pages_still_turn(user, demo, tmp_path, monkeypatch):
    start_process = worker.Popen

    def killed(*arguments, **options):
        process = start_process(*arguments, **options)
        process.kill()
        return process

    monkeypatch.setattr(worker, "Popen", killed)
    (tmp_path / "new.pdf").write_bytes(demo.score.read_bytes() + b"\n")
    user.drop(tmp_path / "new.pdf")
    user.until(lambda: "killed" in user.snapshot.scene.status.text)
    user.keys("right")
    assert user.pages == [1]


def test_a_page_that_cannot_be_rendered_is_reported(user, monkeypatch):
    def fail(*_):
        raise MemoryError

    monkeypatch.setattr(user.app.controller.document, "render", fail)
    user.keys("n")
    user.until(lambda: user.snapshot.scene.status.warning)
    assert "not enough memory" in user.snapshot.scene.status.text


@pytest.mark.skipif(sys.platform != "linux", reason="other systems' names are always Unicode")
def test_a_name_that_is_not_text(user, demo, tmp_path):
    user.drop(shutil.copy(demo.score, tmp_path / os.fsdecode(b"\xc9tude.pdf")))
    user.until(lambda: user.app.display.window.title.startswith("?tude"))
    user.keys("o")
    user.until(lambda: user.snapshot.scene.shelf.covers)
    assert user.app.display.window.title == "leafturn"


def test_the_keys_work_in_a_cyrillic_layout(user):
    user.post(pygame.KEYDOWN, key=ord("т"), scancode=pygame.KSCAN_N, mod=0, unicode="т")
    assert user.snapshot.night


def test_a_window_comes_to_rest_and_is_stirred_by_a_key_a_note_and_unfinished_work(user, demo, monkeypatch):
    clock = SimpleNamespace(now=time.perf_counter() + 1000)
    monkeypatch.setattr(loop, "time", SimpleNamespace(perf_counter=lambda: clock.now))
    finished = threading.Event()

    def rests():
        clock.now += 2 * loop.REST_AFTER
        user.app.step()
        return user.app.loop.resting

    for stir in (
        lambda: pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_RIGHT, mod=0, unicode="")),
        lambda: user.app.host.deliver(Heard(clock.now, demo.performance.notes[0])),
        lambda: user.app.host.submit(partial(finished.wait, 60)),
    ):
        user.until(rests)
        stir()
        assert not rests()
    finished.set()
