"""A limit on how much like mail is moved before the person has had a say.

Errors come in bursts: a new project starts, and a day's worth of it goes to the old folder.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Self

import numpy as np

from foldwise.durations import DAY
from foldwise.sorting.safeguards import Standing
from foldwise.sorting.snapshot import Arrays

ALLOWANCE = 4  # Unchecked moves of one group within a day.
NEW_TOPIC_ALLOWANCE = 2  # The same for a new thread or topic, outside a settled habit.
FORGET_AFTER = 3 * DAY


class BurstLimit:
    """The moves that the person has not checked, by the groups that they belong to."""

    def __init__(self) -> None:
        self._moves: dict[int, tuple[float, float, Sequence[int]]] = {}  # Moved, arrived and groups.
        self._arrivals: dict[int, list[float]] = {}

    def has_room(self, standing: Standing, arrived: float, looseness: float) -> bool:
        groups = standing.groups
        for group in self._arrivals.keys() & groups:
            if group == groups[0]:  # Its sender or list, whose busiest day may earn it more room.
                allowance = max(ALLOWANCE, standing.busiest_day * 3 // 2) * looseness
            else:
                allowance = (ALLOWANCE if standing.settled else NEW_TOPIC_ALLOWANCE) * looseness
            others = self._arrivals[group]
            # Counted by arrival, so that a week's mail sorted at once fares as it would have day by day.
            if len(others) >= allowance and sum(abs(arrived - other) < DAY for other in others) >= allowance:
                return False
        return True

    def place(self, message: int, groups: Sequence[int], arrived: float, now: float) -> None:
        self._moves[message] = now, arrived, groups
        for group in groups:
            self._arrivals.setdefault(group, []).append(arrived)
        while self._moves[oldest := next(iter(self._moves))][0] < now - FORGET_AFTER:
            self.release(oldest)

    def release(self, message: int) -> None:
        _, arrived, groups = self._moves.pop(message, (0, 0, ()))
        for group in groups:
            self._arrivals[group].remove(arrived)
            if not self._arrivals[group]:
                del self._arrivals[group]

    def to_arrays(self) -> Arrays:
        rows = [(message, *move[:2], group) for message, move in self._moves.items() for group in move[2]]
        return {"stakes": np.array(rows, "<i8,<f8,<f8,<i8")}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        limit = cls()
        for (message, now, arrived), rows in groupby(arrays["stakes"].tolist(), key=lambda row: row[:3]):
            limit.place(message, [row[3] for row in rows], arrived, now)
        return limit
