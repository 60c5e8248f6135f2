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
# One choice on its way through the network.
PASS = np.dtype(
    [("first", "f4", WIDTH), ("second", "f4", WIDTH), ("signals", "f4", SIGNALS), ("probability", "f4")]
)
Passes = Annotated[NDArray[np.void], Rows(PASS)]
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
def _forward(weights: Weights, choices: Choices, passes: Passes) -> None:
    top, total = -1e30, 0.0
    for row in range(len(choices)):
        signals, first, second = passes[row]["signals"], passes[row]["first"], passes[row]["second"]
        for column in range(SIGNALS):
            signals[column] = np.float32(choices[row]["signals"][column]) / np.float32(UNIT)
        _layer(weights, 0, signals, first)
        _layer(weights, SECOND, first, second)
        score = np.float32(0)
        for unit in range(WIDTH):
            score += second[unit] * weights[OUTPUT, unit]
        passes[row]["probability"], top = score, max(top, float(score))
    for each in passes:
        each["probability"] = np.exp(np.float32(each["probability"] - top))
        total += each["probability"]
    for each in passes:
        each["probability"] /= total


@kernel
def _rank(weights: Weights, choices: Choices, ranking: Ranking) -> None:
    passes = scratch(len(choices), PASS)
    _forward(weights, choices, passes)
    for entry in ranking:
        best = 0
        for row in range(len(choices) - 1):
            if passes[row]["probability"] > passes[best]["probability"]:
                best = row
        entry["folder"], entry["probability"] = choices[best]["folder"], passes[best]["probability"]
        passes[best]["probability"] = -1


@kernel
def descend(weights: Weights, choices: Choices, right: int, rate: float) -> None:
    """One step of gradient descent on the log loss, in place."""
    passes = scratch(len(choices), PASS)
    _forward(weights, choices, passes)
    first_step, second_step = scratch(WIDTH, np.float32), scratch(WIDTH, np.float32)
    for row in range(len(choices)):
        error = (row == right) - passes[row]["probability"]
        if abs(error) < 0.002:
            continue
        signals, first, second = passes[row]["signals"], passes[row]["first"], passes[row]["second"]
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
