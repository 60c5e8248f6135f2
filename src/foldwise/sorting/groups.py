"""Plain facts about a group of mail (one sender's, one thread's), read from the lessons."""

from typing import NamedTuple

import cython

from foldwise.durations import DAY
from foldwise.sorting.constants import DEPTH, GONE
from foldwise.sorting.lessons import Past


class Habit(NamedTuple):
    """How a group's latest lessons bear on one folder."""

    seen: int
    agreeing: int
    run: int  # How many of the very latest went there, unbroken.
    busiest_day: int  # The most that went there within 24 hours.
    last_but_one: float  # The time of the second latest that went there.


if not cython.compiled:
    from math import inf as INFINITY

    from foldwise.sorting.index import latest

    HabitStruct = Habit


def habit(past: Past, key: int, folder: int) -> Habit:
    found = find_habit(past, key, folder)
    return Habit(found.seen, found.agreeing, found.run, found.busiest_day, found.last_but_one)


def homes_of(past: Past, key: int) -> list[int]:
    """The folders of the group's latest lessons."""
    lessons, homes = cython.declare(cython.uint[DEPTH]), []
    for rank in range(latest(past, key, lessons)):
        if past.home[lessons[rank]] != GONE:
            homes.append(past.home[lessons[rank]])
    return homes


def find_habit(past: Past, key: int, folder: int) -> "HabitStruct":
    lessons, times = cython.declare(cython.uint[DEPTH]), cython.declare(cython.double[DEPTH])
    seen = agreeing = 0
    broken = -cython.cast(cython.double, INFINITY)
    count = latest(past, key, lessons)
    for rank in range(count - 1, -1, -1):
        lesson, home = past.lesson[lessons[rank]], past.home[lessons[rank]]
        seen += home != GONE
        if home == folder:
            place = agreeing  # Lessons come nearly in order of time, so insertion sorts them quickly.
            while place and times[place - 1] > lesson.time:
                times[place] = times[place - 1]
                place -= 1
            times[place] = lesson.time
            agreeing += 1
        elif home != GONE:
            broken = max(broken, lesson.time)
    run = busiest_day = first = 0
    for last in range(agreeing):
        while times[last] - times[first] >= DAY:
            first += 1
        busiest_day = max(busiest_day, last - first + 1)
        run += times[last] >= broken
    return HabitStruct(seen, agreeing, run, busiest_day, times[agreeing - 2] if agreeing > 1 else -INFINITY)
