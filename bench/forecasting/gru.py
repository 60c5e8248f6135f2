"""The blend's peer: a GRU of 64 that is trained on the window, with each category's history as inputs.

It takes a step at each distinct user and time. Training stops on the latest of the training steps, and then
goes on a little over all of them.
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax

from foldwise.forecasting.blend.rhythm import past_windows
from foldwise.forecasting.calendar import days_into_month, days_into_week
from foldwise.forecasting.events import DAY_US, Events, Moments, search
from foldwise.forecasting.streams import Streams

WIDTH, ROW, ROWS = 64, 32, 16  # A batch is 16 runs of 32 steps.
HALF_LIVES = np.array([1.0, 7, 30, 180])
DAYS_BACK = (7, 14, 21, 28, 30, 60)
MONTHS_BACK = 2  # Each counted from the month's start and from its end.
VALIDATION, MOST_CHECKS, PATIENCE, FEWEST_UPDATES = 0.15, 60, 5, 50
HISTORY = 4 + len(HALF_LIVES) + len(DAYS_BACK) + 2 * MONTHS_BACK  # Inputs for each category.
SKIP_GAIN = 4  # The few weights that all categories share may move faster than the rest.
DROPOUT = 0.1
ADAM = optax.flatten(optax.chain(optax.clip_by_global_norm(1.0), optax.adamw(0.004, weight_decay=0.05)))


def inputs(events: Events, steps: Moments, window: int) -> np.ndarray:
    streams = Streams.by_category(events)
    step, stream, seen = streams.begun(steps)
    now = steps.time[step]
    age = (now - streams.time[seen - 1]) / DAY_US
    sums = streams.fading_sums(np.ones((len(events), len(HALF_LIVES))), HALF_LIVES)
    months = past_windows(steps.time, window)[:, :MONTHS_BACK].reshape(len(steps), -1, 2)
    lags = [(now - back * DAY_US, now - back * DAY_US + window) for back in DAYS_BACK]
    lags += [months[step, back].T for back in range(months.shape[1])]

    def count_by(time):
        return search(streams.starts, streams.time, stream, np.minimum(time, now))

    history = [
        np.ones(len(age)),
        age == 0,
        np.log1p(age) / 3,
        np.exp(-age * DAY_US / window),
        *np.log1p(sums[seen - 1] * np.exp2(-age[:, None] / HALF_LIVES)).T / 2,
        *(count_by(end) > count_by(start) for start, end in lags),
    ]
    each = np.zeros((len(steps), len(events.categories), len(history)), np.float32)
    each[step, streams.category[stream]] = np.stack(history, 1)
    gap = np.where(firsts(steps), 0, np.diff(steps.time, prepend=0)) / DAY_US
    dates = (
        (steps.time % DAY_US * 8 // DAY_US, 8),
        (days_into_week(steps.time), 7),
        (days_into_month(steps.time), 31),
    )
    calendar = [value.astype(int)[:, None] == np.arange(count) for value, count in dates]
    known = (steps.time - events.time[events.starts[steps.user]]) / DAY_US
    gaps = np.stack([np.log1p(gap), np.log1p(gap * 1440) / 8, np.log1p(known) / 3], 1)
    return np.hstack([each.reshape(len(steps), -1), *calendar, gaps], dtype=np.float32)


def firsts(steps: Moments) -> np.ndarray:
    return np.diff(steps.user, prepend=-1) != 0


def logits_of(weights, given, first):
    """By step, then run. The head reads the state, the step's inputs, and each category's own history."""

    def advance(state, step):
        gates, fresh = step
        state = jnp.where(fresh[:, None], 0, state)
        reset, keep, new = jnp.split(gates, 3, -1)
        own_reset, own_keep, own_new = jnp.split(state @ weights["state"], 3, -1)
        new = jnp.tanh(new + jax.nn.sigmoid(reset + own_reset) * own_new)
        state = new + jax.nn.sigmoid(keep + own_keep) * (state - new)
        return state, state

    gates, direct = jnp.split(given @ weights["input"] + weights["input_bias"], [3 * WIDTH], -1)
    _, states = jax.lax.scan(advance, jnp.zeros((given.shape[1], WIDTH)), (gates, first))
    head = jnp.concatenate([states, jax.nn.relu(direct)], -1) @ weights["head"] + weights["head_bias"]
    each = given[..., : head.shape[-1] * HISTORY].reshape(*head.shape, HISTORY)
    return head + SKIP_GAIN * each @ weights["skip"]


@jax.jit
def update(weights, mean, state, key, given, first, truth, counted):
    def loss(weights):
        kept = jax.random.bernoulli(key, 1 - DROPOUT, given.shape[1:]) / (1 - DROPOUT)
        losses = optax.sigmoid_binary_cross_entropy(logits_of(weights, given * kept, first), truth)
        return (losses.sum(-1) * counted).mean()

    changes, state = ADAM.update(jax.grad(loss)(weights), state, weights)
    weights = optax.apply_updates(weights, changes)
    return weights, optax.incremental_update(weights, mean, 0.03), state


@jax.jit
def read_all(weights, given, first):
    return logits_of(weights, given[:, None], first[:, None])[:, 0]


def forecasts(events: Events, split: int, window: int, seed: int = 0) -> tuple[Moments, np.ndarray]:
    """Every arrival's probabilities, from a network that learned the windows that end before `split`."""
    steps = events.arrivals()
    given, first = inputs(events, steps, window), firsts(steps)
    early = steps.time + window < split
    weights = fit(given[early], first[early], events.following(steps[early], window), steps.time[early], seed)
    return steps, np.asarray(jax.nn.sigmoid(read_all(weights, given, first)))


def fit(given, first, truth, time, seed):
    random = np.random.default_rng(seed)
    shapes = {
        "input": (given.shape[1], 4 * WIDTH),
        "state": (WIDTH, 3 * WIDTH),
        "head": (2 * WIDTH, truth.shape[1]),
    }
    weights = {name: random.normal(0, 0.5 / shape[0] ** 0.5, shape) for name, shape in shapes.items()}
    rates = truth.mean(0).clip(1e-3, 1 - 1e-3)
    weights |= {
        "input_bias": np.zeros(4 * WIDTH),
        "skip": np.zeros(HISTORY),
        "head_bias": np.log(rates / (1 - rates)),
    }
    weights = {name: jnp.asarray(array, jnp.float32) for name, array in weights.items()}

    def epoch(learner, counted):
        for _ in range(max(FEWEST_UPDATES, len(given) // (ROW * ROWS))):
            at = (np.arange(ROW)[:, None] + random.integers(len(given), size=ROWS)) % len(given)
            key = np.uint32(random.integers(2**32, size=2))
            learner = update(*learner, key, given[at], first[at], np.float32(truth[at]), counted[at])
        return learner

    late = time > np.quantile(time, 1 - VALIDATION)
    learner = best = weights, weights, ADAM.init(weights)
    losses = []
    while len(losses) < MOST_CHECKS and (not losses or len(losses) - np.argmin(losses) <= PATIENCE):
        learner = epoch(learner, ~late)
        logits = np.asarray(read_all(learner[1], given, first))[late]
        losses.append(np.logaddexp(0, np.where(truth[late], -logits, logits)).mean())
        if losses[-1] == min(losses):
            best = learner
    for _ in range(np.argmin(losses) // 2 + 1):
        best = epoch(best, np.ones(len(given), bool))
    return best[1]
