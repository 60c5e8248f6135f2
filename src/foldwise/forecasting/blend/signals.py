"""The blend's inputs at some moments, from each user's own events so far and the crowd's earlier ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from foldwise.forecasting.blend.crowd_signals import HALF_LIVES, CrowdHistory
from foldwise.forecasting.blend.rhythm import SIGNALS, past_windows, rhythm
from foldwise.forecasting.calendar import days_into_month, days_into_week, month_starts
from foldwise.forecasting.crowd import Crowd
from foldwise.forecasting.events import DAY_US, HOUR_US, Array, Events, Moments, search
from foldwise.forecasting.streams import Streams, spread

SLOW = slice(2, None)
RECENT_EVENTS = 3
# Rows of `Signals.of_cell`. Those up to the counts mean the same in `of_moment`, which ends in the calendar.
AGE, AGE_OF_FIRST, COUNT = range(3)
COUNT_IN_DAYS, COUNT_IN_WEEKS = len(SIGNALS) + 1, len(SIGNALS) + 3
COUNTS = slice(len(SIGNALS), len(SIGNALS) + len(HALF_LIVES))
RATES = slice(COUNTS.start, None)  # Counts, shares and rates.
CALENDAR = slice(-4, None)


@dataclass(frozen=True)
class Signals:
    """A cell is a moment and a category that its user has had by then. Signals run along the first axis.

    A cell's `column` is its category's place in the forecast, and `codes` gives each column's place in the
    model's vocabulary. `recent` holds the codes of each moment's latest events, and -1 before the first.
    The crowd's signals are `crowd_all`, by moment, and `crowd_each`, by column and the moment's `hour`.
    """

    of_moment: Array
    of_cell: Array
    moment: Array
    column: Array
    codes: Array
    recent: Array
    crowd_all: Array
    crowd_each: Array
    hour: Array

    def __len__(self) -> int:
        return len(self.recent)

    @cached_property
    def starts(self) -> Array:
        return np.searchsorted(self.moment, np.arange(len(self) + 1))

    @cached_property
    def cell_at(self) -> Array:
        """By moment and column; -1 where the user has not had the category."""
        cells = np.full((len(self), len(self.codes)), -1, np.int32)
        cells[self.moment, self.column] = np.arange(len(self.moment))
        return cells

    def cells_of(self, moments: Array) -> tuple[Array, Array]:
        """These moments' cells, each with its moment's place among them."""
        moment, place = spread(self.starts[moments + 1] - self.starts[moments])
        return moment, self.starts[moments][moment] + place

    def take(self, moments: Array) -> "Signals":
        moment, cells = self.cells_of(moments)
        of_moment, of_cell = self.of_moment.take(moments, 1), self.of_cell.take(cells, 1)
        return replace(
            self,
            of_moment=of_moment,
            of_cell=of_cell,
            moment=moment,
            column=self.column[cells],
            recent=self.recent[moments],
            crowd_all=self.crowd_all.take(moments, 1),
            hour=self.hour[moments],
        )

    @staticmethod
    def join(parts: Sequence["Signals"]) -> "Signals":
        offsets = np.cumsum([0, *map(len, parts)])
        hours = np.cumsum([0, *(part.crowd_each.shape[1] for part in parts)])
        return Signals(
            np.hstack([part.of_moment for part in parts]),
            np.hstack([part.of_cell for part in parts]),
            np.concatenate([part.moment + offset for part, offset in zip(parts, offsets, strict=False)]),
            np.concatenate([part.column for part in parts]),
            parts[0].codes,
            np.concatenate([part.recent for part in parts]),
            np.hstack([part.crowd_all for part in parts]),
            np.concatenate([part.crowd_each for part in parts], 1),
            np.concatenate([part.hour + offset for part, offset in zip(parts, hours, strict=False)]),
        )


class Histories:
    """Running sums over some users' events, from which the signals at any moment are read off."""

    def __init__(self, events: Events, crowd: Crowd, window: int, codes: Array) -> None:
        self.events, self.window, self.codes = events, window, codes
        self.crowd = CrowdHistory(crowd, events.categories, window)
        arrivals = events.arrivals()
        self.all = Streams.of(arrivals.user, np.zeros_like(arrivals.user), arrivals.time)
        self.each = Streams.by_category(events).distinct()
        self.all_sums, self.each_sums = self._sums(self.all), self._sums(self.each)

    def _sums(self, streams: Streams) -> Array:
        """Counts at every half-life; then, at the slow ones, how much time and how many of the user's
        arrivals had one of the stream's events within a window."""
        stream, place = spread(np.diff(streams.starts))
        lead = np.where(place > 0, np.diff(streams.time, prepend=0), self.window).clip(max=self.window)
        whose = np.searchsorted(self.all.user, streams.user)[stream]
        before, earliest = (
            search(self.all.starts, self.all.time, whose, time - 1)
            for time in (streams.time, streams.time - lead)
        )
        slow = len(HALF_LIVES[SLOW])
        weights = np.stack([np.ones(len(lead)), lead / self.window, before - earliest], 1, dtype=np.float32)
        return streams.fading_sums(
            weights.repeat([len(HALF_LIVES), slow, slow], axis=1),
            np.concatenate([HALF_LIVES, HALF_LIVES[SLOW], HALF_LIVES[SLOW]]),
        )

    def at(self, moments: Moments) -> Signals:
        now, months = moments.time, past_windows(moments.time, self.window)
        every, whose, user_seen = self.all.begun(moments)
        moment, stream, seen = self.each.begun(moments)
        user_counts, user_cover, user_follow = _faded(self.all_sums, self.all.time, user_seen, now)
        counts, cover, follow = _faded(self.each_sums, self.each.time, seen, now[moment])

        # How many windows the fading sums have had to fill, so that new users do not look quiet.
        known = (now - self.all.time[self.all.starts[whose]] + self.window) / DAY_US
        lives = HALF_LIVES[SLOW, None]
        exposure = (lives / np.log(2) * (1 - np.exp2(-known / lives)) * DAY_US / self.window).astype(
            np.float32
        )
        arrivals = user_counts[:, moment]
        hours, hour = np.unique(now // HOUR_US, return_inverse=True)
        crowd_each, crowd_all = self.crowd.at(hours)
        of_cell = [
            rhythm(self.each.time, self.each.starts[stream], seen, moment, now, months, self.window),
            counts,
            counts / (arrivals + 0.1),
            cover / exposure[:, moment],
            follow / (arrivals[SLOW] + 1),
        ]
        of_moment = [
            rhythm(self.all.time, self.all.starts[whose], user_seen, every, now, months, self.window),
            user_counts,
            user_cover / exposure,
            user_follow / (user_counts[SLOW] + 1),
            np.bincount(moment, minlength=len(now))[None],
            np.bincount(moment, self.each.time[seen - 1] == now[moment], len(now))[None],
            _calendar(now),
        ]
        latest = moments.seen[:, None] - 1 - np.arange(RECENT_EVENTS)
        own = latest >= self.events.starts[moments.user, None]
        return Signals(
            np.concatenate(of_moment, dtype=np.float32),
            np.concatenate(of_cell, dtype=np.float32),
            moment,
            self.each.category[stream],
            self.codes,
            np.where(own, self.codes[self.events.category[latest.clip(0)]], -1),
            crowd_all.take(hour, 1),
            crowd_each,
            hour,
        )


def _faded(sums: Array, times: Array, seen: Array, now: Array) -> tuple[Array, Array, Array]:
    days = ((now - times[seen - 1]) / DAY_US).astype(np.float32)
    # Stopping at 2^-30 keeps denormal numbers, which are slow, out of everything that follows.
    fade = np.exp2(-(days / HALF_LIVES[:, None].astype(np.float32)).clip(max=30))
    counts, cover, follow = np.split(sums[seen - 1].T, [len(fade), len(fade) + len(fade[SLOW])])
    return counts * fade, cover * fade[SLOW], follow * fade[SLOW]


def _calendar(now: Array) -> Array:
    to_month_end = (month_starts(now, np.array([1]))[:, 0] - now) / DAY_US
    return np.stack([now % DAY_US / DAY_US, days_into_week(now), days_into_month(now), to_month_end])
