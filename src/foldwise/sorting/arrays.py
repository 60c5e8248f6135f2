"""The kinds of array that the kernels share, and how those that grow do so."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from foldwise.sorting.native import Rows

TOKEN = np.dtype(np.uint32)

Floats = Annotated[NDArray[np.float32], Rows(np.float32)]
Ints = Annotated[NDArray[np.int32], Rows(np.int32)]
Longs = Annotated[NDArray[np.int64], Rows(np.int64)]
Tokens = Annotated[NDArray[np.uint32], Rows(TOKEN)]


def grown(array: NDArray[Any], length: int) -> NDArray[Any]:
    """Itself if it has `length` rows, or else a copy with room for half as many again."""
    if len(array) >= length:
        return array
    larger = np.zeros((length * 3 // 2 + 64, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger
