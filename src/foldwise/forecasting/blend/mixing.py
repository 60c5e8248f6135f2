"""`blend`: for each category, the probability that at least one arrives in the window.

Three learners see the same signals. Each is first trained without the latest quarter of the examples and
tried on it; their logits are then mixed in the shares that did best there. Where topics drift, that trial
favours the regression, which does not know which category is which.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from foldwise.errors import FoldwiseError
from foldwise.forecasting.blend import category_trees, format_2, net, regression
from foldwise.forecasting.blend.examples import Examples, gather
from foldwise.forecasting.blend.signals import Histories
from foldwise.forecasting.crowd import Crowd
from foldwise.forecasting.events import Array, Events, Moments
from foldwise.forecasting.model import Model, Predictor, Weights, under, within
from foldwise.forecasting.training_plan import TrainingPlan
from foldwise.forecasting.workers import cores
from foldwise.progress import Report

__all__ = ["fit", "gather", "predictor"]

LEARNERS = {"regression": regression, "trees": category_trees, "net": net}
LOGITS = {name: learner.logits for name, learner in LEARNERS.items()}
TRIAL = 0.25
HALF_TRUSTED = 20  # Training events of one category.
MOST_TRIAL_MOMENTS = 40_000  # To train on.
MOST_TRIAL_ROWS = 400_000  # To try on.
# The pull towards even shares, as nats and as a part of the loss: a narrow win in one trial may not last.
EVEN_NATS, EVEN_PART = 5.0, 0.003


def fit(plan: TrainingPlan, gathered: list[Examples | None], report: Report) -> Weights:
    if not any(gathered):
        raise FoldwiseError("The training events span less than one window. Give a shorter --window.")
    examples = Examples.join([part for part in gathered if part])
    gathered.clear()
    seed = plan.settings.seed

    def train(stage: str, on: Examples) -> list[Weights]:
        report(stage, 0, len(LEARNERS))
        with ThreadPoolExecutor(cores()) as pool:
            trained = []
            for weights in pool.map(
                lambda learner: learner.fit(on.signals, on.truth, seed), LEARNERS.values()
            ):
                trained.append(weights)
                report(stage, len(trained), len(LEARNERS))
            return trained

    shares = _shares(examples, plan.window, lambda on: train("Trying learners", on))
    weights = {"shares": _by_category(shares, plan.counts)}
    for name, trained in zip(LEARNERS, train("Training", examples), strict=True):
        weights |= within(name, trained)
    return weights


def _shares(examples: Examples, window: int, train: Callable[[Examples], list[Weights]]) -> Array:
    """A row for categories that are new to the user, and one for the others."""
    first = int(len(examples.time) * (1 - TRIAL))
    earlier = np.flatnonzero(examples.time + window < examples.time[first])
    if not len(earlier):
        return np.full((2, len(LEARNERS)), 1 / len(LEARNERS))
    trained = train(examples.take(earlier[:: len(earlier) // MOST_TRIAL_MOMENTS + 1]))
    stride = int(examples.truth.size * TRIAL // MOST_TRIAL_ROWS) + 1
    trial = examples.take(np.arange(first, len(examples.time), stride))
    logits = np.stack(
        [
            learner.logits(weights, trial.signals)
            for learner, weights in zip(LEARNERS.values(), trained, strict=True)
        ],
        axis=-1,
    )
    warm = trial.signals.cell_at >= 0
    return np.stack([best_shares(logits[rows], trial.truth[rows]) for rows in (~warm, warm)])


def best_shares(logits: Array, truth: Array) -> Array:
    """The shares above zero whose mix of the columns has the least log loss. Their sum calibrates it."""
    inputs, count = logits.T.astype(np.float64), logits.shape[1]
    even = np.full(count, 1 / count)
    pull = EVEN_NATS + EVEN_PART * regression.log_loss(even, inputs, truth)[0]

    def loss(shares: Array) -> tuple[float, Array]:
        value, gradient = regression.log_loss(shares, inputs, truth)
        return value + pull * (count * shares - np.log(shares)).sum(), gradient + pull * (count - 1 / shares)

    best: Array = minimize(loss, even, jac=True, bounds=[(1e-4, None)] * count).x
    return best


def _by_category(shares: Array, counts: tuple[int, ...]) -> Array:
    """Shares by learner, by whether the user has had the category, and by its code.

    Learners that know a category by name are sure of themselves even if they saw it once. For users who have
    it, they get their full share only as its training events add up.
    """
    events = np.array([*counts, 1e-9])  # The last is for unknown categories, whose shares may not all be 0.
    each = np.repeat(shares.T[:, :, None], len(events), axis=2)
    each[[name != "regression" for name in LEARNERS], 1] *= events / (events + HALF_TRUSTED)
    whole: Array = each / each.sum(0) * shares.sum(1)[:, None]
    return whole


def predictor(model: Model, events: Events, crowd: Crowd) -> Predictor:
    codes = events.codes_in(model.categories)
    histories = Histories(events, crowd, model.window, codes)
    learners = format_2.LOGITS if format_2.wrote(model.weights) else LOGITS

    def forecast(moments: Moments) -> Array:
        signals = histories.at(moments)
        warm = signals.cell_at >= 0
        mixed = np.zeros(warm.shape)
        for (name, logits), (if_new, if_had) in zip(learners.items(), model.weights["shares"], strict=True):
            share = np.where(warm, if_had[codes], if_new[codes])
            mixed += logits(under(name, model.weights), signals) * share
        probability: Array = expit(mixed.clip(-30, 30))
        return probability

    return forecast
