"""A microphone. Its sound goes to the transcriber and is kept nowhere."""

import queue
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ...models.errors import LeafturnError
from .portaudio import PORTAUDIO, close_stream, open_streams, sounddevice_now
from .source import CLOSING_SECONDS, Deliver, Heard, Source, hushed, named

BLOCK_SECONDS = 0.016
GONE_SECONDS = 1.5  # without a block from the device
RETRY_SECONDS = 1.0  # between tries to open it
SILENT_SECONDS = 2.0  # of exact zeros
MOST_LAG = 3.0  # seconds: older sound is dropped
CLIPPING = 0.99  # of full scale
CLIPPING_SECONDS = 1.5  # for which it is reported
METER_DECIBELS = 60  # from an empty meter to a full one
LAYOUTS = {1: "mono", 2: "stereo"}  # further channels are not opened
MME_NAME_LENGTH = 31  # Windows' MME cuts names off there
MME_MAPPER = " - Input"  # ends the name of its stand-in for the default microphone
GONE = "The microphone is gone. Plug it in again."
BUSY = "The microphone will not open. Is another program using it, or may leafturn not use it?"


def microphones() -> list[str]:
    with PORTAUDIO:
        return list(_inputs(sounddevice_now("microphone")))


def require_microphone(wanted: str) -> None:
    if not named(microphones(), wanted):
        called = f" is called '{wanted}'" if wanted else " was found"
        raise LeafturnError(f"No microphone{called}. Plug it in, and see 'leafturn devices'.")


class Microphone(Source):
    """The device whose name contains `name`, or the system's default for an empty name."""

    def __init__(self, deliver: Deliver, name: str = "") -> None:
        self._deliver = deliver
        self._name = name
        self._closed = threading.Event()
        self.status, self.level = "Starting the microphone", 0.0
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join(CLOSING_SECONDS)

    def _run(self) -> None:
        while not self._closed.is_set():
            try:
                self._listen()
            except LeafturnError as error:
                self.status, self.trouble, self.level = str(error).removesuffix("."), True, 0.0
                self._closed.wait(RETRY_SECONDS)

    def _listen(self) -> None:
        import av

        from ...models.transcriber.mono import Mono
        from ...models.transcriber.spectra import RATE
        from ...models.transcriber.stream import StreamingTranscriber, one_thread

        transcriber = StreamingTranscriber()
        mono = Mono(RATE)
        fed = 0
        with one_thread(), _opened(self._name) as (rate, blocks):
            sounded = time.perf_counter()
            clipped = -float("inf")
            while not self._closed.is_set():
                arrived, block = blocks.get(timeout=GONE_SECONDS)
                if time.perf_counter() - arrived > MOST_LAG:
                    continue
                peak = float(np.abs(block).max(initial=0))
                if peak:
                    sounded = arrived
                if peak >= CLIPPING:
                    clipped = arrived
                self._report(peak, len(block) / rate, arrived - sounded, arrived - clipped)
                frame = av.AudioFrame.from_ndarray(block.reshape(1, -1), "flt", LAYOUTS[block.shape[1]])
                frame.sample_rate = rate
                for samples in mono.feed(frame):
                    fed += len(samples)
                    for _, note in transcriber.feed(samples):
                        # Counted back from the newest block, so that the device's clock cannot drift from ours.
                        struck = arrived - (fed / RATE - note.time)
                        self._deliver(Heard(time.perf_counter(), note._replace(time=struck)))

    def _report(self, peak: float, seconds: float, since_sound: float, since_clipping: float) -> None:
        decibels = 20 * np.log10(peak + 1e-9)
        fallen = (self.level or 0) - seconds  # a full meter empties in a second
        self.level = max(1 + decibels / METER_DECIBELS, fallen, 0.0)
        if since_sound > SILENT_SECONDS:
            self.status, self.trouble = "The microphone is silent. Is it muted, or may leafturn not use it?", True
        elif since_clipping < CLIPPING_SECONDS:
            self.status, self.trouble = "The microphone is clipping. Turn it down", True
        else:
            self.status, self.trouble = "Microphone on", False


def _inputs(sounddevice: Any) -> dict[str, dict[str, Any]]:
    """By name. Windows offers each microphone in up to four ways, of which MME takes any rate and shares the device."""
    devices = [device for device in sounddevice.query_devices() if device["max_input_channels"]]
    apis = [api["name"] for api in sounddevice.query_hostapis()]
    inputs = {}
    for device in devices:
        name = device["name"]
        if "MME" in apis and (apis[device["hostapi"]] != "MME" or name.endswith(MME_MAPPER)):
            continue
        if "MME" in apis and len(name) == MME_NAME_LENGTH:
            whole_names = (other["name"] for other in devices if other["name"].startswith(name))
            name = next((whole for whole in whole_names if whole != name and whole not in inputs), name)
        inputs.setdefault(name, device)
    return inputs


def _device(sounddevice: Any, name: str) -> dict[str, Any]:
    inputs = _inputs(sounddevice)
    try:
        return inputs[named(list(inputs), name)[0]] if name else sounddevice.query_devices(kind="input")
    except (sounddevice.PortAudioError, IndexError) as error:
        raise LeafturnError(GONE) from error


@contextmanager
def _opened(name: str) -> Iterator[tuple[int, queue.SimpleQueue[tuple[float, np.ndarray]]]]:
    """A device's own rate, and its blocks with the times at which they came."""
    blocks = queue.SimpleQueue()
    stream = None

    def copy(block: np.ndarray, *_: object) -> None:
        blocks.put((time.perf_counter(), block.copy()))

    with PORTAUDIO:
        sounddevice = sounddevice_now("microphone")
    try:
        with PORTAUDIO, hushed():
            device = _device(sounddevice, name)
            rate = int(device["default_samplerate"])
            channels = min(device["max_input_channels"], max(LAYOUTS))
            size = round(rate * BLOCK_SECONDS)
            latency = max(2 * BLOCK_SECONDS, device["default_low_input_latency"])  # with less, MME drops sound
            stream = sounddevice.InputStream(rate, size, device["index"], channels, "float32", latency, callback=copy)
            open_streams.add(stream)
            stream.start()
        yield rate, blocks
    except sounddevice.PortAudioError as error:
        raise LeafturnError(BUSY) from error
    except queue.Empty as error:
        raise LeafturnError(GONE) from error
    finally:
        if stream is not None:
            close_stream(stream)
