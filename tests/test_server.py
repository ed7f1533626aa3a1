"""What the server lets a device do, and what it refuses. It listens on loopback only."""

import io
import json
import re
import socket
import threading
import time
import tomllib
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st
from music import PER_BAR, PER_PAGE
from PIL import Image
from visitor import TINTS, UPGRADE, Visitor, strike, write_tinted_book
from websockets.exceptions import ConnectionClosed, InvalidStatus

from leafturn import LeafturnError
from leafturn.ui.controller import commands
from leafturn.ui.controller.sharing import CODE_SECONDS
from leafturn.ui.library import devices
from leafturn.ui.library.store import Store
from leafturn.ui.web import link, network, uploads
from leafturn.ui.web.limits import Allowance
from leafturn.ui.web.server import MOST_SCREENS, Server
from leafturn.ui.web.wire import token_of
from scripts.common.servers import wait_for


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """A test's screens speak only while they are waited on, which on a slow machine may be seldom."""
    monkeypatch.setattr(link, "SILENT_SECONDS", 600)


@pytest.fixture
def no_refill(monkeypatch):
    """No allowance grows back, however long the requests take."""
    monkeypatch.setattr(Allowance, "_refill", lambda _: None)


@pytest.fixture
def visitor(computer):
    visitor = Visitor(computer)
    assert visitor.pair(computer.invite()).status == 303
    return visitor


def routes(computer):
    """Each method and path in the router's table, and a path that is in none."""
    table = Server(computer.controller, None, None).application("").router.routes()
    found = [(route.method, re.sub(r"\{.*?\}", "main.js", route.resource.canonical)) for route in table]
    assert {("GET", "/"), ("GET", "/socket"), ("POST", "/scores")} < set(found)
    return [*found, ("GET", "/elsewhere")]


def statuses(visitor, computer, **headers):
    return {
        (method, path): visitor.request(path, method, **(UPGRADE if path == "/socket" else {}), **headers).status
        for method, path in routes(computer)
    }


# Pairing


def test_a_paired_device_passes_the_gate_on_every_route(computer, visitor):
    found = statuses(visitor, computer)
    assert not {401, 403} & set(found.values())
    assert (found["GET", "/"], found["GET", "/socket"], found["GET", "/awake.mp4"]) == (200, 101, 200)


@pytest.mark.parametrize("cookie", [None, "leafturn=", "leafturn=guess", "leafturn=\xff\xfe; ;="])
def test_the_unpaired_are_refused_on_every_route(computer, visitor, cookie):
    assert set(statuses(visitor, computer, Cookie=cookie).values()) == {401}


def test_an_expired_pairing_is_refused_on_every_route(computer, visitor, monkeypatch):
    later = time.time() + devices.PAIRED_SECONDS + 1
    monkeypatch.setattr(devices, "time", SimpleNamespace(time=lambda: later))
    assert set(statuses(visitor, computer).values()) == {401}


@pytest.mark.parametrize(
    "headers",
    [{"Host": "other.example"}, {"Host": "127.0.0.1:1"}, {"Origin": "http://other.example"}, {"Origin": "null"}],
    ids=str,
)
def test_the_foreign_are_refused_on_every_route_though_they_have_the_cookie(computer, visitor, headers):
    assert set(statuses(visitor, computer, **headers).values()) == {403}
    invitation = computer.invite()
    assert Visitor(computer).request(invitation.removeprefix(visitor.origin), **headers).status == 403
    assert Visitor(computer).pair(invitation).status == 303


def test_only_a_look_may_come_without_an_origin(computer, visitor):
    refused = {route for route, status in statuses(visitor, computer, Origin=None).items() if status == 403}
    assert refused == {("GET", "/socket"), ("HEAD", "/socket"), ("POST", "/scores")}


def test_a_code_pairs_one_device_once_and_only_a_hash_is_stored(computer):
    earlier, invitation = computer.invite(), computer.invite()
    first, second = Visitor(computer), Visitor(computer)
    assert first.pair(earlier).status == 401
    cookie = first.pair(invitation).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie
    assert (second.pair(invitation).status, second.cookie) == (401, "")
    assert first.pair(computer.invite()).status == 303
    assert len(computer.sharing.devices.paired()) == 1
    stored = (computer.store.folder / "leafturn.sqlite").read_bytes()
    assert first.cookie.partition("=")[2].encode() not in stored


