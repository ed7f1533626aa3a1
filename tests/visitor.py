"""A device with no browser, which speaks to a server on loopback, and a book whose pages can be told apart."""

import json
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from pathlib import Path
from typing import NamedTuple

from music import play
from pianist import CHORDS, PAGES
from PIL import Image
from websockets.sync.client import connect

from leafturn.offline.exports.books import write_pdf

TINTS = [(255, 255 - 30 * page, 100 + 30 * page) for page in range(PAGES)]
PATIENCE = 30
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def write_tinted_book(path="book.pdf", tints=TINTS):
    write_pdf(Path(path), [Image.new("RGB", (70, 100), tint) for tint in tints])
    return Path(path).resolve()


def strike(computer, columns):
    for chord in play(CHORDS, columns, time.perf_counter()):
        for note in chord:
            computer.strike(note)


class Response(NamedTuple):
    status: int
    headers: dict
    body: bytes


class Visitor:
    def __init__(self, computer):
        self.origin = computer.sharing.address
        self.host = self.origin.removeprefix("http://")
        self.cookie = ""

    def request(self, path, method="GET", body=None, **headers):
        """Always to our own server, whatever the headers say. A header that is None is left out."""
        headers = {"Host": self.host, "Origin": self.origin, "Cookie": self.cookie} | headers
        with closing(HTTPConnection(self.host, timeout=PATIENCE)) as connection:
            connection.request(method, path, body, {name: value for name, value in headers.items() if value})
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read())

    def pair(self, link):
        response = self.request(link.removeprefix(self.origin), Origin=None)
        for name, morsel in SimpleCookie(response.headers.get("Set-Cookie", "")).items():
            self.cookie = f"{name}={morsel.value}"
        return response

    @contextmanager
    def screen(self, width=700, height=1000, **greeting):
        options = {"origin": self.origin, "additional_headers": {"Cookie": self.cookie}, "proxy": None}
        with connect(f"ws://{self.host}/socket", ping_interval=None, max_queue=None, **options) as socket:
            screen = Screen(socket)
            screen.send("room", width=width, height=height, **greeting)
            screen.until(lambda: screen.state)
            yield screen


class Screen:
    def __init__(self, socket):
        self.socket = socket
        self.state = None
        self.received = []

    @property
    def scene(self):
        return self.state["snapshot"]["scene"]

    @property
    def panel(self):
        return self.state["snapshot"]["panel"]

    @property
    def pages(self):
        return [part["band"]["page"] for part in self.scene["music"]["bands"]] if "music" in self.scene else []

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"kind": kind, **fields}))

    def press(self, command):
        self.send("press", id=command["id"])

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.received.append(self.socket.recv(deadline - time.monotonic()))
            self.send("seen")
            self.state = changed(self.state, json.loads(self.received[-1]).get("state", {"_changes": {}}))

    def open_book(self):
        self.until(lambda: self.scene["shelf"]["covers"])
        self.press(self.scene["shelf"]["covers"][0]["command"])
        self.until(lambda: self.pages and self.scene["music"]["cursor"])

    def choose(self, menu, label):
        """From a menu that a key opens."""
        self.send("key", name=menu)
        self.until(lambda: self.panel)
        self.press(next(row["command"] for row in self.panel["rows"] if row["label"] == label))
        self.send("gesture", name="cancel")
        self.until(lambda: not self.panel)


def changed(before, sent):
    if not isinstance(sent, dict) or "_changes" not in sent:
        return sent
    return before | {name: changed(before[name], part) for name, part in sent["_changes"].items()}
