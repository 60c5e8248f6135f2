"""Which schedule a series keeps, how closely, and how reliably."""

import cmath
import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median, median_low
from typing import NamedTuple

from foldwise.outlook.days import FRIDAY, MONDAY, is_weekend, off_weekend, weekday
from foldwise.outlook.schedules import Schedule, propose

# How many of the latest days with mail are tried, in turn: a schedule may have changed.
MEMORIES = (48, 16, 7)
TOLERANCES = (0, 1, 2, 3, 4, 5, 7, 10, 14)
ENOUGH_EVIDENCE = 5.0  # In nats: random days fit this well about once in 150 tries.
FEWEST_DAILY = 8
WELL_KNOWN = 8  # After this many, the longest wait seen is close to the longest there is.
LONGEST_PAUSE = 3  # A longer run of empty slots was a break, and counts as this many.


class Visit(NamedTuple):
    slot: int
    lateness: int  # Days after the slot was due.
    day: int


@dataclass(frozen=True, slots=True)
class Rhythm:
    schedule: Schedule
    hour: float  # The usual time of day, as a share of a day. It decides which day mail near midnight is for.
    visits: tuple[Visit, ...]  # The arrival that filled each slot, oldest first.
    earliest: int  # The usual range of lateness.
    latest: int
    hours: tuple[float, ...]  # Each visit's time of day, which near midnight may be below 0 or above 1.
    weekend_step: int  # Mail that is due at a weekend comes then (0), on Friday (-1) or on Monday (1).

    @property
    def last_day(self) -> int:
        return self.visits[-1].day

    def day_for(self, time: float) -> int:
        return round(time - self.hour)

    def due_days(self, count: int) -> list[int]:
        return self.due_after(self.last_day, count)

    def due_after(self, day: int, count: int) -> list[int]:
        """The next due days, given that the latest mail came on `day`."""
        late = next((visit.lateness for visit in self.visits if visit.day == day), 0)
        return self.schedule.due_after(day if self.schedule.drifts else day - late, count)

    def settle(self, day: int) -> int:
        return off_weekend(day, self.weekend_step) if self.weekend_step else day

    def record(self, slots: int) -> list[int | None]:
        """The lateness in each of the latest slots, oldest first; None where nothing came."""
        record: list[int | None] = [self.visits[0].lateness]
        for before, visit in pairwise(self.visits):
            record += [None] * min(visit.slot - before.slot - 1, LONGEST_PAUSE) + [visit.lateness]
        return record[-slots:]


def find_rhythm(times: Sequence[float], strays: float = 0.25) -> Rhythm | None:
    """`times` are local and in order. `strays` is the share of their days that may be off schedule."""
    if len(times) < 3:
        return None
    times = times[-8 * MEMORIES[0] :]
    pull = sum(cmath.rect(1, math.tau * time) for time in times) / len(times)
    hour = cmath.phase(pull) / math.tau % 1 if abs(pull) > 0.75 else 0.5
    first_times = {round(time - hour): time for time in reversed(times)}
    all_days = sorted(first_times)
    for memory in MEMORIES:
        days = all_days[-memory:]
        # Trying again on fewer days gives chance another go, so it takes more evidence.
        fit = _best_fit(days, strays, ENOUGH_EVIDENCE + 4 * (memory != MEMORIES[0]))
        if fit:
            schedule, visits, centre, tolerance = fit
            step = _weekend_step(schedule, visits)
            reach = 0 if schedule.frequent else tolerance + 2
            earliest, latest = _usual_range(visits, centre, reach, step)
            hours = tuple(first_times[visit.day] - visit.day for visit in visits)
            return Rhythm(schedule, hour, tuple(visits), earliest, latest, hours, step)
        if len(all_days) <= memory:
            break
    return None


