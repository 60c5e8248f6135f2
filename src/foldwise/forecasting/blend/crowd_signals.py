"""What all users' arrivals say about a coming window: which categories are rising, and when they come.

Only hours that ended by the moment are read. Every signal is the logarithm of a ratio, so that it means the
same for a table of any size.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numba import njit

from foldwise.forecasting.calendar import month_starts
from foldwise.forecasting.crowd import Crowd
from foldwise.forecasting.events import DAY_US, HOUR_US, WEEK_US, Array, first_after
from foldwise.forecasting.streams import Streams

HALF_LIVES = np.array([0.25, 2, 7, 30, 120])  # Days.
USUAL = 3  # The half-life that the faster ones are set against.
WEEKS, MONTHS = 6, 3
# Of a category, and of all together. A category also has its share of all at each half-life.
TRENDS = ("rise_in_hours", "rise_in_days", "rise_in_a_week", "weekly_lift", "monthly_lift", "surge")
SHARES = slice(len(TRENDS), None)
PRIOR = 3.0  # Arrivals that every ratio starts from.


class CrowdHistory:
    """A stream of hourly counts for each of `categories`, and a last one for all that the crowd has."""

    def __init__(self, crowd: Crowd, categories: Sequence[str], window: int) -> None:
        code = pl.col("category").replace_strict(categories, range(len(categories)), default=None)
        each = crowd.counts.with_columns(code.cast(pl.Int64)).drop_nulls()
        together = crowd.counts.group_by("hour").agg(pl.sum("events"))
        together = together.with_columns(category=pl.lit(len(categories), pl.Int64))
        rows = pl.concat([each, together], how="diagonal").sort("category", "hour")
        stream, hour, events = (rows[name].to_numpy() for name in ("category", "hour", "events"))
        names = np.arange(len(categories) + 1)
        starts = np.searchsorted(stream, np.append(names, len(names)))
        self.streams = Streams(np.zeros_like(names), names, starts, hour * HOUR_US)
        self.window = max(window, HOUR_US)
        self.fading = self.streams.fading_sums(events[:, None].repeat(len(HALF_LIVES), 1), HALF_LIVES)
        self.totals = np.append(0, np.cumsum(events))

    def at(self, hours: Array) -> tuple[Array, Array]:
        """At the start of each hour: the signals by hour and category, and those of all together by hour."""
        now = hours * HOUR_US
        months = month_starts(now, -np.arange(MONTHS + 1))
        earlier = np.minimum(months[:, 1:] + (now - months[:, 0])[:, None], months[:, :-1] - HOUR_US)
        fading, trends = _read(
            self.streams.starts, self.streams.time, self.fading, self.totals, now, earlier, self.window
        )
        shares = np.log((fading[..., :-1] + PRIOR / 30) / (fading[..., -1:] + PRIOR))
        return np.concatenate([trends[..., :-1], shares], dtype=np.float32), trends[..., -1]


@njit(cache=True, nogil=True)
def _read(
    starts: Array, times: Array, sums: Array, totals: Array, now: Array, months: Array, window: int
) -> tuple[Array, Array]:
    """The fading counts and the `TRENDS`, each by hour and stream."""
    fading = np.zeros((len(HALF_LIVES), len(now), len(starts) - 1), np.float32)
    trends = np.zeros((len(TRENDS), len(now), len(starts) - 1), np.float32)
    begin = times[starts[-2]]
    for at in range(len(now)):
        if now[at] <= begin:
            continue
        # How much time each fading count has had to fill, so that the log's first days are no surge.
        filled = HALF_LIVES * (1 - np.exp2((begin - now[at]) / DAY_US / HALF_LIVES))
        weeks = now[at] - WEEK_US * np.arange(1, WEEKS + 1)
        for stream in range(len(starts) - 1):
            low = starts[stream]
            high = first_after(times, low, starts[stream + 1], now[at] - 1)
            if high == low:
                continue
            past = times, totals, low, high
            for life in range(len(HALF_LIVES)):
                days = (now[at] - times[high - 1]) / DAY_US
                fading[life, at, stream] = sums[high - 1, life] * 2.0 ** (-days / HALF_LIVES[life])
            pace = fading[USUAL, at, stream] / filled[USUAL]
            for life in range(USUAL):
                trends[life, at, stream] = _ratio(fading[life, at, stream], pace * filled[life])
            trends[USUAL, at, stream] = _lift(past, now[at], weeks, begin, window)
            trends[USUAL + 1, at, stream] = _lift(past, now[at], months[at], begin, window)
            # The last week, against the usual pace or that week a month ago: a monthly peak is no surge.
            if months[at, 0] - WEEK_US >= begin:
                usual = _count(past, months[at, 0] - WEEK_US, months[at, 0])
                usual = max(usual, pace * np.log(2) * WEEK_US / DAY_US)
                trends[USUAL + 2, at, stream] = _ratio(_count(past, now[at] - WEEK_US, now[at]), usual)
    return fading, trends


@njit(cache=True, inline="always")
def _lift(past: tuple[Array, Array, int, int], now: int, earlier: Array, begin: int, window: int) -> float:
    """Arrivals in the windows that opened at the `earlier` times, over those of an even flow."""
    inside = even = 0.0
    end = now
    for start in earlier:
        if start < begin:
            break
        span = min(window, end - start)
        inside += _count(past, start + HOUR_US, start + HOUR_US + span)
        even += _count(past, start + HOUR_US, end + HOUR_US) * span / (end - start)
        end = start
    return _ratio(inside, even)


@njit(cache=True, inline="always")
def _count(past: tuple[Array, Array, int, int], start: int, end: int) -> float:
    times, totals, low, high = past
    first = first_after(times, low, high, start - 1)
    return float(totals[first_after(times, first, high, end - 1)] - totals[first])


@njit(cache=True, inline="always")
def _ratio(found: float, expected: float) -> float:
    """Bounded below, or a silence would weigh more the larger the table is."""
    return float(np.log((found + 0.05 * expected + PRIOR) / (1.05 * expected + PRIOR)))
