"""What a process holds on to."""

import ctypes
import gc
import os
import sys
import threading
from collections.abc import Sequence
from functools import _lru_cache_wrapper
from typing import NamedTuple

import numpy as np

from ...common.report import megabytes


class Holdings(NamedTuple):
    objects: int
    megabytes: float
    files: int
    threads: int


LEEWAY = Holdings(objects=500, megabytes=5, files=0, threads=0)  # in a usual stage: the library gains tags and titles


def holdings() -> Holdings:
    """On Linux with glibc. Caches that have a limit are emptied first, since filling one is no growth."""
    for cache in gc.get_objects():
        if type(cache) is _lru_cache_wrapper and cache.cache_info().maxsize:
            cache.cache_clear()
    sys._clear_type_cache()
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # glibc keeps what was freed, by tens of megabytes either way
    files = len(os.listdir("/proc/self/fd"))
    own = megabytes(os.getpid(), "RssAnon")  # the system drops and reloads the libraries' pages as it likes
    return Holdings(sys.getallocatedblocks(), own, files, threading.active_count())


def grown(stages: Sequence[Holdings]) -> list[str]:
    """A leak shows in most stages, whereas a library is loaded in only one."""
    measures = zip(Holdings._fields, np.median(np.diff(stages, axis=0), axis=0), LEEWAY)
    return [f"{name} grew by {growth:,.0f} in a usual stage" for name, growth, leeway in measures if growth > leeway]
