"""A desktop entry, as freedesktop.org specifies it, among the applications and on the desktop."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs

from .identity import ICON, LAUNCHER, NAME, PURPOSE

ENTRY = f"{NAME}.desktop"


def add() -> list[Path]:
    fields = {
        "Type": "Application",
        "Name": NAME,
        "Comment": PURPOSE,
        "Exec": " ".join([_quoted(sys.executable), *LAUNCHER, "%F"]),
        "Icon": str(ICON),
        "Terminal": "false",
        "Categories": "AudioVideo;Audio;Music;",
        "Keywords": "piano;score;sheet music;page turner;",
        "StartupWMClass": NAME,
    }
    lines = [f"{key}={value}\n".replace("\\", "\\\\") for key, value in fields.items()]
    in_menu, on_desktop = _places()
    in_menu.parent.mkdir(parents=True, exist_ok=True)
    in_menu.write_text("".join(["[Desktop Entry]\n", *lines]), "utf-8")
    if not on_desktop.parent.is_dir() or on_desktop.parent == Path.home():  # so it is where a desktop shows no icons
        return [in_menu]
    shutil.copyfile(in_menu, on_desktop)
    on_desktop.chmod(0o755)
    if shutil.which("gio"):  # or GNOME would first want "Allow Launching" to be chosen
        subprocess.run(["gio", "set", on_desktop, "metadata::trusted", "true"], capture_output=True, check=False)
    return [in_menu, on_desktop]


def remove() -> None:
    for entry in _places():
        entry.unlink(missing_ok=True)


def _places() -> tuple[Path, Path]:
    return platformdirs.user_data_path() / "applications" / ENTRY, platformdirs.user_desktop_path() / ENTRY


def _quoted(word: str) -> str:
    escaped = re.sub(r'["`$\\]', r"\\\g<0>", word).replace("%", "%%")
    return f'"{escaped}"'
