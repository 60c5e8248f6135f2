"""A tiny network that turns each candidate's signals into a probability."""

from functools import cache
from pathlib import Path

import cython
import numpy as np

from foldwise.sorting.arrays import FLOAT, Floats, Rows
from foldwise.sorting.constants import FIRST_BIAS, OUTPUT, SECOND, SECOND_BIAS, SIGNALS, UNIT, WIDTH
from foldwise.sorting.signals import CHOICE, Choices

if not cython.compiled:
    from math import exp as expf
    from math import fabs

    from foldwise.sorting.arrays import clear, rows, single, whole

SHAPE = (OUTPUT + 1, WIDTH)
Weights = Floats
# One choice on its way through the network.
PASS = np.dtype(
    [("first", "f4", WIDTH), ("second", "f4", WIDTH), ("signals", "f4", SIGNALS), ("probability", "f4")]
)
RANKED = 3


def shipped_weights(name: str = "ranker") -> Weights:
    return _read_weights(name).copy()


@cache
def _read_weights(name: str) -> Weights:
    weights: Weights = np.load(Path(__file__).with_name(f"{name}.npy"), allow_pickle=False)
    return weights


def rank(weights: Weights, choices: Choices) -> list[tuple[int, float]]:
    """The likeliest few folders, best first, with their probabilities."""
    count, room = len(choices), np.empty(len(choices), PASS)
    choice, passes = cython.cast("Choice*", rows(choices, CHOICE)), cython.cast("Pass*", rows(room, PASS))
    _forward(_weight_rows(weights), choice, count, passes)
    ranking = []
    for _ in range(min(count - 1, RANKED)):
        best = 0
        for row in range(count - 1):
            if passes[row].probability > passes[best].probability:
                best = row
        ranking.append((whole(choice[best].folder), float(passes[best].probability)))
        passes[best].probability = -1
    return ranking


def descend(weights: Weights, choices: Choices, right: int, rate: float) -> float:
    """One step of gradient descent on the log loss, in place. Gives the right choice's probability before."""
    count, room = len(choices), np.empty(len(choices), PASS)
    weight, passes = _weight_rows(weights), cython.cast("Pass*", rows(room, PASS))
    _forward(weight, cython.cast("Choice*", rows(choices, CHOICE)), count, passes)
    for row in range(count):
        error = single(row == right) - passes[row].probability
        if fabs(error) >= 0.002:
            _backward(weight, passes[row].signals, passes[row].first, passes[row].second, rate * error)
    return float(passes[right].probability) if 0 <= right < count else 0.0


def _weight_rows(weights: Weights) -> Rows:
    if weights.shape != SHAPE:
        raise ValueError(f"A ranker's shape is {SHAPE}, not {weights.shape}.")
    return cython.cast("Units*", rows(weights, FLOAT))


def _layer(weights: Rows, start: int, inputs: Rows, count: int, outputs: Rows) -> None:
    # Half of the inputs are zero. Sifting them out without a branch is much faster.
    sources = cython.declare(cython.int[SIGNALS + WIDTH])
    live = 0
    for source in range(count):
        sources[live] = source
        live += inputs[source] != 0
    sums = cython.declare(cython.float[WIDTH // 2])  # Half of the units fit in any processor's registers.
    for half in range(0, WIDTH, WIDTH // 2):
        clear(sums, WIDTH // 2)
        for place in range(live):
            source = sources[place]
            for unit in range(WIDTH // 2):
                sums[unit] += inputs[source] * weights[start + source][half + unit]
        for unit in range(WIDTH // 2):
            outputs[half + unit] = max(sums[unit] + weights[start + count][half + unit], single(0))


def _forward(weights: Rows, choices: Rows, count: int, passes: Rows) -> None:
    top, total = -1e30, 0.0
    for row in range(count):
        for column in range(SIGNALS):
            passes[row].signals[column] = single(choices[row].signals[column]) / single(UNIT)
        _layer(weights, 0, passes[row].signals, SIGNALS, passes[row].first)
        _layer(weights, SECOND, passes[row].first, WIDTH, passes[row].second)
        score = single(0)
        for unit in range(WIDTH):
            score += passes[row].second[unit] * weights[OUTPUT][unit]
        passes[row].probability, top = score, max(top, score)
    for row in range(count):
        passes[row].probability = expf(passes[row].probability - top)
        total += passes[row].probability
    for row in range(count):
        passes[row].probability /= total


def _backward(weights: Rows, signals: Rows, first: Rows, second: Rows, step: float) -> None:
    first_step, second_step = cython.declare(cython.float[WIDTH]), cython.declare(cython.float[WIDTH])
    for unit in range(WIDTH):
        second_step[unit] = step * weights[OUTPUT][unit] * single(second[unit] > 0)
        weights[OUTPUT][unit] += step * second[unit]
        weights[SECOND_BIAS][unit] += second_step[unit]
    for source in range(WIDTH):
        value, total = first[source], single(0)
        if value:
            for unit in range(WIDTH):
                total += second_step[unit] * weights[SECOND + source][unit]
                weights[SECOND + source][unit] += value * second_step[unit]
        first_step[source] = total
        weights[FIRST_BIAS][source] += total
    for source in range(SIGNALS):
        value = signals[source]
        if value:
            for unit in range(WIDTH):
                weights[source][unit] += value * first_step[unit]
