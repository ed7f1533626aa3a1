"""The system's MIDI ports, through python-rtmidi, whose ways differ from system to system."""

import atexit
import re
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, wraps
from importlib import import_module
from itertools import islice
from typing import Any, ParamSpec, TypeVar

from ...models.performance import MOST_A_SECOND
from .source import hushed

P = ParamSpec("P")
T = TypeVar("T")

OWN_NAME = "leafturn"
_THREAD = ThreadPoolExecutor(1, "midi")


def _on_midi_thread(function: Callable[P, T]) -> Callable[P, T]:
    """CoreMIDI tells of new devices only on the thread that first used it, and only while that one lists ports."""

    @wraps(function)
    def call(*arguments: P.args, **options: P.kwargs) -> T:
        try:
            result = _THREAD.submit(function, *arguments, **options)
        except RuntimeError:  # the program is ending, and the thread that asked ends quietly with it
            raise SystemExit from None
        return result.result()

    return call


class Port:
    """An open input or output."""

    def __init__(self, rtmidi: Any, client: Any) -> None:
        self.users = 1
        self._error = rtmidi.RtMidiError
        self._client = client
        self._repeats_gaps = client.get_current_api() == rtmidi.API_MACOSX_CORE

    def messages(self) -> list[tuple[list[int], float]]:
        """Those that are waiting, each with the seconds since the one before.

        They come from rtmidi's own queue, which drops clock and active sensing. A callback, as mido's ports have,
        needs Python's lock, and rtmidi holds that while it opens or closes a port and waits for the callback to end.
        """
        waiting = list(islice(iter(self._client.get_message, None), MOST_A_SECOND))
        if not self._repeats_gaps:
            return waiting
        # CoreMIDI sends a chord as one packet, and each of its messages comes with the gap before the packet.
        earlier_gaps = [None, *(gap for _, gap in waiting)]
        return [(data, 0.0 if gap == earlier else gap) for (data, gap), earlier in zip(waiting, earlier_gaps)]

    def send(self, data: list[int]) -> None:
        """To a device that was unplugged, it does nothing."""
        with suppress(self._error):
            self._client.send_message(data)

    @_on_midi_thread
    def close(self) -> None:
        self.users -= 1
        if not self.users:
            # On Windows closing fails once the device is gone. Deleting would then free its buffers a second time.
            with suppress(self._error):
                self._client.close_port()
                self._client.delete()


class MidiSystem:
    """Keeps one client for listing ports, because a new one each time would use up ALSA's."""

    def __init__(self, rtmidi: Any, api: int) -> None:
        self.lists_bluetooth = api != rtmidi.API_WINDOWS_MM
        self._rtmidi = rtmidi
        self._api = api
        self._inputs = rtmidi.MidiIn(api, OWN_NAME)
        self._outputs = rtmidi.MidiOut(api, OWN_NAME)
        self._open_outputs: dict[str, Port] = {}
        for client in (self._inputs, self._outputs):
            atexit.register(client.delete)  # JACK would wait for a client that left without a word

    @_on_midi_thread
    def inputs(self) -> list[str]:
        return list(self._numbers(self._inputs))

    @_on_midi_thread
    def outputs(self) -> list[str]:
        return list(self._numbers(self._outputs))

    @_on_midi_thread
    def open_input(self, name: str) -> Port | None:
        """None if the port is busy, or has gone again."""
        return self._open(self._rtmidi.MidiIn, name)

    @_on_midi_thread
    def open_output(self, name: str) -> Port | None:
        """Likewise. MIDI thru and listening back share one, because Windows opens a port only once."""
        if (port := self._open_outputs.get(name)) and port.users:
            port.users += 1
        elif port := self._open(self._rtmidi.MidiOut, name):
            self._open_outputs[name] = port
        return port

    def _open(self, kind: Any, name: str) -> Port | None:
        with hushed(), suppress(self._rtmidi.RtMidiError):
            client = kind(self._api, OWN_NAME)
            with suppress(KeyError, self._rtmidi.RtMidiError):
                client.open_port(self._numbers(client)[name])
                return Port(self._rtmidi, client)
            client.delete()  # nothing else frees it
        return None

    def _numbers(self, client: Any) -> dict[str, int]:
        """One by one: a port may go between being counted and being named, and that must not hide the others."""
        numbers = {}
        for number in range(client.get_port_count()):
            with suppress(self._rtmidi.RtMidiError):
                if name := client.get_port_name(number, encoding="utf-8"):  # its own guess is Latin-1 or MacRoman
                    numbers.setdefault(name, number)
        return numbers


@_on_midi_thread
@cache
def midi_system() -> MidiSystem | None:
    """The first of the platform's MIDI systems that works: on Linux ALSA, then JACK."""
    with hushed():
        try:
            rtmidi: Any = import_module("rtmidi")
        except ImportError:
            if sys.platform == "win32":  # it always has MIDI, and lacks a DLL that the user must be told of
                raise
            return None
        for api in rtmidi.get_compiled_api():
            with suppress(rtmidi.RtMidiError):
                return MidiSystem(rtmidi, api)
    return None


def lasting_name(name: str) -> str:
    """Without the numbers that ALSA and Windows add, which change when the device is plugged in again."""
    return re.sub(r" \d+$" if sys.platform == "win32" else r" \d+:\d+$", "", name)
