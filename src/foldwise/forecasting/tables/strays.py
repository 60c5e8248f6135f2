"""Rows dated far from all the others, as by an unset clock or a slip of the pen.

One of them would stretch the span that a backtest halves, or be the moment that everyone is forecast from.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from foldwise.forecasting.events import DAY_US, Array

FEW_EVENTS, FEW_DAYS, LONE_DAY = 0.05, 0.1, 1 / 3  # The most that either end may hold, as shares.
LEAST_GAP = 30  # Days.
LEAST_EARLY_GAP = 180  # People keep a few messages that are months older than the rest.
TIMES_WIDEST = 5  # Against the widest gap among the other days.
FEWEST_DAYS, LEAST_GAP_IF_FEW = 10, 5 * 365  # A handful of days shows no usual gap.


@dataclass(frozen=True)
class Strays:
    """Those at one end of a table. `row` and `time` are of the farthest."""

    events: int
    table: str
    row: int
    time: int
    earliest: int


@dataclass(frozen=True)
class Dates:
    """The span of the ordinary rows, and the strays before and after it."""

    start: int
    end: int
    strays: tuple[Strays, ...] = ()

    @classmethod
    def of(cls, tallies: pl.DataFrame) -> Self:
        """From what `by_day` gave for each batch."""
        days = tallies.sort("start", "table", "row").group_by("day", maintain_order=True)
        rows = days.agg(pl.sum("events"), pl.first("start", "table", "row"), pl.max("end"))
        first, last = ordinary_days(rows["day"].to_numpy(), rows["events"].to_numpy())
        strays = []
        for some in (rows[:first], rows[last + 1 :].reverse()):
            if len(some):
                ends = pl.sum("events"), pl.first("table", "row", "start"), pl.min("start").alias("earliest")
                strays.append(Strays(*some.select(ends).row(0)))
        return cls(rows["start"][first], rows["end"][last], tuple(strays))


def by_day(table: str, rows: pl.DataFrame) -> pl.DataFrame:
    time = pl.col("time").dt.epoch("us")
    return rows.group_by(day=time // DAY_US).agg(
        events=pl.len().cast(pl.Int64),
        start=time.min(),
        end=time.max(),
        table=pl.lit(table),
        row=pl.col("row").get(time.arg_min()).cast(pl.Int64),
    )


def ordinary_days(days: Array, events: Array) -> tuple[int, int]:
    """The places of the first and the last day that no long silence parts from the middle of the table.

    >>> ordinary_days(np.array([0, *range(19_000, 19_030), 30_000]), np.ones(32))
    (1, 30)
    """
    low, high = _few(events), len(days) - 1 - _few(events[::-1])
    if low > high:
        return 0, len(days) - 1
    gaps = np.diff(days)
    least = LEAST_GAP if len(days) >= FEWEST_DAYS else LEAST_GAP_IF_FEW
    longest = max(least, TIMES_WIDEST * gaps[low:high].max(initial=0))
    # An early row does harm only by lengthening the span.
    before = np.flatnonzero(gaps[:low] > max(longest, LEAST_EARLY_GAP, (days[high] - days[low]) / 10))
    after = np.flatnonzero(gaps[high:] > longest)
    return int(before.max(initial=-1)) + 1, high + int(after.min(initial=len(days) - 1 - high))


def _few(events: Array) -> int:
    """How many of the first days could be strays."""
    shares = events.cumsum() / events.sum()
    return max(int((shares <= FEW_EVENTS).sum()), int(FEW_DAYS * len(events)), int(shares[0] <= LONE_DAY))
