"""Keyboards as they really send, through each system's MIDI driver."""

import sys
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from midi_drivers import ALSA, CORE_MIDI, WINDOWS_MM, RtMidi

from leafturn import Note, Performance
from leafturn.follower.sources import keyboard, ports
from leafturn.follower.sources.keyboard import Keyboard
from leafturn.follower.sources.ports import lasting_name, midi_system
from leafturn.ui.live.players import MidiPlayer
from scripts.common.servers import wait_for

PLATFORMS = {ALSA: "linux", CORE_MIDI: "darwin", WINDOWS_MM: "win32"}


def on(*apis):
    return pytest.mark.parametrize("driver", apis, indirect=True, ids=PLATFORMS.get)


everywhere = on(*PLATFORMS)


@pytest.fixture
def driver(request, monkeypatch):
    driver = RtMidi(request.param)
    monkeypatch.setitem(sys.modules, "rtmidi", driver)
    monkeypatch.setattr(ports, "sys", SimpleNamespace(platform=PLATFORMS[driver.api]))
    monkeypatch.setattr(keyboard, "SCAN_SECONDS", 0.005)
    monkeypatch.setattr(keyboard, "ECHO_SECONDS", 600)
    midi_system.__wrapped__.cache_clear()
    yield driver
    midi_system.__wrapped__.cache_clear()
    assert not driver.freed_twice


@pytest.fixture
def notes():
    return []


@pytest.fixture
def listen(driver, notes):
    def listen(status, **options):
        source = stack.enter_context(Keyboard(lambda heard: notes.append(heard.note), **options))
        says(source, status)
        return source

    with ExitStack() as stack:
        yield listen


def says(source, status):
    wait_for(lambda: source.status.startswith(status), status)


def key(pitch):
    return [0x90, pitch, 64]


def heard_after_a_stall(driver, packets):
    piano = driver.plug("Piano")
    notes = []
    source = Keyboard(lambda heard: notes.append(heard.note))
    source.close()  # its thread would read them as they come
    source._scan(midi_system())
    for gap, *pitches in packets:
        driver.play(piano, gap, *map(key, pitches))
    source._read(*source._inputs)
    return notes


@everywhere
def test_notes_that_had_to_wait_keep_their_rhythm_and_a_chord_its_one_time(driver):
    notes = heard_after_a_stall(driver, [(5.0, 48), (0.5, 60, 64, 67), (0.25, 72)])
    assert [note.time - notes[0].time for note in notes] == pytest.approx([0, 0.5, 0.5, 0.5, 0.75])


@on(WINDOWS_MM)
def test_equal_gaps_are_no_chord_on_other_systems(driver):
    notes = heard_after_a_stall(driver, [(0.1, 60), (0.1, 62), (0.1, 64)])
    assert [note.time - notes[0].time for note in notes] == pytest.approx([0, 0.1, 0.2])


@on(ALSA)
def test_a_flood_is_cut_short(driver):
    assert len(heard_after_a_stall(driver, [(0.0004, count % 128) for count in range(1900)])) == 500


@everywhere
def test_a_keyboard_may_be_plugged_in_and_out_and_keeps_its_name(driver, listen, notes):
    source = listen("No keyboard")
    for pitch in (60, 62):
        piano = driver.plug("Flügel ピアノ")
        wait_for(lambda: source.status == "Flügel ピアノ", "its name")
        driver.play(piano, 1.0, key(pitch))
        wait_for(lambda pitch=pitch: pitch in [note.pitch for note in notes], "the note")
        driver.devices.remove(piano)
        says(source, "No keyboard")


@on(ALSA)
def test_a_port_keeps_its_name_when_it_is_plugged_in_again(driver):
    assert lasting_name("P-125:P-125 MIDI 1 128:10") == "P-125:P-125 MIDI 1"


@on(WINDOWS_MM)
@pytest.mark.parametrize(("chosen", "now"), [("2- Piano", "Piano"), ("2- Piano", "3- Piano"), ("Piano", "2- Piano")])
def test_a_chosen_keyboard_is_found_in_another_usb_socket(driver, listen, chosen, now):
    pads, piano = driver.plug("2- Pads"), driver.plug(now)
    listen(now, name=chosen)
    assert driver.holders(piano, "in") and not driver.holders(pads, "in")


@everywhere
def test_a_keyboard_that_was_switched_off_while_the_computer_slept_is_heard(driver, listen, notes, monkeypatch):
    driver.plug("Piano")
    listen("Piano")
    driver.plug("Piano")
    del driver.devices[0]
    tomorrow = SimpleNamespace(time=lambda: time.time() + 86400, perf_counter=time.perf_counter, sleep=time.sleep)
    monkeypatch.setattr(keyboard, "time", tomorrow)
    wait_for(lambda: driver.play(driver.devices[0], 1.0, key(60)) or notes, "the note")


@everywhere
def test_a_busy_port_uses_up_no_clients(driver, listen):
    piano = driver.plug("Piano", busy=True)
    source = listen("The keyboard is in use")
    piano.busy = False
    says(source, "Piano")
    source.close()
    assert len(driver.clients) == 2  # those that list the ports


@on(CORE_MIDI, WINDOWS_MM)
def test_it_does_not_hear_itself_through_a_loopback(driver, listen, notes):
    piano = driver.plug("Piano")
    bus = driver.plug("Bus 1", loopback=True)
    listen("Piano, Bus 1", thru="Bus 1")
    for count, pitch in enumerate((60, 62, 64), 1):
        driver.play(piano, 1.0, key(pitch))
        wait_for(lambda count=count: len(notes) >= count, "the note")
    assert bus.received == [key(60), key(62), key(64)]
    assert [note.pitch for note in notes] == [60, 62, 64]


@on(ALSA)
def test_its_own_outputs_are_no_keyboards(driver, listen):
    for name in ("leafturn:RtMidi output 129:0", "leafturn-02:RtMidi output", "Piano"):
        driver.plug(name)
    assert listen("Piano").status == "Piano"


@everywhere
def test_an_interface_whose_output_has_the_name_of_its_input_is_heard(driver, listen, notes):
    interface = driver.plug("UM-ONE")
    listen("UM-ONE", thru="UM-ONE")
    pedal = [[0xB0, 64, value] for value in (127, 0, 127)]
    driver.play(interface, 1.0, *pedal)
    wait_for(lambda: interface.received == pedal, "each message to be passed on")


@on(WINDOWS_MM)
def test_listening_back_shares_the_port_of_midi_thru(driver, listen):
    piano = driver.plug("Piano")
    synth = driver.plug("Synth")
    listen("Piano", name="Piano", thru="Synth")
    player = MidiPlayer(Performance([Note(0.0, 72, 64)], [0.01], 1), "Synth")
    wait_for(lambda: player.failure or synth.received, "the playing")
    player.close()
    assert not player.failure
    driver.play(piano, 1.0, key(60))
    wait_for(lambda: key(60) in synth.received, "the note to be passed on")


@everywhere
def test_only_windows_says_that_it_lists_no_bluetooth_keyboards(driver, listen, leafturn):
    said = [listen("No keyboard").status, leafturn("devices")[1]]
    assert ["Bluetooth" in words for words in said] == [driver.api == WINDOWS_MM] * 2


@on(WINDOWS_MM)
def test_a_missing_runtime_is_named(driver, leafturn, monkeypatch):
    def load(name):
        raise ImportError("DLL load failed while importing _rtmidi: The specified module could not be found.")

    monkeypatch.setattr(ports, "import_module", load)
    status, _, errors = leafturn("devices")
    assert (status, "Visual C++" in errors) == (1, True)
