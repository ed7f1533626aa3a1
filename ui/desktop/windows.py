"""Shortcuts in the Start menu and on the desktop. They run pythonw, which opens no console."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

from .identity import APP_ID, LAUNCHER, NAME, PURPOSE, icon_picture

ICON_SIDE = 256  # pixels
ICON_FILE = Path(sys.prefix, f"{NAME}.ico")


def add() -> list[Path]:
    """Through IShellLink, since WScript.Shell loses the letters of a user's name that the code page lacks."""
    com = import_module("pythoncom")
    shell = import_module("win32com.shell.shell")
    properties = import_module("win32com.propsys.propsys")
    keys = import_module("win32com.propsys.pscon")
    icon_picture(ICON_SIDE).save(ICON_FILE)
    link = com.CoCreateInstance(shell.CLSID_ShellLink, None, com.CLSCTX_INPROC_SERVER, shell.IID_IShellLink)
    link.SetPath(str(Path(sys.executable).with_name("pythonw.exe")))
    link.SetArguments(subprocess.list2cmdline(LAUNCHER))
    link.SetWorkingDirectory(str(Path.home()))
    link.SetDescription(PURPOSE)
    link.SetIconLocation(str(ICON_FILE), 0)
    store = link.QueryInterface(properties.IID_IPropertyStore)  # so that the window can be pinned to the taskbar
    store.SetValue(keys.PKEY_AppUserModel_ID, properties.PROPVARIANTType(APP_ID, com.VT_LPWSTR))
    store.Commit()
    places = _places()
    for place in places:
        link.QueryInterface(com.IID_IPersistFile).Save(str(place), True)
    return places


def remove() -> None:
    for file in (*_places(), ICON_FILE):
        file.unlink(missing_ok=True)


def _places() -> list[Path]:
    """Windows is asked, because OneDrive moves the desktop."""
    shell = import_module("win32com.shell.shell")
    names = import_module("win32com.shell.shellcon")
    folders = (names.CSIDL_PROGRAMS, names.CSIDL_DESKTOPDIRECTORY)
    return [Path(shell.SHGetFolderPath(0, folder, None, 0), f"{NAME}.lnk") for folder in folders]
