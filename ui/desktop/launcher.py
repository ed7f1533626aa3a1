"""What the icon runs. There is no terminal, so it runs leafturn in another process, and shows why that failed.

That way a library that will not load, or that crashes, is reported too.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

from ..interrupts import STATUS as INTERRUPTED

OUR_LINE = "leafturn: "
REFUSED = (1, 2)  # the statuses with which leafturn has given its reason in such a line
CRASHED = "leafturn stopped unexpectedly. Open it again, and if that fails, install it again."


def launch(arguments: list[str]) -> None:
    command = [sys.executable, "-P", "-X", "faulthandler", "-m", "leafturn", *arguments]
    environment = os.environ | {"PYTHONIOENCODING": "utf-8"}
    with tempfile.TemporaryFile() as output:
        status = subprocess.call(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=environment)
        output.seek(0)
        printed = output.read()
    if status not in (0, INTERRUPTED):
        _show(_cause(status, printed) + _kept(printed))


def _cause(status: int, printed: bytes) -> str:
    ours = [line for line in printed.decode(errors="replace").splitlines() if line.startswith(OUR_LINE)]
    return ours[-1].removeprefix(OUR_LINE) if ours and status in REFUSED else CRASHED


def _kept(printed: bytes) -> str:
    with suppress(OSError):  # a full disk may be the very cause
        log = Path(platformdirs.user_log_dir("leafturn", appauthor=False, ensure_exists=True), "failure.txt")
        log.write_bytes(printed)
        return f"\n\nThe details are in {log}"
    return ""


def _show(message: str) -> None:
    import pygame  # only now, because this process waits beside the other all the time

    pygame.display.message_box("leafturn", message, message_type="error")


if __name__ == "__main__":
    launch(sys.argv[1:])
