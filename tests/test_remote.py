"""The controller's side of tablets: the menu that pairs them, and what a device is kept from."""

from pathlib import Path

import cv2
import numpy as np
import pygame
import pytest
from pianist import SHAPES

from leafturn.ui.commands.serve import qr_lines
from leafturn.ui.controller import commands, remote
from leafturn.ui.controller.commands import Choose, Command, Set, Show, Topic
from leafturn.ui.controller.sharing import CODE_SECONDS
from leafturn.ui.library.store import Store

ADDRESS = "http://127.0.0.1:8573"
FORBIDDEN = [
    commands.Open(("book.pdf",)),
    commands.Drop(("book.pdf",)),
    commands.AddToLibrary((".",)),
    commands.RemoveFolder("."),
    commands.UseMicrophone(),
    commands.UseKeyboard("Piano"),
    commands.PlayDemo(),
    commands.RemoveDevice(1),
    *(Set(name, "Synth") for name in ("midi", "thru")),
    *(Show(topic) for topic in (Topic.FOLDER, Topic.FOLDERS, Topic.MICROPHONE, Topic.THRU, Topic.TABLET)),
]


@pytest.fixture
def paired(pianist):
    """With a third screen, on a device."""
    devices = pianist.controller.sharing.devices
    pianist.controller.set_screen("device", SHAPES["portrait"], devices.holding(devices.add("iPad")))
    return pianist


def within(value):
    if isinstance(value, tuple):
        for part in value:
            yield from within(part)
    else:
        yield value


def test_the_menu_starts_the_sharing_renews_its_code_and_removes_a_device(pianist):
    sharing = pianist.controller.sharing
    assert not sharing.wanted
    pianist.do(Show(Topic.VIEW))
    pianist.choose("Show on a tablet")
    assert sharing.wanted and sharing.invitation is None
    sharing.address = ADDRESS
    pianist.wait()
    first = pianist.panel().rows[0].qr
    assert first.startswith(f"{ADDRESS}/pair?code=")
    pianist.wait(CODE_SECONDS)
    second = pianist.panel().rows[0].qr
    assert second != first and sharing.pair(first.partition("=")[2], "iPad") is None
    secret = sharing.pair(sharing.invitation.typed_code.lower(), "iPad")
    pianist.wait()
    assert pianist.panel().rows[0].qr not in (first, second)
    pianist.press("iPad", "Remove")
    assert secret and sharing.devices.holding(secret) is None
    pianist.choose("Stop sharing")
    assert not (sharing.wanted or sharing.invitation or pianist.panel())


def test_the_menu_says_why_nothing_is_shared(pianist):
    pianist.do(Show(Topic.TABLET))
    pianist.controller.sharing.stop("No network.")
    pianist.wait()
    assert pianist.row("No network.") and not pianist.controller.sharing.wanted
    pianist.choose("Try again")
    assert pianist.controller.sharing.wanted


def test_the_controller_refuses_a_device_the_computer(paired):
    paired.do(commands.ShowLibrary())
    before = paired.controller.snapshot("device")
    for command in FORBIDDEN:
        paired.do(command, on="device")
        assert paired.controller.snapshot("device") == before, command
    paired.do(Show(Topic.INPUT), on="device")
    for row, offered in enumerate(paired.panel("device").rows):
        if offered.label in ("Piano", "Microphone", "MIDI thru"):
            paired.do(Choose(row), on="device")
            assert paired.panel("device").title == "Input"
    assert not paired.host.devices and not paired.controller.sharing.wanted and Store().settings().thru is None


@pytest.mark.parametrize("at_library", [False, True])
def test_no_menu_offers_a_device_a_path_or_what_it_may_not_do(paired, at_library):
    key = paired.controller.document.content_key
    if at_library:
        paired.do(commands.ShowLibrary())
    paired.controller._session.say(f"Cannot write {Path.cwd() / 'My Music' / 'a.pdf'}: the disk is full.")
    titles = set()
    for topic in Topic:
        paired.do(Show(topic, key), on="device")
        snapshot = remote.for_device(paired.controller.snapshot("device"))
        assert all(remote.allowed(part) for part in within(snapshot) if isinstance(part, Command))
        assert str(Path.cwd()) not in repr(snapshot) and "Cannot write a.pdf: the" in repr(snapshot)
        titles.add(snapshot.panel and snapshot.panel.title)
    assert {"View", "Input", "Settings" if at_library else "Contents"} < titles


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("/home/a b/My Music/a.pdf is empty.", "a.pdf is empty."),
        (
            "Marks will not be saved: C:\\Users\\A B\\x.sqlite is damaged.",
            "Marks will not be saved: x.sqlite is damaged.",
        ),
        ("Cannot write '\\\\server\\share\\a.pdf' or ../b/c.pdf", "Cannot write 'c.pdf"),
        ("Next: Sonata 27/2  ·  1 / 3", "Next: Sonata 27/2  ·  1 / 3"),
    ],
)
def test_folders_are_taken_out_of_notices(text, shown):
    assert remote.without_paths(text) == shown


def test_a_device_stays_awake_for_longer_than_the_window(paired):
    paired.do(commands.Turn(1), on="device")
    paired.wait(1000)
    assert [paired.controller.snapshot(name).awake for name in ("portrait", "device")] == [False, True]
    paired.wait(1000)
    assert not paired.controller.snapshot("device").awake


def test_the_window_listens_only_once_asked_and_its_code_can_be_scanned(user):
    sharing = user.app.controller.sharing
    assert not sharing.address and user.app.loop.tablets._thread is None
    for command in (commands.Toggle("night"), Show(Topic.TABLET)):
        user.app.send(command)
    user.until(lambda: sharing.invitation)
    user.app.step()
    screen = pygame.surfarray.array3d(user.app.display.surface).swapaxes(0, 1)
    link, *_ = cv2.QRCodeDetector().detectAndDecode(screen)
    assert link == sharing.invitation.link and link.startswith("http://127.0.0.1:")


def test_the_terminal_s_code_can_be_scanned():
    link = f"{ADDRESS}/pair?code=23456789AB"
    halves = [[[sign in signs for sign in line] for signs in ("▀█", "▄█")] for line in qr_lines(link)]
    picture = np.where(np.concatenate(halves), 0, 255).astype(np.uint8).repeat(8, 0).repeat(8, 1)
    assert cv2.QRCodeDetector().detectAndDecode(picture)[0] == link
