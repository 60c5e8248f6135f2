"""Boosted trees that all categories share, over a row for each moment and category."""

from typing import Any, TypeAlias

import numpy as np
from numba import njit

from foldwise.forecasting.blend.forest import BLOCK, GROWTH, Forest, add_block, checked, grow, lightgbm
from foldwise.forecasting.blend.rhythm import UNKNOWN
from foldwise.forecasting.blend.signals import Signals
from foldwise.forecasting.events import Array
from foldwise.forecasting.model import Weights

ROUNDS = 150
# The most rows to learn from: arrivals, misses in categories that the user has had, and other misses.
QUOTAS = np.array([150_000, 200_000, 100_000])

# A row's signals beside its cell's: those by moment, those by column, and each moment's place in these.
Context: TypeAlias = tuple[Array, Array, Array]


def fit(signals: Signals, truth: Array, seed: int) -> Weights:
    kind = np.where(truth, 0, 1 + (signals.cell_at < 0)).ravel()
    share = (QUOTAS / np.bincount(kind, minlength=len(QUOTAS)).clip(1)).clip(max=1)
    chosen = np.flatnonzero(np.random.default_rng(seed).random(len(kind)) < share[kind])
    context = _context(signals)
    rows = np.empty((_width(signals, context), len(chosen)), np.float32)
    _fill(rows, chosen, signals.of_cell, signals.cell_at, *context)
    data = lightgbm().Dataset(rows.T, truth.ravel()[chosen], weight=1 / share[kind[chosen]])
    return grow(GROWTH | {"seed": seed}, data, ROUNDS)


def logits(weights: Weights, signals: Signals) -> Array:
    return run(weights, signals, _context(signals))


def run(weights: Weights, signals: Signals, context: Context) -> Array:
    width, result = _width(signals, context), np.zeros(signals.cell_at.size, np.float32)
    sources = signals.of_cell, signals.cell_at, *context
    _run(result, np.zeros((width, BLOCK), np.float32), checked(weights, width), sources)
    return result.reshape(signals.cell_at.shape)


def _context(signals: Signals) -> Context:
    """Codes go by popularity, so an ordinary threshold on one is a sensible split.

    The crowd's signals are left out: with them and the codes, trees learn the training dates by heart.
    """
    of_moment = np.concatenate([signals.of_moment, signals.recent.T], dtype=np.float32)
    return of_moment, signals.codes.astype(np.float32)[None, None], np.zeros_like(signals.hour)


def _width(signals: Signals, context: Context) -> int:
    return len(signals.of_cell) + len(context[0]) + len(context[1])


@njit(cache=True, nogil=True)
def _fill(
    rows: Array,
    chosen: Array,
    of_cell: Array,
    cell_at: Array,
    of_moment: Array,
    of_column: Array,
    place: Array,
) -> None:
    moment, column = chosen // cell_at.shape[1], chosen % cell_at.shape[1]
    cell = cell_at.ravel()[chosen]
    for signal in range(len(of_cell)):
        for row in range(len(chosen)):
            rows[signal, row] = of_cell[signal, cell[row]] if cell[row] >= 0 else UNKNOWN
    rows = rows[len(of_cell) :]
    for signal in range(len(of_moment)):
        for row in range(len(chosen)):
            rows[signal, row] = of_moment[signal, moment[row]]
    rows = rows[len(of_moment) :]
    for signal in range(len(of_column)):
        for row in range(len(chosen)):
            rows[signal, row] = of_column[signal, place[moment[row]], column[row]]


@njit(cache=True, nogil=True)
def _run(logits: Array, rows: Array, forest: Forest, sources: Any) -> None:
    for start in range(0, len(logits), BLOCK):
        block = logits[start : start + BLOCK]
        _fill(rows, np.arange(start, start + len(block)), *sources)
        add_block(block, rows, forest)
