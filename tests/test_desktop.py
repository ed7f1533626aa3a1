"""The icon, what it runs, and the installer that makes it. Each works in a home folder of its own."""

import os
import plistlib
import shutil
import subprocess
import sys
from configparser import ConfigParser
from pathlib import Path

import pytest
from PIL import Image

from leafturn.ui.desktop import launcher, macos, windows

INSTALLER = Path(__file__).parent.parent / "scripts" / "install.sh"
needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs sh")


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = tmp_path / "Zoë's home"
    (home / "Desktop").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(home))
    for name in [name for name in os.environ if name.startswith("XDG_")]:
        monkeypatch.delenv(name)
    return home


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Put a shell script on the PATH, in a program's place."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)

    def write(name, script):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)

    return write


@pytest.fixture
def shown(tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr("pygame.display.message_box", lambda _, message, **__: shown.append(message))
    monkeypatch.setattr("platformdirs.user_log_dir", lambda *_, **__: tmp_path)
    return shown


def test_the_launcher_shows_why_leafturn_failed(shown):
    launcher.launch(["--version"])
    launcher.launch(["月光.pdf"])
    (message,) = shown
    assert message.startswith("月光.pdf: no such file")


def test_the_launcher_reports_a_library_that_will_not_load(shown, tmp_path, monkeypatch):
    (tmp_path / "lazy_loader.py").write_text("raise ImportError('damaged')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    launcher.launch([])
    assert shown == [f"{launcher.CRASHED}\n\nThe details are in {tmp_path / 'failure.txt'}"]
    assert "ImportError: damaged" in (tmp_path / "failure.txt").read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's folders")
def test_on_linux(leafturn, home, stand_in, monkeypatch):
    stand_in("gio", "")
    monkeypatch.setattr(sys, "executable", "/my $100% piano/python")
    assert leafturn("shortcut")[0] == 0
    in_menu, on_desktop = sorted(home.rglob("leafturn.desktop"))
    assert (in_menu.parent, os.access(on_desktop, os.X_OK)) == (home / ".local/share/applications", True)
    (parser := ConfigParser(interpolation=None)).read(on_desktop, "utf-8")
    entry = parser["Desktop Entry"]
    assert entry["Exec"] == r'"/my \\$100%% piano/python" -P -m leafturn.ui.desktop.launcher %F'
    assert Path(entry["Icon"]).is_file()
    assert leafturn("shortcut", "--remove")[0] == 0
    assert not list(home.rglob("*.desktop"))


@needs_posix
def test_on_macos_the_app_may_ask_for_the_microphone(home, stand_in):
    Path("applet.plist").write_bytes(plistlib.dumps({"CFBundleExecutable": "applet", "CFBundleIconName": "applet"}))
    stand_in("osacompile", 'mkdir -p "$2/Contents/Resources" && cp applet.plist "$2/Contents/Info.plist"')
    stand_in("codesign", 'cp "$4/Contents/Info.plist" signed.plist')
    for _ in ("install", "update"):
        app, link = macos.add()
    signed = plistlib.loads(Path("signed.plist").read_bytes())
    assert signed["NSMicrophoneUsageDescription"] and signed["CFBundleExecutable"] == "applet"
    with Image.open(link / "Contents" / "Resources" / f"{signed['CFBundleIconFile']}.icns") as icon:
        assert (icon.format, "CFBundleIconName" in signed) == ("ICNS", False)
    macos.remove()
    assert not app.exists() and not link.is_symlink()


@pytest.mark.skipif(sys.platform != "win32", reason="needs Windows' shell")
def test_on_windows_the_shortcut_opens_no_console(home, monkeypatch):
    import pythoncom
    from win32com.shell import shell

    monkeypatch.setattr(shell, "SHGetFolderPath", lambda *_: str(home))
    monkeypatch.setattr(windows, "ICON_FILE", home / "月光.ico")
    place, _ = windows.add()
    link = pythoncom.CoCreateInstance(shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink)
    link.QueryInterface(pythoncom.IID_IPersistFile).Load(str(place))
    program = Path(shell.SHGetPathFromIDListW(link.GetIDList()))  # Wine's GetPath loses letters outside the code page
    assert (program.name, program.exists(), Path(link.GetIconLocation()[0]).exists()) == ("pythonw.exe", True, True)
    windows.remove()
    assert [path.name for path in home.iterdir()] == ["Desktop"]


@pytest.fixture
def install(home, stand_in, tmp_path):
    """Nothing is fetched: the stand-in for uv makes a leafturn that notes its commands."""
    stand_in("uname", "echo Linux")
    stand_in("new-leafturn", 'echo "$*" >>commands')
    stand_in("new-uv", '[ "$1" = venv ] || { mkdir -p "$4/bin" && cp bin/new-leafturn "$4/bin/leafturn"; }')
    stand_in("curl", """echo 'mkdir -p "$UV_UNMANAGED_INSTALL" && cp bin/new-uv "$UV_UNMANAGED_INSTALL/uv"'""")
    return lambda *words: subprocess.run([shutil.which("sh"), INSTALLER, *words], capture_output=True, text=True)


@needs_posix
def test_installing_updating_and_removing_leave_the_marks_alone(install, home):
    (data := home / ".local/share/leafturn").mkdir(parents=True)
    (data / "leafturn.sqlite").write_text("marks")
    assert [install(*words).returncode for words in ([], [], ["--remove"])] == [0, 0, 0]
    assert Path("commands").read_text().splitlines() == ["prepare", "shortcut"] * 2 + ["shortcut --remove"]
    assert [path.read_text() for path in home.rglob("*") if path.is_file()] == ["marks"]


@needs_posix
def test_the_installer_says_what_is_wrong(install, stand_in):
    def refusal(*words):
        done = install(*words)
        assert done.returncode == 1
        return done.stderr

    assert "no such folder" in refusal("leafturn")  # and it is not looked up on PyPI
    assert "not installed" in refusal("--remove")
    stand_in("curl", "exit 6")
    assert "Check the connection" in refusal()
    stand_in("uname", "echo Darwin")
    stand_in("sysctl", "")
    assert "Apple silicon" in refusal()
