"""What the window, the folders and the network do otherwise on Wayland, macOS and Windows."""

import errno
import os
import socket
import stat
from pathlib import Path
from types import SimpleNamespace

import pygame
import pytest

from leafturn.offline.files.writing import file_name
from leafturn.ui.controller.menus import folders
from leafturn.ui.controller.menus.folders import folder_menu
from leafturn.ui.web.network import USUAL_PORT, listening_socket
from leafturn.ui.window.display import Display, NoScreenError


def test_the_systems_own_shortcuts_do_not_freeze(user):
    """SDL passes them on with their letter: full screen on a Mac, and a menu on Windows."""
    for modifiers in (pygame.KMOD_LCTRL | pygame.KMOD_LMETA, pygame.KMOD_LALT, 0):
        assert not user.snapshot.scene.status.text.startswith("Frozen")
        user.post(pygame.KEYDOWN, key=pygame.K_f, scancode=pygame.KSCAN_F, mod=modifiers, unicode="f")
    assert user.snapshot.scene.status.text.startswith("Frozen")


@pytest.mark.parametrize(
    ("desktop", "drivers"),
    [
        ({"WAYLAND_DISPLAY": "wayland-0"}, "wayland,x11"),
        ({"WAYLAND_DISPLAY": "wayland-0", "SDL_VIDEODRIVER": "x11"}, "x11"),
        ({}, "x11,wayland"),
    ],
)
def test_wayland_is_tried_first_where_it_is_the_desktop(monkeypatch, desktop, drivers):
    def start_sdl():
        raise pygame.error(os.environ.get("SDL_VIDEODRIVER", "x11,wayland"))

    monkeypatch.setattr(os, "environ", dict(desktop))
    monkeypatch.setattr(pygame.display, "init", start_sdl)
    with pytest.raises(NoScreenError, match=rf"\({drivers}\)"):
        Display()


@pytest.mark.parametrize("hidden", [{"st_file_attributes": stat.FILE_ATTRIBUTE_HIDDEN}, {"st_flags": stat.UF_HIDDEN}])
def test_what_the_system_hides_is_not_offered(tmp_path, monkeypatch, hidden):
    for name in ("Application Data", "Music"):
        (tmp_path / name).mkdir()
    with monkeypatch.context() as patch:
        patch.setattr(Path, "lstat", lambda path: SimpleNamespace(**{} if path.name == "Music" else hidden))
        assert [row.label for row in folder_menu(tmp_path).rows] == ["Music"]


def test_a_top_folder_leads_to_the_other_drives(tmp_path, monkeypatch):
    if tmp_path.drive:
        monkeypatch.setattr(os.path, "isdir", lambda path: path.drive in (tmp_path.drive, "Q:"))
    else:
        monkeypatch.setattr(folders, "MAC_DRIVES", tmp_path)
        (tmp_path / "Q:").mkdir()
        (tmp_path / "Macintosh HD").symlink_to("/")
    assert [row.label for row in folder_menu(Path(tmp_path.anchor)).rows if row.icon == "hard-drive"] == ["Q:"]


def test_no_file_is_named_as_a_device_of_windows():
    names = [file_name(title, ".pdf") for title in ("Con", "aux.2", "COM1", "Con brio")]
    assert names == ["Con_.pdf", "aux_.2.pdf", "COM1_.pdf", "Con brio.pdf"]


def test_tablets_are_served_though_windows_has_reserved_the_usual_port(monkeypatch):
    def create_server(address, create=socket.create_server):
        if address[1] == USUAL_PORT:
            raise OSError(errno.EACCES, "An attempt was made to access a socket in a way forbidden")
        return create(address)

    monkeypatch.setattr(socket, "create_server", create_server)
    with listening_socket("127.0.0.1", None) as listening:
        assert listening.getsockname()[1] != USUAL_PORT
