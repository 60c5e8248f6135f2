"""A small network in NumPy. It sees all of a user's categories at once, so it learns which follows which.

One layer sums up the moment. A category that the user has had is scored by two more over its own signals,
with weights that all categories share; each category adds a term of its own, as it does when it is new to
the user. Training drops those terms at random, so the shared part can stand alone for a new category.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from foldwise.forecasting.blend.net_inputs import Inputs, inputs_of, scales_of
from foldwise.forecasting.blend.signals import Signals
from foldwise.forecasting.events import Array
from foldwise.forecasting.model import Weights

MOMENT_WIDTH, CELL_WIDTH = 192, 48
BATCH = 128
EPOCHS, FEWEST_STEPS, MOST_STEPS = 8, 600, 4000
LEARNING_RATE = 0.004
NAMELESS = 0.3
RANKING = 3.0  # The weight of the ranking loss beside the log loss.


class Pass(NamedTuple):
    summary: Array
    first: Array
    second: Array
    cold: Array  # Logits by moment and code, were the category new to the user.
    warm: Array  # Logits by cell.


@dataclass(frozen=True)
class Net:
    """`decay` is the weight decay for 10,000 moments; more of them need less."""

    decay: float
    named = True

    def fit(self, signals: Signals, truth: Array, seed: int) -> Weights:
        random = np.random.default_rng(seed)
        sample = signals.take(random.integers(len(signals), size=5000))
        scales = scales_of(sample)
        known = truth.shape[1]
        weights = initial(inputs_of(scales, sample, known, np.ones(len(sample))), known, random)
        pace, spread = ({name: np.zeros_like(array) for name, array in weights.items()} for _ in range(2))
        steps = int(np.clip(EPOCHS * len(signals) / BATCH, FEWEST_STEPS, MOST_STEPS))
        decay = self.decay * (10_000 / max(len(signals), 3_000)) ** 0.5
        for step in range(1, steps + 1):
            batch = random.integers(len(signals), size=BATCH)
            inputs = inputs_of(scales, signals.take(batch), known, random.random(BATCH) > NAMELESS)
            rate = LEARNING_RATE * min(step / 30, 1) * (1 - step / (steps + 1))
            for name, gradient in gradients(weights, inputs, truth[batch]).items():  # AdamW.
                pace[name] += 0.1 * (gradient - pace[name])
                spread[name] += 0.01 * (gradient**2 - spread[name])
                shrink = decay * weights[name] if gradient.ndim > 1 else 0
                weights[name] -= rate * (pace[name] / (np.sqrt(spread[name]) + 1e-6) + shrink)
        return weights | scales

    def logits(self, weights: Weights, signals: Signals) -> Array:
        known = len(weights["embedding"]) - 1
        result = forward(weights, inputs_of(weights, signals, known, np.ones(len(signals))))
        logits = result.cold[:, signals.codes]
        logits[signals.moment, signals.column] = result.warm
        return logits


def initial(inputs: Inputs, known: int, random: np.random.Generator) -> Weights:
    """Each category's own terms start at zero. The last, for unknown categories, stay there."""
    layers = {
        "summary": (inputs.of_moment.shape[1], MOMENT_WIDTH),
        "link": (MOMENT_WIDTH, CELL_WIDTH),
        "first": (inputs.of_cell.shape[1], CELL_WIDTH),
        "second": (CELL_WIDTH, CELL_WIDTH),
    }
    zeros = {
        "summary_bias": MOMENT_WIDTH,
        "first_bias": CELL_WIDTH,
        "second_bias": CELL_WIDTH,
        "embedding": (known + 1, CELL_WIDTH),
        "cold": MOMENT_WIDTH,
        "warm": CELL_WIDTH,
        "own": (MOMENT_WIDTH, 2 * (known + 1)),
        "own_bias": 2 * (known + 1),
    }
    weights = {name: random.standard_normal(shape) / np.sqrt(shape[0]) for name, shape in layers.items()}
    weights |= {name: np.zeros(shape) for name, shape in zeros.items()} | {"bias": np.array([-5, -2])}
    return {name: array.astype(np.float32) for name, array in weights.items()}


def forward(weights: Weights, inputs: Inputs) -> Pass:
    of_moment, of_cell, moment, code, named = inputs
    summary = np.maximum(of_moment @ weights["summary"] + weights["summary_bias"], 0)
    first = of_cell @ weights["first"] + (summary @ weights["link"] + weights["first_bias"])[moment]
    first = np.maximum(first + weights["embedding"][code] * named[moment], 0)
    second = np.maximum(first @ weights["second"] + weights["second_bias"], 0)
    own_cold, own_warm = np.hsplit((summary @ weights["own"] + weights["own_bias"]) * named, 2)
    cold = own_cold + (summary @ weights["cold"])[:, None] + weights["bias"][0]
    warm = own_warm[moment, code] + second @ weights["warm"] + weights["bias"][1]
    return Pass(summary, first, second, cold, warm)


def gradients(weights: Weights, inputs: Inputs, truth: Array) -> Weights:
    """Of the loss on the known categories, averaged over the moments."""
    of_moment, of_cell, moment, code, named = inputs
    summary, first, second, logits, warm = forward(weights, inputs)
    logits[moment, code] = warm
    cold_error, warm_error = np.zeros_like(logits), np.zeros_like(logits)
    known = logits[:, :-1]
    cold_error[:, :-1] = (sigmoid(known) - truth + RANKING * _ranking_error(known, truth)) / len(truth)
    warm_error[moment, code] = cell_error = cold_error[moment, code]
    cold_error[moment, code] = 0
    moment_error = cold_error.sum(1)
    by_own = np.hstack([cold_error, warm_error]) * named
    by_second = cell_error[:, None] * weights["warm"] * (second > 0)
    by_first = by_second @ weights["second"].T * (first > 0)
    by_link = np.add.reduceat(by_first, np.searchsorted(moment, np.arange(len(truth))))
    by_summary = (
        by_own @ weights["own"].T + moment_error[:, None] * weights["cold"] + by_link @ weights["link"].T
    )
    by_summary *= summary > 0
    return {
        "summary": of_moment.T @ by_summary,
        "summary_bias": by_summary.sum(0),
        "link": summary.T @ by_link,
        "first": of_cell.T @ by_first,
        "first_bias": by_first.sum(0),
        "embedding": ((code[:, None] == np.arange(logits.shape[1])) * named[moment]).T @ by_first,
        "second": first.T @ by_second,
        "second_bias": by_second.sum(0),
        "cold": moment_error @ summary,
        "warm": cell_error @ second,
        "own": summary.T @ by_own,
        "own_bias": by_own.sum(0),
        "bias": np.array([moment_error.sum(), cell_error.sum()]),
    }


def _ranking_error(logits: Array, truth: Array) -> Array:
    """The gradient of a softmax loss that sets the best category that came against all that did not.

    Of two categories that come together it lifts only one, so near ties go to a different outcome.
    """
    best = np.where(truth, logits, -np.inf).argmax(1)[:, None] == np.arange(truth.shape[1])
    rivals = np.exp(logits.clip(-30, 30)) * (best | ~truth)
    error: Array = (rivals / rivals.sum(1, keepdims=True) - best) * truth.any(1, keepdims=True)
    return error


def sigmoid(logits: Array) -> Array:
    probability: Array = 1 / (1 + np.exp(-logits.clip(-30, 30)))
    return probability
