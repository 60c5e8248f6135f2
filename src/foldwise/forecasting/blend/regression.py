"""Logistic regression on the logarithms of paces. It is too plain to overfit, and extrapolates.

There is one for the categories that the user has had, and one for the others. Neither knows which is which.
"""

from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from foldwise.forecasting.blend.crowd_signals import SHARES
from foldwise.forecasting.blend.rhythm import SIGNALS
from foldwise.forecasting.blend.signals import (
    AGE,
    CALENDAR,
    COUNT_IN_DAYS,
    COUNT_IN_WEEKS,
    COUNTS,
    RATES,
    Signals,
)
from foldwise.forecasting.events import Array
from foldwise.forecasting.model import Weights

MOST_ROWS = 200_000
PENALTY = 100.0
PULLS = (3, 20)  # Arrivals.
RHYTHMS = [SIGNALS.index(name) for name in ("gaps_that_fit", "weekly_hits", "weekly_share", "monthly_share")]


def fit(signals: Signals, truth: Array, seed: int) -> Weights:
    weights, random = {}, np.random.default_rng(seed)
    for name, warm in (("cold", False), ("warm", True)):
        rows = np.flatnonzero((signals.cell_at >= 0) == warm)
        rows = rows[random.random(len(rows)) * len(rows) < MOST_ROWS]
        moment, column = np.divmod(rows, truth.shape[1])
        weights[name] = _regress(_inputs(signals, moment, column, warm), truth[moment, column])
    return weights


def logits(weights: Weights, signals: Signals) -> Array:
    result = np.empty(signals.cell_at.shape, np.float32)
    for name, warm in (("cold", False), ("warm", True)):
        moment, column = np.nonzero((signals.cell_at >= 0) == warm)
        slopes = weights[name]  # A file of format 2 has none for the weekday, which comes last.
        result[moment, column] = slopes @ _inputs(signals, moment, column, warm)[: len(slopes)]
    return result


def _inputs(signals: Signals, moment: Array, column: Array, warm: bool) -> Array:
    user, crowd_each = signals.of_moment, signals.crowd_each[:, signals.hour[moment], column]
    of_moment = [
        np.ones_like(user[:1]),
        signals.crowd_all,
        np.log(user[[COUNT_IN_DAYS, COUNT_IN_WEEKS]] + 0.02),
        np.log(user[RHYTHMS].clip(0) + 0.1),
    ]
    inputs = [np.vstack(of_moment).take(moment, 1), crowd_each]
    if warm:
        own = signals.of_cell.take(signals.cell_at[moment, column], 1)
        inputs += [np.log(own[RATES] + 0.02), np.log(own[AGE] + 0.02), np.log(own[RHYTHMS].clip(0) + 0.1)]
        # The category's share of the user's arrivals, drawn towards its share of the crowd's.
        counts, arrivals, shares = (
            own[COUNTS][1:],
            user[COUNTS][1:].take(moment, 1),
            np.exp(crowd_each[SHARES][:-1]),
        )
        inputs += [np.log((counts + pull * shares) / (arrivals + pull)) for pull in PULLS]
    turns = user[CALENDAR][1] / 7 * np.array([[2 * np.pi], [4 * np.pi]], np.float32)  # Of the week.
    return np.vstack([*inputs, np.sin(turns).take(moment, 1), np.cos(turns).take(moment, 1)])


def log_loss(slopes: Array, inputs: Array, came: Array) -> tuple[float, Array]:
    """Summed over the columns of `inputs`, with its gradient."""
    said = slopes @ inputs
    return np.logaddexp(0, np.where(came, -said, said)).sum(), inputs @ (expit(said) - came)


def _regress(inputs: Array, came: Array) -> Array:
    """The first input is the constant, which is hardly held back."""
    inputs, penalty = inputs.astype(np.float64), np.append(0.1, np.full(len(inputs) - 1, PENALTY))

    def loss(slopes: Array) -> tuple[float, Array]:
        value, gradient = log_loss(slopes, inputs, came)
        return value + penalty @ slopes**2 / 2, gradient + penalty * slopes

    def curvature(slopes: Array) -> Any:
        probability = expit(slopes @ inputs)
        return inputs * (probability * (1 - probability)) @ inputs.T + np.diag(penalty)

    best: Array = minimize(loss, np.zeros(len(inputs)), jac=True, hess=curvature, method="trust-exact").x
    return best.astype(np.float32)
