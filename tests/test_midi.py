"""MIDI files as they are really saved."""

import io

import mido
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leafturn.offline import LeafturnError, read_performance
from leafturn.offline.performances.midifile import Kind, events


def melody(channel=0, release="note_off"):
    return [
        message
        for pitch in (60, 62, 64)
        for message in (
            mido.Message("note_on", channel=channel, note=pitch, velocity=70),
            mido.Message(release, channel=channel, note=pitch, velocity=0, time=480),
        )
    ]


SLOW = [mido.MetaMessage("set_tempo", tempo=1_000_000)]
KEY = [mido.MetaMessage("key_signature", key="D")]


@pytest.mark.parametrize(
    ("tracks", "spoil"),
    [
        ([SLOW + melody()], bytes),
        ([melody(), SLOW], bytes),
        ([SLOW + melody(release="note_on")], bytes),
        ([SLOW + melody(), [m.copy(note=42) for m in melody(9)]], bytes),
        ([SLOW + melody(9)], bytes),
        ([SLOW + melody(), melody(1)], bytes),
        ([SLOW + KEY + melody()], lambda data: data.replace(b"\xff\x59\x02\x02\x00", b"\xff\x59\x02\x13\xff")),
        ([SLOW + melody()], lambda data: data + b"\x00\x00stray"),
        ([SLOW + melody()], lambda data: data.replace(b"\x3c\x46", b"\x3c\xc6")),
        ([SLOW, melody()], lambda data: data.replace(b"MTrk", b"XFIH\0\0\0\2abMTrk")),
        ([SLOW + melody()], lambda data: b"RIFF\0\0\0\0RMIDdata\0\0\0\0" + data),
        ([melody()], lambda data: data[:12] + bytes([256 - 24, 20]) + data[14:]),
    ],
    ids=[
        "plain", "tempo in the last track", "releases as velocity 0", "a metronome", "only channel 10", "layered",
        "impossible key", "stray bytes", "velocity over 127", "maker's chunks", "RIFF wrapper", "SMPTE clock",
    ],
)  # fmt: skip
def test_midi_as_it_is_really_saved(tmp_path, tracks, spoil):
    path = tmp_path / "played.mid"
    mido.MidiFile(type=int(len(tracks) > 1), tracks=[mido.MidiTrack(track) for track in tracks]).save(path)
    path.write_bytes(spoil(path.read_bytes()))
    performance = read_performance(path)
    assert [(round(note.time, 6), note.pitch) for note in performance.notes] == [(0, 60), (1, 62), (2, 64)]
    assert performance.releases == pytest.approx([1, 2, 3])


def midi_file(track):
    return b"MThd\0\0\0\6\0\0\0\1\0\x32MTrk" + len(track).to_bytes(4) + track  # 100 ticks a second


@pytest.mark.parametrize(
    "between",
    [b"\xff\x08\x01A", b"\xff\x54\x05\xff\xff\xff\xff\xff", b"\xff\x58\x00", b"\xf0\x02\x43\xf7", b"\xfe"],
    ids=["a program's name", "impossible SMPTE offset", "empty meter", "system exclusive", "active sensing"],
)
def test_other_events_keep_their_time_and_the_running_status(tmp_path, between):
    (tmp_path / "a.mid").write_bytes(midi_file(b"\0\x90\x3c\x40\x64" + between + b"\x32\x3e\x40"))
    assert [note[:2] for note in read_performance(tmp_path / "a.mid").notes] == [(0, 60), (1.5, 62)]


@pytest.mark.parametrize(
    ("track", "cause"),
    [
        (b"\0\x90\x3c\x40" * 2001, "over 2,000 notes in a second"),
        (b"\1\x90\x3c\x40" * 300_001, "over 300,000 notes"),
        (b"\x83\x80\x80\0\x90\x3c\x40", "over 12 hours"),
        (bytes(10**7), "over 10 MB"),
    ],
    ids=["rate", "notes", "length", "size"],
)
def test_limits(tmp_path, track, cause):
    (tmp_path / "a.mid").write_bytes(midi_file(track))
    with pytest.raises(LeafturnError, match=cause):
        read_performance(tmp_path / "a.mid")


WAIT, BYTE = st.integers(0, 20000), st.integers(0, 127)
MESSAGES = st.one_of(
    st.builds(mido.Message, st.sampled_from(["note_on", "note_off"]), note=BYTE, velocity=BYTE, time=WAIT),
    st.builds(mido.Message, st.sampled_from(["program_change", "aftertouch", "pitchwheel", "sysex"]), time=WAIT),
    st.builds(mido.MetaMessage, st.just("set_tempo"), tempo=st.integers(1, 2**24 - 1), time=WAIT),
    st.builds(mido.MetaMessage, st.just("text"), text=st.just("MTrk" * 40), time=WAIT),
)


@given(st.lists(st.lists(MESSAGES, max_size=12), min_size=1, max_size=3), st.integers(1, 2000))
def test_well_formed_files_are_read_as_mido_reads_them(tracks, division):
    midi, saved = mido.MidiFile(ticks_per_beat=division, tracks=list(map(mido.MidiTrack, tracks))), io.BytesIO()
    midi.save(file=saved)
    expected, time = [], 0
    for message in midi:
        time += message.time
        if message.type in ("note_on", "note_off"):
            expected.append((pytest.approx(time), 0, message.note, message.velocity * (message.type == "note_on")))
    keys = [event for event in events(saved.getvalue()) if event.kind == Kind.KEY]
    assert [(key.time, key.channel, key.number, key.value) for key in keys] == expected


def saved(path, *tracks, file_type=1):
    mido.MidiFile(type=file_type, tracks=[mido.MidiTrack(track) for track in tracks]).save(path)
    return path


def test_nothing_counts_after_end_of_track(tmp_path):
    (tmp_path / "a.mid").write_bytes(midi_file(b"\0\x90\x3c\x40\x64\xff\x2f\0" + b"\x32\x90\x3e\x40\xff\xff\xff"))
    performance = read_performance(tmp_path / "a.mid")
    assert ([note.pitch for note in performance.notes], performance.duration) == ([60], 1)


def test_the_tracks_of_type_2_follow_one_another_each_at_its_own_tempo(tmp_path):
    performance = read_performance(saved(tmp_path / "a.mid", SLOW + melody(), melody(), file_type=2))
    assert [note.time for note in performance.notes] == pytest.approx([0, 1, 2, 3, 3.5, 4])


@pytest.mark.parametrize(("drums", "count"), [(melody(9), 14), ([m.copy(note=42) for m in melody(9)], 2)])
def test_channel_10_is_a_piano_if_the_rest_are_strays(tmp_path, drums, count):
    strays = [message.copy(note=message.note + 20) for message in melody()[:4]]
    assert len(read_performance(saved(tmp_path / "a.mid", drums * 4, strays)).notes) == count


def test_pedals_are_kept_and_layers_count_once(tmp_path):
    moves = [(0, 64, 100, 480), (1, 64, 100, 0), (0, 7, 90, 0), (0, 67, 127, 480)]
    track = [mido.Message("control_change", channel=c, control=n, value=v, time=t) for c, n, v, t in moves]
    assert read_performance(saved(tmp_path / "a.mid", melody(), track)).pedals == [(0.5, 64, 100), (1, 67, 127)]
