"""Written jumps: on which pass each is due, and what it costs to take or to leave."""

import numpy as np

from ...models.compiling import kernel
from ...models.sheet import JumpKind, Record
from .beam import NONE


@kernel
def jump_cost(jump: Record, hypothesis: Record, costs: Record) -> float:
    if _is_second_ending(jump, hypothesis):  # the repeat has been taken, which is evidence for the ending too
        return -costs.doubtful_ending * np.log(jump.confidence)
    due = _is_due(jump, hypothesis.repeated, hypothesis.returned)
    return (costs.written_jump if due else costs.written_jump_again) - np.log(jump.confidence)


@kernel
def passing_cost(jump: Record, hypothesis: Record, costs: Record) -> float:
    """Of going straight on. Any jump may be left out, but few play a first ending twice."""
    if jump.kind == JumpKind.LOOP:
        return costs.leaving_loop
    return costs.first_ending_again * jump.confidence if _is_second_ending(jump, hypothesis) else 0.0


@kernel
def take_jump(hypothesis: Record, jump: Record) -> None:
    hypothesis.jumped_from = jump.source
    if jump.kind == JumpKind.REPEAT:
        hypothesis.repeated = jump.source
    elif jump.kind != JumpKind.ENDING and jump.kind != JumpKind.LOOP:
        hypothesis.repeated = NONE
        hypothesis.returned = jump.kind == JumpKind.DA_CAPO or jump.kind == JumpKind.DAL_SEGNO


def is_due(jump: Record, repeated: int, returned: bool) -> bool:
    """Whether the score asks for a jump, on the pass that `repeated` and `returned` describe."""
    if jump["kind"] == JumpKind.REPEAT:
        return repeated != jump["source"]
    if jump["kind"] == JumpKind.DA_CAPO or jump["kind"] == JumpKind.DAL_SEGNO:
        return not returned
    if jump["kind"] == JumpKind.CODA or jump["kind"] == JumpKind.FINE:
        return returned
    return True


_is_due = kernel(is_due)  # the turner asks in Python


@kernel
def _is_second_ending(jump: Record, hypothesis: Record) -> bool:
    return jump.kind == JumpKind.ENDING and jump.source <= hypothesis.repeated < jump.target
