"""What the verifier is shown of a candidate: the spectra round its partials, and the proposer's other findings."""

from typing import NamedTuple

import numpy as np

from ..compiling import compiled, kernel
from .candidates import PAST, WAIT
from .proposer import DELAY, ONSET, SOUNDING, VELOCITY
from .spectra import FINE, KEYS, LONG, MEDIUM, NOVELTY, RANGE, SHORT, STEPS_IN_A_NAT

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
PICTURE = len(ROWS) * SPAN + 3  # and its level, that against the first partials', and its frequency

# A piano and its room colour each key in their own way. So a candidate is compared with two earlier strikes: one of
# its own key, which it should resemble, and one of the octave below, whose even partials it may only be.
MEMORY = 400  # frames in which they are sought
NEWEST = 12  # frames before the peak
EXAMPLES = (0, -12)  # semitones from the key
ANCHORS = np.array([[RATIOS.index(ratio) for ratio in ratios] for ratios in ((1, 2, 3), (1 / 2, 3 / 2, 5 / 2))])
COMPARED = np.array([(MEDIUM, 5), (LONG, 7), (NOVELTY, 4), (MEDIUM, -1)]) - (0, DELAY)  # as in ROWS
COMPARISON = 2 * len(COMPARED) + 1  # the differences, those against the anchors', and whether there is an example
PATCH = PICTURE + len(EXAMPLES) * COMPARISON

REACH = 31  # semitones on either side whose proposals are shown
# The highest of an output over a range of frames from the peak, for each of those keys.
NEIGHBOURS = np.array([(ONSET, -2, WAIT), (ONSET, -12, -3), (ONSET, -PAST, -13), (SOUNDING, -4, -4)])
OWN_FRAMES = 8  # the last ones, in which all the key's own outputs are shown
REGISTERS = 8
CONTEXT = len(NEIGHBOURS) * (2 * REACH + 1) + 3 * OWN_FRAMES + REGISTERS + 2 * len(EXAMPLES)
LOWEST_LOGIT = -6  # differences below it say nothing
HIGHEST_LOGIT = 7
STEPS_IN_A_LOGIT = 18
CLEAR = 30  # steps: a strike that is this likely is as good an example as any
ABSENT = -50  # steps: a key that is this unlikely did not spoil an example


class Evidence(NamedTuple):
    patches: np.ndarray  # (candidates, RATIOS, PATCH)
    context: np.ndarray  # (candidates, CONTEXT)


def in_bytes(proposals: np.ndarray) -> np.ndarray:
    """The proposer's logits as the verifier is shown them, in which form hours of them fit in memory."""
    return (np.clip(proposals, LOWEST_LOGIT, HIGHEST_LOGIT) * STEPS_IN_A_LOGIT).round().astype(np.int8)


def gather_evidence(
    fine: np.ndarray,
    proposals: np.ndarray,
    frames: np.ndarray,
    keys: np.ndarray,
    beginnings: np.ndarray,
    sizes: tuple[int, int] = (PATCH, CONTEXT),
) -> Evidence:
    """`fine` spectra and `proposals` in bytes are for the same frames. A candidate's sound starts at its beginning.

    Larger `sizes` leave zeros at the end of each patch and context.
    """
    patches = np.zeros((len(frames), len(RATIOS), sizes[0]), np.float32)
    context = np.zeros((len(frames), sizes[1]), np.float32)
    _fill(patches, context, fine, proposals, frames, keys, beginnings)
    return Evidence(patches, context)


@compiled(fastmath=True)
def _fill(
    patches: np.ndarray,
    context: np.ndarray,
    fine: np.ndarray,
    proposals: np.ndarray,
    frames: np.ndarray,
    keys: np.ndarray,
    beginnings: np.ndarray,
) -> None:
    for index, (frame, key, beginning) in enumerate(zip(frames, keys, beginnings)):
        _fill_pictures(patches[index], fine, frame, key)
        _fill_context(context[index], proposals[frame - PAST : frame + WAIT + 1], key)
        _fill_comparisons(patches[index], context[index], fine, proposals, frame, key, beginning)


