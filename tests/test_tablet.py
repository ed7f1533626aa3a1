"""The tablet's page in headless Chromium, with the server on loopback."""

import io
import re
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from installed import needs
from music import performance_of, play, save_midi
from pianist import CHORDS
from PIL import Image
from playwright.sync_api import expect
from test_devices import bars, last_bar_of_first_page, play_on, plugged_in
from visitor import TINTS, strike, write_tinted_book

from leafturn.offline import open_document
from leafturn.ui.controller.commands import RemoveDevice
from leafturn.ui.controller.host import Host
from leafturn.ui.library.store import Store
from leafturn.ui.screens.pictures import page_picture
from scripts.common import servers
from scripts.common.servers import wait_for
from scripts.common.tablets import PATIENCE, Computer, press, tablet, until_stocked

expect.set_options(timeout=1000 * PATIENCE)
SMALL = {"size": (700, 1048), "ratio": 1}  # quick to draw
MARKUP = '<img src=x onerror="alert(1)"><b>Bold</b>'
PIXEL = """([x, y]) => {
    const canvas = document.getElementById("pages");
    return [...canvas.getContext("2d").getImageData(x * canvas.width, y * canvas.height, 1, 1).data];
}"""


@pytest.fixture
def page(browser, computer):
    with tablet(browser, computer.invite(), **SMALL) as page:
        yield page


@pytest.fixture
def stand(page):
    """With the book open."""
    page.tap(".cover")
    page.wait_for_selector(".cursor")
    until_stocked(page)
    return page


def until_showing(page, number, at=(0.5, 0.5)):
    """By the colour on the canvas."""
    wait_for(lambda: page.evaluate(PIXEL, at)[:3] == pytest.approx(TINTS[number], abs=4), f"page {number}")


def swipe(page, start, end):
    touch = page.context.new_cdp_session(page)
    for kind, points in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": 500} for x in points]})


@needs("jackd")
def test_a_real_keyboard_turns_the_page_and_the_computer_may_go_silent(browser, program, demo, demo_sheet, monkeypatch):
    Path("music").mkdir()
    shutil.copy(demo.score, "music")
    last = last_bar_of_first_page(demo_sheet)
    with servers.jack() as names:
        for name, value in names.items():
            monkeypatch.setenv(name, value)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        with servers.running(program, "serve", "--library", "music", "--port", 0, **pipes) as process:
            link = next(found[0] for line in process.stdout if (found := re.search(r"http://127\S+code=\w+", line)))
            with tablet(browser, link, **SMALL) as page:
                label = page.locator("#page-label")
                page.tap(".cover")
                page.wait_for_selector(".cursor")
                until_stocked(page)
                top = {"x": 60, "y": 60, "width": 600, "height": 200}
                first_page = page.screenshot(clip=top)
                with plugged_in() as port:
                    play_on(port, bars(demo, 1, last - 1))
                    expect(page.locator("#cursors")).to_have_attribute("data-bar", str(last - 1))
                expect(label).to_have_text("1–2 / 3")
                assert page.screenshot(clip=top) != first_page

                process.send_signal(signal.SIGSTOP)  # as when Wi-Fi fails, no socket is closed
                try:
                    page.keyboard.press("PageDown")
                    expect(page.get_by_role("alert")).to_contain_text("No connection")
                    page.keyboard.press("PageDown")
                finally:
                    process.send_signal(signal.SIGCONT)
                page.wait_for_selector("body:not(.alone)")
                expect(label).to_have_text("3 / 3")
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
            assert "iPad is connected." in process.stdout.read() and "Traceback" not in process.stderr.read()


def test_taps_swipes_and_pedals_turn_and_a_tap_on_a_bar_points(stand):
    until_showing(stand, 0)
    for key, number in (("PageDown", 1), ("Space", 2), ("ArrowUp", 1)):
        stand.keyboard.press(key)
        until_showing(stand, number)
    swipe(stand, 500, 300)
    until_showing(stand, 2)
    swipe(stand, 300, 500)
    until_showing(stand, 1)
    stand.touchscreen.tap(697, 500)
    until_showing(stand, 2)
    stand.keyboard.press("Home")
    until_showing(stand, 0)
    line = stand.locator(".cursor").bounding_box()
    stand.touchscreen.tap(500, line["y"] + line["height"] / 2)
    expect(stand.locator("#cursors")).not_to_have_attribute("data-bar", "1")
    assert stand.locator(".cursor").bounding_box()["y"] == line["y"]
    assert stand.evaluate("document.fullscreenElement !== null")
    wait_for(lambda: stand.evaluate("awake.currentTime > 0 && !awake.paused && !awake.muted"), "the clip to play")


def test_a_loop_is_picked_by_two_taps_and_another_screen_shows_it(stand, browser, computer):
    line = stand.locator(".cursor").bounding_box()
    press(stand, "Marks", "Mark a loop…")
    stand.wait_for_selector("#panel", state="hidden")
    for x in (300, 450):
        stand.touchscreen.tap(x, line["y"] + line["height"] / 2)
    expect(stand.locator("#status")).to_contain_text("Loop: bars 2–3")
    with tablet(browser, computer.invite(), **SMALL) as other:
        within = (0.5, (line["y"] + line["height"] / 2) / 1000)
        wait_for(lambda: 200 < other.evaluate(PIXEL, within)[0] < 250, "the loop's tint")
        until_showing(other, 0)


