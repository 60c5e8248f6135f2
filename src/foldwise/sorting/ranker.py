"""A tiny network that turns each candidate's signals into a probability."""

from importlib.resources import files
from typing import Annotated, cast

import numpy as np
from numpy.typing import NDArray

from foldwise.sorting.arrays import Floats
from foldwise.sorting.native import Rows, helper, kernel, scratch
from foldwise.sorting.signals import SIGNALS, UNIT, Choices

WIDTH = 64
# The weights are one matrix: the first layer and its bias, the second and its bias, then the output.
FIRST_BIAS = SIGNALS
SECOND = FIRST_BIAS + 1
SECOND_BIAS = SECOND + WIDTH
OUTPUT = SECOND_BIAS + 1
SHAPE = (OUTPUT + 1, WIDTH)
Weights = Annotated[NDArray[np.float32], Rows(np.float32, (WIDTH,))]
RANKED = 4  # Three folders and "leave it".
RANK = np.dtype([("folder", "<u4"), ("probability", "<f4")])
Ranking = Annotated[NDArray[np.void], Rows(RANK)]


def shipped_weights() -> Weights:
    with files(__package__).joinpath("ranker.npy").open("rb") as file:
        weights: Weights = np.load(file, allow_pickle=False)
    return weights


def rank(weights: Weights, choices: Choices) -> list[tuple[int, float]]:
    """The likeliest few folders, best first, with their probabilities."""
    ranking = np.empty(min(len(choices) - 1, RANKED), RANK)
    _rank(weights, choices, ranking)
    return cast("list[tuple[int, float]]", ranking.tolist())


@helper
def _layer(weights: Weights, start: int, inputs: Floats, outputs: Floats) -> None:
    sums = scratch(WIDTH, np.float32)  # On the stack, so that the compiler keeps them in registers.
    for source in range(len(inputs)):
        value, row = inputs[source], weights[np.uint64(start + source)]
        for unit in range(WIDTH):
            sums[unit] += value * row[unit]
    for unit in range(WIDTH):
        outputs[unit] = max(sums[unit] + weights[start + len(inputs), unit], np.float32(0))


@helper
def _score(weights: Weights, choice: np.void, signals: Floats, first: Floats, second: Floats) -> float:
    """Fills in the values of each layer."""
    for column in range(SIGNALS):
        signals[column] = np.float32(choice["signals"][column]) / np.float32(UNIT)
    _layer(weights, 0, signals, first)
    _layer(weights, SECOND, first, second)
    score = np.float32(0)
    for unit in range(WIDTH):
        score += second[unit] * weights[OUTPUT, unit]
    return float(score)


@helper
def _forward(weights: Weights, choices: Choices, probabilities: Floats) -> None:
    signals = scratch(SIGNALS, np.float32)
    first, second = scratch(WIDTH, np.float32), scratch(WIDTH, np.float32)
    top, total = -1e30, 0.0
    for row in range(len(choices)):
        probabilities[row] = _score(weights, choices[row], signals, first, second)
        top = max(top, probabilities[row])
    for row in range(len(choices)):
        probabilities[row] = np.exp(probabilities[row] - top)
        total += probabilities[row]
    for row in range(len(choices)):
        probabilities[row] /= total


@kernel
def _rank(weights: Weights, choices: Choices, ranking: Ranking) -> None:
    probabilities = scratch(len(choices), np.float32)
    _forward(weights, choices, probabilities)
    for entry in ranking:
        best = 0
        for row in range(len(choices) - 1):
            if probabilities[row] > probabilities[best]:
                best = row
        entry["folder"], entry["probability"] = choices[best]["folder"], probabilities[best]
        probabilities[best] = -1


@kernel
def descend(weights: Weights, choices: Choices, right: int, rate: float) -> None:
    """One step of gradient descent on the log loss, in place."""
    probabilities = scratch(len(choices), np.float32)
    _forward(weights, choices, probabilities)
    signals = scratch(SIGNALS, np.float32)
    first, second = scratch(WIDTH, np.float32), scratch(WIDTH, np.float32)
    first_step, second_step = scratch(WIDTH, np.float32), scratch(WIDTH, np.float32)
    for row in range(len(choices)):
        error = (row == right) - probabilities[row]
        if abs(error) < 0.002:
            continue
        _score(weights, choices[row], signals, first, second)
        step = np.float32(rate * error)
        for unit in range(WIDTH):
            second_step[unit] = step * weights[OUTPUT, unit] * (second[unit] > 0)
            weights[OUTPUT, unit] += step * second[unit]
            weights[SECOND_BIAS, unit] += second_step[unit]
        for source in range(WIDTH):
            value, total = first[source], np.float32(0)
            if value:
                for unit in range(WIDTH):
                    total += second_step[unit] * weights[SECOND + source, unit]
                    weights[SECOND + source, unit] += value * second_step[unit]
            first_step[source] = total
            weights[FIRST_BIAS, source] += total
        for source in range(SIGNALS):
            value = signals[source]
            for unit in range(WIDTH):
                weights[source, unit] += value * first_step[unit]
