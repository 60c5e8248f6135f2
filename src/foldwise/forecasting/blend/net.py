"""A small network. It sees all of a user's categories at once, so it learns which follows which.

One layer sums up the moment. A category that the user has had is scored by two more over its own signals,
with weights that all categories share; each category adds a term of its own, as it does when it is new to
the user. Training drops those terms at random, so the shared part can stand alone for a new category.

It is differentiated by autograd, which is plain NumPy; JAX would double the size of the install.
"""

from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd import grad
from autograd.misc.optimizers import adam

from foldwise.forecasting.blend.net_inputs import Inputs, inputs_of, scales_of
from foldwise.forecasting.blend.signals import Signals
from foldwise.forecasting.events import Array
from foldwise.forecasting.model import Weights

MOMENT_WIDTH, CELL_WIDTH = 192, 48
BATCH = 128
EPOCHS, FEWEST_STEPS, MOST_STEPS = 8, 600, 4000
LEARNING_RATE = 0.004
STAGES = 12  # After each, the learning rate falls and the weights decay.
DECAY = 1.0  # For 10,000 moments; more of them need less.
NAMELESS = 0.3
RANKING = 3.0  # The weight of the ranking loss beside the log loss.


def fit(signals: Signals, truth: Array, seed: int) -> Weights:
    random = np.random.default_rng(seed)
    sample = signals.take(random.integers(len(signals), size=5000))
    scales, known = scales_of(sample), truth.shape[1]

    def gradients(weights: Weights, step: int) -> Weights:
        batch = random.integers(len(signals), size=BATCH)
        inputs = inputs_of(scales, signals.take(batch), known, random.random(BATCH) > NAMELESS)
        slopes: Weights = grad(_loss)(_single(weights), inputs, truth[batch])
        return slopes

    weights = _initial(inputs_of(scales, sample, known, np.ones(len(sample))), known, random)
    steps = int(np.ceil(np.clip(EPOCHS * len(signals) / BATCH, FEWEST_STEPS, MOST_STEPS) / STAGES))
    decay = DECAY * (10_000 / max(len(signals), 3_000)) ** 0.5
    for rate in LEARNING_RATE * (1 - (np.arange(STAGES) + 0.5) / STAGES):
        kept = np.exp(-decay * rate * steps)
        weights = {name: array * kept if array.ndim > 1 else array for name, array in weights.items()}
        weights = adam(gradients, weights, num_iters=steps, step_size=rate, b2=0.99, eps=1e-6)
    return _single(weights) | scales


def logits(weights: Weights, signals: Signals) -> Array:
    known = len(weights["embedding"]) - 1
    result: Array = _forward(weights, inputs_of(weights, signals, known, np.ones(len(signals))))
    return result


def _single(weights: Weights) -> Weights:
    return {name: array.astype(np.float32) for name, array in weights.items()}


def _initial(inputs: Inputs, known: int, random: np.random.Generator) -> Weights:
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
    return weights | {name: np.zeros(shape) for name, shape in zeros.items()} | {"bias": np.array([-5.0, -2])}


def _forward(weights: Weights, inputs: Inputs) -> Any:
    """Logits by moment and column: `warm` where the user has had the category, and else `cold`."""
    of_moment, of_cell, moment, code, named, codes, cell_at = inputs
    summary = _relu(of_moment @ weights["summary"] + weights["summary_bias"])
    first = of_cell @ weights["first"] + (summary @ weights["link"] + weights["first_bias"])[moment]
    first = _relu(first + weights["embedding"][code] * named[moment])
    second = _relu(first @ weights["second"] + weights["second_bias"])
    own = (summary @ weights["own"] + weights["own_bias"]) * named
    cold = own[:, codes] + (summary @ weights["cold"])[:, None] + weights["bias"][0]
    warm = own[moment, code + len(weights["embedding"])] + second @ weights["warm"] + weights["bias"][1]
    return anp.where(cell_at >= 0, warm[cell_at], cold)


def _relu(values: Any) -> Any:
    return values * (values > 0)  # Its gradient is far cheaper than that of `maximum`.


def _loss(weights: Weights, inputs: Inputs, truth: Array) -> Any:
    """The log loss, and a softmax loss that sets the best category that came against all that did not.

    Of two categories that come together the second lifts only one, so near ties go to a different outcome.
    """
    said, zero = _forward(weights, inputs), np.float32(0)
    best = anp.max(anp.where(truth, said, np.float32(-50)), axis=1, keepdims=True)
    rivals = anp.sum(anp.exp(anp.clip(said - best, -30, 30)) * ~truth, axis=1)
    ranking = anp.sum(anp.log1p(rivals) * truth.any(1))
    return (anp.sum(anp.logaddexp(zero, said) - said * truth) + RANKING * ranking) / len(truth)