def test_without_the_network_it_turns_by_hand_and_then_picks_up_there(stand, computer):
    stand.context.set_offline(True)
    for number in range(1, len(TINTS)):
        stand.keyboard.press("ArrowRight")
        until_showing(stand, number)
    expect(stand.get_by_role("alert")).to_have_text("No connection to the computer. Turn by hand until it is back.")
    stand.touchscreen.tap(20, 500)
    until_showing(stand, 4)
    press(stand, "Previous")
    until_showing(stand, 3)
    stand.context.set_offline(False)
    stand.wait_for_selector("body:not(.alone)")
    expect(stand.locator("#page-label")).to_have_text("4 / 6")
    until_showing(stand, 3)
    strike(computer, range(12))
    until_showing(stand, 0)


def test_turning_the_tablet_changes_its_layout_and_night_darkens_it(stand):
    press(stand, "View", "Full screen", "Close")
    wait_for(lambda: stand.evaluate("!document.fullscreenElement"), "the full screen to end")
    stand.set_viewport_size({"width": 1048, "height": 700})
    until_showing(stand, 1, at=(0.75, 0.5))
    until_showing(stand, 0, at=(0.25, 0.5))
    press(stand, "View", "Night")
    wait_for(lambda: stand.evaluate(PIXEL, (0.25, 0.5))[:3] == pytest.approx((47, 46, 22), abs=4), "dark yellow")


@pytest.mark.parametrize("ratio", [2, 3])
def test_the_screen_has_the_very_pixels_that_were_rendered(browser, demo, demo_sheet, ratio):
    document = open_document(demo.score)
    computer = Computer(Store(), Host(lambda _: demo_sheet))
    computer.controller.show_score(document, [demo.score])
    with computer, tablet(browser, computer.invite(), (390, 600), ratio) as page:
        page.wait_for_selector(".cursor")
        until_stocked(page)
        page.evaluate("cursors.hidden = true")
        (part,) = computer.do(lambda: computer.controller.snapshot("device 1.1")).scene.music.bands
        screen = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    rendered, _ = page_picture(document, part.size, night=False)
    left, top, right, bottom = (100, 300, 700, 800)
    expected = rendered.crop(
        (left - part.page.left, top - part.page.top, right - part.page.left, bottom - part.page.top)
    )
    assert np.asarray(expected).min() < 50
    assert np.array_equal(screen.crop((left, top, right, bottom)), expected)


def test_the_library_takes_a_pdf_searches_and_keeps_markup_as_text(page):
    Path("notes.pdf").write_text("Buy tea")
    with page.expect_file_chooser() as chooser:
        press(page, "Add a PDF")
    chooser.value.set_files([write_tinted_book("Waltz.pdf", TINTS[:2]), "notes.pdf"])
    expect(page.locator("#notice")).to_have_text("notes is no PDF.")
    expect(page.locator(".cover img")).to_have_count(2)
    page.locator("#search").press_sequentially("walt")
    expect(page.locator(".cover .name")).to_have_text(["Waltz"])
    press(page, "Details", "Title")
    page.fill(".prompt input", MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator(".card h2")).to_have_text(MARKUP)
    press(page, "Close")
    page.fill("#search", "xyz")
    press(page, "Clear the search")
    expect(page.locator("#search")).to_have_value("")
    expect(page.locator(".cover", has_text=MARKUP)).to_have_count(1)


def test_a_typed_code_pairs_and_a_removed_device_is_shown_out(browser, computer):
    with tablet(browser, computer.sharing.address, **SMALL) as page:
        for code in ("wrong", computer.do(computer.sharing.invite).typed_code.lower()):
            expect(page.locator("h1")).to_have_text("Pair this device")
            page.fill("input", code)
            with page.expect_navigation():
                page.keyboard.press("Enter")
        page.wait_for_selector(".cover")
        computer.do(lambda: computer.sharing.handle(None, RemoveDevice(1)))
        expect(page.locator("h1")).to_have_text("Pair this device")


def test_a_review_is_read_downloaded_and_looped(stand, computer):
    key = computer.do(lambda: computer.controller.document.content_key)
    played = play(CHORDS, range(41)) + play(CHORDS, range(41, 70), 16)
    save_midi(computer.store.new_take(key), performance_of(played).notes)
    press(stand, "Takes")
    stand.locator(".card li:has(h3) + li .row").first.tap()
    stand.wait_for_selector(".card .excerpt img")  # the tempo's curve
    press(stand, "Pages")
    stand.wait_for_selector("#panel", state="hidden")
    with stand.expect_download() as download:
        press(stand, "Export")
    assert len(open_document(shutil.copy(download.value.path(), "review.pdf"))) == 2
    press(stand, "Summary")
    stand.get_by_text("Bars 10–11").tap()
    expect(stand.locator("#status")).to_contain_text("Loop: bars 10–11")
