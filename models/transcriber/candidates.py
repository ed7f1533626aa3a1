"""The proposer's peaks, which are the candidates for notes."""

import numpy as np
from scipy.special import logit

from .proposer import ONSET, frame_time
from .spectra import vertex

LEAST_PROPOSAL = 0.05  # the proposer's chance from which a peak is a candidate
WAIT = 3  # frames after a peak before it is judged; no higher peak lies this near to it
PAST = 40  # frames before a peak of which the verifier sees the spectra and proposals


def find_peaks(proposals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The frames and keys of the candidates that have PAST frames before them and WAIT frames after."""
    onsets = proposals[..., ONSET]
    frames, keys = np.nonzero(onsets[PAST:-WAIT] >= logit(LEAST_PROPOSAL))
    frames += PAST
    around = onsets[frames[:, None] + np.arange(-WAIT, WAIT + 1), keys[:, None]]
    highest = around.argmax(1) == WAIT
    return frames[highest], keys[highest]


def peak_times(proposals: np.ndarray, frames: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """In seconds from the first frame, and between frames by a parabola through the peak."""
    around = (proposals[frames + step, keys, ONSET].astype(float) for step in (-1, 0, 1))
    return frame_time(frames + vertex(*around))
