"""Numba functions whose machine code is kept beside the source, like Python's own bytecode."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba

# Up to this release, what `numba_tuning` takes from Numba's private parts is known to work. A later one
# is used through its public interface alone, which gives the same results a little more slowly.
NEWEST_TRIED = (0, 68)
TRIED = tuple(int(part) for part in numba.__version__.split(".")[:2]) <= NEWEST_TRIED

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(*, allocates: bool = True, **options: bool) -> Callable[[Function], Function]:
    """`numba.njit` with these options. Where no cache can be read or written, it compiles again.

    One that `allocates` nothing needs no reference counting, and takes its arrays sooner.
    """
    njit: Any = numba.njit
    if TRIED and not allocates:
        options["_nrt"] = False

    def decorate(function: Function) -> Function:
        dispatcher = njit(no_cfunc_wrapper=True, **options)(function)
        with suppress(RuntimeError):  # no folder can be written
            if TRIED:
                from .numba_tuning import keep_compiled

                keep_compiled(dispatcher)
            else:
                dispatcher = njit(cache=True, **options)(function)
        return dispatcher

    return decorate


def kernel(function: Function) -> Function:
    """A small function that only compiled code calls, and that allocates nothing.

    Without reference counting, handing arrays to it costs nothing. It is cached as part of its callers.
    """
    options = {"fastmath": True, "error_model": "numpy", "forceinline": True}
    if TRIED:
        from .numba_tuning import inlined

        return inlined(function, **options)
    njit: Any = numba.njit
    return njit(**options)(function)


def specialised(function: Function, *arguments: object) -> Function:
    """A compiled function's machine code for these arguments' types. It must never be given any others.

    Numba otherwise works out the types at each call, which for a dozen tables takes as long as a step of the DTW.
    """
    dispatcher: Any = function
    types = tuple(numba.typeof(argument) for argument in arguments)
    # `compile` would first wait for whatever another thread is compiling.
    return dispatcher.get_overload(types) if types in dispatcher.signatures else dispatcher.compile(types)
