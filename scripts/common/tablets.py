"""A computer that serves on loopback, and headless Chromium as its tablets. Tests use them too."""

import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Self, TypeVar

from playwright.sync_api import Browser, Page, sync_playwright
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from leafturn.follower.sources.source import Heard
from leafturn.models.performance import Note
from leafturn.ui.controller.controller import Controller
from leafturn.ui.controller.host import Host
from leafturn.ui.library.store import Store
from leafturn.ui.live.host import LiveHost
from leafturn.ui.live.loop import Loop

from .servers import wait_for

LOOPBACK = "127.0.0.1"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
IPAD = "Mozilla/5.0 (iPad; CPU OS 17_0 like Mac OS X) AppleWebKit/605.1.15 Version/17.0 Mobile Safari/604.1"
PATIENCE = 60  # seconds
TAP_SECONDS = 10
STOCKED = "import('/page/stand/pages.js').then((pages) => pages.isStocked())"

T = TypeVar("T")


class Computer:
    """`leafturn serve`, on a thread. `host` does the controller's work, and by default is a live one."""

    def __init__(self, store: Store, host: Host | None = None) -> None:
        self.store = store
        self._stack = ExitStack()
        self._live = self._stack.enter_context(LiveHost())
        self.controller = self._stack.enter_context(Controller(store, host or self._live, time.perf_counter()))
        self.sharing = self.controller.sharing
        self.loop = self._stack.enter_context(Loop(self.controller, self._live, LOOPBACK, 0))
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._run)

    def __enter__(self) -> Self:
        self.sharing.start()
        self._thread.start()
        wait_for(lambda: self.sharing.address or self.sharing.failure, "the server")
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._thread.join()
        self._stack.close()

    def do(self, work: Callable[[], T]) -> T:
        """On the controller's thread."""
        return self._live.ask(work).result(PATIENCE)

    def invite(self) -> str:
        return self.do(self.sharing.invite).link

    def strike(self, note: Note) -> None:
        """As a keyboard's thread does."""
        self._live.deliver(Heard(time.perf_counter(), note))

    def _run(self) -> None:
        while not self._ended.is_set():
            self.loop.round()


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield (browser := playwright.chromium.launch(executable_path=CHROMIUM, timeout=2000 * PATIENCE))
        browser.close()


@contextmanager
def tablet(browser: Browser, link: str, size: tuple[int, int] = (820, 1180), ratio: float = 2) -> Iterator[Page]:
    """A device with a touch screen and cookies of its own, which opens `link`. Raises if its scripts did."""
    width, height = size
    options = {"has_touch": True, "is_mobile": True, "user_agent": IPAD, "device_scale_factor": ratio}
    with browser.new_context(viewport={"width": width, "height": height}, **options) as context:
        context.set_default_timeout(1000 * PATIENCE)
        page = context.new_page()
        faults: list[str] = []
        page.on("pageerror", lambda error: faults.append(f"{error}\n{error.stack}"))
        page.on("console", lambda said: faults.append(said.text) if "Content Security Policy" in said.text else None)
        page.goto(link)
        yield page
        if faults:
            raise RuntimeError("\n".join(faults))


def until_stocked(page: Page) -> None:
    """Until it has all the pictures that it wants of the open score."""
    wait_for(lambda: page.evaluate(STOCKED), "the pages", PATIENCE)


def press(page: Page, *labels: str) -> None:
    """Tap buttons or rows by their names, calling up the bar's buttons where they are hidden."""
    for label in labels:
        wait_for(partial(_tapped, page, label), f"the button '{label}'", PATIENCE)


def _tapped(page: Page, label: str) -> bool:
    in_menu = page.locator("#panel").is_visible()
    named = f"button[aria-label='{label}'], button:has(bdi:text-is('{label}'))"
    button = page.locator("#panel" if in_menu else "body").locator(named).filter(visible=True).first
    with suppress(PlaywrightTimeout):  # the bar's buttons come and go
        if button.count():
            closing = label == "Close" and not page.locator(".prompt").count()
            button.tap(timeout=1000 * TAP_SECONDS)
            if closing:
                page.wait_for_selector("#panel", state="hidden")
            return True
        if not in_menu and page.locator("#wake").is_visible():
            page.tap("#wake", timeout=1000 * TAP_SECONDS)
    return False
