"""What the arbiter is shown beyond the verifier's evidence: the verdicts so far, and the whole spectrum.

The arbiter is the third stage, a net of the verifier's form. It gives the final chance to the candidates that the
verifier did not dismiss. It sees no sound that the verifier did not have, so it adds no delay.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ..compiling import compiled, kernel
from .candidates import WAIT
from .evidence import (
    COMPARISON,
    CONTEXT,
    MEMORY,
    NEWEST,
    OFFSETS,
    PATCH,
    PICTURE,
    RATIOS,
    REACH,
    STEPS_IN_A_LOGIT,
    Evidence,
    compare,
    gather_evidence,
)
from .proposer import DELAY, ONSET
from .spectra import FINE, KEYS, LONG, NOVELTY, RANGE, STEPS_IN_A_NAT

LEAST_VERDICT = 0.02  # the verifier's chance below which a candidate is dismissed
LIKELY = 0.3  # a verdict from which a strike helps to find an earlier moment like this one

# The verdicts on the keys within REACH are summed over these ranges of age, in frames. The first is the same chord.
AGES = np.array([WAIT + 1, 11, 21, 41, 91, 201, MEMORY + 1])
AGE_RANGES = np.searchsorted(AGES, np.arange(MEMORY + 1), "right")  # for each age
ROLL = len(AGES) * (2 * REACH + 1)

# Another key explains one of the candidate's frequencies if it has a partial there. It may be struck now by the
# verifier's verdict, struck now by the proposer's, or still ringing.
STRUCK, PROPOSED, RINGING = range(3)
RING_FRAMES = 60
CHANCES = expit(np.arange(256).astype(np.int8) / np.float32(STEPS_IN_A_LOGIT))  # of the proposer's logits in bytes
PARTIAL_GROUPS = np.array([0, 1, 1, 2, 2, 2, 2, 2, 2, 2])  # for the other key's partials, from the first on
_APART = 12 * np.log2(np.divide.outer(RATIOS, np.arange(1, len(PARTIAL_GROUPS) + 1)))
SHARERS = np.where(np.abs(_APART - _APART.round()) < 0.35, _APART.round(), 0).astype(np.int64)  # semitones, or 0
EXPLANATIONS = 3 * 3 + 1  # and whether its own key rings

# Music repeats itself. Three earlier moments are compared with this one: the key's last strike, the chord most like
# this one, and the end of the passage most like the last PASSAGE frames.
PASSAGE = 90
SLACK = 4  # frames by which a note may come early or late the second time
PRECEDENTS = 3
PRECEDENT = 4  # values in the context: whether there is one, its age, its likeness, and the key's verdict then

# The loudest sound of late in each band tells what this microphone and room let through.
LOUDEST_EVERY = 16  # frames
NEARBY = 4 * FINE  # bands on either side
LOUDEST = 3

# A bass note is heard mostly by partials above those in RATIOS.
STRIP = np.arange(-12 * FINE, 60 * FINE)  # bands from the key
BEFORE, AFTER, ATTACK = -4 - DELAY, 7 - DELAY, 5 - DELAY  # frames from the peak

SIZES = (
    PATCH + EXPLANATIONS + LOUDEST + PRECEDENTS * COMPARISON,
    CONTEXT + ROLL + PRECEDENTS * PRECEDENT + 3 * len(STRIP),
)


class Verdicts(NamedTuple):
    """The verifier's chances for the candidates that it did not dismiss, in order of their frames."""

    frames: np.ndarray
    keys: np.ndarray
    chances: np.ndarray


def gather_hindsight(
    fine: np.ndarray, proposals: np.ndarray, verdicts: Verdicts, rows: np.ndarray, beginnings: np.ndarray
) -> Evidence:
    """For these rows of the verdicts. Each is shown only those of its own frame and before, and not its own."""
    evidence = gather_evidence(fine, proposals, verdicts.frames[rows], verdicts.keys[rows], beginnings, SIZES)
    _fill(*evidence, fine, proposals, *verdicts, rows, beginnings)
    return evidence


@compiled(fastmath=True)
def _fill(
    patches: np.ndarray,
    context: np.ndarray,
    fine: np.ndarray,
    proposals: np.ndarray,
    frames: np.ndarray,
    keys: np.ndarray,
    chances: np.ndarray,
    rows: np.ndarray,
    beginnings: np.ndarray,
) -> None:
    for index, row in enumerate(rows):
        frame = int(frames[row])
        key = int(keys[row])
        earliest = max(frame - MEMORY, int(beginnings[index]))
        known = np.arange(np.searchsorted(frames, earliest), np.searchsorted(frames, frame + 1))
        known = known[known != row]
        others = (frame - frames[known], keys[known], chances[known])
        patch = patches[index, :, PATCH:]
        rest = context[index, CONTEXT:]
        _fill_explanations(patch, proposals[frame - 2 : frame + WAIT + 1], key, *others)
        _fill_loudest(patch[:, EXPLANATIONS:], patches[index, :, PICTURE - 3], fine[earliest : frame + 1], key)
        _fill_roll(rest, key, *others)
        _fill_precedents(patch[:, EXPLANATIONS + LOUDEST :], rest[ROLL:], fine, frame, key, *others)
        _fill_strip(rest[ROLL + PRECEDENTS * PRECEDENT :], fine, frame, key)


@compiled(fastmath=True)
def _fill_roll(roll: np.ndarray, key: int, ages: np.ndarray, keys: np.ndarray, chances: np.ndarray) -> None:
    for age, other, chance in zip(ages, keys, chances):
        if abs(other - key) <= REACH:
            roll[AGE_RANGES[age] * (2 * REACH + 1) + other - key + REACH] += chance
    for place in range(ROLL):
        roll[place] = np.sqrt(roll[place])


