import os
import signal
from contextlib import suppress

import pytest
from hypothesis import settings

from scripts.common.servers import PROGRAM

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it, and so would its children
os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
os.environ["LEAFTURN_ADDRESS"] = "127.0.0.1"  # no test may listen on a network
os.environ["LEAFTURN_DEBUG"] = "1"  # no fault may hide behind the message for the unforeseen


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["LEAFTURN_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def private_data(tmp_path, monkeypatch):
    monkeypatch.setenv("LEAFTURN_DATA", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def symlinks(tmp_path_factory):
    """Windows lets few users make them, and Wine only pretends to."""
    link = tmp_path_factory.mktemp("links") / "link"
    with suppress(OSError):
        link.symlink_to(__file__)
    if not link.is_symlink():
        pytest.skip("needs symbolic links")


@pytest.fixture(scope="session")
def demo(private_cache):
    from leafturn.ui.demo import prepare_demo

    return prepare_demo()


@pytest.fixture(scope="session")
def demo_sheet(demo):
    """Read from the PDF's pixels."""
    from leafturn.offline import read_sheet

    return read_sheet(demo.score)


@pytest.fixture(scope="session")
def first_page(demo):
    from leafturn import open_document

    return open_document(demo.score).render(0, 1800).convert("L")


@pytest.fixture
def page(first_page):
    """A copy, because saving it as a GIF gives it a palette."""
    return first_page.copy()


@pytest.fixture(scope="session")
def demo_kern(demo):
    return demo.score.with_suffix(".krn")


@pytest.fixture(scope="session")
def demo_midi(demo, tmp_path_factory):
    from music import save_midi

    return save_midi(tmp_path_factory.mktemp("played") / "demo.mid", demo.performance.notes)


@pytest.fixture(scope="session")
def demo_wave(demo, tmp_path_factory):
    from music import save_sound

    return save_sound(tmp_path_factory.mktemp("played") / "demo.wav", demo.sound)


@pytest.fixture(scope="session")
def program():
    return PROGRAM


@pytest.fixture
def leafturn(capfd):
    """Run a command in this process, and return its exit status, output and errors."""
    from leafturn.ui.cli import main

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capfd.readouterr()

    return run


@pytest.fixture
def pianist(private_data):
    """At a controller with two screens, on which an invented book is open."""
    from pianist import Pianist, write_book

    pianist = Pianist()
    with pianist.controller:
        pianist.open(write_book())
        yield pianist


@pytest.fixture
def user(demo, demo_sheet, monkeypatch, request):
    """At a window that shows the demo."""
    from user import User

    from leafturn.ui.library.store import Store
    from leafturn.ui.window.app import open_app
    from leafturn.ui.window.display import Display

    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    with Display(getattr(request, "param", (700, 1000))) as display, open_app(display, Store()) as app:
        user = User(app, demo_sheet)
        user.drop(demo.score)
        user.until(lambda: app.controller.position)
        yield user


@pytest.fixture(scope="session")
def browser():
    """One headless Chromium for all tests."""
    from scripts.common.tablets import CHROMIUM, chromium

    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("needs chromium")
    with chromium() as browser:
        yield browser


@pytest.fixture
def computer(private_data):
    """It serves on loopback. Its library has the invented book, whose pages differ in colour."""
    from pianist import Studio
    from visitor import write_tinted_book

    from leafturn.ui.library.store import Store
    from scripts.common.tablets import Computer

    with Computer(Store(), Studio()) as computer:
        computer.do(lambda: computer.sharing.receive(write_tinted_book()))
        yield computer
