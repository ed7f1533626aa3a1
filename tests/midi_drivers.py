"""python-rtmidi 1.5.8 as it behaves on each system, by its _rtmidi.pyx and RtMidi.cpp."""

import threading
from collections import deque
from dataclasses import dataclass, field
from functools import partial

CORE_MIDI, ALSA, WINDOWS_MM = 1, 2, 4
GUESSED_ENCODING = {CORE_MIDI: "macroman", ALSA: "utf-8", WINDOWS_MM: "latin1"}


class RtMidiError(Exception):
    pass


@dataclass(eq=False)
class Device:
    """It has an input and an output of the same name. A loopback gives at the one what the other gets."""

    name: str
    busy: bool = False
    loopback: bool = False
    received: list = field(default_factory=list)


class RtMidi:
    """It stands in for the module."""

    API_MACOSX_CORE = CORE_MIDI
    API_WINDOWS_MM = WINDOWS_MM
    RtMidiError = RtMidiError

    def __init__(self, api):
        self.api = api
        self.devices = []
        self.clients = []  # those not deleted: dropping the Python object frees nothing
        self.freed_twice = False
        self.first_thread = None
        self.known_to_core_midi = []
        self.MidiIn = partial(Client, self, "in")
        self.MidiOut = partial(Client, self, "out")

    def get_compiled_api(self):
        return [self.api]

    def plug(self, name, **kind):
        self.devices.append(device := Device(name, **kind))
        return device

    def holders(self, device, direction):
        return [client for client in self.clients if (client.device, client.direction) == (device, direction)]

    def play(self, device, gap, *packet):
        """CoreMIDI's callback works the gap out once for a packet. The others get one message at a time."""
        for client in self.holders(device, "in"):
            gaps = [gap if self.api == CORE_MIDI or not number else 0.0 for number in range(len(packet))]
            client.queue.extend(zip(packet, gaps))


class Client:
    def __init__(self, system, direction, api, name):
        self.system = system
        self.direction = direction
        self.device = None
        self.queue = deque()
        self.failed_to_close = False
        system.clients.append(self)
        system.first_thread = system.first_thread or threading.current_thread()

    def get_current_api(self):
        return self.system.api

    def _listed(self):
        """CoreMIDI learns of changes when the first thread's run loop runs, as it does while that lists ports."""
        if self.system.api != CORE_MIDI or threading.current_thread() == self.system.first_thread:
            self.system.known_to_core_midi = list(self.system.devices)
        return self.system.known_to_core_midi

    def get_port_count(self):
        return len(self._listed())

    def _at(self, number):
        if number >= len(listed := self._listed()):
            raise RtMidiError(f"the 'portNumber' argument ({number}) is invalid.")
        return listed[number]

    def get_port_name(self, number, encoding="auto"):
        name = self._at(number).name + (f" {number}" if self.system.api == WINDOWS_MM else "")
        return name.encode().decode(GUESSED_ENCODING[self.system.api] if encoding == "auto" else encoding, "ignore")

    def open_port(self, number):
        device = self._at(number)
        if device.busy or (self.system.api == WINDOWS_MM and self.system.holders(device, self.direction)):
            raise RtMidiError("error creating MIDI port.")
        self.device = device

    def _dead_on_windows(self):
        return self.system.api == WINDOWS_MM and self.device not in (None, *self.system.devices)

    def close_port(self):
        if self._dead_on_windows() and self.direction == "in":
            self.failed_to_close = True  # it has freed a buffer, and still counts as connected
            raise RtMidiError("error closing Windows MM MIDI input port (midiInUnprepareHeader).")
        self.device = None

    def delete(self):
        self.system.freed_twice |= self.failed_to_close
        self.system.clients.remove(self)

    def get_message(self):
        return self.queue.popleft() if self.queue else None

    def send_message(self, data):
        if self._dead_on_windows():
            raise RtMidiError("error sending MIDI message.")
        self.device.received.append(data)
        if self.device.loopback:
            self.system.play(self.device, 0.001, data)
