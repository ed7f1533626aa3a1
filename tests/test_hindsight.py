"""What the arbiter is shown of the verdicts so far."""

import numpy as np
import pytest

from leafturn.models.transcriber import hindsight
from leafturn.models.transcriber.candidates import WAIT
from leafturn.models.transcriber.evidence import CONTEXT, MEMORY, PATCH, RATIOS, REACH, gather_evidence
from leafturn.models.transcriber.hindsight import Verdicts, gather_hindsight
from leafturn.models.transcriber.spectra import CHANNELS, FINE, KEYS, SEMITONES

NOW = 600
KEY = 40


def sound(seed=0):
    rng = np.random.default_rng(seed)
    fine = rng.integers(256, size=(NOW + 50, CHANNELS, FINE * SEMITONES), dtype=np.uint8)
    return fine, rng.integers(-108, 20, (NOW + 50, KEYS, 3), dtype=np.int8)


def shown(others, heard=None, own_chance=0.5, key=KEY, beginning=0):
    """The patches and context of a candidate at NOW. `others` are verdicts of (frame, key, chance)."""
    rows = sorted([*others, (NOW, key, own_chance)])
    frames, keys, chances = map(np.array, zip(*rows))
    row = np.array([rows.index((NOW, key, own_chance))])
    verdicts = Verdicts(frames, keys, chances.astype("f4"))
    patches, context = gather_hindsight(*(heard or sound()), verdicts, row, np.array([beginning]))
    return patches[0], context[0]


def same(one, other):
    return all(np.array_equal(*pair) for pair in zip(one, other))


def test_it_begins_with_what_the_verifier_saw():
    patches, context = shown([(NOW - 30, KEY, 0.9)])
    evidence = gather_evidence(*sound(), np.array([NOW]), np.array([KEY]), np.array([0]))
    assert same((patches[:, :PATCH], context[:CONTEXT]), (evidence.patches[0], evidence.context[0]))


def test_later_sound_later_verdicts_and_its_own_verdict_are_not_shown():
    past = [(NOW - 30, KEY, 0.9), (NOW, KEY - 12, 0.8)]
    changed = sound()
    for array, other in zip(changed, sound(1)):
        array[NOW + WAIT + 1 :] = other[NOW + WAIT + 1 :]
    assert same(shown(past), shown([*past, (NOW + 1, KEY + 7, 0.9)], changed, own_chance=0.1))
    assert not same(shown(past), shown(past[:1]))


def test_verdicts_are_forgotten_and_another_clips_are_never_seen():
    assert not same(shown([]), shown([(NOW - MEMORY, KEY + 2, 0.9)]))
    assert same(shown([]), shown([(NOW - MEMORY - 1, KEY + 2, 0.9)]))
    assert same(shown([], beginning=NOW - 99), shown([(NOW - 100, KEY, 0.9)], beginning=NOW - 99))


def test_the_roll_has_each_verdict_by_its_age_and_interval():
    _, context = shown([(NOW - 15, KEY + 4, 0.64), (NOW - 1, KEY - 12, 0.25)])
    roll = context[CONTEXT:][: hindsight.ROLL].reshape(-1, 2 * REACH + 1)
    assert np.argwhere(roll).tolist() == [[0, REACH - 12], [2, REACH + 4]]
    assert roll[roll > 0] == pytest.approx([0.5, 0.8])


def test_the_octave_below_explains_a_keys_partials_but_not_the_frequencies_near_them():
    patches, _ = shown([(NOW, KEY - 12, 0.9)])
    groups = hindsight.PARTIAL_GROUPS.max() + 1
    struck = patches[:, PATCH + groups * hindsight.STRUCK :][:, :groups]
    explained = {ratio for ratio, row in zip(RATIOS, struck) if row.any()}
    assert explained == {1 / 2, 1, 3 / 2, 2, 5 / 2, 3, 4, 5}


@pytest.mark.parametrize("struck_then", [True, False])
def test_a_chords_precedent_is_the_same_chord_and_tells_whether_the_key_was_in_it(struck_then):
    chord = (KEY - 12, KEY - 5, KEY + 4)
    others = [(NOW - age, key, 0.9) for age in (0, 200) for key in chord]
    others += [(NOW - 100, chord[0], 0.9), *[(NOW - 200, KEY, 0.95)] * struck_then]
    _, context = shown(others)
    precedents = context[CONTEXT + hindsight.ROLL :][: hindsight.PRECEDENTS * hindsight.PRECEDENT]
    found, age, _, verdict = precedents.reshape(hindsight.PRECEDENTS, -1)[1]
    assert found == 1
    assert hindsight.RING_FRAMES * np.exp(age) == pytest.approx(200, abs=0.01)
    assert (verdict > 0) == struck_then


@pytest.mark.parametrize("key", [0, KEYS - 1])
def test_the_ends_of_the_keyboard_give_values_of_the_usual_size(key):
    for values in shown([(NOW - 50, key, 0.9), (NOW, KEYS // 2, 0.9)], key=key):
        assert np.abs(values).max() < 20
