"""Every sitting is kept by itself."""

import signal
import subprocess
import sys
from pathlib import Path

import mido
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from music import play
from pianist import CHORDS, Pianist, write_book

from leafturn.follower.sources.source import Heard
from leafturn.models.performance import Note
from leafturn.offline import read_performance
from leafturn.offline.scores.cache import content_key
from leafturn.ui.controller import commands
from leafturn.ui.library.store import Store
from leafturn.ui.library.takes import MESSAGE, take_summary, write_take


def takes(path="book.pdf"):
    return Store().takes(content_key([Path(path)]))


def kept(path="book.pdf"):
    """The pitches of each take, the shortest first."""
    return sorted(([note.pitch for note in read_performance(take).notes] for take in takes(path)), key=len)


def pitches(columns):
    return [pitch for column in columns for pitch in CHORDS[column]]


def test_a_sitting_is_kept_on_leaving_the_score_on_opening_another_and_on_quitting():
    pianist = Pianist()
    with pianist.controller:
        pianist.open(write_book())
        pianist.play(range(20))
        pianist.do(commands.ShowLibrary())
        pianist.play(range(100, 130))  # at no score
        pianist.open("book.pdf")
        pianist.play(range(30))
        pianist.open(write_book("other.pdf", width=71))
        pianist.play(range(41))
    assert (kept(), kept("other.pdf")) == ([pitches(range(20)), pitches(range(30))], [pitches(range(41))])


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_a_crash_costs_two_seconds_at_most():
    code = f"""if True:
        import os, signal, sys
        sys.path.insert(0, {str(Path(__file__).parent)!r})
        from pianist import Pianist, write_book
        pianist = Pianist()
        pianist.open(write_book())
        pianist.play(range(60))
        os.kill(os.getpid(), signal.SIGKILL)
    """
    assert subprocess.run([sys.executable, "-c", code]).returncode == -signal.SIGKILL
    assert kept() in [[pitches(range(end))] for end in range(53, 61)]  # a chord every 0.3 s


def test_a_long_silence_ends_a_sitting_and_a_few_notes_are_none(pianist):
    for end in (20, 3, 30):
        pianist.play(range(end))
        pianist.wait(400)
    assert kept() == [pitches(range(20)), pitches(range(30))]


def test_the_microphone_gives_a_take_of_the_notes_that_it_is_sure_of(pianist):
    pianist.do(commands.UseMicrophone())
    for chord in play(CHORDS, range(20), start=1):
        for note in (*chord, Note(chord[-1].time, 100, certainty=0.2)):
            pianist.now = note.time + 0.1
            pianist.controller.hear(Heard(pianist.now, note), pianist.now)
    pianist.wait(3)
    assert kept() == [pitches(range(20))]
    assert take_summary(takes()[0]) == (30, 5.9, True)


def test_a_replay_is_no_sitting(pianist):
    for chord in play(CHORDS, range(20)):
        for note in chord:
            pianist.controller.hear(Heard(note.time, note), note.time)
    pianist.wait(9)
    assert takes() == []


def test_with_the_setting_off_only_what_is_asked_for_is_kept(pianist):
    pianist.do(commands.Set("keep_takes", False))
    pianist.play(range(20))
    pianist.do(commands.KeepTake())
    pianist.play(range(30))
    pianist.do(commands.ShowLibrary())
    assert kept() == [pitches(range(20))]


@pytest.mark.parametrize("way", ["delete", "discard", "delete all"])
def test_the_take_that_is_being_played_does_not_come_back_once_deleted(pianist, way):
    pianist.play(range(30))
    ways = {"delete": commands.DeleteTake(takes()[0].name), "discard": commands.StartTake()}
    pianist.do(ways.get(way, commands.DeleteTakes()))
    pianist.wait(9)
    assert takes() == []
    pianist.play(range(30, 50))
    pianist.wait(9)
    assert kept() == [pitches(range(30, 50))]


def test_a_take_that_another_window_deletes_goes_on_with_the_later_notes_only(pianist):
    pianist.play(range(30))
    pianist.wait(3)
    Store().delete_takes(content_key([Path("book.pdf")]), takes())
    pianist.play(range(30, 50))
    pianist.wait(3)
    assert kept() == [pitches(range(30, 50))]


def test_the_notes_by_which_a_score_was_found_go_to_its_take(pianist):
    pianist.play(range(20))
    since = pianist.now + 0.1
    pianist.play(range(100, 130))
    session = pianist.controller._session
    session.play_from(content_key([write_book("other.pdf", width=71)]), since)
    pianist.wait(9)
    assert (kept(), kept("other.pdf")) == ([pitches(range(20))], [pitches(range(100, 130))])


def test_a_take_that_cannot_be_written_is_named_once_and_kept_when_it_can_be(tmp_path):
    pianist = Pianist(raise_errors=False)
    pianist.open(write_book())
    (tmp_path / "data" / "takes").touch()
    pianist.play(range(12))
    assert "cannot be kept as a take" in pianist.controller._session.notice
    pianist.play(range(12, 40))
    assert pianist.controller._session.notice == ""
    (tmp_path / "data" / "takes").unlink()
    pianist.wait(3)
    assert kept() == [pitches(range(40))]


MESSAGES = st.sampled_from(
    [mido.Message("note_on", note=60), mido.Message("control_change", control=64, value=9), mido.Message("aftertouch")]
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from([0, 0.01, 0.064, 1, 8.192, 2000]), MESSAGES), min_size=1))
def test_another_reader_gets_every_message_at_its_time(tmp_path, played):
    times = np.cumsum([delay for delay, _ in played])
    rows = [(time, len(message), [*message.bytes(), 0][:3]) for time, (_, message) in zip(times, played)]
    write_take(tmp_path / "take.mid", np.array(rows, MESSAGE), microphone=False)
    read = [message for message in mido.MidiFile(tmp_path / "take.mid") if not message.is_meta]
    assert [message.bytes() for message in read] == [message.bytes() for _, message in played]
    assert np.cumsum([message.time for message in read]) == pytest.approx(times - times[0], abs=0.001)
