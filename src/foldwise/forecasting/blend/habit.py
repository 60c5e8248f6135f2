"""Logistic regression on the logarithms of paces. It is too plain to overfit, and extrapolates."""

import numpy as np

from foldwise.forecasting.blend.crowd_signals import SHARES
from foldwise.forecasting.blend.net import sigmoid
from foldwise.forecasting.blend.rhythm import SIGNALS
from foldwise.forecasting.blend.signals import AGE, COUNT_IN_DAYS, COUNT_IN_WEEKS, COUNTS, RATES, Signals
from foldwise.forecasting.events import Array
from foldwise.forecasting.model import Weights

MOST_ROWS = 200_000
PENALTY = 100.0
PULLS = (3, 20)  # Arrivals.
RHYTHMS = [SIGNALS.index(name) for name in ("gaps_that_fit", "weekly_hits", "weekly_share", "monthly_share")]


class Habit:
    """One regression for the categories that the user has had, and one for the others."""

    named = False

    def fit(self, signals: Signals, truth: Array, seed: int) -> Weights:
        weights, random = {}, np.random.default_rng(seed)
        for name, warm in (("cold", False), ("warm", True)):
            rows = np.flatnonzero((signals.cell_at >= 0) == warm)
            rows = rows[random.random(len(rows)) * len(rows) < MOST_ROWS]
            moment, column = np.divmod(rows, truth.shape[1])
            weights[name] = _regress(_inputs(signals, moment, column, warm), truth[moment, column])
        return weights

    def logits(self, weights: Weights, signals: Signals) -> Array:
        logits = np.empty(signals.cell_at.shape, np.float32)
        for name, warm in (("cold", False), ("warm", True)):
            moment, column = np.nonzero((signals.cell_at >= 0) == warm)
            logits[moment, column] = weights[name] @ _inputs(signals, moment, column, warm)
        return logits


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
    return np.vstack(inputs)


def _regress(inputs: Array, came: Array) -> Array:
    """By Newton's method. The first input is the constant, which is hardly held back."""
    inputs, slopes = inputs.astype(np.float64), np.zeros(len(inputs))
    penalty = np.append(0.1, np.full(len(inputs) - 1, PENALTY))
    for _ in range(10):
        probability = sigmoid(slopes @ inputs)
        curvature = inputs * (probability * (1 - probability)) @ inputs.T + np.diag(penalty)
        slopes -= np.linalg.solve(curvature, inputs @ (probability - came) + penalty * slopes)
    return slopes.astype(np.float32)
