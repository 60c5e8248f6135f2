"""`lstm`: the recurrent network of Zhang et al. (2017), section 4.3.

Users are laid end to end in rows, with the state blanked where one begins, so no step is spent on padding.
Rows are read a chunk at a time: the state carries over, and the gradient stops there.
"""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from foldwise.forecasting.crowd import Crowd
from foldwise.forecasting.events import Array, Events, Moments
from foldwise.forecasting.model import Model, Predictor, Weights
from foldwise.forecasting.neural.inputs import Sample, Steps, encode, gather, join
from foldwise.forecasting.neural.layers import (
    TIME_WIDTH,
    Parameters,
    decode,
    dropout,
    embedding,
    ends,
    in_columns,
    matrix,
    surprise,
)
from foldwise.forecasting.neural.lstm_cell import State, layer
from foldwise.forecasting.neural.training_loop import batch_size, descend, update
from foldwise.forecasting.settings import Settings
from foldwise.forecasting.streams import spread
from foldwise.forecasting.training_plan import TrainingPlan
from foldwise.progress import Report

__all__ = ["fit", "gather", "predictor"]

LAYERS, DROPOUT = (64,), 0.1
CHUNK = 32
READING_ROWS = 64
WIDE_VECTORS = {"xla_cpu_prefer_vector_width": 512}  # An eighth faster where the processor has them.


def initial(settings: Settings, categories: int, random: np.random.Generator) -> Parameters:
    """An event is embedded as wide as the first layer, if that leaves its category room."""
    layers = settings.layers or LAYERS
    widths = [max(layers[0], TIME_WIDTH + 4), *layers]
    parameters = ends(random, categories, widths[0], widths[-1], settings.time_features)
    for number, (below, width) in enumerate(pairwise(widths)):
        parameters[f"input{number}"] = matrix(random, below, 4 * width)
        parameters[f"recurrent{number}"] = matrix(random, width, 4 * width)
        parameters[f"bias{number}"] = np.repeat(np.array([0, 1, 0, 0], np.float32), width)  # Forget little.
    return parameters


def blank(parameters: Parameters, rows: int) -> list[State]:
    depth = sum(name.startswith("recurrent") for name in parameters)
    widths = [len(parameters[f"recurrent{number}"]) for number in range(depth)]
    return [(jnp.zeros((rows, width)), jnp.zeros((rows, width))) for width in widths]


@partial(jax.jit, static_argnames=("memory", "ratio"))
def forward(
    parameters: Parameters,
    chunk: Steps,
    states: list[State],
    memory: bool,
    ratio: float = 0.0,
    key: jax.Array | None = None,
) -> tuple[jax.Array, list[State]]:
    """Without `memory`, c and h are cleared before every step. Dropout acts on each layer's output alone."""
    keep = ((chunk.position > 0) & memory)[..., None].astype(jnp.float32)
    hidden, table = embedding(parameters, chunk)
    # With few categories, it is less work to embed the first layer's weights than every event.
    folded = table.shape[0] < table.shape[1]
    hidden = hidden if folded else hidden @ table
    after = []
    for number, state in enumerate(states):
        from_below = parameters[f"input{number}"]
        from_below = table @ from_below if folded and not number else from_below
        weights = jnp.vstack([from_below, parameters[f"bias{number}"], parameters[f"recurrent{number}"]])
        hidden, state = layer(jnp.concatenate([hidden, jnp.ones_like(keep)], -1), weights, keep, state)
        hidden = dropout(hidden, ratio, None if key is None else jax.random.fold_in(key, number))
        after.append(state)
    return decode(parameters, hidden), after


@partial(jax.jit, static_argnames=("memory", "ratio"), compiler_options=WIDE_VECTORS)
def _learn(
    parameters: Parameters,
    adam: Any,
    states: list[State],
    chunk: Steps,
    memory: bool,
    ratio: float,
    seed: int,
) -> tuple[Parameters, Any, list[State], jax.Array]:
    def loss(parameters: Parameters) -> tuple[jax.Array, list[State]]:
        log_probability, after = forward(parameters, chunk, states, memory, ratio, jax.random.key(seed))
        return surprise(log_probability, chunk.target) / chunk.target.size, after

    (mean, after), gradients = jax.value_and_grad(loss, has_aux=True)(parameters)
    return *update(parameters, adam, gradients), after, mean * chunk.target.size


