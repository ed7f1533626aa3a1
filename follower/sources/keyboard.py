"""MIDI keyboards, plugged in at any time."""

import atexit
import re
import sys
import threading
import time
from contextlib import suppress
from functools import cache
from importlib import import_module
from itertools import islice
from typing import Any

import mido

from ...models.errors import LeafturnError
from ...models.performance import MOST_A_SECOND, Note, RateLimit, Strikes
from .source import Deliver, Heard, Source, hushed, named

SCAN_SECONDS = 0.5
OWN_NAME = "leafturn"
NOT_KEYBOARDS = ("midi through", "midi-through", OWN_NAME + ":")
PLAYING = {"note_on", "note_off", "control_change", "program_change", "pitchwheel", "aftertouch", "polytouch"}
MOST_STRIKES_A_SECOND = 500
FLOOD_SECONDS = 2.0  # for which a flood is reported
READ_SECONDS = 0.002  # between looks at the ports
IDLE_READ_SECONDS = 0.012
IDLE_AFTER = 10.0  # seconds without a message
CLOSING_SECONDS = 5.0  # for which a driver that hangs is waited for


class MidiSystem:
    """Keeps one client for listing ports, because a new one each time would use up ALSA's."""

    def __init__(self, rtmidi: Any, api: int) -> None:
        self._rtmidi = rtmidi
        self._api = api
        self._listing = threading.Lock()
        self._inputs = rtmidi.MidiIn(api, OWN_NAME)
        self._outputs = rtmidi.MidiOut(api, OWN_NAME)
        atexit.register(self._leave)

    def inputs(self) -> list[str]:
        return self._names(self._inputs)

    def outputs(self) -> list[str]:
        return self._names(self._outputs)

    def open(self, name: str, *, output: bool) -> Any:
        """None if the port is busy, or has gone again."""
        with hushed(), suppress(OSError, ValueError, self._rtmidi.RtMidiError):
            port = (self._rtmidi.MidiOut if output else self._rtmidi.MidiIn)(self._api, OWN_NAME)
            port.open_port(port.get_ports().index(name))
            return port
        return None

    def _leave(self) -> None:
        """JACK would wait for a client that left without a word."""
        self._listing.acquire()  # for good: a thread may still be about to use them
        self._inputs.delete()
        self._outputs.delete()

    def _names(self, client: Any) -> list[str]:
        """One by one: a port may go between being counted and being named, and that must not hide the others."""
        names = []
        with self._listing:
            for number in range(client.get_port_count()):
                with suppress(UnicodeError, self._rtmidi.RtMidiError):
                    names.append(client.get_port_name(number))
        return [name for name in names if name]


@cache
def midi_system() -> MidiSystem | None:
    """The first of the platform's MIDI systems that works: on Linux ALSA, then JACK."""
    with hushed(), suppress(ImportError):
        rtmidi: Any = import_module("rtmidi")
        for api in rtmidi.get_compiled_api():
            with suppress(OSError, rtmidi.RtMidiError):
                return MidiSystem(rtmidi, api)
    return None


def matching(names: list[str], wanted: str | None) -> list[str]:
    if wanted is None:
        return [name for name in names if not any(word in name.lower() for word in NOT_KEYBOARDS)]
    return named(names, wanted)


def lasting_name(name: str) -> str:
    """Without the numbers that ALSA and Windows add, which change when the device is plugged in again."""
    return re.sub(r" \d+$" if sys.platform == "win32" else r" \d+:\d+$", "", name)


def require_port(wanted: str) -> None:
    system = midi_system()
    if not system or not matching(system.inputs(), wanted):
        raise LeafturnError(f"No MIDI port is called '{wanted}'. Plug the keyboard in, and see 'leafturn devices'.")


