"""The blend's training examples: a bounded sample of moments, with their signals and what followed."""

from dataclasses import dataclass, replace

import numpy as np

from foldwise.forecasting.blend.signals import Histories, Signals
from foldwise.forecasting.events import SECOND_US, Array, Events, Moments, draw
from foldwise.forecasting.streams import spread
from foldwise.forecasting.training_plan import JITTER, SAMPLED, TrainingPlan

MOST_ARRIVALS = 150_000
MOST_CELLS = 1_200_000
MOST_ANSWERS = 10_000_000  # Moments times categories.
IDLE_SHARE = 0.3  # Moments off the clock for each arrival, so that forecasts hold at any time.
FEWEST_IDLE = 2_000


@dataclass(frozen=True)
class Examples:
    """Columns are the model's vocabulary."""

    signals: Signals
    truth: Array
    time: Array
    user_key: Array

    def take(self, moments: Array) -> "Examples":
        return Examples(
            self.signals.take(moments), self.truth[moments], self.time[moments], self.user_key[moments]
        )

    @staticmethod
    def join(parts: list["Examples"]) -> "Examples":
        """In order of time, whichever part each came from."""
        joined = Examples(
            Signals.join([part.signals for part in parts]),
            np.concatenate([part.truth for part in parts]),
            np.concatenate([part.time for part in parts]),
            np.concatenate([part.user_key for part in parts]),
        )
        return joined.take(np.lexsort((joined.user_key, joined.time)))


def gather(plan: TrainingPlan, events: Events) -> Examples | None:
    moments = _sample(plan, events)
    if not len(moments):
        return None
    codes = events.codes_in(plan.categories)
    signals = Histories(events, plan.crowd, plan.window, codes).at(moments)
    vocabulary = np.arange(len(plan.categories), dtype=np.int32)
    columns = np.argsort(codes)[: len(vocabulary)]
    return Examples(
        replace(
            signals,
            crowd_each=signals.crowd_each.take(columns, 2),
            column=codes[signals.column],
            codes=vocabulary,
        ),
        events.following(moments, plan.window)[:, columns],
        moments.time,
        events.user_keys[moments.user],
    )


def _sample(plan: TrainingPlan, events: Events) -> Moments:
    """Some arrivals, and moments off a clock that ticks alike for busy and quiet users."""
    seed, keys = plan.settings.seed, events.user_keys
    most = min(MOST_ARRIVALS, MOST_ANSWERS / len(plan.categories))
    share = min(1, most / plan.arrivals, MOST_CELLS / plan.cells)
    arrivals = events.arrivals()
    arrivals = arrivals[draw(keys[arrivals.user], SAMPLED, seed, arrivals.time) < share]

    tick = max(plan.user_seconds, 1) * SECOND_US / max(IDLE_SHARE * share * plan.arrivals, FEWEST_IDLE)
    first = np.flatnonzero(events.position == 0)
    whose, number = spread(((plan.cut.until - events.time[first]) // tick).astype(np.int64) + 1)
    user = events.user[first][whose]
    time = events.time[first][whose] + (tick * (number + draw(keys[user], JITTER, seed, number))).astype(
        np.int64
    )

    user, time = np.concatenate([arrivals.user, user]), np.concatenate([arrivals.time, time])
    order = np.lexsort((time, user))
    order = order[time[order] + plan.window < plan.cut.until]
    return events.moments(user[order], time[order])