@compiled(fastmath=True)
def _fill_explanations(
    patches: np.ndarray, proposals: np.ndarray, key: int, ages: np.ndarray, keys: np.ndarray, chances: np.ndarray
) -> None:
    """`proposals` are those round the peak."""
    strengths = np.zeros((3, KEYS), np.float32)
    for age, other, chance in zip(ages, keys, chances):
        if age <= WAIT:
            strengths[STRUCK, other] = chance
        else:
            strengths[RINGING, other] = max(strengths[RINGING, other], chance / (1 + age / RING_FRAMES))
    for recent in proposals:
        for other in range(KEYS):
            strengths[PROPOSED, other] = max(strengths[PROPOSED, other], CHANCES[np.uint8(recent[other, ONSET])])
    for partial in range(len(SHARERS)):
        for number in range(len(PARTIAL_GROUPS)):
            group = PARTIAL_GROUPS[number]
            other = key + SHARERS[partial, number]
            if other != key and 0 <= other < KEYS:
                for kind in (STRUCK, PROPOSED, RINGING):
                    patches[partial, 3 * kind + group] += 2 * strengths[kind, other]
        patches[partial, EXPLANATIONS - 1] = 2 * strengths[RINGING, key]


@kernel
def _highest(bands: np.ndarray) -> int:
    highest = 0
    for band in range(len(bands)):
        highest = max(highest, bands[band])
    return highest


@compiled(fastmath=True)
def _fill_loudest(patches: np.ndarray, levels: np.ndarray, past: np.ndarray, key: int) -> None:
    """At each frequency and near it, against the picture's level, and near it against full scale."""
    loudest = np.zeros(past.shape[2], np.uint8)
    for frame in range(len(past) - 1, -1, -LOUDEST_EVERY):
        bands = past[frame, LONG]
        for band in range(len(loudest)):
            loudest[band] = max(loudest[band], bands[band])
    for partial, offset in enumerate(OFFSETS):
        first = FINE * key + offset
        if 0 <= first <= len(loudest) - FINE:
            here = _highest(loudest[first : first + FINE]) / STEPS_IN_A_NAT - RANGE / 2
            near = _highest(loudest[max(first - NEARBY, 0) : first + FINE + NEARBY]) / STEPS_IN_A_NAT - RANGE / 2
            patches[partial, 0] = here - levels[partial] - 2
            patches[partial, 1] = near - levels[partial] - 2
            patches[partial, 2] = near - 2


@compiled(fastmath=True)
def _fill_precedents(
    patches: np.ndarray,
    context: np.ndarray,
    fine: np.ndarray,
    frame: int,
    key: int,
    ages: np.ndarray,
    keys: np.ndarray,
    chances: np.ndarray,
) -> None:
    own = np.zeros(MEMORY + 1, np.float32)  # the key's verdicts by age, spread over SLACK
    likeness = np.zeros((PRECEDENTS, MEMORY + 1), np.float32)  # by age
    totals = np.ones(PRECEDENTS, np.float32)
    for recent in range(len(ages)):
        age = ages[recent]
        if keys[recent] == key:
            for near in range(max(age - SLACK, 0), min(age + SLACK, MEMORY) + 1):
                own[near] = max(own[near], chances[recent])
            likeness[0, age] = chances[recent] * (1 - age / (2 * MEMORY))
        if age > PASSAGE or chances[recent] < LIKELY:
            continue
        in_chord = chances[recent] * (age <= WAIT)
        in_passage = chances[recent] * (1 - age / (PASSAGE + 1))
        totals[1] += in_chord
        totals[2] += in_passage
        for earlier in range(recent):
            if keys[earlier] == keys[recent]:
                apart = ages[earlier] - age
                for lag in range(max(apart - SLACK, 0), min(apart + SLACK, MEMORY - age) + 1):
                    match = chances[earlier] * (1 - (abs(lag - apart) / (SLACK + 1)) ** 2)
                    likeness[1, lag] += in_chord * match
                    likeness[2, lag] += in_passage * match
    for precedent in range(PRECEDENTS):
        age = NEWEST - SLACK + int(likeness[precedent, NEWEST - SLACK :].argmax())
        if likeness[precedent, age] >= LIKELY / 2:
            share = likeness[precedent, age] / totals[precedent]
            at = precedent * PRECEDENT
            context[at] = 1
            context[at + 1] = np.log(age / RING_FRAMES)
            context[at + 2] = 3 * share
            context[at + 3] = 6 * share * (own[age] - 0.5)
            compare(patches[:, precedent * COMPARISON :], fine, frame - age, frame, key, 0)
            patches[:, (precedent + 1) * COMPARISON - 1] *= 2 * own[age] - 1


@compiled(fastmath=True)
def _fill_strip(strip: np.ndarray, fine: np.ndarray, frame: int, key: int) -> None:
    """The spectrum after the strike and its novelty, each against the bands nearby, and what rose."""
    after = fine[frame + AFTER, LONG].astype(np.float32) / np.float32(2 * STEPS_IN_A_NAT)
    before = fine[frame + BEFORE, LONG].astype(np.float32) / np.float32(2 * STEPS_IN_A_NAT)
    novelty = fine[frame + ATTACK, NOVELTY].astype(np.float32) / np.float32(2 * STEPS_IN_A_NAT)
    sums = np.cumsum(after)
    for place, offset in enumerate(STRIP):
        band = FINE * key + offset
        if 0 <= band < len(after):
            low = max(band - NEARBY, 0)
            high = min(band + NEARBY, len(after) - 1)
            usual = (sums[high] - sums[low]) / (high - low)
            strip[place] = after[band] - usual
            strip[len(STRIP) + place] = novelty[band] - usual
            strip[2 * len(STRIP) + place] = max(after[band] - before[band], 0)
