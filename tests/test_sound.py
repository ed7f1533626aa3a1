import subprocess
import sys

import numpy as np
import pytest
import torch
from music import save_sound
from scipy import signal

from leafturn.follower import Follower, replay
from leafturn.models.performance import PLAYED
from leafturn.models.transcriber.evidence import RATIOS
from leafturn.models.transcriber.hindsight import SIZES
from leafturn.models.transcriber.layers import load_weights
from leafturn.models.transcriber.network import Proposer, Verifier
from leafturn.models.transcriber.proposer import SOUNDING
from leafturn.models.transcriber.spectra import HOP, Analyser
from leafturn.models.transcriber.stream import LEAST_CERTAINTY, WEIGHTS, StreamingTranscriber
from leafturn.models.transcriber.tuning import Tuner
from leafturn.models.transcriber.verifier import Shape, verify
from leafturn.offline import Note, read_performance

RATE = 16000
TOLERANCE = 0.05  # seconds


def found_share(heard, played):
    return np.mean(
        [any(n.pitch == true.pitch and abs(n.time - true.time) < TOLERANCE for n in heard) for true in played]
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
    faint, sure = (Follower(demo_sheet).hear(Note(0, 59, certainty=certainty)) for certainty in (0.6, 1))
    assert (faint.column, sure.column) == (0, 2)


def test_transcribe_writes_onsets_offsets_and_velocities(leafturn, demo, demo_wave, tmp_path):
    assert leafturn("transcribe", demo_wave, "--output", "heard.mid")[0] == 0
    heard, played = read_performance(tmp_path / "heard.mid"), demo.performance
    assert found_share(heard.notes, played.notes) > 0.9
    assert found_share(played.notes, heard.notes) > 0.85
    loud, soft = ([note.velocity for note in heard.notes if (note.pitch > 66) == high] for high in (True, False))
    assert np.median(loud) > np.median(soft) + 8
    lengths = [np.median(np.array(p.releases) - [note.time for note in p.notes]) for p in (heard, played)]
    assert lengths[0] == pytest.approx(lengths[1], abs=0.15)


def retuned(demo, hertz, seconds):
    """The demo's sound and notes, played faster or slower so that A is at `hertz`."""
    sound = signal.resample_poly(demo.sound[: seconds * RATE], 440, hertz).astype("f4")
    notes = [
        note._replace(time=note.time * 440 / hertz) for note in demo.performance.notes if note.time < seconds - 0.5
    ]
    return sound, notes


@pytest.mark.parametrize("hertz", [440, 428])
def test_the_notes_are_the_same_however_the_sound_is_cut_and_whatever_follows(demo, hertz):
    sound, _ = retuned(demo, hertz, 7)
    whole = StreamingTranscriber().feed(sound)
    transcriber = StreamingTranscriber()
    pieces = [heard for piece in np.array_split(sound[: 5 * RATE], 337) for heard in transcriber.feed(piece)]
    assert len(pieces) > 10
    assert [known for known, _ in pieces] == [known for known, _ in whole if known <= 5]
    assert np.allclose([note for _, note in pieces], [note for _, note in whole[: len(pieces)]], atol=0.01)
    assert max(known - note.time for known, note in whole) < 0.125
    assert all(LEAST_CERTAINTY <= note.certainty < 1 for _, note in whole)


@pytest.mark.parametrize(
    ("hertz", "semitones"), [(415, -1), (420, -1), (425, 0), (427, 0), (433, 0), (446, 0), (453, 1), (466, 1)]
)
def test_the_tuning_is_found_within_seconds_up_to_a_whole_semitone(demo, hertz, semitones):
    sound, played = retuned(demo, hertz, 14)
    transcriber = StreamingTranscriber()
    heard = [note for _, note in transcriber.feed(sound) if note.certainty >= PLAYED and note.time > 4]
    played = [note._replace(pitch=note.pitch + semitones) for note in played]
    assert transcriber.tuner.cents + 100 * semitones == pytest.approx(1200 * np.log2(hertz / 440), abs=8)
    assert found_share(heard, [note for note in played if note.time > 4.1]) > 0.9
    assert found_share(played, [note for note in heard if note.time < played[-1].time]) > 0.9


def test_a_file_is_in_tune_from_its_first_note(demo, tmp_path):
    sound, played = retuned(demo, 426, 8)
    heard = read_performance(save_sound(tmp_path / "a.wav", sound)).surely_played()
    assert found_share(heard.notes, played[:4]) == 1


def test_a_settled_tuning_does_not_slip_by_a_semitone():
    tuner = Tuner()
    found = []
    for cents in np.linspace(-55, -85, 400):  # across the edge of the range
        tone = np.sin(2 * np.pi * 440 * 2 ** (cents / 1200) * np.arange(16 * HOP) / RATE)
        tuner.add(Analyser().feed(tone).power[-1], 69, 0.95)
        tuner.retune()
        found.append(tuner.cents)
    assert found[2] == pytest.approx(-55, abs=3)
    assert -85 < min(found) == found[-1] < -68
    assert max(found[2:]) < -50


def test_noise_hum_and_clicks_leave_the_tuning_alone():
    time = np.arange(12 * RATE) / RATE
    clicks = np.sin(2 * np.pi * 905 * time) * np.exp(-150 * (time % 0.5))
    hum = 0.02 * np.sin(2 * np.pi * 300 * time)
    transcriber = StreamingTranscriber()
    heard = transcriber.feed(0.3 * (clicks + hum + np.random.default_rng(0).normal(0, 0.01, len(time))))
    assert [note for _, note in heard if note.certainty >= PLAYED] == []
    assert transcriber.tuner.cents == 0


def test_listening_does_not_import_torch(demo, tmp_path):
    wave = save_sound(tmp_path / "a.wav", demo.sound[: 3 * RATE])
    code = """if True:
        import sys
        from leafturn.offline import read_performance
        print(bool(read_performance(sys.argv[1], live=True).notes), "torch" in sys.modules)
    """
    assert subprocess.check_output([sys.executable, "-c", code, wave], text=True).split() == ["True", "False"]


def test_the_proposer_that_is_trained_is_the_one_that_listens(demo):
    sound = demo.sound[: 150 * HOP]
    spectra = torch.from_numpy(Analyser().feed(sound).coarse[None])
    trained = Proposer().load(WEIGHTS / "proposer.npz")(spectra).detach().numpy()[0, ..., SOUNDING] > 0
    sounding = []
    StreamingTranscriber().feed(sound, sounding)
    assert trained.sum() > 50
    assert np.sum(np.concatenate(sounding) != trained) < 0.05 * trained.sum()


@pytest.mark.parametrize(("name", "shape"), [("verifier.npz", Shape()), ("arbiter.npz", Shape(*SIZES))])
def test_the_verifier_and_arbiter_that_are_trained_are_the_ones_that_listen(name, shape):
    rng = np.random.default_rng(0)
    evidence = [rng.standard_normal(size, "f4") for size in ((5, len(RATIOS), shape.patch), (5, shape.context))]
    trained = Verifier(shape).load(WEIGHTS / name)(*map(torch.from_numpy, evidence)).detach().numpy()
    assert np.allclose(verify(load_weights(WEIGHTS / name), *evidence), trained, rtol=1e-3, atol=1e-3)
