"""`leafturn shortcut`."""

import sys
from argparse import Namespace

from ..desktop import linux, macos, windows
from ..terminal import tell


def run(options: Namespace) -> None:
    system = {"darwin": macos, "win32": windows}.get(sys.platform, linux)
    if options.remove:
        system.remove()
        tell("The icon is removed.")
    else:
        tell(*(f"The icon is at {place}" for place in system.add()))
