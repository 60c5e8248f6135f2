"""The schedules that a series might keep, proposed from the days on which it came."""

import cmath
from calendar import day_name, monthrange
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, partial
from itertools import pairwise
from statistics import median

from foldwise.outlook.days import date_of, day_of, is_weekend, off_weekend, weekday

MONTH = 365.25 / 12
MONTHLY = {1: "monthly", 2: "every two months", 3: "quarterly", 6: "twice a year", 12: "yearly"}
UNITS = {1: "months", 3: "quarters", 12: "years"}
NTH = ("first", "second", "third", "fourth", "last")


@dataclass(frozen=True, slots=True)
class Schedule:
    """Numbered slots, each with the day on which it is due."""

    name: str
    period: float  # Days from slot to slot, on average.
    due: Callable[[int], int]
    unit: str = "times"
    oddness: float = 0  # The extra evidence, in nats, that it needs before it is believed.
    drifts: bool = False  # Counts from the last arrival, not by the calendar.

    @property
    def frequent(self) -> bool:
        """Its slots are too close for mail to be a day late."""
        return self.period <= 5

    def slot_near(self, day: int) -> int:
        slot = round((day - self.due(0)) / self.period)
        lateness = day - self.due(slot)
        if not lateness:
            return slot
        other = slot + (1 if lateness > 0 else -1)
        return other if abs(day - self.due(other)) < abs(lateness) else slot

    def due_after(self, day: int, count: int) -> list[int]:
        """The next due days, given that the latest mail came on `day`."""
        if self.drifts:
            return [day + round(self.period * step) for step in range(1, count + 1)]
        slot = self.slot_near(day)
        return [self.due(slot + step) for step in range(1, count + 1)]


def propose(days: Sequence[int], gap: float) -> Iterator[Schedule]:
    """`gap` is the usual number of days between arrivals."""
    if gap <= 5:
        yield from _on_weekdays(days)
    if gap >= 2:
        # Jitter moves each gap by days, but cancels out over the whole span.
        steps = sum(round((after - before) / gap) for before, after in pairwise(days))
        mean_gap = (days[-1] - days[0]) / steps if len(days) >= 6 else gap
        # What looks like every 31 days is a calendar month.
        for period in sorted({round(gap), round(mean_gap), 7 * max(1, round(gap / 7))} - {31}):
            if abs(period - gap) <= 0.2 * period:
                yield from _every(days, period)
    if 12 <= gap <= 19:
        yield from _twice_monthly(days)
    for months in MONTHLY:
        if abs(gap - months * MONTH) <= 5 + months:
            yield from _monthly(days, months)


def _on_weekdays(days: Sequence[int]) -> Iterator[Schedule]:
    counts = Counter(map(weekday, days))
    usual = tuple(sorted(day for day, count in counts.items() if count >= 0.4 * max(counts.values())))
    named = {tuple(range(7)): "daily", tuple(range(5)): "on weekdays"}
    for chosen in dict.fromkeys((*named, usual)):
        name = named.get(chosen) or "every " + ", ".join(day_name[day] for day in chosen)
        unit = "days" if chosen in named else "times"
        yield Schedule(name, 7 / len(chosen), partial(_nth_of, chosen), unit, 0 if chosen in named else 2)


def _nth_of(weekdays: tuple[int, ...], slot: int) -> int:
    week, position = divmod(slot, len(weekdays))
    return 7 * week + weekdays[position] - weekday(0)


def _every(days: Sequence[int], period: int) -> Iterator[Schedule]:
    phase = round(_circular_mean(days, period))
    name, unit = {7: ("weekly", "weeks"), 14: ("fortnightly", "fortnights")}.get(
        period, (f"every {period} days", "times")
    )
    oddness = {7: 0, 14: 0, 28: 1, 30: 2}.get(period, 3)
    yield Schedule(name, period, lambda slot: phase + slot * period, unit, oddness)
    yield Schedule(f"about {name}", period, lambda slot: slot * period, unit, oddness + 1, drifts=True)


def _monthly(days: Sequence[int], months: int) -> Iterator[Schedule]:
    dates = [date_of(day) for day in days]
    rules: list[tuple[str, Callable[[int], int], float]] = []
    commonest = Counter(when.day for when in dates).most_common(1)[0][0]
    middle = round(_circular_mean([when.day - 1 for when in dates], MONTH)) + 1
    for number in sorted({commonest, middle, 31} if middle > 26 else {commonest, middle}):
        for step in _weekend_steps(days):
            name = f", on the last {'working ' * bool(step)}day" if number == 31 and step <= 0 else ""
            rules.append((name, partial(_on_date, number, step), 0 if name else 0.5 * abs(step)))
    # Mail that is a day or two off its weekday, or near midnight, does not show which weekday that is.
    for usual in range(7):
        if sum((weekday(day) - usual + 2) % 7 <= 4 for day in days) >= 0.9 * len(days):
            for nth in sorted({(round(median(when.day for when in dates)) - 1) // 7, 4}):
                rules.append((f", on the {NTH[nth]} {day_name[usual]}", partial(_on_nth, nth, usual), 2))
    for name, rule, oddness in rules:
        yield _in_months(MONTHLY[months] + name, months, rule, days[-1], oddness + 3 * (months not in UNITS))


def _in_months(name: str, months: int, rule: Callable[[int], int], latest: int, oddness: float) -> Schedule:
    month = Schedule("", MONTH, rule).slot_near(latest)
    unit = UNITS.get(months, "times")
    return Schedule(name, months * MONTH, lambda slot: rule(month + slot * months), unit, oddness)


def _twice_monthly(days: Sequence[int]) -> Iterator[Schedule]:
    # On a circle of half a month the two dates all but coincide, which tells the halves apart.
    numbers = [date_of(day).day for day in days]
    first = _circular_mean(numbers, MONTH / 2)
    halves = [
        [n for n in numbers if (abs(n - first) % (MONTH - 7.6) < 7.6) == early] for early in (True, False)
    ]
    usual = tuple(sorted(Counter(half).most_common(1)[0][0] for half in halves if half))
    for pair in sorted({(1, 15), (15, 31), usual}):
        for step in _weekend_steps(days) if len(pair) == 2 else ():
            yield Schedule("twice a month", MONTH / 2, partial(_on_dates, pair, step), oddness=2)


def _on_dates(numbers: tuple[int, ...], step: int, slot: int) -> int:
    return _on_date(numbers[slot % 2], step, slot // 2)


def _weekend_steps(days: Sequence[int]) -> tuple[int, ...]:
    """Mail that is due at a weekend may come then, on the Friday before or on the Monday after."""
    return (0,) if any(map(is_weekend, days)) else (0, -1, 1)


@cache
def _month(number: int) -> tuple[int, int]:
    """The first day and the length of the month that is `number` after January 1970."""
    year, month = 1970 + number // 12, number % 12 + 1
    return day_of(date(year, month, 1)), monthrange(year, month)[1]


@cache
def _on_date(number: int, step: int, month: int) -> int:
    first, length = _month(month)
    day = first + min(number, length) - 1
    return off_weekend(day, step) if step else day


def _on_nth(nth: int, wanted: int, month: int) -> int:
    first, length = _month(month)
    day = first + (wanted - weekday(first)) % 7 + 7 * nth
    return day if day < first + length else day - 7


def _circular_mean(values: Sequence[float], circle: float) -> float:
    turn = 2 * cmath.pi / circle
    return cmath.phase(sum(cmath.rect(1, value * turn) for value in values)) / turn % circle
