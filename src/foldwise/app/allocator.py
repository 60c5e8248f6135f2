"""Keeps the memory of a process that runs for months near what it really uses."""

import ctypes
import platform

M_MMAP_THRESHOLD, M_ARENA_MAX = -3, -8  # From malloc.h.


def tame_allocator() -> None:
    """Left alone, glibc keeps what a replaced or closed model frees, in a heap for each thread."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_ARENA_MAX, 1)
        libc.mallopt(M_MMAP_THRESHOLD, 300_000)  # Above a request's buffers, and below a model's arrays.
