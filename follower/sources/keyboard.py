"""MIDI keyboards, plugged in at any time."""

import threading
import time
from contextlib import suppress
from functools import cache
from typing import Any

import mido

from ...offline.errors import LeafturnError
from ...offline.performance import Strikes
from .source import Deliver, Heard, Source, hushed

SCAN_SECONDS = 0.5
OWN_NAME = "leafturn"
NOT_KEYBOARDS = ("midi through", "midi-through", OWN_NAME + ":")
PLAYING = {"note_on", "note_off", "control_change", "program_change", "pitchwheel", "aftertouch", "polytouch"}


class MidiSystem:
    """Keeps one client for listing ports, because a new one each time would use up ALSA's."""

    def __init__(self, api: int) -> None:
        import rtmidi
        from mido.backends.rtmidi import _api_to_name  # pyright: ignore[reportAttributeAccessIssue]

        self._inputs, self._outputs = rtmidi.MidiIn(api, OWN_NAME), rtmidi.MidiOut(api, OWN_NAME)  # pyright: ignore[reportAttributeAccessIssue]
        self.backend = mido.Backend("mido.backends.rtmidi", api=_api_to_name[api], use_environ=False)

    def inputs(self) -> list[str]:
        return [name for name in self._inputs.get_ports() if name]

    def outputs(self) -> list[str]:
        return [name for name in self._outputs.get_ports() if name]


@cache
def midi_system() -> MidiSystem | None:
    """The first of the platform's MIDI systems that works: on Linux ALSA, then JACK."""
    with hushed(), suppress(ImportError):
        import rtmidi

        for api in rtmidi.get_compiled_api():  # pyright: ignore[reportAttributeAccessIssue]
            with suppress(OSError, SystemError, rtmidi.RtMidiError):  # pyright: ignore[reportAttributeAccessIssue]
                return MidiSystem(api)
    return None


def matching(names: list[str], wanted: str | None) -> list[str]:
    if wanted is None:
        return [name for name in names if not any(word in name.lower() for word in NOT_KEYBOARDS)]
    return [name for name in names if name == wanted] or [name for name in names if wanted.lower() in name.lower()]


def require_port(wanted: str) -> None:
    system = midi_system()
    if not system or not matching(system.inputs(), wanted):
        raise LeafturnError(f"No MIDI port is called '{wanted}'. Plug the keyboard in, and see 'leafturn devices'.")


class Keyboard(Source):
    """Listens to every keyboard, or to those whose names contain `name`, and passes the playing on to `thru`."""

    def __init__(self, deliver: Deliver, name: str | None = None, thru: str | None = None) -> None:
        self._deliver, self._name, self._thru_name = deliver, name, thru
        self._system, self._strikes, self._lock = midi_system(), Strikes(), threading.Lock()
        self._ports: dict[str, Any] = {}
        self._thru: dict[str, Any] = {}
        self._scanned = -SCAN_SECONDS
        self.status, self.trouble = "No MIDI system here. Turn pages with the arrow keys", True

    def poll(self, now: float) -> None:
        # An unplugged port goes silent without an error, so the list of ports has to be watched.
        if not self._system or now - self._scanned < SCAN_SECONDS:
            return
        self._scanned, wanted = now, matching(self._system.inputs(), self._name)
        self._keep_open(self._ports, wanted, self._system.backend.open_input, callback=self._receive)
        if self._thru_name:
            self._keep_open(
                self._thru, matching(self._system.outputs(), self._thru_name)[:1], self._system.backend.open_output
            )
        self.trouble = not self._ports
        self.status = ", ".join(name.split(":")[0] for name in self._ports) or (
            "The keyboard is in use by another program"
            if wanted
            else "No keyboard. Plug one in, or turn pages with the arrow keys"
        )

    def close(self) -> None:
        for ports in (self._ports, self._thru):
            self._keep_open(ports, [], None)

    def _keep_open(self, ports: dict[str, Any], names: list[str], opener: Any, **options: object) -> None:
        for name in ports.keys() - names:
            with self._lock:
                port = ports.pop(name)
            if port.is_output:
                port.panic()
            port.close()
        for name in names:
            if name not in ports:
                with (
                    hushed(),
                    suppress(OSError, SystemError, ValueError),
                ):  # busy, or gone again: tried at the next scan
                    port = opener(name, **options)
                    with self._lock:
                        ports[name] = port

    def _receive(self, message: Any) -> None:
        if message.type not in PLAYING:
            return
        now = time.monotonic()
        with self._lock:
            for port in self._thru.values():
                port.send(message)
            self._deliver(Heard(now, self._strikes.note(message, now), message))
