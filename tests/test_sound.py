import numpy as np
import pytest
import torch
from music import save_sound

from leafturn.follower import Follower, replay
from leafturn.models.transcriber.inference import Transcriber
from leafturn.models.transcriber.layers import SOUNDING
from leafturn.models.transcriber.network import Network
from leafturn.models.transcriber.spectra import HOP, WEIGHTS, Spectra
from leafturn.models.transcriber.stream import Ear
from leafturn.offline import LeafturnError, Note, read_performance
from leafturn.offline.performances.sound import read_sound

RATE = 16000


def found_share(heard, played, tolerance=0.05):
    return np.mean(
        [any(n.pitch == true.pitch and abs(n.time - true.time) < tolerance for n in heard) for true in played]
    )


@pytest.mark.parametrize(
    ("name", "codec", "rate", "layout"),
    [
        ("a.wav", "pcm_s24le", 96000, "5.1"),
        ("a.flac", "flac", 44100, "stereo"),
        ("a.ogg", "libopus", 48000, "mono"),
        ("a.mp3", "libmp3lame", 22050, "stereo"),
        ("a.m4a", "aac", 44100, "stereo"),
        ("a.mov", "aac", 48000, "mono"),
    ],
)
def test_any_format_rate_and_channel_count_gives_the_same_notes(demo, tmp_path, name, codec, rate, layout):
    heard = read_performance(save_sound(tmp_path / name, demo.sound[: 8 * RATE], codec, rate, layout))
    assert found_share(heard.notes, [note for note in demo.performance.notes if note.time < 7.5]) > 0.9


def test_a_playlist_cannot_make_it_read_other_files(demo_wave, tmp_path):
    (tmp_path / "other.wav").symlink_to(demo_wave)
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(LeafturnError, match="not a sound file"):
        read_sound(tmp_path / "list.wav")


def test_the_ear_hears_the_same_however_the_sound_is_cut_and_whatever_follows(demo):
    sound = demo.sound[: 6 * RATE]
    whole, ear = Ear().hear(sound), Ear()
    pieces = [heard for piece in np.array_split(sound[: 4 * RATE], 137) for heard in ear.hear(piece)]
    assert len(pieces) > 10
    assert [known for known, _ in pieces] == [known for known, _ in whole[: len(pieces)]]
    assert np.allclose([note for _, note in pieces], [note for _, note in whole[: len(pieces)]], atol=1e-4)
    assert max(known - note.time for known, note in whole) < 0.15


def test_sound_turns_the_pages(demo_sheet, demo_wave):
    trace = list(replay(demo_sheet, read_performance(demo_wave, live=True)))
    assert (trace[-1]["bar"], trace[-1]["visible"][0]["page"]) == (57, len(demo_sheet.leaves) - 1)
    assert all(abs(point["bar"] - 1 - (point["time"] - 1) / 1.5) < 1.5 for point in trace if point["time"] < 80)


def test_silence_noise_and_a_metronome_move_nothing(demo_sheet, tmp_path):
    time = np.arange(20 * RATE) / RATE
    clicks = np.sin(2 * np.pi * 880 * time) * np.exp(-150 * (time % 0.5)) * (time > 5)
    sound = clicks + np.random.default_rng(0).normal(0, 0.003, len(time)) * (time > 2)
    assert len(list(replay(demo_sheet, read_performance(save_sound(tmp_path / "a.wav", sound), live=True)))) == 1


def test_a_faint_onset_alone_does_not_move_the_cursor(demo_sheet):
    assert Follower(demo_sheet).hear(Note(0, 59, certainty=0.6)).column == 0


def test_transcribe_writes_onsets_offsets_and_velocities(leafturn, demo, demo_wave, tmp_path):
    assert leafturn("transcribe", demo_wave, "--output", "heard.mid")[0] == 0
    heard, played = read_performance(tmp_path / "heard.mid"), demo.performance
    assert found_share(heard.notes, played.notes) > 0.9
    assert found_share(played.notes, heard.notes) > 0.85
    loud, soft = ([note.velocity for note in heard.notes if (note.pitch > 66) == high] for high in (True, False))
    assert np.median(loud) > np.median(soft) + 8
    lengths = [np.median(np.array(p.releases) - [note.time for note in p.notes]) for p in (heard, played)]
    assert lengths[0] == pytest.approx(lengths[1], abs=0.15)


def test_the_net_that_is_trained_is_the_net_that_listens(demo):
    spectra = Spectra().feed(demo.sound[: 150 * HOP])[None]
    trained = Network().load(WEIGHTS)(torch.from_numpy(spectra)).sigmoid().detach().numpy()[0, ..., SOUNDING]
    assert trained.max() > 0.9
    assert np.allclose(Transcriber().feed(demo.sound[: 150 * HOP])[1], trained, atol=1e-4)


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
