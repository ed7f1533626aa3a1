"""The choice of input, pedals, transposition and takes, through the controller."""

import mido
from pianist import CHORDS

from leafturn.offline.scores.opening import open_document
from leafturn.ui.controller import commands
from leafturn.ui.controller.commands import Set, Show, Topic
from leafturn.ui.library.store import Store


def takes():
    return Store().takes(open_document("book.pdf").content_key)


def test_one_source_is_open_at_a_time_and_the_microphone_is_not_remembered(pianist):
    pianist.do(Show(Topic.INPUT))
    pianist.choose("Piano", "MIDI thru", "Synth")
    assert pianist.scene().status.text.endswith("keyboard Piano, thru Synth")
    settings = Store().settings()
    pianist.do(Show(Topic.INPUT))
    pianist.choose("Microphone", "Webcam")
    assert [device.status for device in pianist.host.devices if not device.closed] == ["microphone Webcam"]
    assert (pianist.row("Webcam").chosen, Store().settings()) == (True, settings)


def test_a_pedal_is_taught_and_a_hovering_one_turns_once(pianist):
    pianist.do(Show(Topic.INPUT))
    pianist.choose("Next page")
    for control, value in ((88, 90), (67, 127), (67, 0)):
        pianist.send("control_change", control=control, value=value)
    assert (pianist.pages(), pianist.row("Next page").value) == ([0], "control 67")
    for value in (70, 60, 80, 127):
        pianist.send("control_change", control=67, value=value)
    assert pianist.pages() == [1]
    pianist.press("Next page", "Forget")
    assert Store().settings().pedal_next is None


def test_a_pedal_turns_the_screen_that_was_last_used(pianist):
    pianist.do(Set("pedal_next", "program 3"), on="landscape")
    pianist.send("program_change", program=3)
    assert (pianist.pages("landscape"), pianist.pages()) == ([2, 3], [2])
    pianist.controller.remove_screen("landscape")
    pianist.send("program_change", program=3)
    assert pianist.pages() == [3]


def test_a_taught_key_freezes_and_is_not_playing(pianist):
    (pitch,) = CHORDS[1]
    pianist.do(Set("pedal_freeze", f"note {pitch}"))
    pianist.play([1])
    pianist.do(Show(Topic.TAKES))
    assert pianist.scene().status.text.startswith("Frozen")
    assert commands.KeepTake() not in [row.command for row in pianist.panel().rows]


def test_a_transposed_keyboard_is_followed_and_kept_at_the_pitch_of_the_page(pianist):
    pianist.do(Show(Topic.INPUT))
    for label in ("Higher", "Higher", "Higher", "Higher", "Lower"):
        pianist.press("Transposition", label)
    pianist.play(range(30), shift=3)
    assert pianist.column == 29
    assert pianist.scene().status.text == "Following  ·  the keyboard is transposed up 3 semitones"
    pianist.do(commands.KeepTake())
    (take,) = takes()
    struck = [message.note for message in mido.MidiFile(take) if message.type == "note_on"]
    assert struck == [pitch for chord in CHORDS[:30] for pitch in chord]


def test_starting_afresh_leaves_nothing_to_keep(pianist):
    pianist.play(range(4))
    pianist.do(Show(Topic.TAKES))
    assert pianist.row("End this take").value == "6 notes"
    pianist.press("End this take", "Discard")
    pianist.do(commands.KeepTake())
    assert (takes(), pianist.scene().status.text[:7]) == ([], "Nothing")
