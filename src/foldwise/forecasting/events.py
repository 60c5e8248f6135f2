"""Some users' events in memory, and the moments at which their future is forecast.

Times are whole microseconds since the epoch here, so that an event on a window's edge is inside it exactly.
The constants that end in `_US` are in that unit.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from hashlib import blake2b
from typing import Any, Self, TypeAlias

import numpy as np
import polars as pl
from numba import njit
from numpy.typing import NDArray

from foldwise.durations import DAY, HOUR, WEEK

Array: TypeAlias = NDArray[Any]

SECOND_US = 1_000_000
HOUR_US, DAY_US, WEEK_US = (SECOND_US * span for span in (HOUR, DAY, WEEK))


def microseconds(seconds: float) -> int:
    return round(seconds * SECOND_US)


@dataclass(frozen=True)
class Moments:
    """Ordered by user, then time. `seen` is where each moment's history ends among the events."""

    user: Array
    time: Array
    seen: Array

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, which: slice | Array) -> "Moments":
        return Moments(self.user[which], self.time[which], self.seen[which])

    def batches(self, size: int) -> Iterator["Moments"]:
        return (self[start : start + size] for start in range(0, len(self), size))


@dataclass(frozen=True)
class Events:
    """Ordered by user, time and category name. `user` and `category` index `users` and `categories`."""

    users: pl.Series
    categories: tuple[str, ...]
    user: Array
    time: Array
    category: Array

    @classmethod
    def of(cls, frame: pl.DataFrame, categories: Sequence[str] | None = None) -> Self:
        """From a frame of `user`, `time` and `category`, in any order. `categories` are sorted names."""
        names = tuple(frame["category"].unique().sort() if categories is None else categories)
        users = frame["user"].unique().sort()
        ordered = frame.select(
            pl.col("user").cast(pl.Enum(users)).to_physical().cast(pl.Int32),
            pl.col("time").dt.epoch("us"),
            pl.col("category").cast(pl.Enum(names)).to_physical().cast(pl.Int32),
        ).sort("user", "time", "category")
        return cls(users, names, *(column.to_numpy(writable=True) for column in ordered))

    def __len__(self) -> int:
        return len(self.time)

    def where(self, keep: Array) -> "Events":
        return Events(self.users, self.categories, self.user[keep], self.time[keep], self.category[keep])

    @cached_property
    def starts(self) -> Array:
        """Where each user's events begin, and where the last one's end."""
        return np.searchsorted(self.user, np.arange(len(self.users) + 1))

    @cached_property
    def position(self) -> Array:
        """How many of its user's events come before each event."""
        return np.arange(len(self)) - self.starts[self.user]

    @cached_property
    def user_keys(self) -> Array:
        """A digest of each user's name: what is drawn from it does not depend on who else is in the table."""
        digests = b"".join(blake2b(name.encode(), digest_size=8).digest() for name in self.users.to_list())
        return np.frombuffer(digests, "<u8")

    def codes_in(self, vocabulary: Sequence[str]) -> Array:
        """Each category's place in a model's vocabulary; an unknown one comes after the last."""
        places = {name: place for place, name in enumerate(vocabulary)}
        return np.array([places.get(name, len(places)) for name in self.categories], np.int32)

    def arrivals(self) -> Moments:
        """The moment just after each distinct (user, time)."""
        last = np.ones(len(self), bool)
        last[:-1] = (np.diff(self.user) != 0) | (np.diff(self.time) != 0)
        return Moments(self.user[last], self.time[last], np.flatnonzero(last) + 1)

    def moments(self, user: Array, time: Array) -> Moments:
        """Any moments, given in order. Those before their user's first event are left out."""
        moments = Moments(user, time, search(self.starts, self.time, user, time))
        return moments[moments.seen > self.starts[user]]

    def following(self, moments: Moments, window: int) -> Array:
        """For each moment and category, whether one arrives in (time, time + window]."""
        ends = search(self.starts, self.time, moments.user, moments.time + window)
        return _present(self.category, moments.seen, ends, len(self.categories))


def scramble(keys: Array, salt: Array | int) -> Array:
    """New 64-bit keys that depend on every bit of the old ones and the salt (the SplitMix64 finaliser)."""
    keys = keys + np.asarray(salt).astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ (keys >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> 27)) * np.uint64(0x94D049BB133111EB)
    mixed: Array = keys ^ (keys >> 31)
    return mixed


def draw(keys: Array, *salts: Array | int) -> Array:
    """A number in [0, 1) for each key, fixed by the key and the salts."""
    return (reduce(scramble, salts, keys) >> 11) / 2.0**53


@njit(cache=True, nogil=True, inline="always")
def first_after(times: Array, low: int, high: int, moment: int) -> int:
    """The place of the first of `times[low:high]` that is later than `moment`."""
    while low < high:
        middle = (low + high) >> 1
        if times[middle] <= moment:
            low = middle + 1
        else:
            high = middle
    return low


@njit(cache=True, nogil=True)
def search(starts: Array, times: Array, group: Array, moments: Array) -> Array:
    """`first_after` for many moments, each within its own group's run of `times`."""
    found = np.empty(len(moments), np.int64)
    for row in range(len(moments)):
        found[row] = first_after(times, starts[group[row]], starts[group[row] + 1], moments[row])
    return found


@njit(cache=True, nogil=True)
def _present(category: Array, lows: Array, highs: Array, width: int) -> Array:
    """Both ends only move forward, so each event is visited once however many windows hold it."""
    present = np.empty((len(lows), width), np.bool_)
    latest = np.full(width, -1)
    visited = 0
    for row in range(len(lows)):
        for event in range(max(visited, lows[row]), highs[row]):
            latest[category[event]] = event
        visited = highs[row]
        for column in range(width):
            present[row, column] = latest[column] >= lows[row]
    return present
