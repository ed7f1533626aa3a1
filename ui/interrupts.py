"""Making Ctrl-C, and a request to end, unwind the program whatever it is doing."""

import _thread
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
PATIENCE = 3.0  # seconds for unwinding; after them, a thread that is still at work is not waited for
RETRY_SECONDS = 0.05  # after an interrupt was swallowed
MESSAGE = "leafturn: interrupted."
STATUS = 130


@contextmanager
def interruptible() -> Iterator[None]:
    """Raises KeyboardInterrupt after any of SIGNALS, even where a library swallows it or turns it into another."""
    asked = False
    unwinding = False
    give_up = threading.Timer(PATIENCE, _end_now)
    give_up.daemon = True

    def interrupt(*_: object) -> None:
        nonlocal asked, unwinding
        if not asked:
            asked = True
            give_up.start()
        if not unwinding:
            unwinding = True
            raise KeyboardInterrupt

    def swallowed(report: Any) -> None:  # in a destructor, or in a callback from C
        nonlocal unwinding
        if isinstance(report.exc_value, KeyboardInterrupt):
            unwinding = False
            threading.Timer(RETRY_SECONDS, _thread.interrupt_main).start()
        elif not asked:
            hook(report)

    hook = sys.unraisablehook
    sys.unraisablehook = swallowed
    wanted = [number for number in SIGNALS if signal.getsignal(number) != signal.SIG_IGN]  # as under nohup
    handlers = {number: signal.signal(number, interrupt) for number in wanted}
    try:
        yield
    finally:
        unwinding = True
        give_up.cancel()
        if asked:  # the handlers stay, so that a second Ctrl-C does not break into the exit
            raise KeyboardInterrupt
        sys.unraisablehook = hook
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _end_now() -> None:
    from ..offline.files.writing import remove_partial_files

    remove_partial_files()
    print(MESSAGE, file=sys.stderr, flush=True)
    os._exit(STATUS)
