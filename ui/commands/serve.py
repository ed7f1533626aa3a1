"""`leafturn serve`: the app with no screen of its own, for tablets alone."""

import sys
import threading
import time
from argparse import Namespace
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from importlib import import_module

import segno

from ...follower.sources.keyboard import require_port
from ...follower.sources.microphone import require_microphone
from ...models.errors import LeafturnError
from ..controller.commands import UseKeyboard, UseMicrophone
from ..controller.controller import Controller
from ..controller.menus.tablet import UNENCRYPTED, device_history
from ..controller.sharing import CODE_SECONDS, Sharing
from ..library.devices import Devices
from ..library.store import Store
from ..live.host import LiveHost
from ..live.loop import Loop
from ..terminal import open_score, tell

BLACK_ON_WHITE = "\033[30;107m"
PLAIN = "\033[0m"
BLOCKS = " ▄▀█"  # by which of two modules are dark: none, the lower, the upper, or both


def run(options: Namespace) -> None:
    store = Store()
    if options.paired or options.remove is not None:
        _manage(Devices(store.database), options.remove)
        return
    document = open_score(options.score) if options.score else None
    if options.midi:
        require_port(options.midi)
    if options.mic is not None:
        require_microphone(options.mic)
    if store.trouble:
        print(f"leafturn: {store.trouble}", file=sys.stderr)
    with ExitStack() as stack:
        host = stack.enter_context(LiveHost(options.device))
        controller = stack.enter_context(Controller(store, host, time.perf_counter()))
        loop = stack.enter_context(Loop(controller, host, options.address, options.port))
        sharing = controller.sharing
        if options.library:
            sharing.receive(options.library)
        if document is not None:
            controller.show_score(document, options.score)
        controller.listen(UseKeyboard(options.midi) if options.mic is None else UseMicrophone(options.mic))
        sharing.start()
        while sharing.wanted and not sharing.address:
            loop.round()
        if sharing.failure:
            raise LeafturnError(sharing.failure)
        tell(UNENCRYPTED)
        _invite(sharing)
        if sys.stdin and sys.stdin.isatty():
            tell("Enter shows a new code, and Ctrl-C stops.")
            threading.Thread(
                target=_on_enter, args=(partial(host.ask, partial(_invite, sharing)),), daemon=True
            ).start()
        _serve(loop, sharing)


def _serve(loop: Loop, sharing: Sharing) -> None:
    connected: frozenset[int] = frozenset()
    while sharing.wanted:
        sys.stdout.flush()
        loop.round()
        if arrived := sharing.connected - connected:
            with suppress(LeafturnError):
                tell(*(f"{device.name} is connected." for device in sharing.devices.paired() if device.id in arrived))
        connected |= arrived
    raise LeafturnError(sharing.failure)


def _manage(devices: Devices, removed: int | None) -> None:
    if removed is not None:
        if removed not in [device.id for device in devices.paired()]:
            raise LeafturnError(f"No paired device has the number {removed}. 'leafturn serve --paired' lists them.")
        devices.remove(removed)
    lines = [f"{device.id:3}  {device.name}: {device_history(device)}" for device in devices.paired()]
    tell(*lines or ["No device is paired."])


def _invite(sharing: Sharing) -> None:
    invitation = sharing.invite()
    if sys.platform == "win32":  # its older console would print the code's colours as text
        import_module("colorama").just_fix_windows_console()
    with suppress(UnicodeEncodeError):  # a terminal that has no such signs still gets the link
        BLOCKS.encode(sys.stdout.encoding)
        print(*qr_lines(invitation.link), sep="\n")
    tell(
        f"Point the tablet's camera at this, or open {invitation.link}",
        f"The code pairs one device, within {CODE_SECONDS / 60:.0f} minutes. Once paired, open {invitation.address}",
    )


def qr_lines(link: str) -> list[str]:
    """segno's own compact form is inverted on a light terminal, which not every camera reads."""
    rows = list(segno.make_qr(link).matrix_iter())
    rows.append(rows[-1])  # of its margin, to make their number even
    lines = ["".join(BLOCKS[2 * a + b] for a, b in zip(upper, lower)) for upper, lower in zip(rows[::2], rows[1::2])]
    return [f"{BLACK_ON_WHITE}{line}{PLAIN}" for line in lines] if sys.stdout.isatty() else lines


def _on_enter(then: Callable[[], object]) -> None:
    """Unbuffered, since Python cannot exit while a thread holds the lock of a buffer."""
    with suppress(OSError), open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keys:
        while keys.readline():
            then()