def test_an_expired_code_opens_no_route(computer):
    controller = computer.controller
    computer.do(lambda: controller.tick(time.perf_counter() - CODE_SECONDS - 1) or computer.sharing.invite())
    late = Visitor(computer)
    wait_for(lambda: computer.sharing.invitation is None, "time to pass")
    assert late.pair(computer.sharing._invitation.link).status == 401
    assert set(statuses(late, computer).values()) == {401}


def test_guessing_is_slowed_down(computer, no_refill):
    computer.invite()
    guesses = [Visitor(computer).request(f"/pair?code=%C3%A9{number}").status for number in range(25)]
    assert guesses[0] == 401 and 429 in guesses and set(guesses) == {401, 429}


@pytest.mark.parametrize("by_another_program", [False, True])
def test_a_removed_device_loses_its_socket_and_every_route(computer, visitor, leafturn, by_another_program):
    with visitor.screen() as screen:
        if by_another_program:
            assert "  1  A device: Paired" in leafturn("serve", "--paired")[1]
            assert leafturn("serve", "--remove", 2)[0] == 1
            assert leafturn("serve", "--remove", 1) == (0, "No device is paired.\n", "")
        else:
            computer.do(lambda: computer.sharing.handle(None, commands.RemoveDevice(1)))
        with pytest.raises(ConnectionClosed):
            screen.until(lambda: False)
    assert set(statuses(visitor, computer).values()) == {401}


def test_once_sharing_stops_nothing_listens(computer, visitor):
    with visitor.screen() as screen, pytest.raises(ConnectionClosed):
        computer.do(computer.sharing.stop)
        screen.until(lambda: False)
    with pytest.raises(ConnectionRefusedError):
        visitor.request("/")
    assert not computer.sharing.connected


def test_every_answer_has_the_policy_and_no_path_leaves_the_page(visitor):
    for path in ("/page/../gate.py", "/page/..%2Fgate.py", "/page/../unpaired.html", "/icons/..%2Fx", "/fonts/x"):
        response = visitor.request(path)
        assert response.status == 404
        assert response.headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")


# Where it listens


def adapters(**addresses):
    return [SimpleNamespace(nice_name=name, ips=[SimpleNamespace(ip=ip)]) for name, ip in addresses.items()]


def test_the_address_is_the_home_network_s_and_never_a_public_one(monkeypatch):
    others = {
        "lo": "127.0.0.1",
        "docker0": "172.17.0.1",
        "tun0": "10.8.0.2",
        "eth0": "203.0.113.5",
        "v6": ("::1", 0, 0),
    }
    monkeypatch.setattr(network.ifaddr, "get_adapters", lambda: adapters(**others, wlan0="10.0.0.7"))
    assert network.home_address() == "10.0.0.7"
    monkeypatch.setattr(network.ifaddr, "get_adapters", lambda: adapters(**others))
    with pytest.raises(LeafturnError, match="no home network"):
        network.home_address()


def test_a_port_that_is_taken(monkeypatch, leafturn):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        monkeypatch.setattr(network, "USUAL_PORT", port)
        with network.listening_socket(None, None) as ours:
            assert ours.getsockname()[0] == "127.0.0.1" and ours.getsockname()[1] != port
        status, _, errors = leafturn("serve", "--port", port)
    assert status == 1 and f"leafturn: Cannot listen at 127.0.0.1:{port}: " in errors


# Screens


def test_each_device_has_a_layout_of_its_own_and_keeps_it(computer, visitor):
    other = Visitor(computer)
    other.pair(computer.invite())
    with visitor.screen() as first, other.screen() as second:
        first.open_book()
        first.choose("v", "Two pages")
        first.send("swipe", direction=1)
        first.until(lambda: first.pages == [2, 3])
        second.until(lambda: second.pages == [2])
    with visitor.screen() as again:
        assert again.pages == [2, 3]
    assert Store().settings().layout == "auto"


