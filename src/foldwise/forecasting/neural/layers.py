"""What both networks are made of: the embedded inputs, dropout, and the softmax with its loss."""

from typing import Any, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np

from foldwise.forecasting.events import Array
from foldwise.forecasting.neural.inputs import Steps

Parameters: TypeAlias = dict[str, Any]

WEEKDAY_WIDTH, PERIOD_WIDTH = 7, 3
TIME_WIDTH = WEEKDAY_WIDTH + PERIOD_WIDTH + 1


def matrix(random: np.random.Generator, rows: int, columns: int) -> Array:
    """Glorot's uniform start."""
    limit = np.sqrt(6 / (rows + columns))
    return random.uniform(-limit, limit, (rows, columns)).astype(np.float32)


def ends(
    random: np.random.Generator, categories: int, width: int, top: int, time_features: bool
) -> Parameters:
    """The embeddings, `width` wide in all with the gap, and the decoder over a top layer of `top`."""
    tables = {"category": random.normal(0, 1, (categories, width - TIME_WIDTH * time_features))}
    if time_features:  # These start small, or a short log's dates are learned by heart.
        tables["weekday"] = random.normal(0, 0.1, (7, WEEKDAY_WIDTH))
        tables["period"] = random.normal(0, 0.1, (3, PERIOD_WIDTH))
    embeddings = {name: table.astype(np.float32) for name, table in tables.items()}
    return embeddings | {
        "decoder": matrix(random, top, categories),
        "decoder_bias": np.zeros(categories, np.float32),
    }


def embedding(parameters: Parameters, steps: Steps) -> tuple[jax.Array, jax.Array]:
    """The steps' one-hot codes with the gap, and the matrix that embeds them: their product is h0.

    A category that training never saw has a code of all zeros.
    """
    names = [name for name in ("category", "weekday", "period") if name in parameters]
    codes = [jax.nn.one_hot(getattr(steps, name), len(parameters[name])) for name in names]
    tables = [parameters[name] for name in names]
    if "weekday" in parameters:
        codes.append(jnp.expand_dims(steps.gap, -1))
        tables.append(jnp.ones((1, 1)))
    return jnp.concatenate(codes, -1), jax.scipy.linalg.block_diag(*tables)


def dropout(values: jax.Array, ratio: float, key: jax.Array | None) -> jax.Array:
    """Only in training, which is when there is a key."""
    if key is None or not ratio:
        return values
    # Every element gets its own hash of one random word: on a CPU, JAX's generator costs as much as a layer.
    bits = jnp.arange(values.size, dtype=jnp.uint32).reshape(values.shape) + jax.random.bits(
        key, dtype=jnp.uint32
    )
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):  # MurmurHash3's finaliser.
        bits = (bits ^ (bits >> shift)) * jnp.uint32(factor)
    return jnp.where(bits >= jnp.uint32(ratio * (2**32 - 1)), values / (1 - ratio), 0)


def decode(parameters: Parameters, top: jax.Array) -> jax.Array:
    """Log probabilities, by equations 4.2 and 4.3."""
    return jax.nn.log_softmax(top @ parameters["decoder"] + parameters["decoder_bias"])


def surprise(log_probability: jax.Array, target: Any) -> jax.Array:
    """The numerator of equation 4.4, negated: a step with no target adds nothing."""
    return -(log_probability * jax.nn.one_hot(target, log_probability.shape[-1])).sum()


def in_columns(log_probability: Array, codes: Array) -> Array:
    """Probabilities for a table's categories. A softmax has none to give to one that it never saw."""
    return np.pad(np.exp(log_probability), ((0, 0), (0, 1)))[:, codes]
