"""What is coming, for each series, folder and kind, and how such forecasts have fared in this mailbox."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import pairwise
from operator import attrgetter
from statistics import median_low
from typing import NamedTuple

import numpy as np

from foldwise.outlook.arrival import Arrival
from foldwise.outlook.days import date_of
from foldwise.outlook.follow_ups import FollowUp
from foldwise.outlook.odds import (
    Floats,
    follow_up_odds,
    plain_odds,
    recent_odds,
    rhythm_odds,
)
from foldwise.outlook.overdue import has_ended
from foldwise.outlook.self_test import Score, self_test
from foldwise.outlook.series import Dated, Series

TESTED_DAYS = 90
DAYS_SHOWN = 7
SUREST = 0.99
PLAIN = "plain rate"

Model = Callable[[Floats, Floats], Floats]  # Moments and spans to probabilities.


@dataclass(frozen=True)
class Expected:
    category: str  # A series' title, a folder's name or a kind.
    probability: float
    likely_day: date | None  # May lie beyond the window.
    basis: str
    score: Score
    by_day: dict[date, float]  # Today's is for what is left of it.
    this_week: float  # The chance of mail on any of those days.
    series: Series | None = None  # None for a folder or a kind.


class Forecasts(NamedTuple):
    series_and_folders: list[Expected]
    kinds: list[Expected]


class _Foreseen(NamedTuple):
    series: Series
    model: Model
    basis: str
    likely_day: int | None


def expect(
    mail: Sequence[Dated], series: Sequence[Series], follow_ups: Sequence[FollowUp], now: float, window: float
) -> Forecasts:
    """Likeliest first. Times are local days."""
    moments = now - np.arange(TESTED_DAYS + math.ceil(window), -1, -1.0)
    midnights = np.maximum(int(now) + np.arange(DAYS_SHOWN + 1) - now, 0)
    spans = np.array([(0, window), (0, midnights[-1]), *pairwise(midnights)])
    expected, odds = [], {}
    for one, model, basis, due in _foresee(series, follow_ups, now):
        odds[one] = model(moments, spans)
        tested = _tested(one.title, one.mail, odds[one], basis, moments, spans)
        expected.append(replace(tested, series=one, likely_day=date_of(due) if due else tested.likely_day))
    expected += _grouped(attrgetter("folder"), mail, odds, moments, spans)
    wanted = [dated for dated in mail if not dated.arrival.junk]
    kinds = _grouped(attrgetter("kind"), wanted, odds, moments, spans)
    return Forecasts(_likeliest_first(expected), _likeliest_first(kinds))


def _likeliest_first(expected: Iterable[Expected]) -> list[Expected]:
    return sorted(expected, key=lambda one: (-one.probability, one.category))


def _grouped(
    group_of: Callable[[Arrival | Series], str],
    mail: Sequence[Dated],
    series_odds: dict[Series, Floats],
    moments: Floats,
    spans: Floats,
) -> Iterator[Expected]:
    """Each folder or kind: its series, and the recent rate of its other mail."""
    groups: dict[str, list[Dated]] = defaultdict(list)
    for dated in mail:
        if name := group_of(dated.arrival):
            groups[name].append(dated)
    for name, held in groups.items():
        parts = [one for one in series_odds if group_of(one) == name]
        explained = {id(dated) for one in parts for dated in one.mail}
        others = np.array([dated.time for dated in held if id(dated) not in explained])
        odds = _any_of([recent_odds(others, moments, spans), *(series_odds[one] for one in parts)])
        yield _tested(
            name, held, odds, "its series and recent rate" if parts else "recent rate", moments, spans
        )


def _tested(
    category: str, mail: list[Dated], odds: Floats, basis: str, moments: Floats, spans: Floats
) -> Expected:
    times, window = np.array([dated.time for dated in mail]), float(spans[0, 1])
    plain = plain_odds(times, moments, window)
    score, trusted = self_test(times, moments, window, odds[0], plain)
    chances = odds[:, -1]
    if not trusted:
        # The plain rate says how much mail will come, but not on which days.
        shape = (chances[2:] + 1e-3) / (chances[2:] + 1e-3).mean()
        quiet = (1 - plain[-1]) ** (shape / window)
        chances = np.array([plain[-1], 1 - quiet.prod(), *(1 - quiet)])
    probability, this_week, *daily = np.minimum(chances, SUREST).tolist()
    by_day = {date_of(moments[-1] + ahead): chance for ahead, chance in enumerate(daily)}
    likely = _likely_day(by_day, date_of(moments[-1] + window))
    return Expected(category, probability, likely, basis if trusted else PLAIN, score, by_day, this_week)


def _likely_day(by_day: dict[date, float], window_end: date) -> date | None:
    """The soonest day that is about as likely as any: in the window if one stands out, else that week."""
    inside = {day: chance for day, chance in by_day.items() if day <= window_end}
    for chances in (inside, by_day):
        if (best := max(chances.values())) > 0.05:
            return next(day for day, chance in chances.items() if chance >= 0.8 * best)
    return None


def _foresee(series: Sequence[Series], follow_ups: Sequence[FollowUp], now: float) -> Iterator[_Foreseen]:
    today = int(now)
    for one in series:
        rhythm = one.rhythm
        leading = [follow_up for follow_up in follow_ups if follow_up.follower is one]
        if rhythm and not one.unwanted and not has_ended(rhythm, now):
            usual = median_low(visit.lateness for visit in rhythm.visits)
            due = next(day for day in rhythm.due_days(20) if rhythm.settle(day + rhythm.latest) >= today)
            model = partial(rhythm_odds, np.array(one.times), rhythm)
            yield _Foreseen(one, model, rhythm.schedule.name, rhythm.settle(max(due + usual, today)))
        elif leading:
            yield _Foreseen(one, partial(_after_any, leading), f"follows {leading[0].leader.title}", None)


def _after_any(follow_ups: list[FollowUp], moments: Floats, spans: Floats) -> Floats:
    return _any_of([follow_up_odds(follow_up, moments, spans) for follow_up in follow_ups])


def _any_of(odds: list[Floats]) -> Floats:
    return np.asarray(1 - np.prod(1 - np.array(odds), axis=0))
