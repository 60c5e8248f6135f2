"""The signals in a form that a small network can learn from."""

from typing import NamedTuple

import numpy as np

from foldwise.forecasting.blend.crowd_signals import SHARES
from foldwise.forecasting.blend.signals import (
    AGE,
    AGE_OF_FIRST,
    CALENDAR,
    COUNT,
    COUNT_IN_DAYS,
    COUNT_IN_WEEKS,
    Signals,
)
from foldwise.forecasting.events import Array
from foldwise.forecasting.model import Weights

CONTEXT = 48  # The commonest categories, whose state describes a moment.
FADES = np.array([[300], [10], [1], [0.2]], np.float32)  # Of a category's last arrival, for each window.
AGE_KNOTS = np.array([0, 0.1, 0.3, 0.6, *range(1, 13), 16, 24, 50])  # In windows.
WEEK_KNOTS = np.linspace(0, 7, 29)


class Inputs(NamedTuple):
    of_moment: Array
    of_cell: Array
    moment: Array
    code: Array
    named: Array  # By moment: 0 where the categories' own terms are dropped.
    codes: Array
    cell_at: Array


def scales_of(sample: Signals) -> Weights:
    squashed = {"moment_scale": _squash(sample.of_moment), "cell_scale": _squash(sample.of_cell)}
    return {name: np.stack([values.mean(0), values.std(0) + 0.3]) for name, values in squashed.items()}


def inputs_of(scales: Weights, signals: Signals, known: int, named: Array) -> Inputs:
    of_moment, of_cell = (
        (_squash(values) - scales[name][0]) / scales[name][1]
        for name, values in (("moment_scale", signals.of_moment), ("cell_scale", signals.of_cell))
    )
    code, named = signals.codes[signals.column], named.astype(np.float32)[:, None]
    context = _context(signals, code, min(known, CONTEXT)) * named
    crowd_each = signals.crowd_each[:, signals.hour[signals.moment], signals.column]
    crowd_each[SHARES] = crowd_each[SHARES] / 2 + 1  # The usual ones then lie around zero, like the rest.
    of_moment = np.hstack([of_moment, context, signals.crowd_all.T, *_times(signals)])
    return Inputs(
        of_moment,
        np.hstack([of_cell, crowd_each.T]),
        signals.moment,
        code,
        named,
        signals.codes,
        signals.cell_at,
    )


def _squash(signals: Array) -> Array:
    squashed: Array = np.copysign(np.log1p(8 * np.abs(signals)), signals).T
    return squashed


def _context(signals: Signals, code: Array, width: int) -> Array:
    """For each moment, where its user stands in each of the `width` commonest categories."""
    state = [
        np.ones(len(code), np.float32),
        *np.exp(-(FADES * signals.of_cell[AGE]).clip(max=20)),
        *np.log1p(signals.of_cell[[COUNT_IN_DAYS, COUNT_IN_WEEKS]]),
        np.log(signals.of_cell[COUNT]),
    ]
    states = np.zeros((len(signals), width + 1, len(state)), np.float32)
    states[signals.moment, code.clip(max=width)] = np.stack(state, 1)
    latest = np.arange(width)[:, None] == signals.recent[:, None]
    return np.concatenate([states[:, :width], latest], 2).reshape(len(signals), -1)


def _times(signals: Signals) -> list[Array]:
    """Dates and ages spread over many columns, so that one of them can matter and the next not."""
    day, weekday, month_day, days_left = signals.of_moment[CALENDAR]
    dates = [
        value.astype(int)[:, None] == np.arange(count)
        for value, count in ((day * 8, 8), (weekday, 7), (month_day, 31), (days_left, 7))
    ]
    ages = [_between(signals.of_moment[age], AGE_KNOTS) for age in (AGE, AGE_OF_FIRST)]
    return [*dates, *ages, _between(weekday, WEEK_KNOTS)]


def _between(values: Array, knots: Array) -> Array:
    """A column for each knot; a value is shared between the two around it."""
    places = np.arange(len(knots), dtype=np.float32)
    place = np.interp(values, knots, places).astype(np.float32)
    shares: Array = (1 - np.abs(place[:, None] - places)).clip(0)
    return shares