def _best_fit(days: list[int], strays: float, needed: float) -> tuple[Schedule, list[Visit], int, int] | None:
    if len(days) < 3:
        return None
    gaps = [after - before for before, after in pairwise(days)]
    gap = median_low(gaps) if len(gaps) < 4 else median(gaps)
    if sum(abs(other - gap) <= max(2, 0.3 * gap) for other in gaps) < 0.7 * (1 - strays) * len(gaps):
        return None
    best, most = None, -math.inf
    for schedule in propose(days, gap):
        visits = _visits(schedule, days)
        slots = 1 + sum(
            min(after.slot - before.slot, LONGEST_PAUSE + 1) for before, after in pairwise(visits)
        )
        lateness = sorted(visit.lateness for visit in visits)
        centre = 0 if schedule.frequent else lateness[len(lateness) // 2]
        for tolerance in (
            t for t in TOLERANCES if t == 0 or (not schedule.frequent and t < schedule.period / 3.4)
        ):
            on_time = lateness[
                bisect_left(lateness, centre - tolerance) : bisect_right(lateness, centre + tolerance)
            ]
            hits = len(on_time)
            if hits < max(3, 0.7 * slots, (1 - strays) * len(days)):
                continue
            if all(visit.lateness > centre + tolerance for visit in visits[-2:]):
                continue  # It has moved to a later day.
            width = on_time[-1] - on_time[0] + 1
            evidence = (hits - 1) * math.log(schedule.period / width) - schedule.oddness
            evidence -= max(0, abs(centre) - 1)  # Or the 27th would pass for the last working day.
            evidence -= math.log(math.comb(slots, hits) * math.comb(len(days), hits))
            # A schedule with a slot on most days cannot stand out from chance, and only has to be kept.
            kept = hits >= max(FEWEST_DAILY, (0.9 if schedule.oddness else 0.75) * slots)
            believed = kept if schedule.period < 2 else evidence >= needed
            if believed and evidence > most:
                best, most = (schedule, visits, centre, tolerance), evidence
    return best


def _visits(schedule: Schedule, days: list[int]) -> list[Visit]:
    visits: list[Visit] = []
    for day in days:
        if not schedule.drifts:
            slot = schedule.slot_near(day)
            visit = Visit(slot, day - schedule.due(slot), day)
        elif not visits:
            visit = Visit(0, 0, day)
        elif steps := round((day - visits[-1].day) / schedule.period):
            visit = Visit(visits[-1].slot + steps, day - visits[-1].day - schedule.due(steps), day)
        else:
            continue
        if not visits or visit.slot != visits[-1].slot:
            visits.append(visit)
        elif abs(visit.lateness) < abs(visits[-1].lateness):
            visits[-1] = visit
    return visits if schedule.drifts or schedule.frequent else _late_not_early(schedule, visits)


def _late_not_early(schedule: Schedule, visits: list[Visit]) -> list[Visit]:
    """Mail that is unusually early, after an empty slot, is that slot's mail come late."""
    unbroken = [after.lateness for before, after in pairwise(visits) if after.slot == before.slot + 1]
    earliest = min(unbroken, default=0) - min(2, schedule.period // 7)
    for place in range(1, len(visits)):
        slot, lateness, day = visits[place]
        if lateness < earliest and visits[place - 1].slot < slot - 1:
            visits[place] = Visit(slot - 1, day - schedule.due(slot - 1), day)
    return visits


def _weekend_step(schedule: Schedule, visits: list[Visit]) -> int:
    if any(is_weekend(visit.day) for visit in visits):
        return 0
    weekdays = [weekday(visit.day) for visit in visits]
    # Dates fall on every day of the week, so three days' worth of them pile up on one side of the weekend.
    by_date = schedule.period > 7 and schedule.period % 7 != 0
    return -1 if by_date and weekdays.count(FRIDAY) >= weekdays.count(MONDAY) + 3 else 1


def _usual_range(visits: list[Visit], centre: int, reach: int, weekend_step: int) -> tuple[int, int]:
    near = [visit for visit in visits if abs(visit.lateness - centre) <= reach]
    # Monday's mail may have been ready on Saturday, so it proves less lateness than it shows.
    proven = [v.lateness - 2 * (weekend_step > 0 and weekday(v.day) == MONDAY) for v in near]
    return min(visit.lateness for visit in near), max(centre, usual_most(proven))


def usual_most(values: Sequence[int]) -> int:
    """The largest, once the top twentieth is set aside; one straggler among eight counts for little.

    >>> usual_most([1, 3, 2]), usual_most([1] * 9 + [9]), usual_most([1] * 30 + [9])
    (3, 2, 1)
    """
    ranked = sorted(values)
    most = ranked[-1 - len(ranked) // 20]
    return min(most, ranked[-2] + 1) if len(ranked) >= WELL_KNOWN else most
