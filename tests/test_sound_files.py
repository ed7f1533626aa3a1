"""Decoding sound files as they really come."""

from fractions import Fraction

import av
import numpy as np
import pytest
from music import save_sound

from leafturn.models.transcriber.mono import Mono
from leafturn.offline import LeafturnError
from leafturn.offline.performances.sound import read_sound

RATE = 16000
FRAME = 1024  # samples


def beep(start, seconds):
    """Half a second of tone, in silence."""
    time = np.arange(int(seconds * RATE)) / RATE
    return (0.5 * np.sin(2 * np.pi * 440 * time) * (time >= start) * (time < start + 0.5)).astype("f4")


def beeps_in(sound):
    """The times at which sound begins after a silence."""
    loud = np.flatnonzero(np.abs(sound) > 0.1)
    return loud[np.diff(loud, prepend=-RATE) > RATE // 10] / RATE


def stereo(left, right):
    frame = av.AudioFrame.from_ndarray(np.array([left, right], "f4"), "fltp", "stereo")
    frame.sample_rate = RATE
    return frame


def save_video(path, codec, seconds, sounds):
    """A black picture, and each of `sounds` from its time on."""
    with av.open(str(path), "w") as container:
        picture = container.add_stream("mpeg4", 5, width=32, height=32)
        track = container.add_stream(codec, RATE, layout="mono")
        for _ in range(5 * seconds):
            container.mux(picture.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), "u1"), "rgb24")))
        container.mux(picture.encode(None))
        for start, sound in sounds.items():
            for first in range(0, len(sound) - FRAME, FRAME):
                frame = av.AudioFrame.from_ndarray(sound[None, first : first + FRAME], "flt", "mono")
                frame.sample_rate = RATE
                frame.time_base = Fraction(1, RATE)
                frame.pts = start * RATE + first
                container.mux(track.encode(frame))
        container.mux(track.encode(None))
    return path


def id3_tag(content):
    body = b"APIC" + len(content).to_bytes(4, "big") + b"\0\0" + content
    return b"ID3\3\0\0" + bytes(len(body) >> shift & 127 for shift in (21, 14, 7, 0)) + body


def without_id3(data):
    return data[10 + (data[8] << 7 | data[9]) :]


def test_a_playlist_cannot_make_it_read_other_files(demo_wave, tmp_path):
    (tmp_path / "other.wav").write_bytes(demo_wave.read_bytes())
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(LeafturnError, match="not a sound file"):
        read_sound(tmp_path / "list.wav")


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.wav", "pcm_s16le"), ("a.flac", "flac"), ("a.ogg", "libopus"), ("a.mp3", "libmp3lame"), ("a.m4a", "aac")],
)
def test_a_recording_that_is_cut_off_is_not_taken_for_a_short_one(demo, tmp_path, name, codec):
    path = save_sound(tmp_path / name, demo.sound[: 8 * RATE], codec, 48000)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(LeafturnError, match="cut off"):
        read_sound(path)


@pytest.mark.parametrize(
    "resave",
    [
        lambda head, data: head + b"LIST\x12\0\0\0INFOINAM\6\0\0\0\xc9tude\0" + data,
        lambda head, data: b"RIFF\xff\xff\xff\xff" + head[8:] + b"data\xff\xff\xff\xff" + data[8:],
        lambda head, data: b"RIFF\0\0\0\0" + head[8:] + b"data\0\0\0\0" + data[8:],
    ],
    ids=["a title in Latin-1", "streamed", "never closed"],
)
def test_waves_as_they_are_really_saved(demo, tmp_path, resave):
    whole = save_sound(tmp_path / "a.wav", demo.sound[: 3 * RATE]).read_bytes()
    (tmp_path / "b.wav").write_bytes(resave(whole[: whole.index(b"data")], whole[whole.index(b"data") :]))
    assert np.array_equal(read_sound(tmp_path / "b.wav"), read_sound(tmp_path / "a.wav"))


