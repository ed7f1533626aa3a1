"""What `peers.py` runs in the peers' own environment. It imports nothing of leafturn."""

import sys
import time

FRAME_RATE = 50  # synctoolbox's default for sound


def parangonar(score: str, performance: str) -> None:
    import partitura
    from parangonar import DualDTWNoteMatcher

    written = partitura.load_score_midi(score).note_array(include_grace_notes=True)
    DualDTWNoteMatcher()(written, partitura.load_performance_midi(performance).note_array())


def parangonar_match_files(*paths: str) -> None:
    """Takes a score, a performance and an output for each case. It takes all the repeats or none, as fits best.

    It prints the name of each score on which it fails, and goes on.
    """
    import partitura
    from parangonar import DualDTWNoteMatcher

    def write(score: str, performance: str, output: str) -> None:
        part = partitura.score.merge_parts(partitura.load_musicxml(score).parts)
        played = partitura.load_performance_midi(performance)[0]
        unfoldings = partitura.score.unfold_part_minimal(part), partitura.score.unfold_part_maximal(part)
        part = min(unfoldings, key=lambda unfolded: abs(len(unfolded.notes_tied) - len(played.notes)))
        pairs = DualDTWNoteMatcher()(part.note_array(include_grace_notes=True), played.note_array())
        partitura.save_match(pairs, played, part, output, assume_unfolded=True)

    for score, performance, output in zip(paths[::3], paths[1::3], paths[2::3]):
        try:
            write(score, performance, output)
        except Exception as error:
            print(f"failed: {score}: {error!r}")


def synctoolbox(score: str, sound: str) -> None:
    import librosa
    import pandas
    import pretty_midi
    from synctoolbox.dtw.mrmsdtw import sync_via_mrmsdtw
    from synctoolbox.feature import chroma, csv_tools, dlnco, pitch, pitch_onset

    parts = pretty_midi.PrettyMIDI(score).instruments
    rows = [(n.start, n.end - n.start, n.pitch, n.velocity / 127, "piano") for part in parts for n in part.notes]
    notes = pandas.DataFrame(rows, columns=["start", "duration", "pitch", "velocity", "instrument"])
    samples, _ = librosa.load(sound)
    recorded_pitches = pitch.audio_to_pitch_features(samples)
    written_pitches = csv_tools.df_to_pitch_features(notes, FRAME_RATE)
    recorded_peaks = pitch_onset.audio_to_pitch_onset_features(samples)
    written_peaks = csv_tools.df_to_pitch_onset_features(notes)
    recorded_chroma = chroma.quantize_chroma(chroma.pitch_to_chroma(recorded_pitches))
    written_chroma = chroma.quantize_chroma(chroma.pitch_to_chroma(written_pitches))
    sync_via_mrmsdtw(
        f_chroma1=recorded_chroma,
        f_onset1=dlnco.pitch_onset_features_to_DLNCO(recorded_peaks, recorded_chroma.shape[1]),
        f_chroma2=written_chroma,
        f_onset2=dlnco.pitch_onset_features_to_DLNCO(written_peaks, written_chroma.shape[1]),
    )


def matchmaker(score: str, performance: str, method: str) -> None:
    """Prints the seconds spent in the follower's steps alone."""
    from matchmaker import Matchmaker

    following = Matchmaker(score, performance, "midi", method)
    kind = type(following.score_follower)
    untimed = kind.__call__
    spent = 0.0

    def timed(*arguments: object, **options: object) -> object:
        nonlocal spent
        started = time.perf_counter()
        result = untimed(*arguments, **options)
        spent += time.perf_counter() - started
        return result

    kind.__call__ = timed
    list(following.run(verbose=False))
    print(spent)


def librosa_dtw(matrix: str) -> None:
    """Prints the seconds that the second of two calls takes."""
    import librosa
    import numpy as np

    costs = np.load(matrix)
    steps = np.array([(1, 1), (1, 2), (2, 1)])
    for _ in range(2):
        started = time.perf_counter()
        librosa.sequence.dtw(C=costs, step_sizes_sigma=steps, weights_mul=np.array([2.0, 3.0, 3.0]))
    print(time.perf_counter() - started)


if __name__ == "__main__":
    runs = {run.__name__: run for run in (parangonar, parangonar_match_files, synctoolbox, matchmaker, librosa_dtw)}
    _, name, *arguments = sys.argv
    runs[name](*arguments)