@kernel
def _fill_pictures(patches: np.ndarray, fine: np.ndarray, frame: int, key: int) -> None:
    """Each is in nats about its own mean, since a room makes any partial louder or softer."""
    size = len(ROWS) * SPAN
    bands = fine.shape[2]
    for partial in range(len(OFFSETS)):
        first = FINE * key + FINE // 2 + OFFSETS[partial] - SPAN // 2
        patch = patches[partial]
        if first < 0 or first + SPAN > bands:
            continue
        for row in range(len(ROWS)):
            spectrum = fine[frame + ROWS[row, 1], ROWS[row, 0], first:]
            for band in range(SPAN):
                patch[row * SPAN + band] = spectrum[band]
        mean = np.float32(0)
        for index in range(size):
            mean += patch[index]
        mean /= np.float32(size)
        for index in range(size):
            patch[index] = (patch[index] - mean) * np.float32(1 / STEPS_IN_A_NAT)
        patch[size] = mean / STEPS_IN_A_NAT - RANGE / 2
        patch[size + 2] = 4 * first / bands - 2
    loudest = max(patches[0, size], patches[1, size], patches[2, size])
    for partial in range(len(OFFSETS)):
        patches[partial, size + 1] = patches[partial, size] - loudest


@kernel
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


@kernel
def _fill_comparisons(
    patches: np.ndarray,
    context: np.ndarray,
    fine: np.ndarray,
    proposals: np.ndarray,
    frame: int,
    key: int,
    beginning: int,
) -> None:
    earliest = max(frame - MEMORY, beginning + PAST)
    for example, interval in enumerate(EXAMPLES):
        then = _best_example(proposals, earliest, frame - NEWEST, key + interval, key)
        if then < 0:
            continue
        context[CONTEXT - 2 * example - 1] = 1
        context[CONTEXT - 2 * example - 2] = proposals[then, key, ONSET] / (3 * STEPS_IN_A_LOGIT)
        compare(patches[:, PICTURE + example * COMPARISON :], fine, then, frame, key, example)


@kernel
def compare(comparison: np.ndarray, fine: np.ndarray, then: int, frame: int, key: int, anchors: int) -> None:
    """How much louder each of the key's frequencies was `then`, and that against one row of ANCHORS."""
    for row, (channel, step) in enumerate(COMPARED):
        for partial, offset in enumerate(OFFSETS):
            first = FINE * key + offset
            if 0 <= first <= fine.shape[2] - FINE:
                earlier = 0
                now = 0
                for band in range(first, first + FINE):
                    earlier = max(earlier, int(fine[then + step, channel, band]))
                    now = max(now, int(fine[frame + step, channel, band]))
                comparison[partial, row] = (float(earlier) - float(now)) / STEPS_IN_A_NAT
                comparison[partial, COMPARISON - 1] = 1
        louder = 0.0
        for anchor in ANCHORS[anchors]:
            louder += comparison[anchor, row] / ANCHORS.shape[1]
        for partial in range(len(OFFSETS)):
            if comparison[partial, COMPARISON - 1]:
                comparison[partial, len(COMPARED) + row] = comparison[partial, row] - louder


@kernel
def _best_example(proposals: np.ndarray, earliest: int, latest: int, key: int, candidate: int) -> int:
    """The frame of the clearest strike of `key`, or -1. Another key than the candidate's should have been alone."""
    best = -1
    clearest = 0
    for frame in range(earliest, latest if key >= 0 else earliest):
        clarity = int(proposals[frame, key, ONSET])
        if clarity > clearest and key != candidate:
            clarity = min(clarity, CLEAR) - max(proposals[frame, candidate, ONSET] - ABSENT, 0) // 2
        if clarity > clearest:
            best = frame
            clearest = clarity
    return best
