"""Where the error-hesitation curve's points and axes fall in its picture."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from foldwise.sorting.guess_record import CurvePoint

LEFT, RIGHT, TOP, BOTTOM = 56, 540, 30, 200
STEPS = (0.0025, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25)


class Tick(NamedTuple):
    share: float
    at: float


class Plot(NamedTuple):
    spots: list[tuple[float, float]]
    across: list[Tick]
    up: list[Tick]


def plot(curve: Sequence[CurvePoint]) -> Plot:
    xs, across = _axis([point.hesitated for point in curve], LEFT, RIGHT)
    ys, up = _axis([point.misfiled for point in curve], BOTTOM, TOP)
    return Plot(list(zip(xs, ys, strict=True)), across, up)


def _axis(shares: list[float], start: float, end: float) -> tuple[list[float], list[Tick]]:
    """
    >>> _axis([0.1, 0.3], 0, 30)[0]
    [10.0, 30.0]
    """
    most = max(*shares, 0.01)
    step = next(step for step in STEPS if most <= 4 * step)
    count = ceil(round(most / step, 6))

    def place(share: float) -> float:
        return round(start + (end - start) * share / (count * step), 1)

    return list(map(place, shares)), [Tick(tick * step, place(tick * step)) for tick in range(count + 1)]
