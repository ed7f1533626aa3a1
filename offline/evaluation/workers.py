"""Worker processes that end cleanly on Ctrl-C."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any

from ...models.errors import LeafturnError, hush_pillow


@contextmanager
def parallel_map(jobs: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """`map`, in as many processes."""
    if jobs == 1:
        yield map
        return
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker)

    def mapped(*arguments: Any) -> Iterator[Any]:
        with _unheard_by_children():
            return pool.map(*arguments)

    try:
        yield mapped
    except BrokenProcessPool as error:
        raise LeafturnError("A worker was killed, perhaps for lack of memory. Try --jobs 1.") from error
    except KeyboardInterrupt:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _unheard_by_children() -> Iterator[None]:
    """Processes started within this inherit a block on Ctrl-C, which would find them importing."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker() -> None:
    # Ctrl-C is reported once, by the parent. On Windows that sleeps through it until a worker answers or dies.
    signal.signal(signal.SIGINT, signal.SIG_DFL if sys.platform == "win32" else signal.SIG_IGN)
    hush_pillow()
    os.environ["OMP_NUM_THREADS"] = "1"
