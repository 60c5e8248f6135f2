# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Rows of small whole numbers, found by hashed keys."""

import cython
import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint32]
Floats = NDArray[np.float32]

if not cython.compiled:

    def prefetch(address: object) -> None:
        """Compiled, it has the processor start to load some memory."""


class Table:
    """No key may be 0, and a row has at most 20 columns. An unknown key has a row of zeros.

    >>> table = Table(np.array([7, 9], np.uint32), np.array([[1, 2], [30, 40]], np.int8))
    >>> table.total(np.array([7, 8, 9], np.uint32), np.array([1, 1, 0.5], np.float32))
    [16.0, 22.0]
    """

    def __init__(self, keys: Keys, rows: NDArray[np.int8]) -> None:
        self.width = rows.shape[1]
        self.rows = np.pad(rows, ((1, 0), (0, 20 - self.width)))
        self.size = 2 * len(keys) + 30_000  # The emptier, the fewer second looks, which are slow.
        self.slots = np.zeros((self.size, 2), np.uint32)  # A key and its row's number, or zeros.
        self._insert(keys)

    def _insert(self, keys: Keys) -> None:
        for row in range(len(keys)):
            slot = self._slot(keys[row])
            self.slots[slot, 0], self.slots[slot, 1] = keys[row], row + 1

    def _slot(self, key: int) -> int:
        """Where the key is, or else the free slot where it would be."""
        slot = key * self.size >> 32
        while self.slots[slot, 0] and self.slots[slot, 0] != key:
            slot = slot + 1 if slot + 1 < self.size else 0
        return slot

    def first(self, key: int) -> int:
        """The first number of the key's row."""
        number: int = self.rows[self.slots[self._slot(key), 1], 0]
        return number

    def total(self, keys: Keys, values: Floats) -> list[float]:
        """The sum of these keys' rows, each times its value."""
        if len(keys) != len(values):
            raise ValueError("Each key needs one value.")
        sums = cython.declare(cython.float[20])
        for column in range(20):
            sums[column] = 0
        # Asking for the slots first lets their cache misses overlap.
        for place in range(len(keys)):
            prefetch(cython.address(self.slots[keys[place] * self.size >> 32, 0]))
        for place in range(len(keys)):
            row, value = self.slots[self._slot(keys[place]), 1], values[place]
            for column in range(20):
                sums[column] += value * self.rows[row, column]
        return [sums[column] for column in range(self.width)]
