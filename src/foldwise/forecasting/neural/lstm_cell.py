"""One LSTM layer over a chunk of steps: equations 4.6 to 4.11 of Zhang et al. (2017), and their gradient.

The gradient is written out because the automatic one updates the weights' gradient at every step. Here the
loop only carries errors back, and the weights' gradients are one large product afterwards.
"""

from typing import Any, TypeAlias

import jax
import jax.numpy as jnp

State: TypeAlias = tuple[jax.Array, jax.Array]  # c and h.


def _gates(sums: jax.Array) -> list[jax.Array]:
    """i, f, o and g from their weighted sums. A sigmoid is a shifted tanh, which is cheaper."""
    i, f, o, g = jnp.split(sums, 4, axis=-1)
    return [0.5 + 0.5 * jnp.tanh(0.5 * gate) for gate in (i, f, o)] + [jnp.tanh(g)]


def _forward(
    inputs: jax.Array, weights: jax.Array, keep: jax.Array, state: State
) -> tuple[tuple[jax.Array, State], Any]:
    def step(state: State, now: tuple[jax.Array, jax.Array]) -> tuple[State, Any]:
        below, keep = now
        c, h = state[0] * keep, state[1] * keep
        joined = jnp.concatenate([below, h], -1)
        sums = joined @ weights
        i, f, o, g = _gates(sums)
        new_c = f * c + i * g
        new_h = o * jnp.tanh(new_c)
        return (new_c, new_h), (new_h, joined, sums, c)

    state, (outputs, *kept) = jax.lax.scan(step, state, (inputs, keep))
    return (outputs, state), (weights, keep, *kept)


def _backward(kept: Any, errors: tuple[jax.Array, State]) -> tuple[Any, ...]:
    weights, keep, joined, sums, cells = kept
    width = cells.shape[-1]
    recurrent = weights[-width:].T

    def step(later: State, now: Any) -> tuple[State, jax.Array]:
        by_output, keep, sums, c = now
        i, f, o, g = _gates(sums)
        squashed = jnp.tanh(f * c + i * g)
        by_h = later[1] + by_output
        by_c = later[0] + by_h * o * (1 - squashed**2)
        by_sums = jnp.concatenate(
            [
                by_c * g * i * (1 - i),
                by_c * c * f * (1 - f),
                by_h * squashed * o * (1 - o),
                by_c * i * (1 - g**2),
            ],
            -1,
        )
        return (by_c * f * keep, by_sums @ recurrent * keep), by_sums

    by_state, by_sums = jax.lax.scan(step, errors[1], (errors[0], keep, sums, cells), reverse=True)
    # Transposed beforehand, the product goes to XLA's faster library.
    transposed = jax.lax.optimization_barrier(joined.reshape(-1, len(weights)).T)  # type: ignore[no-untyped-call]
    by_weights = transposed @ by_sums.reshape(-1, 4 * width)
    return by_sums @ weights[:-width].T, by_weights, None, by_state


@jax.custom_vjp
def layer(inputs: jax.Array, weights: jax.Array, keep: jax.Array, state: State) -> tuple[jax.Array, State]:
    """The outputs by step and row, and the last state. `keep` is 0 where the state is blanked before a step.

    `weights` has the rows for the inputs, then those for h; its columns are the gates i, f, o and g.
    """
    return _forward(inputs, weights, keep, state)[0]


layer.defvjp(_forward, _backward)