def test_an_ogg_that_is_cut_between_two_pages_is_cut_off(demo, tmp_path):
    path = save_sound(tmp_path / "a.ogg", demo.sound[: 8 * RATE], "libopus", 48000)
    whole = path.read_bytes()
    path.write_bytes(whole[: whole.index(b"OggS", len(whole) // 2)])
    with pytest.raises(LeafturnError, match=r"a\.ogg.*cut off"):
        read_sound(path)


@pytest.mark.parametrize("right", [-1, -0.7, 1, 0])
def test_channels_never_cancel(tmp_path, right):
    sound = beep(1, 2)
    with av.open(str(tmp_path / "a.wav"), "w") as container:
        stream = container.add_stream("pcm_f32le", RATE, layout="stereo")
        container.mux([*stream.encode(stereo(sound, right * sound)), *stream.encode(None)])
    assert np.allclose(read_sound(tmp_path / "a.wav"), sound * (1 + abs(right)) / 2, atol=1e-4)


def test_channels_are_mixed_alike_in_blocks_of_any_length():
    left, other = np.random.default_rng(0).normal(0, 0.1, (2, 4 * RATE))
    right = np.concatenate([other[:RATE], -left[RATE:]])

    def mixed(blocks):
        mono = Mono(RATE)
        frames = map(stereo, np.array_split(left, blocks), np.array_split(right, blocks))
        return np.concatenate([samples for frame in frames for samples in mono.feed(frame)])

    assert np.allclose(mixed(1), mixed(250), atol=1e-5)
    assert np.allclose(mixed(1)[100:RATE], (left + right)[100:RATE] / 2, atol=1e-5)
    assert mixed(1)[-RATE // 2 :].std() > 0.07


@pytest.mark.parametrize("forms", [[(44100, "stereo")] * 8, [(44100, "stereo"), (22050, "mono"), (48000, "stereo")]])
@pytest.mark.parametrize(
    ("retag", "tolerance"),
    [
        (lambda data: data, 0.005),
        (lambda data: id3_tag(np.random.default_rng(0).bytes(60000)) + data, 0.005),
        (lambda data: data + b"TAG".ljust(128, b"\0"), 0.005),
        (lambda data: without_id3(data) + b"TAG".ljust(128, b"\0"), 0.5),  # the encoder's padding stays in
    ],
    ids=["plain", "with covers", "with tags at both ends", "with tags at the end"],
)
def test_joined_mp3s_are_heard_one_after_another(tmp_path, forms, retag, tolerance):
    parts = [save_sound(tmp_path / "part.mp3", beep(1, 2), "libmp3lame", *form).read_bytes() for form in forms]
    (tmp_path / "all.mp3").write_bytes(b"".join(map(retag, parts)))
    assert beeps_in(read_sound(tmp_path / "all.mp3")) == pytest.approx(1 + 2 * np.arange(len(forms)), abs=tolerance)


def test_joined_mp3s_that_are_cut_off_are_refused(tmp_path):
    part = save_sound(tmp_path / "part.mp3", beep(1, 6), "libmp3lame", 44100).read_bytes()
    (tmp_path / "all.mp3").write_bytes(part + part[: len(part) // 2])
    with pytest.raises(LeafturnError, match="cut off"):
        read_sound(tmp_path / "all.mp3")


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "aac"), ("a.mkv", "pcm_s16le"), ("a.ts", "aac")])
def test_a_video_whose_sound_starts_late_is_heard_on_the_pictures_clock(tmp_path, name, codec):
    video = save_video(tmp_path / name, codec, 6, {3: beep(1, 3)})
    assert beeps_in(read_sound(video)) == pytest.approx([4], abs=0.01)


def test_a_video_whose_sound_drops_out_keeps_its_clock(tmp_path):
    video = save_video(tmp_path / "a.mkv", "pcm_s16le", 8, {0: beep(1, 2), 5: beep(1, 2)})
    assert beeps_in(read_sound(video)) == pytest.approx([1, 6], abs=0.01)
