"""The memory of a process whose work is reading."""

import ctypes
import platform

M_ARENA_MAX = -8  # as in glibc's malloc.h


def share_one_heap() -> None:
    """glibc gives each thread a heap, and each would keep the room for a page's pictures: 170 MB more on two cores.

    It is for good, and a thread may then wait for another's memory, so neither the window nor the API does this.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
