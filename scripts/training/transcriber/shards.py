"""The examples of the verifier and the arbiter: a tape's candidates, and which of them are real."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import expit

from leafturn.models.performance import LOWEST_KEY
from leafturn.models.transcriber.candidates import find_peaks
from leafturn.models.transcriber.evidence import Evidence, gather_evidence, in_bytes
from leafturn.models.transcriber.hindsight import LEAST_VERDICT, Verdicts, gather_hindsight
from leafturn.models.transcriber.network import Proposer, Verifier

from ...common.keeping import keep_arrays
from .proposals import Proposed, judged
from .tapes import CLIP_FRAMES, Tape

FRAMES_AT_ONCE = 96  # whose work still fits in a processor's cache
CANDIDATES_AT_ONCE = 128
LEAST_IMPORTANCE = 0.1  # how often a candidate that was judged rightly is drawn, against one that was misjudged


class Shard(NamedTuple):
    """A tape's clips end to end, and their candidates in order of their frames."""

    fine: np.ndarray
    proposals: np.ndarray
    frames: np.ndarray
    keys: np.ndarray
    chances: np.ndarray  # by the stage before the one that is to learn
    real: np.ndarray
    known: np.ndarray  # whether `real` can be trusted

    def importance(self) -> np.ndarray:
        """The further a chance was from the truth, the more there is to learn."""
        return self.known * np.maximum(np.sqrt(np.abs(self.real - self.chances)), LEAST_IMPORTANCE)

    def beginnings(self, rows: np.ndarray) -> np.ndarray:
        return self.frames[rows] // CLIP_FRAMES * CLIP_FRAMES

    def evidence(self, rows: np.ndarray) -> Evidence:
        return gather_evidence(self.fine, self.proposals, self.frames[rows], self.keys[rows], self.beginnings(rows))


class Appeals(Shard):
    """Only the candidates that the verifier did not dismiss, as the arbiter is shown them."""

    def evidence(self, rows: np.ndarray) -> Evidence:
        verdicts = Verdicts(self.frames, self.keys, self.chances)
        return gather_hindsight(self.fine, self.proposals, verdicts, rows, self.beginnings(rows))


@torch.no_grad()
def _candidates_in(tape: Tape, clip: int, proposer: Proposer) -> tuple[np.ndarray, ...]:
    """A Shard's fields after `fine`, for one clip."""
    memory = {}
    parts = torch.from_numpy(tape.spectra(clip))[None].bfloat16().split(FRAMES_AT_ONCE, 1)
    proposals = torch.cat([proposer(part, memory)[0] for part in parts]).float().numpy()
    found = Proposed(proposals, *find_peaks(proposals))
    real, known = judged(found.times(), found.keys + LOWEST_KEY, tape.labels(clip))
    return in_bytes(proposals), clip * CLIP_FRAMES + found.frames, found.keys, found.chances(), real, known


def _shard(folder: Path, tape: Tape, proposer: Proposer) -> Shard:
    def propose() -> Iterable[np.ndarray]:
        return map(np.concatenate, zip(*(_candidates_in(tape, clip, proposer) for clip in range(len(tape.fine)))))

    return Shard(tape.fine.reshape(-1, *tape.fine.shape[2:]), *keep_arrays(folder, Shard._fields[1:], propose))


def make_shards(folder: Path, tapes: Sequence[Tape], proposer: Proposer) -> list[Shard]:
    return [_shard(folder / f"{number:04}", tape, proposer) for number, tape in enumerate(tapes)]


@torch.no_grad()
def logits_of(network: Verifier, shard: Shard) -> np.ndarray:
    rows = np.arange(len(shard.real))
    parts = map(shard.evidence, np.split(rows, rows[CANDIDATES_AT_ONCE::CANDIDATES_AT_ONCE]))
    logits = [network(*(torch.from_numpy(array).bfloat16() for array in part)) for part in parts]
    return torch.cat(logits).float().numpy()


def _appeals(folder: Path, shard: Shard, verifier: Verifier) -> Appeals:
    (verdicts,) = keep_arrays(folder, ["verdicts"], lambda: [expit(logits_of(verifier, shard))])
    columns = (shard.frames, shard.keys, verdicts, shard.real, shard.known)
    return Appeals(shard.fine, shard.proposals, *(column[verdicts >= LEAST_VERDICT] for column in columns))


def make_appeals(folder: Path, shards: Sequence[Shard], verifier: Verifier) -> list[Appeals]:
    return [_appeals(folder / f"{number:04}", shard, verifier) for number, shard in enumerate(shards)]
