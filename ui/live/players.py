"""Sounding a performance, on a MIDI instrument or through the speakers."""

import threading
import time
from abc import ABC, abstractmethod
from contextlib import closing
from typing import Any

import numpy as np

from ...follower.sources.portaudio import PORTAUDIO, close_stream, open_streams, sounddevice_now
from ...follower.sources.ports import Port, midi_system
from ...follower.sources.source import hushed, named
from ...models.errors import LeafturnError
from ...models.performance import Performance
from ...offline.notes.synthesis import RATE, synthesised_blocks
from ..controller.host import Player
from ..library.takes import NOTE_ON

BLOCK_SECONDS = 0.05
LATENCY = 0.2  # seconds of sound that are kept ready, while pages are being drawn
GAIN = 0.3
CLOSING_SECONDS = 2.0  # for which a driver that hangs is waited for
OTHERWISE = "Choose another under Listen through, in the summary"


class _Threaded(Player, ABC):
    def __init__(self, performance: Performance) -> None:
        super().__init__(None)
        self._performance = performance
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join(CLOSING_SECONDS)

    @abstractmethod
    def _run(self) -> None: ...


class MidiPlayer(_Threaded):
    """It sends only keys, with the pedal's effect in their lengths, so it changes no setting of the instrument."""

    def __init__(self, performance: Performance, output: str) -> None:
        self._output = output
        super().__init__(performance)

    def _run(self) -> None:
        system = midi_system()
        names = named(system.outputs(), self._output) if system else []
        port = system.open_output(names[0]) if system and names else None
        if port is None:
            self.failure = f"{self._output} is gone, or in use by another program. {OTHERWISE}"
            return
        with closing(port):
            self._send(port)

    def _send(self, port: Port) -> None:
        notes = self._performance.notes
        events = [(note.time, note.pitch, note.velocity) for note in notes]
        events += [(release, note.pitch, 0) for note, release in zip(notes, self._performance.releases)]
        events.sort()
        down = set()
        self.began = began = time.perf_counter()
        for moment, pitch, velocity in events:
            if self._closed.wait(began + moment - time.perf_counter()):
                break
            port.send([NOTE_ON, pitch, velocity])
            (down.add if velocity else down.discard)(pitch)
        for pitch in down:
            port.send([NOTE_ON, pitch, 0])
        time.sleep(BLOCK_SECONDS)  # JACK drops what it has not sent when the port closes


class SpeakerPlayer(_Threaded):
    def _run(self) -> None:
        try:
            with PORTAUDIO:
                sounddevice = sounddevice_now("speaker")
                with hushed():
                    stream = sounddevice.OutputStream(RATE, channels=1, dtype="float32", latency=LATENCY)
                open_streams.add(stream)
            try:
                self._write(stream)
            finally:
                close_stream(stream)
        except Exception as error:  # PortAudioError has no name unless sounddevice could be loaded
            cause = str(error).removesuffix(".") if isinstance(error, LeafturnError) else "The speakers cannot be used"
            self.failure = f"{cause}. {OTHERWISE}"

    def _write(self, stream: Any) -> None:
        with PORTAUDIO:
            stream.start()
        self.began = time.perf_counter() + stream.latency
        for number, block in enumerate(synthesised_blocks(self._performance, round(BLOCK_SECONDS * RATE))):
            if self._closed.is_set():
                return
            stream.write(np.tanh(GAIN * block))
            # The cursor goes by the sound, which falls behind the clock whenever the device runs dry.
            self.began = max(self.began or 0, time.perf_counter() - number * BLOCK_SECONDS)
        self._closed.wait(stream.latency)
