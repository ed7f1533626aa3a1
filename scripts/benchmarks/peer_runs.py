"""What `peers.py` runs in the peers' own environment. It imports nothing of leafturn."""

import sys
import time


def parangonar(score: str, performance: str) -> None:
    import partitura
    from parangonar import DualDTWNoteMatcher

    written = partitura.load_score_midi(score).note_array(include_grace_notes=True)
    DualDTWNoteMatcher()(written, partitura.load_performance_midi(performance).note_array())


def synctoolbox(score: str, sound: str) -> None:
    import librosa
    import pandas
    import pretty_midi
    from synctoolbox.dtw.mrmsdtw import sync_via_mrmsdtw
    from synctoolbox.feature import chroma, csv_tools, dlnco, pitch, pitch_onset

    parts = pretty_midi.PrettyMIDI(score).instruments
    rows = [(n.start, n.end - n.start, n.pitch, n.velocity / 127, "piano") for part in parts for n in part.notes]
    notes = pandas.DataFrame(rows, columns=["start", "duration", "pitch", "velocity", "instrument"])
    samples = librosa.load(sound)[0]
    pitches = pitch.audio_to_pitch_features(samples), csv_tools.df_to_pitch_features(notes, 50)
    peaks = pitch_onset.audio_to_pitch_onset_features(samples), csv_tools.df_to_pitch_onset_features(notes)
    chromas = [chroma.quantize_chroma(chroma.pitch_to_chroma(side)) for side in pitches]
    onsets = [dlnco.pitch_onset_features_to_DLNCO(side, other.shape[1]) for side, other in zip(peaks, chromas)]
    sync_via_mrmsdtw(f_chroma1=chromas[0], f_onset1=onsets[0], f_chroma2=chromas[1], f_onset2=onsets[1])


def matchmaker(score: str, performance: str, method: str) -> None:
    """Prints the seconds spent in the follower's steps alone."""
    from matchmaker import Matchmaker

    following, spent = Matchmaker(score, performance, "midi", method), [0.0]
    kind, untimed = type(following.score_follower), type(following.score_follower).__call__

    def timed(*arguments: object, **options: object) -> object:
        started = time.perf_counter()
        result = untimed(*arguments, **options)
        spent[0] += time.perf_counter() - started
        return result

    kind.__call__ = timed
    list(following.run(verbose=False))
    print(spent[0])


def librosa_dtw(matrix: str) -> None:
    """Prints the seconds that the second of two calls takes."""
    import librosa
    import numpy as np

    costs, steps = np.load(matrix), np.array([(1, 1), (1, 2), (2, 1)])
    for _ in range(2):
        started = time.perf_counter()
        librosa.sequence.dtw(C=costs, step_sizes_sigma=steps, weights_mul=np.array([2.0, 3.0, 3.0]))
    print(time.perf_counter() - started)


if __name__ == "__main__":
    {run.__name__: run for run in (parangonar, synctoolbox, matchmaker, librosa_dtw)}[sys.argv[1]](*sys.argv[2:])
