"""What the window, the folders and the network do otherwise on Wayland, macOS and Windows."""

import errno
import os
import shutil
import socket
import stat
import sys
from pathlib import Path
from types import SimpleNamespace

import pygame
import pytest

from leafturn import LeafturnError
from leafturn.offline.files import writing
from leafturn.offline.files.fonts import package_folder
from leafturn.offline.files.writing import file_name, replacing
from leafturn.offline.scores.symbolic.programs import typeset
from leafturn.ui.controller.menus import folders
from leafturn.ui.controller.menus.folders import folder_menu
from leafturn.ui.outputs import check_outputs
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


def test_a_port_that_is_taken_is_refused_in_the_systems_words(monkeypatch):
    def create_server(address):
        raise OSError(10048, f"Only one usage is permitted (while attempting to bind on address {address})")

    monkeypatch.setattr(socket, "create_server", create_server)
    with pytest.raises(LeafturnError, match=r":9000: Only one usage is permitted\.$"):
        listening_socket("127.0.0.1", 9000)


@pytest.fixture
def held(tmp_path, monkeypatch):
    """A file that another program has open. Other systems are made to refuse its replacing, as Windows does."""

    def replace(source, target, replace=os.replace):
        if not file.closed:
            refusal = PermissionError(errno.EACCES, "Access is denied")
            refusal.winerror = 5
            raise refusal
        replace(source, target)

    if sys.platform != "win32":
        monkeypatch.setattr(os, "replace", replace)
    (tmp_path / "take.mid").write_bytes(b"old")
    with (tmp_path / "take.mid").open("rb") as file:
        yield file


def test_a_virus_scanner_is_waited_for(held, monkeypatch):
    monkeypatch.setattr(writing, "time", SimpleNamespace(sleep=lambda _: held.close()))
    with replacing(Path(held.name)) as partial:
        partial.write_bytes(b"new")
    assert Path(held.name).read_bytes() == b"new"


def test_a_program_that_keeps_a_file_open_is_named_as_the_cause(held, monkeypatch, tmp_path):
    monkeypatch.setattr(writing, "time", SimpleNamespace(sleep=lambda _: None))
    with pytest.raises(LeafturnError, match="open in another program"), replacing(Path(held.name)) as partial:
        partial.write_bytes(b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_files_are_told_apart_on_a_drive_that_does_not_number_them(tmp_path, monkeypatch):
    def unnumbered(path, **options):
        mode, _, *rest = os.stat(path, **options)
        return os.stat_result((mode, 0, *rest))

    (score := tmp_path / "score.pdf").touch()
    monkeypatch.setattr(Path, "stat", unnumbered)
    check_outputs([tmp_path / "review.pdf"], [score], force=False)
    with pytest.raises(LeafturnError, match="one of the inputs"):
        check_outputs([Path("score.pdf")], [score], force=True)


@pytest.mark.skipif(sys.platform != "win32", reason="needs Windows' code pages")
def test_scores_are_engraved_whatever_the_user_is_called(tmp_path, monkeypatch):
    for folder in package_folder("verovio").parent.glob("verovio*"):
        shutil.copytree(folder, tmp_path / "Zoë 月" / folder.name)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "Zoë 月"))
    (page,) = typeset("**kern\n4c\n*-\n", {"font": "Leland"}, Path("note.krn"))["pages"]
    assert "<path" in page.partition("</defs>")[0]  # the notehead's outline
