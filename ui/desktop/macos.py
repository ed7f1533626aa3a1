"""An app in the user's Applications, and a link to it on the desktop.

macOS asks for the microphone in the name of an app's main program, and refuses it without a word if that is a shell
script. So the app is an AppleScript applet, whose program macOS supplies, and which lives as long as leafturn does.
"""

import json
import plistlib
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import platformdirs

from ...models.errors import LeafturnError
from .identity import APP_ID, LAUNCHER, NAME, icon_picture

ICON_SIDE = 1024  # pixels
PROPERTIES = {
    "CFBundleIdentifier": APP_ID,
    "CFBundleIconFile": NAME,
    "LSUIElement": True,  # the window has its own icon in the Dock, and the applet must not add a second
    "NSMicrophoneUsageDescription": "leafturn listens to your piano to turn the pages. The sound is not stored.",
}


def add() -> list[Path]:
    app, link = _places()
    remove()
    app.parent.mkdir(exist_ok=True)
    command = shlex.join([sys.executable, *LAUNCHER])
    _run("osacompile", "-o", str(app), "-e", f"do shell script {json.dumps(command, ensure_ascii=False)}")
    icon_picture(ICON_SIDE).save(app / "Contents" / "Resources" / f"{NAME}.icns")
    info = app / "Contents" / "Info.plist"
    properties = plistlib.loads(info.read_bytes()) | PROPERTIES
    properties.pop("CFBundleIconName", None)  # AppleScript's own icon, which would win
    info.write_bytes(plistlib.dumps(properties))
    _run("codesign", "--force", "--sign", "-", str(app))  # our changes broke its signature
    with suppress(OSError):  # the user may refuse the terminal their Desktop
        link.symlink_to(app)
        return [app, link]
    return [app]


def remove() -> None:
    app, link = _places()
    if app.exists():
        shutil.rmtree(app)
    with suppress(OSError):
        if link.readlink() == app:  # a folder of that name is the user's
            link.unlink()


def _places() -> tuple[Path, Path]:
    return Path.home() / "Applications" / f"{NAME}.app", platformdirs.user_desktop_path() / f"{NAME}.app"


def _run(*command: str) -> None:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise LeafturnError(f"The icon could not be made. {command[0]} says: {done.stderr.strip()}")
