"""MIDI keyboards, plugged in at any time."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any

import mido

from ...models.errors import LeafturnError
from ...models.performance import MOST_A_SECOND, Note, RateLimit, Strikes
from .ports import OWN_NAME, MidiSystem, Port, lasting_name, midi_system
from .source import CLOSING_SECONDS, DOZE_AFTER, DOZING_SECONDS, Deliver, Heard, Source, named

SCAN_SECONDS = 0.5
ASLEEP_SECONDS = 30.0  # between two scans: the computer slept, and its open ports may be dead
NOT_KEYBOARDS = ("midi through", "midi-through", OWN_NAME)  # JACK numbers our own ports, as in "leafturn-02:"
PLAYING = {"note_on", "note_off", "control_change", "program_change", "pitchwheel", "aftertouch", "polytouch"}
MOST_STRIKES_A_SECOND = 500
FLOOD_SECONDS = 2.0  # for which a flood is reported
ECHO_SECONDS = 1.0  # within which a loopback has given a message back
READ_SECONDS = 0.002  # between looks at the ports
IDLE_READ_SECONDS = 0.012
IDLE_AFTER = 10.0  # seconds without a message


def matching(names: list[str], wanted: str | None) -> list[str]:
    if wanted is None:
        return [name for name in names if not any(word in name.lower() for word in NOT_KEYBOARDS)]
    return named(names, wanted)


def require_port(wanted: str) -> None:
    system = midi_system()
    if not system or not matching(system.inputs(), wanted):
        raise LeafturnError(f"No MIDI port is called '{wanted}'. Plug the keyboard in, and see 'leafturn devices'.")


class Keyboard(Source):
    """Listens to every keyboard, or to those whose names contain `name`, and passes the playing on to `thru`."""

    def __init__(self, deliver: Deliver, name: str | None = None, thru: str | None = None) -> None:
        self._deliver = deliver
        self._name = name
        self._thru_name = thru
        self._inputs: dict[str, Port] = {}
        self._thru: dict[str, Port] = {}
        self._echoes: deque[tuple[float, Any]] = deque()  # when each message was sent that may come back
        self._strikes = Strikes()
        self._closed = threading.Event()
        self._message_rate = RateLimit(MOST_A_SECOND)
        self._strike_rate = RateLimit(MOST_STRIKES_A_SECOND)
        self._began = time.perf_counter()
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
        scanned = -float("inf")  # by the calendar's clock, which alone goes on while the computer sleeps
        while not self._closed.is_set():
            # An unplugged port goes silent without an error, so the list of ports has to be watched.
            interval = abs(time.time() - scanned)
            if interval > SCAN_SECONDS or not self._inputs:
                if interval > ASLEEP_SECONDS:
                    self._close_ports()
                self._scan(system)
                scanned = time.time()
            for name in self._inputs:
                self._read(name)
            self._pause()
        self._silence_thru()
        self._close_ports()

    def _pause(self) -> None:
        now = time.perf_counter()
        if not self._inputs:
            self._closed.wait(SCAN_SECONDS)
        elif now < self._last_message + IDLE_AFTER:
            time.sleep(READ_SECONDS)
        elif now < max(self._last_message, self._began) + DOZE_AFTER or self._thru:  # a late sound would be heard
            time.sleep(IDLE_READ_SECONDS)
        else:
            time.sleep(DOZING_SECONDS)

    def _scan(self, system: MidiSystem) -> None:
        wanted = matching(system.inputs(), self._name)
        if self._thru_name:
            _keep_open(self._thru, matching(system.outputs(), self._thru_name)[:1], system.open_output)
        _keep_open(self._inputs, wanted, system.open_input)
        if time.perf_counter() < self._last_flood + FLOOD_SECONDS:
            self._warn("Too much MIDI is arriving. Is an output looped back to an input?")
        elif self._inputs:
            self.status = ", ".join(lasting_name(name).split(":")[0] for name in self._inputs)
            self.trouble = False
        elif wanted:
            self._warn("The keyboard is in use by another program")
        elif system.lists_bluetooth:
            self._warn("No keyboard. Plug one in, or use the microphone")
        else:
            self._warn("No keyboard. Plug one in (not by Bluetooth), or use the microphone")

    def _close_ports(self) -> None:
        for ports in (self._inputs, self._thru):
            while ports:
                ports.popitem()[1].close()

    def _warn(self, status: str) -> None:
        self.status = status
        self.trouble = True

    def _read(self, name: str) -> None:
        """Messages that had to wait keep the times between them, which rtmidi noted as they came."""
        waiting = self._inputs[name].messages()
        if not waiting:
            return
        moment = time.perf_counter() - sum(gap for _, gap in waiting)
        for data, gap in waiting:
            moment += gap
            self._last_message = max(self._last_message, moment)
            for message in mido.parse_all(data):
                if message.type in PLAYING and not self._is_echo(name, message):
                    self._receive(message, self._last_message)

    def _is_echo(self, name: str, message: Any) -> bool:
        """A loopback, such as IAC or loopMIDI, is an input too, and gives back all that is passed on to it.

        A piano's own input and output also share a name. So only what came from another input can be an echo.
        """
        if not self._thru:
            return False
        now = time.perf_counter()
        while self._echoes and self._echoes[0][0] < now - ECHO_SECONDS:
            self._echoes.popleft()
        if lasting_name(name) not in map(lasting_name, self._thru):
            self._echoes.append((now, message))
            return False
        echo = next((sent for sent in self._echoes if sent[1] == message), None)
        if echo:
            self._echoes.remove(echo)
        return echo is not None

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
            port.send(message.bytes())

    def _silence_thru(self) -> None:
        """No note may be left hanging."""
        for message in mido.ports.reset_messages():
            self._pass_on(message)


def _keep_open(ports: dict[str, Port], names: list[str], open_port: Callable[[str], Port | None]) -> None:
    for name in ports.keys() - names:
        ports.pop(name).close()
    for name in names:
        if name not in ports and (port := open_port(name)):
            ports[name] = port
