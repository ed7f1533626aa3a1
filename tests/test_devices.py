"""The real program in a real window, with notes from a JACK port and sound from PulseAudio."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import mido
import numpy as np
import pytest
from installed import needs
from music import save_sound
from PIL import ImageGrab

from leafturn.offline import open_document
from leafturn.ui.demo import BARS
from leafturn.ui.library.store import Store
from scripts.common import servers
from scripts.common.servers import wait_for

pytestmark = needs("Xvfb", "xdotool", "jackd", "pulseaudio", "paplay")
JACK = mido.Backend("mido.backends.rtmidi/UNIX_JACK")


@pytest.fixture(scope="module")
def environment():
    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        for name, value in (
            stack.enter_context(servers.screen(800, 1150)) | stack.enter_context(servers.jack())
        ).items():
            patch.setenv(name, value)
        yield


class Window:
    def __init__(self, trace):
        self._trace = trace
        wait_for(self.points, "the score to open")

    def points(self):
        return [json.loads(line) for line in self._trace.read_text().split("\n")[:-1]] if self._trace.exists() else []

    def pages(self):
        return [band["page"] for band in self.points()[-1]["visible"]]

    def key(self, name):
        subprocess.run(["xdotool", "mousemove", "400", "500", "key", name], check=True)

    def top_of_screen(self):
        return np.asarray(ImageGrab.grab((60, 90, 740, 300)).convert("L")) < 128


@pytest.fixture
def opened(environment, program, demo, demo_sheet, tmp_path):
    @contextmanager
    def open_window(*options, **more):
        command = (program, demo.score, "--trace", tmp_path / "trace.jsonl", *options)
        (tmp_path / "trace.jsonl").unlink(missing_ok=True)
        with servers.running(*command, stderr=subprocess.PIPE, env=os.environ | more) as process:
            yield (window := Window(tmp_path / "trace.jsonl"))
            window.key("ctrl+q")
            assert process.wait(30) == 0, process.stderr.read()
            assert b"Traceback" not in process.stderr.read()

    return open_window


def jack_ports(*options):
    return subprocess.run(["jack_lsp", *options], capture_output=True, text=True, check=True).stdout


@contextmanager
def plugged_in():
    with JACK.open_output("keys", virtual=True, client_name="Piano") as port:
        wait_for(lambda: "   " in jack_ports("-c", "Piano"), "leafturn to find the keyboard")
        yield port
    wait_for(lambda: "RtMidi input" not in jack_ports(), "leafturn to miss the keyboard")


@contextmanager
def instrument(name):
    """Yields a function that gives what it was sent. mido's inputs have a callback, which can crash as they close."""
    import rtmidi  # it may not load where these tests are skipped

    port = rtmidi.MidiIn(rtmidi.API_UNIX_JACK, name).open_virtual_port("in")
    try:
        yield lambda: [mido.Message.from_bytes(data) for data, _ in iter(port.get_message, None)]
    finally:
        port.delete()


@pytest.fixture
def synth(environment):
    """leafturn's MIDI thru."""
    Store().set("thru", "Synth")
    with instrument("Synth") as synth:
        yield synth


def play_on(port, notes):
    """As a talkative keyboard does, on an unusual channel."""
    for note, following in zip(notes, [*notes[1:], notes[-1]], strict=True):
        port.send(mido.Message("clock"))
        port.send(mido.Message("active_sensing"))
        port.send(mido.Message("control_change", channel=9, control=88, value=100))
        port.send(mido.Message("note_on", channel=9, note=note.pitch, velocity=60))
        port.send(mido.Message("note_on", channel=9, note=note.pitch, velocity=0))
        time.sleep((following.time - note.time) / 4)


def send(port, notes, synth):
    """It returns once leafturn has had them all."""
    play_on(port, notes)
    port.send(end := mido.Message("control_change", channel=9, control=88, value=0))
    wait_for(lambda: end in synth(), "the last note to be heard")


def bars(demo, first, last):
    """By counting, since with rubato a downbeat may come before its time. The left hand has six notes in a bar."""
    starts = np.cumsum([0, *(6 + len(bar.split()[1:]) for bar in BARS)])
    return demo.performance.notes[starts[first - 1] : starts[last]]


def last_bar_of_first_page(sheet):
    return int(sheet.bars["number"][sheet.strips["page"][sheet.bars["strip"]] == 0].max())


def test_a_keyboard_turns_the_page_and_may_be_unplugged(opened, synth, demo, demo_sheet):
    last = last_bar_of_first_page(demo_sheet)
    with opened() as window:
        wait_for(lambda: window.top_of_screen().mean() > 0.02, "the first page")
        first_page = window.top_of_screen()
        with plugged_in() as port:
            send(port, bars(demo, 1, 8), synth)
            wait_for(lambda: window.points()[-1]["bar"] == 8, "the cursor")
        assert window.pages() == [0]
        with plugged_in() as port:
            send(port, bars(demo, 9, last - 1), synth)
            wait_for(lambda: window.pages() == [1, 0], "a half-page turn")
            wait_for(lambda: (window.top_of_screen() != first_page).mean() > 0.03, "the next page on screen")
            send(port, bars(demo, last, last + 5), synth)
            wait_for(lambda: window.points()[-1]["bar"] == last + 5, "the cursor")
            wait_for(lambda: window.pages() == [1], "the rest of the page")
        window.key("k")
        wait_for(lambda: Store().takes(open_document(demo.score).content_key), "the take")
    (take,) = Store().takes(open_document(demo.score).content_key)
    struck = [message.note for message in mido.MidiFile(take) if message.type == "note_on" and message.velocity]
    assert struck == [note.pitch for note in bars(demo, 1, last + 5)]


