"""Plain facts about a group of mail (one sender's, one thread's), read from the lessons."""

from typing import NamedTuple

import numpy as np

from foldwise.durations import DAY
from foldwise.sorting.arrays import Ints
from foldwise.sorting.index import DEPTH, depth, find_slot, latest
from foldwise.sorting.lessons import GONE, Past
from foldwise.sorting.native import helper, kernel, scratch


class Habit(NamedTuple):
    """How a group's latest lessons bear on one folder."""

    seen: int
    agreeing: int
    run: int  # How many of the very latest went there, unbroken.
    busiest_day: int  # The most that went there within 24 hours.
    overruled: int  # 1 if its latest mail elsewhere was a correction, and little has gone here since.


def habit(past: Past, key: int, folder: int) -> Habit:
    facts = np.empty(len(Habit._fields), np.int32)
    _write_habit(past, key, folder, facts)
    return Habit._make(facts.tolist())


@kernel
def _write_habit(past: Past, key: int, folder: int, facts: Ints) -> None:
    for place, fact in enumerate(find_habit(past, key, folder)):
        facts[place] = fact


@helper
def find_habit(past: Past, key: int, folder: int) -> Habit:
    slot = find_slot(past.lookup.table, key)
    times = scratch(DEPTH, np.float64)
    seen = agreeing = 0
    broken = corrected = -np.inf
    for rank in range(depth(past.lookup, slot) - 1, -1, -1):
        number = latest(past.lookup, slot, rank)
        lesson, home = past.lessons[number], past.homes[number]
        seen += home != GONE
        if home == folder:
            place = agreeing  # Lessons come nearly in order of time, so insertion sorts them quickly.
            while place and times[place - 1] > lesson["time"]:
                times[place] = times[place - 1]
                place -= 1
            times[place] = lesson["time"]
            agreeing += 1
        elif home != GONE:
            broken = max(broken, lesson["time"])
            if lesson["weight"] > 1:
                corrected = max(corrected, lesson["time"])
    run = since_correction = busiest_day = first = 0
    for last in range(agreeing):
        while times[last] - times[first] >= DAY:
            first += 1
        busiest_day = max(busiest_day, last - first + 1)
        run += times[last] >= broken
        since_correction += times[last] >= corrected
    return Habit(seen, agreeing, run, busiest_day, int(corrected > -np.inf and since_correction < 2))
