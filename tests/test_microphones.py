"""Microphones as PortAudio offers them on Windows, by its pa_win_wmme.c."""

import sys

import pytest

from leafturn.follower.sources.microphone import Microphone, microphones
from scripts.common.servers import wait_for

BUILT_IN = "Microphone Array (Realtek(R) Audio)"
USB = "Microphone (Yeti)"
OFFERED = {
    "MME": ["Microsoft Sound Mapper - Input", BUILT_IN[:31], USB],
    "Windows DirectSound": ["Primary Sound Capture Driver", BUILT_IN, USB],
    "Windows WASAPI": [USB, BUILT_IN],
    "Windows WDM-KS": ["Microphone Array (Realtek HD Audio Mic input)", "Stereo Mix (Realtek HD Audio Stereo input)"],
}


class SoundDevice:
    """It stands in for the module. Another program has every microphone to itself."""

    class PortAudioError(Exception):
        pass

    def __init__(self):
        self.offered = OFFERED
        self.tried = []

    def _initialize(self):
        pass

    _terminate = _initialize

    def query_hostapis(self):
        return [{"name": name} for name in OFFERED]

    def query_devices(self, kind=None):
        listed = [(api, name) for api, names in enumerate(self.offered.values()) for name in names]
        usual = {"max_input_channels": 2, "default_samplerate": 44100.0, "default_low_input_latency": 0.09}
        devices = [usual | {"index": index, "hostapi": api, "name": name} for index, (api, name) in enumerate(listed)]
        if kind and not devices:
            raise self.PortAudioError("Error querying device -1")
        return devices[1] if kind else devices

    def InputStream(self, rate, size, device, *_, **__):
        self.tried.append(device)
        raise self.PortAudioError("Error opening InputStream: Device unavailable", -9985)


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setitem(sys.modules, "sounddevice", sounddevice := SoundDevice())
    monkeypatch.setattr("leafturn.models.transcriber.stream.StreamingTranscriber", object)  # it is slow to compile
    return sounddevice


def test_each_is_listed_once_by_its_whole_name(windows):
    assert microphones() == [BUILT_IN, USB]


@pytest.mark.parametrize(("name", "device"), [("", 1), (BUILT_IN, 1), ("yeti", 2), ("Microphone (2- Yeti)", 2)])
def test_a_busy_one_is_not_called_gone(windows, name, device):
    with Microphone(print, name) as source:
        wait_for(lambda: source.trouble, "the trouble")
    assert ("another program" in source.status, set(windows.tried)) == (True, {device})


@pytest.mark.parametrize("name", ["", "yeti"])
def test_one_that_is_gone_is(windows, name):
    windows.offered = {}
    with Microphone(print, name) as source:
        wait_for(lambda: source.trouble, "the trouble")
    assert "gone" in source.status
