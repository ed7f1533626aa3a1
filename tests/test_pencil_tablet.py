"""The pencil in headless Chromium, with the server on loopback."""

import time

import pypdf
import pytest
from music import PER_PAGE
from playwright.sync_api import expect
from visitor import Visitor, strike

from leafturn.follower.layout.geometry import Shape
from leafturn.ui.controller.commands import ShowLibrary
from leafturn.ui.controller.pencil import pencil
from scripts.common.servers import wait_for
from scripts.common.tablets import press, tablet, until_stocked

RED = """([x, y]) => {
    const [red, green] = document.getElementById("pages").getContext("2d").getImageData(x, y, 1, 1).data;
    return red > 180 && green < 90;
}"""
DRY = "import('/page/pencil/ink.js').then((ink) => ink.isDry())"


class Hand:
    def __init__(self, page, computer):
        self.page = page
        self._computer = computer
        self._device = page.context.new_cdp_session(page)

    def pen(self, kind, x, y):
        details = {"x": x, "y": y, "button": "left", "buttons": int(kind != "Released"), "pointerType": "pen"}
        self._device.send("Input.dispatchMouseEvent", {"type": f"mouse{kind}", **details})

    def line(self, y):
        """From right to left, as a swipe would go."""
        for kind, x in (("Pressed", 600), ("Moved", 400), ("Moved", 200), ("Released", 200)):
            self.pen(kind, x, y)

    def touch(self, kind, *points, radius=8):
        touches = [{"x": x, "y": y, "radiusX": radius, "radiusY": radius} for x, y in points]
        self._device.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})

    def rub(self, y, radius=8, end="End"):
        self.touch("Start", (600, y), radius=radius)
        self.touch("Move", (200, y), radius=radius)
        self.touch(end)

    def sees(self, y):
        return self.page.evaluate(RED, (400, y))

    def stored(self):
        """The page and the tool of each mark, once nothing is on its way."""
        wait_for(lambda: self.page.evaluate(DRY), "the ink")
        with self._computer.store.database.transaction() as database:
            return [tuple(row) for row in database.execute("SELECT page, tool FROM pencil ORDER BY made")]


@pytest.fixture
def hand(browser, computer):
    with tablet(browser, computer.invite(), (760, 1130), ratio=1) as page:
        page.tap(".cover")
        page.wait_for_selector(".cursor")
        until_stocked(page)
        yield Hand(page, computer)


def test_a_stroke_is_there_after_a_reload_and_can_be_erased_and_exported(hand):
    page = hand.page
    hand.line(300)  # a pen takes the pencil out by itself
    page.wait_for_selector("body.writing")
    assert hand.stored() == [(0, "pen")]
    page.reload()
    wait_for(lambda: hand.sees(300), "the stroke")
    expect(page.locator("#page-label")).to_have_text("1 / 6")

    press(page, "Pencil", "Eraser")
    page.wait_for_selector("[aria-label=Eraser].on")
    page.touchscreen.tap(400, 300)
    assert (hand.stored(), hand.sees(300)) == ([], False)
    page.keyboard.press("Control+z")
    press(page, "Text")
    page.wait_for_selector("[aria-label=Text].on")
    page.touchscreen.tap(300, 600)
    page.fill(".prompt input", "<i>тихо</i>")
    page.keyboard.press("Enter")
    page.wait_for_selector("#panel", state="hidden")
    press(page, "More")
    page.wait_for_selector("#panel")
    with page.expect_download() as download:
        press(page, "Export a PDF")
    stroke, text = pypdf.PdfReader(download.value.path()).pages[0]["/Annots"]
    assert download.value.suggested_filename == "book (marked).pdf"
    assert (stroke.get_object()["/Subtype"], text.get_object()["/Contents"]) == ("/Ink", "<i>тихо</i>")
    press(page, "Done")


def test_a_finger_writes_and_a_palm_neither_writes_nor_turns_nor_presses(hand, computer, monkeypatch):
    monkeypatch.setattr(pencil, "HOLD_SECONDS", 600)  # so that no slow machine catches up before the last look
    page = hand.page
    press(page, "Pencil")
    page.wait_for_selector("body.writing")
    hand.rub(200)
    hand.rub(300, radius=50)
    hand.rub(400, end="Cancel")
    hand.touch("Start", (600, 500))  # the side of the hand comes down first, and is as small as a finger
    hand.touch("Move", (200, 500))
    hand.pen("Pressed", 600, 600)
    hand.touch("End")
    done = page.locator("[aria-label=Done]").bounding_box()
    page.touchscreen.tap(done["x"] + 20, done["y"] + 20)
    hand.pen("Moved", 200, 600)
    strike(computer, range(PER_PAGE + 20))  # nor does playing turn the page from under the pen
    wait_for(lambda: computer.do(lambda: computer.controller.position.column) > PER_PAGE, "the playing")
    hand.pen("Released", 200, 600)
    hand.rub(700)
    assert hand.stored() == [(0, "pen")] * 2
    assert [y for y in range(200, 800, 100) if hand.sees(y)] == [200, 600]
    assert (page.text_content("#page-label"), page.is_visible("[aria-label=Done]")) == ("1 / 6", True)


def test_what_is_written_without_the_network_arrives_once_on_its_own_page(hand, computer):
    page = hand.page
    hand.line(200)
    assert hand.stored() == [(0, "pen")]
    # This one arrives, but the network goes before the answer.
    page.evaluate("""() => {
        const send = WebSocket.prototype.send;
        WebSocket.prototype.send = function (text) {
            send.call(this, text);
            if (!text.includes('"write"')) return;
            WebSocket.prototype.send = send;
            this.onmessage = null;
        };
    }""")
    hand.line(300)
    page.context.set_offline(True)
    page.keyboard.press("ArrowRight")
    page.wait_for_selector("body.alone")
    wait_for(lambda: not hand.sees(200), "the turn")
    for y in range(400, 650, 10):
        hand.line(y)
    assert hand.sees(400) and page.evaluate("localStorage.length") == 26
    page.keyboard.press("ArrowLeft")
    assert [y for y in (200, 300, 400) if hand.sees(y)] == [200, 300]

    page.goto("about:blank")  # they outlast the page, and the score's being on the stand
    computer.do(lambda: computer.controller.set_screen("other", Shape(700, 1000)))
    computer.do(lambda: computer.controller.handle("other", ShowLibrary(), time.perf_counter()))
    page.context.set_offline(False)
    page.goto(computer.sharing.address)
    assert hand.stored() == [(0, "pen")] * 2 + [(1, "pen")] * 25
    assert page.evaluate("localStorage.length") == 0


def test_a_faulty_gesture_is_refused_and_acknowledged(computer):
    visitor = Visitor(computer)
    visitor.pair(computer.invite())
    unknown = '[["no score",0,0,700,[0,1000,1000,[]],6,[0,0,700,1000]],["pen",0,1,1],[[1,1]]]'
    with visitor.screen() as screen:
        for number, gesture in enumerate(["", "[1]", unknown]):
            screen.send("write", id=str(number), gesture=gesture, joins=False)
            screen.until(lambda number=number: screen.state["snapshot"]["written"] == str(number))
        assert visitor.request("/export.pdf").status == visitor.request("/ink/0").status == 404
    with computer.store.database.transaction() as database:
        assert database.execute("SELECT count(*) FROM pencil").fetchone()[0] == 0
