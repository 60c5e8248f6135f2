"""Boosted trees that all categories share, over a row for each moment and category."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit

from foldwise.forecasting.blend.forest import BLOCK, GROWTH, Forest, add_block, checked, grow, lightgbm
from foldwise.forecasting.blend.rhythm import UNKNOWN
from foldwise.forecasting.blend.signals import PACE, Signals
from foldwise.forecasting.events import Array
from foldwise.forecasting.model import Weights

ROUNDS = 150
# The most rows to learn from: arrivals, misses in categories that the user has had, and other misses.
QUOTAS = np.array([150_000, 200_000, 100_000])


@dataclass(frozen=True)
class Trees:
    """Without `named`, the trees are built to outlast drift.

    They never see which category a row is about, split at random places, and never give less for more mail.
    Only they see the crowd's signals: with names too, trees learn the training dates by heart from them.
    """

    named: bool

    def fit(self, signals: Signals, truth: Array, seed: int) -> Weights:
        kind = np.where(truth, 0, 1 + (signals.cell_at < 0)).ravel()
        share = (QUOTAS / np.bincount(kind, minlength=len(QUOTAS)).clip(1)).clip(max=1)
        chosen = np.flatnonzero(np.random.default_rng(seed).random(len(kind)) < share[kind])
        sources, width = self._sources(signals)
        rows = np.empty((width, len(chosen)), np.float32)
        _fill(rows, chosen, *sources)
        data = lightgbm().Dataset(rows.T, truth.ravel()[chosen], weight=1 / share[kind[chosen]])
        growth = GROWTH | {"seed": seed}
        if not self.named:
            rising = np.zeros(width, int)
            rising[: len(signals.of_cell)][PACE] = 1
            rising[-len(signals.crowd_each) :] = 1
            growth |= {"extra_trees": True, "monotone_constraints": rising.tolist()}
        return grow(growth, data, ROUNDS)

    def logits(self, weights: Weights, signals: Signals) -> Array:
        sources, width = self._sources(signals)
        logits = np.zeros(signals.cell_at.size, np.float32)
        _run(logits, np.zeros((width, BLOCK), np.float32), checked(weights, width), sources)
        return logits.reshape(signals.cell_at.shape)

    def _sources(self, signals: Signals) -> tuple[tuple[Array, ...], int]:
        """Signals by cell, by moment, and by column with each moment's place in them; and how many in all.

        Codes go by popularity, so an ordinary threshold on one is a sensible split.
        """
        if self.named:
            of_moment = np.concatenate([signals.of_moment, signals.recent.T], dtype=np.float32)
            of_column, place = signals.codes.astype(np.float32)[None, None], np.zeros_like(signals.hour)
        else:
            of_moment = np.concatenate([signals.of_moment, signals.crowd_all])
            of_column, place = signals.crowd_each, signals.hour
        width = len(signals.of_cell) + len(of_moment) + len(of_column)
        return (signals.of_cell, signals.cell_at, of_moment, of_column, place), width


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