class Keyboard(Source):
    """Listens to every keyboard, or to those whose names contain `name`, and passes the playing on to `thru`.

    It reads rtmidi's own queues, which drop clock and active sensing. A callback, as mido's ports have, needs
    Python's lock, and rtmidi holds that while it opens or closes a port and waits for the callback to end.
    """

    def __init__(self, deliver: Deliver, name: str | None = None, thru: str | None = None) -> None:
        self._deliver = deliver
        self._name = name
        self._thru_name = thru
        self._inputs: dict[str, Any] = {}
        self._thru: dict[str, Any] = {}
        self._strikes = Strikes()
        self._closed = threading.Event()
        self._message_rate = RateLimit(MOST_A_SECOND)
        self._strike_rate = RateLimit(MOST_STRIKES_A_SECOND)
        self._last_message = -float("inf")
        self._last_flood = -float("inf")
        system = midi_system()
        self._thread = threading.Thread(target=self._run, args=(system,), daemon=True)
        if system:
            self._thread.start()
        else:
            self._warn("No MIDI system here. Use the microphone, or turn by hand")

    def close(self) -> None:
        self._closed.set()
        if self._thread.is_alive():
            self._thread.join(CLOSING_SECONDS)

    def _run(self, system: MidiSystem) -> None:
        scanned = -float("inf")
        while not self._closed.is_set():
            # An unplugged port goes silent without an error, so the list of ports has to be watched.
            if (now := time.perf_counter()) > scanned + SCAN_SECONDS:
                self._scan(system)
                scanned = now
            for port in self._inputs.values():
                self._read(port)
            time.sleep(READ_SECONDS if now < self._last_message + IDLE_AFTER else IDLE_READ_SECONDS)
        self._silence_thru()
        for ports in (self._inputs, self._thru):
            _keep_open(system, ports, [], output=False)

    def _scan(self, system: MidiSystem) -> None:
        wanted = matching(system.inputs(), self._name)
        if self._thru_name:
            _keep_open(system, self._thru, matching(system.outputs(), self._thru_name)[:1], output=True)
        _keep_open(system, self._inputs, wanted, output=False)
        if time.perf_counter() < self._last_flood + FLOOD_SECONDS:
            self._warn("Too much MIDI is arriving. Is an output looped back to an input?")
        elif self._inputs:
            self.status = ", ".join(name.split(":")[0] for name in self._inputs)
            self.trouble = False
        elif wanted:
            self._warn("The keyboard is in use by another program")
        else:
            self._warn("No keyboard. Plug one in, or use the microphone")

    def _warn(self, status: str) -> None:
        self.status = status
        self.trouble = True

    def _read(self, port: Any) -> None:
        """Messages that had to wait keep the times between them, which rtmidi noted as they came."""
        waiting = list(islice(iter(port.get_message, None), MOST_A_SECOND))
        moment = time.perf_counter() - sum(gap for _, gap in waiting)
        for data, gap in waiting:
            moment += gap
            self._last_message = max(self._last_message, moment)
            for message in mido.parse_all(data):
                if message.type in PLAYING:
                    self._receive(message, self._last_message)

    def _receive(self, message: Any, now: float) -> None:
        struck = message.type == "note_on" and message.velocity and self._strikes.is_new(message.note, now)
        if self._message_rate.exceeded(now) or (struck and self._strike_rate.exceeded(now)):
            if now > self._last_flood + FLOOD_SECONDS:
                self._silence_thru()
            self._last_flood = now
        else:
            self._pass_on(message)
            note = Note(now, message.note, message.velocity) if struck else None
            self._deliver(Heard(now, note, message))

    def _pass_on(self, message: Any) -> None:
        for port in self._thru.values():
            with suppress(OSError, RuntimeError):  # it was unplugged, which the next scan will notice
                port.send_message(message.bytes())

    def _silence_thru(self) -> None:
        """No note may be left hanging."""
        for message in mido.ports.reset_messages():
            self._pass_on(message)


def _keep_open(system: MidiSystem, ports: dict[str, Any], names: list[str], *, output: bool) -> None:
    for name in ports.keys() - names:
        port = ports.pop(name)
        port.close_port()
        port.delete()
    for name in names:
        if name not in ports and (port := system.open(name, output=output)):
            ports[name] = port
