"""`mlp`: the multilayer perceptron of Zhang et al. (2017), section 4.2, over the last k events."""

from functools import partial
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from foldwise.forecasting.crowd import Crowd
from foldwise.forecasting.events import Array, Events, Moments
from foldwise.forecasting.model import Model, Predictor, Weights
from foldwise.forecasting.neural.inputs import NO_TARGET, Sample, Steps, encode, gather, join
from foldwise.forecasting.neural.layers import (
    Parameters,
    decode,
    dropout,
    embedding,
    ends,
    in_columns,
    matrix,
    surprise,
)
from foldwise.forecasting.neural.training_loop import LARGEST_BATCH, batch_size, descend, update
from foldwise.forecasting.settings import Settings
from foldwise.forecasting.training_plan import TrainingPlan
from foldwise.progress import Report

__all__ = ["fit", "gather", "predictor"]

K, LAYERS = 10, (32, 256)  # Their best.
EVENT_WIDTH = 27


def initial(settings: Settings, categories: int, random: np.random.Generator) -> Parameters:
    widths = [(settings.k or K) * EVENT_WIDTH, *(settings.layers or LAYERS)]
    parameters = ends(random, categories, EVENT_WIDTH, widths[-1], settings.time_features)
    for layer, (below, width) in enumerate(pairwise(widths)):
        parameters |= {
            f"weight{layer}": matrix(random, below, width),
            f"bias{layer}": np.zeros(width, np.float32),
        }
    return parameters


def last_events(parameters: Parameters, steps: Steps, last: Array) -> Steps:
    """The k steps that end at each of `last`, latest first; those before the user's first have no codes."""
    back = np.arange(len(parameters["weight0"]) // EVENT_WIDTH)
    earlier = steps.take((last[:, None] - back).clip(0))
    there = steps.position[last, None] >= back
    return Steps(*(np.where(there, column, -1) for column in earlier))._replace(gap=earlier.gap * there)


@partial(jax.jit, static_argnames="ratio")
def forward(
    parameters: Parameters, inputs: Steps, ratio: float = 0.0, key: jax.Array | None = None
) -> jax.Array:
    codes, table = embedding(parameters, inputs)
    hidden = (codes @ table).reshape(len(codes), -1)
    for layer in range(sum(name.startswith("weight") for name in parameters)):
        hidden = jax.nn.relu(
            hidden @ parameters[f"weight{layer}"] + parameters[f"bias{layer}"]
        )  # Equation 4.1.
        hidden = dropout(hidden, ratio, None if key is None else jax.random.fold_in(key, layer))
    return decode(parameters, hidden)


@partial(jax.jit, static_argnames="ratio")
def _learn(
    parameters: Parameters, state: Any, inputs: Steps, ratio: float, seed: int
) -> tuple[Parameters, Any, jax.Array]:
    def loss(parameters: Parameters) -> jax.Array:
        return surprise(forward(parameters, inputs, ratio, jax.random.key(seed)), inputs.target[:, 0])

    total, gradients = jax.value_and_grad(loss)(parameters)
    return *update(
        parameters, state, jax.tree.map(lambda slope: slope / len(inputs.target), gradients)
    ), total


def log_probabilities(parameters: Parameters, steps: Steps, last: Array) -> Array:
    padded = np.resize(last, (-(-len(last) // LARGEST_BATCH), LARGEST_BATCH))  # One shape, one compilation.
    batches = [forward(parameters, last_events(parameters, steps, batch)) for batch in padded]
    return np.concatenate(batches)[: len(last)]


def fit(plan: TrainingPlan, gathered: list[Sample], report: Report) -> Weights:
    settings, random = plan.settings, np.random.default_rng(plan.settings.seed)
    steps, validation = join(gathered)

    def run_epoch(parameters: Parameters, state: Any, training: Steps) -> tuple[Parameters, Any, float]:
        aimed = random.permutation(np.flatnonzero(training.target != NO_TARGET))
        size = batch_size(len(aimed))
        batches = np.resize(aimed, (-(-len(aimed) // size), size))
        losses = []
        for batch in batches:
            inputs = last_events(parameters, training, batch)
            parameters, state, loss = _learn(
                parameters, state, inputs, settings.dropout or 0.0, int(random.integers(2**31))
            )
            losses.append(loss)
        return parameters, state, float(np.sum(losses)) * len(aimed) / batches.size

    return descend(
        initial(settings, len(plan.categories), random),
        steps,
        validation,
        settings.epochs,
        run_epoch,
        lambda parameters, last: log_probabilities(parameters, steps, last),
        report,
    )


def predictor(model: Model, events: Events, crowd: Crowd) -> Predictor:
    codes = events.codes_in(model.categories)
    steps = encode(events, codes, model.window)
    parameters = {name: jnp.asarray(array) for name, array in model.weights.items() if name != "curve"}

    def forecast(moments: Moments) -> Array:
        return in_columns(log_probabilities(parameters, steps, moments.seen - 1), codes)

    return forecast