def test_with_no_midi_system_pages_turn_by_hand_and_the_place_is_kept(opened):
    with opened(JACK_DEFAULT_SERVER="none") as window:
        for key, page in (("Right", 1), ("Next", 2), ("Prior", 1), ("Left", 0), ("space", 1)):
            window.key(key)
            wait_for(lambda page=page: window.pages() == [page], key)
    with opened() as window:
        assert window.pages() == [1]


def test_midi_thru_and_the_list_of_devices(opened, synth, program):
    with opened(), plugged_in() as port:
        message = mido.Message("note_on", note=60, velocity=99)
        assert wait_for(lambda: port.send(message) or synth(), "the note to be passed on")[0] == message
        assert "Piano:keys" in subprocess.run([program, "devices"], capture_output=True, text=True, check=True).stdout


def test_ports_open_and_close_while_notes_pour_in(environment):
    code = """if True:
        import threading
        from leafturn.follower.sources.keyboard import Keyboard
        for _ in range(8):
            heard = threading.Event()
            with Keyboard(lambda _: heard.set(), "Piano", "Synth"):
                assert heard.wait(20)
    """
    with (
        instrument("Synth"),
        JACK.open_output("keys", virtual=True, client_name="Piano") as port,
        servers.running(sys.executable, "-c", code) as listener,
    ):
        wait_for(lambda: port.send(mido.Message("note_on")) or listener.poll() is not None, "the listener")
        assert listener.returncode == 0


def test_sound_into_a_microphone_turns_the_page(opened, demo, demo_sheet, tmp_path):
    last = last_bar_of_first_page(demo_sheet)
    wave = save_sound(
        tmp_path / "played.wav", demo.sound[int((1 + 1.5 * (last - 8)) * 16000) : int(1.5 * last * 16000)]
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        servers.pulse(Path(folder)) as pulse,
        opened("--mic", **pulse) as window,
    ):
        listeners = ["pactl", "list", "short", "source-outputs"]
        wait_for(
            lambda: subprocess.run(listeners, env=os.environ | pulse, capture_output=True, check=False).stdout,
            "the microphone",
        )
        subprocess.run(["paplay", wave], env=os.environ | pulse, check=True)
        wait_for(lambda: window.pages() == [1, 0], "a half-page turn")
        wait_for(lambda: window.points()[-1]["bar"] in (last - 1, last), "the cursor")


LISTENING = """if True:
    from leafturn import Note, Performance
    from leafturn.ui.live.players import MidiPlayer, SpeakerPlayer
    chord = Performance([Note(0.3, 60, 90), Note(0.4, 69, 100)], [0.35, 60], 60)
    player = {}
    input()
    player.close()
    print(player.failure, end="")
"""


@contextmanager
def listening(player, **environment):
    command = (sys.executable, "-c", LISTENING.format(player))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with servers.running(*command, env=os.environ | environment, **pipes) as process:
        yield
        assert process.communicate(b"\n", 30)[0] == b""


def test_listening_back_on_a_keyboard_leaves_no_key_down(environment):
    heard = []

    def hears(count):
        wait_for(lambda: heard.extend(piano()) or len(heard) >= count, "the notes")

    with instrument("Piano") as piano:
        with listening("MidiPlayer(chord, 'Piano:in')"):
            hears(3)
        hears(4)
    assert [(message.note, message.velocity) for message in heard] == [(60, 90), (60, 0), (69, 100), (69, 0)]


def test_listening_back_through_the_speakers():
    def hears_the_a():
        samples = np.frombuffer(recorder.stdout.read(8000), "<i2")  # half a second
        return abs(samples).max() > 500 and abs(np.fft.rfft(samples)).argmax() == 220

    record = ("parec", "--device=null.monitor", "--format=s16le", "--rate=8000", "--channels=1", "--latency-msec=100")
    with (
        tempfile.TemporaryDirectory() as folder,
        servers.pulse(Path(folder)) as pulse,
        servers.running(*record, env=os.environ | pulse, stdout=subprocess.PIPE) as recorder,
        listening("SpeakerPlayer(chord)", **pulse),
    ):
        wait_for(hears_the_a, "the note")


def test_a_microphone_says_when_it_is_silent_or_gone_and_comes_back(tmp_path):
    code = """if True:
        import time
        from leafturn.follower.sources.microphone import Microphone
        source = Microphone(lambda heard: None)
        while not time.sleep(0.05):
            print(source.status, flush=True)
    """

    def said(words):
        wait_for(lambda: words in "".join(log.read_text().splitlines()[-2:]), words)

    log = tmp_path / "status.txt"
    with tempfile.TemporaryDirectory() as folder, ExitStack() as listening, log.open("w") as output:
        with servers.pulse(Path(folder)) as pulse:
            listening.enter_context(servers.running(sys.executable, "-c", code, env=os.environ | pulse, stdout=output))
            said("silent")
        said("gone")
        with servers.pulse(Path(folder)):
            said("silent")