def test_a_note_sends_only_what_changed(computer, visitor):
    with visitor.screen() as screen:
        screen.open_book()
        strike(computer, range(12))
        screen.until(lambda: screen.scene["status"]["lit"] and screen.scene["music"]["cursor"]["bar"] == 3)
        del screen.received[:]
        strike(computer, range(12, 14))
        screen.until(lambda: screen.scene["music"]["cursor"]["bar"] == 4)
        assert max(map(len, screen.received)) < 400


def test_a_silent_device_delays_nobody_and_is_sent_only_the_newest(computer, visitor):
    with visitor.screen() as lively:
        lively.open_book()
        with visitor.screen() as silent:
            for bars in range(3, PER_PAGE // PER_BAR + 6, 3):
                strike(computer, range((bars - 3) * PER_BAR, bars * PER_BAR))
                lively.until(lambda bars=bars: (lively.scene["music"]["cursor"] or {}).get("bar") == bars)
            assert lively.pages[0] == 1
            computer.do(lambda: None)  # the other screen has been given that frame too
            silent.until(lambda: silent.scene["music"]["cursor"]["bar"] == bars)
            assert len(silent.received) <= link.MOST_UNSEEN + 2


def test_a_turn_that_the_network_held_up_is_not_made_twice(visitor):
    with visitor.screen() as lost:
        lost.open_book()
        with visitor.screen(replaces=lost.state["link"], edition=lost.state["edition"], page=1) as found:
            assert found.pages == [1]
            with pytest.raises(ConnectionClosed):
                lost.send("swipe", direction=1)
                lost.until(lambda: False)
            found.choose("v", "Night")
            assert found.pages == [1]
    with visitor.screen(edition="of another score", page=4) as later:
        assert later.pages == [1]


def test_the_page_is_in_the_wheel():
    folder = Path(link.__file__).parent
    settings = tomllib.loads((folder.parent.parent / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    shipped = {path for pattern in settings["package-data"]["leafturn.ui.web"] for path in folder.glob(pattern)}
    assert folder / "page" / "main.js" in shipped >= {*folder.glob("page/**/*.*"), folder / "unpaired.html"}


def test_a_device_that_stays_silent_is_let_go(computer, visitor, monkeypatch):
    with visitor.screen() as screen:
        assert computer.sharing.connected == {1}
        monkeypatch.setattr(link, "SILENT_SECONDS", 0.1)
        screen.send("seen")
        wait_for(lambda: not computer.do(lambda: computer.sharing.connected), "the screen to go")


def test_serve_ends_with_the_reason_when_its_server_does(leafturn, monkeypatch):
    invited = threading.Event()

    def run(self, address, port, report, stop):
        report("http://127.0.0.1:1")
        invited.wait(60)
        raise OSError("The network is down")

    monkeypatch.setattr(Server, "run", run)
    monkeypatch.setattr("leafturn.ui.commands.serve._invite", lambda _: invited.set())
    status, _, errors = leafturn("serve")
    assert status == 1 and "The network is down" in errors


def test_only_pictures_that_were_offered_are_served(computer, visitor):
    with visitor.screen() as screen:
        screen.until(lambda: screen.scene["shelf"]["covers"] and not screen.scene["progress"])
        cover = f"/pictures/{screen.scene['shelf']['covers'][0]['picture']}"
        assert Image.open(io.BytesIO(visitor.request(f"{cover}?width=70&height=500").body)).size == (70, 100)
        assert visitor.request(f"{cover}?width=-1&height=x").status == 400
        screen.open_book()
        size = screen.scene["music"]["ahead"][0]
        page = f"/pages/{screen.state['edition']}/{size['token']}"
        picture = Image.open(io.BytesIO(visitor.request(page).body))
        assert picture.height == size["spread"] and picture.getpixel((300, 300)) == pytest.approx(TINTS[1], abs=3)
        assert visitor.request(f"{cover}?width=70&height=100").status == 404
        assert visitor.request(f"/pages/other/{size['token']}").status == 404


def test_a_token_that_was_not_offered_does_nothing(computer, visitor):
    with visitor.screen() as screen:
        for command in (commands.UseMicrophone(), commands.Show(commands.Topic.FOLDER), commands.Toggle("night")):
            screen.send("press", id=token_of(command))
        screen.send("key", name="ctrl+o")
        screen.send("search", text="last")
        screen.until(lambda: screen.scene["shelf"]["query"] == "last")
        assert not screen.panel and not screen.state["snapshot"]["night"]
        assert str(Path.cwd()) not in "".join(screen.received)
    assert not computer.controller._session.host.devices


BAD_MESSAGES = [
    "",
    "[]",
    b"{}",
    '{"kind": "open", "paths": ["book.pdf"]}',
    '{"kind": "swipe", "direction": 7}',
    '{"kind": "tap", "x": 1e999, "y": 0, "across": NaN}',
    '{"kind": "room", "width": 100000, "height": 100000}',
    json.dumps({"kind": "search", "text": "x" * 501}),
    json.dumps({"kind": "search", "text": "x" * 100_000}),
]


def test_a_bad_message_ends_its_own_connection_and_no_other(visitor, caplog):
    with visitor.screen() as good:
        for message in BAD_MESSAGES:
            with visitor.screen() as bad, pytest.raises(ConnectionClosed):
                bad.socket.send(message)
                bad.until(lambda: False)
        good.open_book()
    assert not [record for record in caplog.records if record.name.startswith("aiohttp")]


def test_a_device_has_only_so_many_screens(visitor):
    def open_screens(count):
        with visitor.screen():
            open_screens(count + 1) if count < MOST_SCREENS + 1 else None

    with pytest.raises(InvalidStatus, match="429"):
        open_screens(1)


def test_a_flood_of_messages_is_slowed_down_and_none_is_lost(visitor, monkeypatch):
    monkeypatch.setattr("leafturn.ui.web.limits.Allowance", lambda rate, burst: Allowance(rate, min(burst, 5)))
    with visitor.screen() as screen:
        began = time.monotonic()
        for number in range(35):
            screen.send("search", text=str(number))
        screen.until(lambda: screen.scene["shelf"]["query"] == "34")
        assert time.monotonic() - began > 29 / 60


# Uploads


def upload(visitor, name, content):
    return visitor.request(f"/scores?{urlencode({'name': name})}", "POST", content)


def test_an_upload_joins_the_library_and_replaces_no_file(computer, visitor):
    first, second = (write_tinted_book("sent.pdf", TINTS[start:]).read_bytes() for start in (1, 2))
    sent = [upload(visitor, "../../Waltz.PDF", content).status for content in (first, second, first)]
    assert sent == [201] * 3
    files = {path.name: path.read_bytes() for path in computer.sharing.uploads.iterdir()}
    assert files == {"Waltz.pdf": first, "Waltz (2).pdf": second}
    with visitor.screen() as screen:
        screen.until(lambda: any(cover["title"].startswith("Waltz") for cover in screen.scene["shelf"]["covers"]))


def test_what_is_no_pdf_or_too_much_is_refused_in_words(computer, visitor, monkeypatch, no_refill):
    book = Path("book.pdf").read_bytes()
    assert upload(visitor, "a.pdf", b"<html>")[::2] == (400, b"a is no PDF.")
    assert upload(visitor, "a.pdf", b"")[::2] == (400, b"a is no PDF.")
    assert upload(visitor, "a.pdf", book[:200]).body.startswith(b"a.pdf is cut off")
    assert visitor.request("/scores", "POST", iter([book])).status == 411
    for limit, words in (("MOST_BYTES", b"is over"), ("MOST_IN_ALL", b"in all")):
        with monkeypatch.context() as patch:
            patch.setattr(uploads, limit, len(book) - 1)
            response = upload(visitor, "a.pdf", book)
            assert response.status == 413 and words in response.body
    assert not list(computer.sharing.uploads.iterdir())
    assert 429 in [upload(visitor, "a.pdf", b"x").status for _ in range(50)]


@given(st.text(max_size=400) | st.sampled_from(["..", "C:\\a\\nul.pdf", "COM1.x", ".pdf", "é" * 300, "a\u202efdp.exe"]))
def test_any_name_becomes_a_plain_one(name):
    stem = uploads.safe_stem(name)
    assert stem and stem == stem.strip(". ") and len(stem.encode()) <= 200
    assert not re.search(r'[\x00-\x1f/\\<>:"|*\u202e]|^(nul|com1)\b', stem, re.IGNORECASE)
