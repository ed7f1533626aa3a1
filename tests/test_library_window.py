"""The library in a real window under Xvfb, with keys and clicks that come through the X server."""

import os
import shutil
import subprocess
from pathlib import Path

import pygame
import pytest
from books import read_into_cache, write_score
from installed import needs
from user import User

from leafturn.ui.controller.host import Host
from leafturn.ui.controller.snapshot import LibrarySnapshot
from leafturn.ui.library.library import Library
from leafturn.ui.library.store import Store
from leafturn.ui.window.app import open_app
from leafturn.ui.window.display import Display
from scripts.common import servers
from scripts.common.servers import wait_for

pytestmark = needs("Xvfb", "xdotool")
SIZE = (800, 600)
TITLES = ["Осенняя песня", "秋の子守唄", *(f"Study {number}" for number in range(1, 13))]


@pytest.fixture(scope="module")
def screen():
    with servers.screen(*SIZE) as environment:
        yield environment


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Of a library that has been read."""
    folder = tmp_path_factory.mktemp("library")
    for number, title in enumerate(TITLES):
        write_score(folder / "Music" / f"{title}.pdf", [100 + number])
    library = Library(Store(folder / "data"), Host(read_into_cache))
    library.add([folder / "Music"])
    wait_for(lambda: library.tick(0.0, playing=False, open_key=None) or not library.busy, "the library")
    return folder / "data"


@pytest.fixture
def user(screen, data, monkeypatch):
    for name, value in screen.items():
        monkeypatch.setenv(name, value)
    with Display(SIZE) as display, open_app(display, Store(shutil.copytree(data, Path("copy").resolve()))) as app:
        user = User(app)
        xdotool("mousemove", 5, 5)
        user.until(pygame.key.get_focused)
        yield user


def xdotool(*words):
    subprocess.run(["xdotool", *map(str, words)], check=True, env=os.environ | {"LC_ALL": "C.UTF-8"})


def titles(user):
    return [cover.title for cover in user.snapshot.scene.shelf.covers]


def click(user, command):
    (target,) = (target for target in user.app.painter.canvas.targets if target.action == command)
    xdotool("mousemove", *target.area.center, "click", 1)


def test_typing_searches_and_enter_opens(user):
    xdotool("type", " study 12")
    user.until(lambda: titles(user) == ["Study 12"])
    assert user.app.painter.field.text == "study 12"
    xdotool("key", "Return")
    user.until(lambda: user.snapshot.title.startswith("Study 12"))
    xdotool("key", "o")
    user.until(lambda: isinstance(user.snapshot.scene, LibrarySnapshot))
    assert (titles(user)[0], user.snapshot.scene.shelf.query) == ("Study 12", "")


def test_a_cyrillic_keyboard_searches(user):
    subprocess.run(["setxkbmap", "ru"], check=True)
    try:
        user.app.step()
        xdotool("type", "песня")
        user.until(lambda: titles(user) == ["Осенняя песня"])
    finally:
        subprocess.run(["setxkbmap", "us"], check=True)


def test_an_input_method_has_the_keys_until_it_hands_its_text_over(user):
    user.post(pygame.TEXTEDITING, text="あき", start=2, length=0)
    user.keys("escape", "return", "space")
    assert (user.app.painter.field.composing, len(titles(user))) == ("あき", len(TITLES))
    user.post(pygame.TEXTINPUT, text="秋")
    assert titles(user) == ["秋の子守唄"]


def test_an_input_method_is_put_away_over_the_music_and_comes_back_for_a_field(user, monkeypatch):
    calls = []
    monkeypatch.setattr(pygame.key, "stop_text_input", lambda: calls.append("stop"))
    monkeypatch.setattr(pygame.key, "start_text_input", lambda: calls.append("start"))
    user.press(user.snapshot.scene.shelf.covers[0].command)
    user.until(lambda: user.app.controller.position)
    user.post(pygame.TEXTEDITING, text="お", start=1, length=0)
    user.keys("o")
    assert calls == ["stop", "start"]


def test_a_title_is_edited_with_the_mouse_and_keys(user):
    cover = user.snapshot.scene.shelf.covers[0]
    click(user, cover.more.command)
    user.until(lambda: user.snapshot.panel)
    user.choose("Title")
    xdotool("type", "Zephyr")
    xdotool("key", "BackSpace", "Return", "Escape")
    user.until(lambda: "Zephy" in titles(user) and not user.snapshot.panel)


def test_a_pedal_that_sends_arrows_reaches_every_cover(user):
    last = titles(user)[-1]
    xdotool("key", *["Right"] * len(TITLES), "Return")
    user.until(lambda: user.snapshot.title.startswith(last))


def test_a_finger_scrolls_and_opens_nothing(user):
    user.drag((400, 500), (400, 200))
    user.settle()
    assert user.app.painter.canvas.scroller.offset >= 300
    assert isinstance(user.snapshot.scene, LibrarySnapshot)


def test_the_covers_show_their_pages(user):
    user.app.painter.thumbnails.wait()
    user.post(pygame.WINDOWEXPOSED)
    painter = user.app.painter
    cover = painter.canvas.targets[painter.first_target].area
    assert pygame.surfarray.array3d(user.app.display.surface.subsurface(cover.scale_by(0.5))).std() > 15
