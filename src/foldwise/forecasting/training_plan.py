"""Which events train a model, and the totals from which every worker draws its share of a sample."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import polars as pl

from foldwise.errors import FoldwiseError
from foldwise.forecasting.crowd import Crowd
from foldwise.forecasting.events import SECOND_US, Array, Events, draw, microseconds
from foldwise.forecasting.log import EventLog, Part
from foldwise.forecasting.settings import Settings
from foldwise.forecasting.tables.times import as_text

# Salts keep the draws for different purposes independent.
HELD_OUT, SAMPLED, JITTER = range(3)


@dataclass(frozen=True)
class Cut:
    """Training sees the events before `until`; with `hold_out`, a seed, those of half the users only."""

    until: int
    hold_out: int | None = None

    def is_held_out(self, events: Events) -> Array:
        if self.hold_out is None:
            return np.zeros(len(events.users), bool)
        return draw(events.user_keys, HELD_OUT, self.hold_out) < 0.5

    def training(self, events: Events) -> Events:
        return events.where((events.time < self.until) & ~self.is_held_out(events)[events.user])


@dataclass(frozen=True)
class TrainingPlan:
    """Counts cover the training events alone, so nothing later can change what is drawn."""

    settings: Settings
    cut: Cut
    categories: tuple[str, ...]
    counts: tuple[int, ...]
    crowd: Crowd
    arrivals: int
    cells: int  # Over all arrivals, the categories that their user has.
    user_seconds: int  # Over all users, the time from their first event to the cut.

    @classmethod
    def of(cls, log: EventLog, settings: Settings, cut: Cut) -> Self:
        crowds, totals = zip(*log.workers.map("Counting", partial(_census, cut), log.parts), strict=True)
        crowd = Crowd.join(crowds)
        counts = dict(crowd.counts.group_by("category").agg(pl.sum("events")).iter_rows())
        if not counts:
            raise FoldwiseError(f"No training user has an event before {as_text(cut.until)}.")
        names = tuple(sorted(counts, key=lambda name: (-counts[name], name)))
        return cls(
            settings, cut, names, tuple(counts[name] for name in names), crowd, *np.sum(totals, 0).tolist()
        )

    @property
    def window(self) -> int:
        return microseconds(self.settings.window)


def _census(cut: Cut, part: Part) -> tuple[Crowd, Array]:
    events = cut.training(part.load())
    width = len(events.categories)
    arrivals = events.arrivals()
    streams = np.unique(events.user.astype(np.int64) * width + events.category)
    cells = np.bincount(streams // width, minlength=len(events.users))[arrivals.user].sum()
    seconds = ((cut.until - events.time[events.position == 0]) // SECOND_US).sum()
    return Crowd.of(events), np.array([len(arrivals), cells, seconds])