def _chunks(steps: Steps, places: Array) -> Iterator[Steps]:
    """`places` holds a step, or -1 for none, by row and place in the row. Chunks are by place and row."""
    places = np.pad(places, ((0, 0), (0, -places.shape[1] % CHUNK)), constant_values=-1).T.copy()
    laid = steps.take(places).aiming_at(places >= 0)
    return (laid.take(slice(start, start + CHUNK)) for start in range(0, len(places), CHUNK))


def train_epoch(
    settings: Settings, random: np.random.Generator, parameters: Parameters, adam: Any, steps: Steps
) -> tuple[Parameters, Any, float]:
    firsts = np.flatnonzero(steps.position == 0)
    shuffled = random.permutation(len(firsts))
    user, place = spread(np.diff(firsts, append=len(steps.position))[shuffled])
    order, rows = firsts[shuffled][user] + place, batch_size(len(place)) // CHUNK
    places = np.pad(order, (0, -len(order) % rows), constant_values=-1).reshape(rows, -1)
    ratio = DROPOUT if settings.dropout is None else settings.dropout
    states, losses = blank(parameters, rows), []
    for chunk in _chunks(steps, places):
        seed = int(random.integers(2**31))
        parameters, adam, states, loss = _learn(parameters, adam, states, chunk, settings.memory, ratio, seed)
        losses.append(loss)
    return parameters, adam, float(np.sum(losses))


def log_probabilities(parameters: Parameters, steps: Steps, wanted: Array, memory: bool) -> Array:
    """After each of the `wanted` steps, which ascend. Each user's steps stay in one row."""
    firsts, latest = np.unique((wanted - steps.position[wanted])[::-1], return_index=True)
    lengths = wanted[::-1][latest] + 1 - firsts
    user, place = spread(lengths)
    rows = READING_ROWS if len(user) >= 8 * lengths.max() else 4
    row = ((np.cumsum(lengths) - lengths) * rows // len(user))[user]
    column = np.arange(len(row)) - np.searchsorted(row, row)
    places = np.full((rows, column.max() + 1), -1)
    places[row, column] = firsts[user] + place

    slot = np.full(len(steps.position) + 1, -1)
    slot[wanted] = np.arange(len(wanted))
    found = np.empty((len(wanted), len(parameters["decoder_bias"])), np.float32)
    states = blank(parameters, rows)
    for start, chunk in zip(range(0, places.shape[1], CHUNK), _chunks(steps, places), strict=True):
        log_probability, states = forward(parameters, chunk, states, memory)
        slots = slot[places[:, start : start + CHUNK].T]
        found[slots[slots >= 0]] = np.asarray(log_probability)[: len(slots)][slots >= 0]
    return found


def fit(plan: TrainingPlan, gathered: list[Sample], report: Report) -> Weights:
    settings, random = plan.settings, np.random.default_rng(plan.settings.seed)
    steps, validation = join(gathered)
    return descend(
        initial(settings, len(plan.categories), random),
        steps,
        validation,
        settings.epochs,
        partial(train_epoch, settings, random),
        lambda parameters, wanted: log_probabilities(parameters, steps, wanted, settings.memory),
        report,
    )


def predictor(model: Model, events: Events, crowd: Crowd) -> Predictor:
    codes = events.codes_in(model.categories)
    steps = encode(events, codes, model.window)
    parameters = {name: jnp.asarray(array) for name, array in model.weights.items() if name != "curve"}

    def forecast(moments: Moments) -> Array:
        wanted, which = np.unique(moments.seen - 1, return_inverse=True)
        return in_columns(log_probabilities(parameters, steps, wanted, model.settings.memory)[which], codes)

    return forecast
