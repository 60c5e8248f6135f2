"""Events as the networks read them (Zhang et al. 2017, section 4.2), and the targets of equation 4.4."""

from typing import NamedTuple

import numpy as np

from foldwise.forecasting.calendar import days_into_month, days_into_week
from foldwise.forecasting.events import WEEK_US, Array, Events, draw
from foldwise.forecasting.training_plan import SAMPLED, TrainingPlan

MOST_EVENTS = 1_500_000
NO_TARGET = -1
VALIDATION = 0.1


class Steps(NamedTuple):
    """A step for each event, user by user. `target` is the next category, if it came inside the window."""

    category: Array
    weekday: Array
    period: Array
    gap: Array
    position: Array
    target: Array

    def take(self, which: Array | slice) -> "Steps":
        return Steps(*(column[which] for column in self))

    def aiming_at(self, wanted: Array) -> "Steps":
        return self._replace(target=np.where(wanted, self.target, NO_TARGET))


def encode(events: Events, codes: Array, window: int) -> Steps:
    category = codes[events.category]
    gap = np.where(events.position > 0, np.diff(events.time, prepend=0), WEEK_US)
    counted = np.roll((events.position > 0) & (gap <= window), -1)
    return Steps(
        category=category,
        weekday=days_into_week(events.time).astype(np.int32),
        period=(days_into_month(events.time) // 10).clip(max=2).astype(np.int32),
        gap=(gap.clip(max=WEEK_US) / WEEK_US).astype(np.float32),
        position=events.position.astype(np.int32),
        target=np.where(counted, np.roll(category, -1), NO_TARGET),
    )


class Sample(NamedTuple):
    steps: Steps
    time: Array
    user_key: Array


def gather(plan: TrainingPlan, events: Events) -> Sample:
    """Whole users, as many as come to about `MOST_EVENTS` over all parts."""
    sampled = draw(events.user_keys, SAMPLED, plan.settings.seed) < MOST_EVENTS / sum(plan.counts)
    events = events.where(sampled[events.user])
    steps = encode(events, events.codes_in(plan.categories), plan.window)
    return Sample(steps, events.time, events.user_keys[events.user])


def join(gathered: list[Sample]) -> tuple[Steps, Array]:
    """All steps, in an order that the parts do not decide, and which of them are kept for validation."""
    order = np.argsort(np.concatenate([part.user_key for part in gathered]), kind="stable")
    steps = Steps(*map(np.concatenate, zip(*(part.steps for part in gathered), strict=True))).take(order)
    time = np.concatenate([part.time for part in gathered])[order]
    times = time[steps.target != NO_TARGET]
    return steps, time > (np.quantile(times, 1 - VALIDATION, method="higher") if len(times) else 0)
