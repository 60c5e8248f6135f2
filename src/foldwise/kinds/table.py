# cython: boundscheck=False, wraparound=False
"""Rows of small whole numbers, found by hashed keys."""

import cython
import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint32]
Floats = NDArray[np.float32]


class Table:
    """No key may be 0, and a row has at most 20 columns. An unknown key has a row of zeros.

    >>> table = Table(np.array([7, 9], np.uint32), np.array([[1, 2], [30, 40]], np.int8))
    >>> table.total(np.array([7, 8, 9], np.uint32), np.array([1, 1, 0.5], np.float32))
    [16.0, 22.0]
    """

    def __init__(self, keys: Keys, rows: NDArray[np.int8]) -> None:
        self.size, self.width = 2 * len(keys) + 1, rows.shape[1]
        self.keys = np.zeros(self.size, np.uint32)
        placed = np.zeros((self.size, 20), np.int8)
        placed[self._insert(keys), : self.width] = rows
        self.rows = placed

    def _insert(self, keys: Keys) -> NDArray[np.int64]:
        slots = np.empty(len(keys), np.int64)
        for row in range(len(keys)):
            slots[row] = self.slot(keys[row])
            self.keys[slots[row]] = keys[row]
        return np.asarray(slots)

    def slot(self, key: int) -> int:
        """Where the key is, or else the free slot where it would be."""
        slot = key * self.size >> 32
        while self.keys[slot] and self.keys[slot] != key:
            slot = slot + 1 if slot + 1 < self.size else 0
        return slot

    def total(self, keys: Keys, values: Floats) -> list[float]:
        """The sum of these keys' rows, each times its value."""
        if len(keys) != len(values):
            raise ValueError("Each key needs one value.")
        sums = cython.declare(cython.float[20])
        for column in range(20):
            sums[column] = 0
        for place in range(len(keys)):
            slot = self.slot(keys[place])
            for column in range(20):
                sums[column] += values[place] * self.rows[slot, column]
        return [sums[column] for column in range(self.width)]
