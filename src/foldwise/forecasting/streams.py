"""Events regrouped into streams, a run of times for each user and category, and sums that fade along them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit

from foldwise.forecasting.events import DAY_US, Array, Events, Moments, search


@dataclass(frozen=True)
class Streams:
    """Stream `s` belongs to `user[s]` and `category[s]`, and holds `time[starts[s]:starts[s + 1]]`."""

    user: Array
    category: Array
    starts: Array
    time: Array

    @classmethod
    def of(cls, user: Array, category: Array, time: Array) -> Self:
        """From rows that are ordered by user and time."""
        key = user.astype(np.int64) << 32 | category
        order = np.argsort(key, kind="stable")
        keys, starts = np.unique(key[order], return_index=True)
        return cls(keys >> 32, keys & 0xFFFFFFFF, np.append(starts, len(order)), time[order])

    @classmethod
    def by_category(cls, events: Events) -> Self:
        return cls.of(events.user, events.category, events.time)

    def distinct(self) -> "Streams":
        """The same streams with each time once."""
        keep = np.ones(len(self.time), bool)
        keep[1:] = np.diff(self.time) != 0
        keep[self.starts[:-1]] = True
        return Streams(self.user, self.category, np.append(0, np.cumsum(keep))[self.starts], self.time[keep])

    def begun(self, moments: Moments) -> tuple[Array, Array, Array]:
        """Each pair of a moment and a stream that has begun by then, and where the stream's past ends."""
        first = np.searchsorted(self.user, moments.user)
        count = np.searchsorted(self.user, moments.user, side="right") - first
        moment, place = spread(count)
        stream = first[moment] + place
        seen = search(self.starts, self.time, stream, moments.time[moment])
        begun = seen > self.starts[stream]
        return moment[begun], stream[begun], seen[begun]

    def fading_sums(self, weights: Array, half_lives: Array) -> Array:
        """At each time, each column's sum over the stream so far; a weight halves every half-life (days)."""
        return _fading_sums(self.starts, self.time, weights, half_lives)


def spread(counts: Array) -> tuple[Array, Array]:
    """Each item's group, and its place in it, for groups of the given sizes.

    >>> [part.tolist() for part in spread(np.array([2, 0, 1]))]
    [[0, 0, 2], [0, 1, 0]]
    """
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) - (np.cumsum(counts) - counts)[group]


@njit(cache=True, nogil=True)
def _fading_sums(starts: Array, time: Array, weights: Array, half_lives: Array) -> Array:
    sums = weights.astype(np.float32)
    for stream in range(len(starts) - 1):
        for event in range(starts[stream] + 1, starts[stream + 1]):
            days = (time[event] - time[event - 1]) / DAY_US
            for column in range(len(half_lives)):
                sums[event, column] += sums[event - 1, column] * 2.0 ** (-days / half_lives[column])
    return sums
