"""The proposer's peaks, and the evidence that the verifier is shown for each."""

from typing import NamedTuple

import numpy as np
from scipy.special import logit

from ..compiling import compiled
from .proposer import DELAY, ONSET, SOUNDING, VELOCITY, frame_time
from .spectra import FINE, KEYS, LONG, MEDIUM, NOVELTY, RANGE, SHORT, STEPS_IN_A_NAT, vertex

LEAST_PROPOSAL = 0.04  # the proposer's chance from which a peak is a candidate
WAIT = 3  # frames after a peak before it is judged; no higher peak lies this near to it
PAST = 40  # frames before a peak that the evidence reaches back

# Frequencies, as multiples of the key's: its partials, the keys of which it is a partial, and their other partials.
RATIOS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 15, 1 / 2, 1 / 3, 1 / 4, 2 / 3, 3 / 4, 4 / 3, 3 / 2, 5 / 3, 5 / 2)
RATIOS += (8 / 9, 9 / 8)
OFFSETS = np.round(12 * FINE * np.log2(RATIOS)).astype(np.int64)  # in bands
SPAN = 2 * FINE + 1  # bands round each of them: a semitone on either side
# For each channel, the frames that are shown, counted from the one that ends at the onset.
MOMENTS = {
    SHORT: (-2, -1, 0, 1, 2, 3, 4, 5, 7),
    MEDIUM: (-6, -3, -1, 1, 2, 3, 5, 7),
    LONG: (-24, -10, -4, 0, 4, 7),
    NOVELTY: (-2, 0, 2, 3, 4, 5, 7),
}
ROWS = np.array([(channel, moment - DELAY) for channel, moments in MOMENTS.items() for moment in moments])
PATCH = len(ROWS) * SPAN + 3  # and the patch's level, that against the first partials', and its frequency

REACH = 31  # semitones on either side whose proposals are shown
# The highest of an output over a range of frames from the peak, for each of those keys.
NEIGHBOURS = np.array([(ONSET, -2, WAIT), (ONSET, -12, -3), (ONSET, -PAST, -13), (SOUNDING, -4, -4)])
OWN_FRAMES = 8  # the last ones, in which all the key's own outputs are shown
REGISTERS = 8
CONTEXT = len(NEIGHBOURS) * (2 * REACH + 1) + 3 * OWN_FRAMES + REGISTERS
LOWEST_LOGIT = -6  # differences below it say nothing
HIGHEST_LOGIT = 7
STEPS_IN_A_LOGIT = 18


class Evidence(NamedTuple):
    patches: np.ndarray  # (candidates, RATIOS, PATCH)
    context: np.ndarray  # (candidates, CONTEXT)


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


def in_bytes(proposals: np.ndarray) -> np.ndarray:
    """The proposer's logits as the verifier is shown them, in which form hours of them fit in memory."""
    return (np.clip(proposals, LOWEST_LOGIT, HIGHEST_LOGIT) * STEPS_IN_A_LOGIT).round().astype(np.int8)


def gather_evidence(fine: np.ndarray, proposals: np.ndarray, frames: np.ndarray, keys: np.ndarray) -> Evidence:
    """`fine` spectra and `proposals` in bytes are for the same frames."""
    patches = np.zeros((len(frames), len(RATIOS), PATCH), np.float32)
    context = np.zeros((len(frames), CONTEXT), np.float32)
    for index, (frame, key) in enumerate(zip(frames.tolist(), keys.tolist())):
        _fill_patches(patches[index], fine, frame, key)
        _fill_context(context[index], proposals[frame - PAST : frame + WAIT + 1], key)
    return Evidence(patches, context)


@compiled(fastmath=True)
def _fill_patches(patches: np.ndarray, fine: np.ndarray, frame: int, key: int) -> None:
    """Each patch is in nats about its own mean, since a room makes any partial louder or softer."""
    size = len(ROWS) * SPAN
    bands = fine.shape[2]
    for partial in range(len(OFFSETS)):
        first = FINE * key + FINE // 2 + OFFSETS[partial] - SPAN // 2
        patch = patches[partial]
        if first < 0 or first + SPAN > bands:
            continue
        total = 0
        for row in range(len(ROWS)):
            for band in range(SPAN):
                value = fine[frame + ROWS[row, 1], ROWS[row, 0], np.uint32(first + band)]
                patch[row * SPAN + band] = value
                total += value
        mean = np.float32(total / size)
        for index in range(size):
            patch[index] = (patch[index] - mean) * np.float32(1 / STEPS_IN_A_NAT)
        patch[size] = mean / STEPS_IN_A_NAT - RANGE / 2
        patch[size + 2] = 4 * first / bands - 2
    loudest = max(patches[0, size], patches[1, size], patches[2, size])
    for partial in range(len(OFFSETS)):
        patches[partial, size + 1] = patches[partial, size] - loudest


@compiled(fastmath=True)
def _fill_context(context: np.ndarray, recent: np.ndarray, key: int) -> None:
    """`recent` has the proposer's logits, in bytes, from PAST frames before the peak on."""
    at = 0
    lowest = LOWEST_LOGIT * STEPS_IN_A_LOGIT
    for output, first, last in NEIGHBOURS:
        for other in range(max(key - REACH, 0), min(key + REACH + 1, KEYS)):
            highest = lowest
            for frame in range(PAST + first, PAST + last + 1):
                highest = max(highest, recent[frame, other, output])
            context[at + other - key + REACH] = 1 - highest / lowest
        at += 2 * REACH + 1
    for frame in range(len(recent) - OWN_FRAMES, len(recent)):
        for output in (ONSET, SOUNDING, VELOCITY):
            context[at] = -2 * recent[frame, key, output] / lowest
            at += 1
    for register in range(REGISTERS):
        context[at + register] = max(1 - abs(key / (KEYS - 1) * (REGISTERS - 1) - register), 0)
