"""A microphone. Its sound goes to the transcriber and is kept nowhere."""

import queue
import threading
import time
from typing import Any

import numpy as np

from ...offline.errors import LeafturnError
from .source import Deliver, Heard, Source, hushed

BLOCK_SECONDS = 0.008
GONE_SECONDS = 1.5  # without a block from the device
SILENT_SECONDS = 2.0  # of exact zeros
MOST_LAG = 3.0  # seconds: older sound is dropped
CLIPPING, CLIPPING_SECONDS = 0.99, 1.5
METER_DECIBELS = 60


def _sounddevice() -> Any:
    try:
        with hushed():
            import sounddevice
    except OSError as error:
        raise LeafturnError("A microphone needs PortAudio. On Debian or Ubuntu, install libportaudio2.") from error
    return sounddevice


def microphones() -> list[str]:
    return list(dict.fromkeys(d["name"] for d in _sounddevice().query_devices() if d["max_input_channels"] > 0))


def require_microphone(wanted: str) -> None:
    if not any(wanted.lower() in name.lower() for name in microphones()):
        called = f" is called '{wanted}'" if wanted else " was found"
        raise LeafturnError(f"No microphone{called}. Plug it in, and see 'leafturn devices'.")


class Microphone(Source):
    """The device whose name contains `name`, or the system's default for an empty name."""

    def __init__(self, deliver: Deliver, name: str = "") -> None:
        self._deliver, self._name = deliver, name
        self._blocks: queue.SimpleQueue[tuple[float, np.ndarray]] = queue.SimpleQueue()
        self._closed = threading.Event()
        self.status, self.level = "Starting the microphone", 0.0
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join(5)

    def _run(self) -> None:
        try:
            sounddevice = _sounddevice()
        except LeafturnError as error:
            self.status, self.trouble = str(error), True
            return
        while not self._closed.is_set():
            try:
                self._listen(sounddevice)
            except (sounddevice.PortAudioError, queue.Empty, StopIteration):
                self.status, self.trouble, self.level = "The microphone is gone. Plug it in again", True, 0.0
                if not self._closed.wait(1):
                    with hushed():  # PortAudio lists devices only when it starts
                        sounddevice._terminate()
                        sounddevice._initialize()

    def _listen(self, sounddevice: Any) -> None:
        import av

        from ...models.transcriber.spectra import RATE
        from ...offline.transcription import Ear

        ear, resampler, fed = Ear(), av.AudioResampler("flt", "mono", RATE), 0
        inputs = (
            d
            for d in sounddevice.query_devices()
            if d["max_input_channels"] and self._name.lower() in d["name"].lower()
        )
        device = next(inputs) if self._name else sounddevice.query_devices(kind="input")
        rate, channels = int(device["default_samplerate"]), min(device["max_input_channels"], 2)
        with hushed():
            size = round(rate * BLOCK_SECONDS)
            stream = sounddevice.InputStream(
                rate, size, device["index"], channels, "float32", 4 * BLOCK_SECONDS, callback=self._copy
            )
        sounded, clipped = time.monotonic(), -CLIPPING_SECONDS
        with stream:
            while not self._closed.is_set():
                arrived, block = self._blocks.get(timeout=GONE_SECONDS)
                if time.monotonic() - arrived > MOST_LAG:
                    continue
                peak = float(np.abs(block).max(initial=0))
                sounded, clipped = arrived if peak else sounded, arrived if peak >= CLIPPING else clipped
                self._report(peak, len(block) / rate, arrived - sounded, arrived - clipped)
                frame = av.AudioFrame.from_ndarray(block.mean(1)[None], "flt", "mono")
                frame.sample_rate = rate
                for resampled in resampler.resample(frame):
                    fed += resampled.samples
                    for _, note in ear.hear(resampled.to_ndarray()[0]):
                        self._deliver(Heard(time.monotonic(), note._replace(time=arrived - fed / RATE + note.time)))

    def _copy(self, block: np.ndarray, *_: object) -> None:
        self._blocks.put((time.monotonic(), block.copy()))

    def _report(self, peak: float, seconds: float, since_sound: float, since_clipping: float) -> None:
        self.level = max(1 + 20 * np.log10(peak + 1e-9) / METER_DECIBELS, (self.level or 0) - seconds, 0.0)
        problem = "The microphone is silent. Is it muted, or is leafturn not allowed to use it?" * (
            since_sound > SILENT_SECONDS
        )
        problem = problem or "The microphone is clipping. Turn it down" * (since_clipping < CLIPPING_SECONDS)
        self.status, self.trouble = problem or "Microphone on", bool(problem)
