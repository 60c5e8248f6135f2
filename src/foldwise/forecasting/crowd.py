"""All users' arrivals together, counted by the hour: the one thing that parts know of each other."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import polars as pl

from foldwise.forecasting.events import HOUR_US, Events


@dataclass(frozen=True)
class Crowd:
    """`counts` has the `events` of each `category` and `hour` since the epoch that had any, in that order."""

    counts: pl.DataFrame

    @classmethod
    def counting(cls, rows: pl.LazyFrame) -> Self:
        """From rows with a `category` and a `time`."""
        hour = pl.col("time").cast(pl.Int64) // HOUR_US
        return cls._summing(rows.select("category", hour=hour, events=pl.lit(1, pl.Int64)))

    @classmethod
    def of(cls, events: Events) -> Self:
        names = pl.Series(events.categories, dtype=pl.String).gather(events.category)
        return cls.counting(pl.LazyFrame({"category": names, "time": events.time}))

    @classmethod
    def join(cls, crowds: Iterable[Self]) -> Self:
        """Holds only the sum so far and one more at a time."""
        rest = iter(crowds)
        whole = next(rest)
        for crowd in rest:
            whole = cls._summing(pl.concat([whole.counts, crowd.counts]).lazy())
        return whole

    @classmethod
    def _summing(cls, counts: pl.LazyFrame) -> Self:
        return cls(
            counts.group_by("category", "hour").agg(pl.sum("events")).sort("category", "hour").collect()
        )
