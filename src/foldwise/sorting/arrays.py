"""The kinds of array that the kernels share, how a kernel reaches their rows, and how they grow."""

from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

TOKEN = np.dtype(np.uint32)
INT = np.dtype(np.int32)
LONG = np.dtype(np.int64)
FLOAT = np.dtype(np.float32)

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Tokens = NDArray[np.uint32]
Rows = Any  # Compiled, a pointer to an array's first row: it has no length, and a row read from it is a copy.

if not cython.compiled:  # What `arrays.pxd` defines in C.
    single: Any = np.float32
    whole = int

    def address(array: NDArray[Any]) -> Rows:
        return array.view(np.recarray) if array.dtype.names else array

    def clear(first: Rows, count: int) -> None:
        """Zeroes so many rows."""
        for row in range(count):
            first[row] = 0

    def prefetch(first: Rows, row: int) -> None:
        """Has the processor start to load a row, so that many cache misses overlap. Any row is safe."""


def rows(array: NDArray[Any], dtype: np.dtype[Any]) -> Rows:
    """Valid only while `array` has a name."""
    if not (array.dtype is dtype or array.dtype == dtype) or not array.flags.c_contiguous:
        raise TypeError(f"A kernel needs a contiguous array of {dtype}, not this one of {array.dtype}.")
    return address(array)


def grown(array: NDArray[Any], length: int) -> NDArray[Any]:
    """Itself if it has `length` rows, or else a copy with room for half as many again."""
    if len(array) >= length:
        return array
    larger = np.zeros((length * 3 // 2 + 64, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger
