"""The shared trees, then for each common category a few more of its own that mend what those get wrong.

These see where the user stands in every common category, as the steps of an order or an application need.
"""

import numpy as np
from numba import njit

from foldwise.forecasting.blend import shared_trees
from foldwise.forecasting.blend.forest import BLOCK, GROWTH, Forest, add_block, checked, grow, lightgbm
from foldwise.forecasting.blend.rhythm import UNKNOWN
from foldwise.forecasting.blend.signals import AGE, AGE_OF_FIRST, COUNT, Signals
from foldwise.forecasting.events import Array
from foldwise.forecasting.model import Weights, under, within

COMMON = 32
ROUNDS = 40
MOST_MOMENTS = 100_000
OWN_GROWTH = GROWTH | {"num_leaves": 16, "max_bin": 127, "feature_fraction": 0.25}


def fit(signals: Signals, truth: Array, seed: int) -> Weights:
    shared = shared_trees.fit(signals, truth, seed)
    if len(signals) > MOST_MOMENTS:
        kept = np.linspace(0, len(signals) - 1, MOST_MOMENTS).astype(int)
        signals, truth = signals.take(kept), truth[kept]
    common, growth = min(truth.shape[1], COMMON), OWN_GROWTH | {"seed": seed}
    start = shared_trees.logits(shared, signals)
    data = lightgbm().Dataset(_rows(signals, common).T, truth[:, 0], params=growth).construct()
    own = [
        grow(growth, data.set_label(truth[:, code]).set_init_score(start[:, code]), ROUNDS)
        for code in range(common)
    ]
    stacked = {name: np.stack([trees[name] for trees in own]) for name in own[0]}
    return within("shared", shared) | within("own", stacked)


def logits(weights: Weights, signals: Signals) -> Array:
    own = under("own", weights)
    common = len(own["value"])
    rows, mends = _rows(signals, common), np.zeros((common + 1, len(signals)), np.float32)
    _run(mends, rows, checked(own, len(rows)))
    result: Array = (
        shared_trees.logits(under("shared", weights), signals) + mends[signals.codes.clip(max=common)].T
    )
    return result


def _rows(signals: Signals, common: int) -> Array:
    states = np.full((3, common + 1, len(signals)), UNKNOWN, np.float32)
    code = signals.codes[signals.column].clip(max=common)
    states[:, code, signals.moment] = signals.of_cell[[AGE, AGE_OF_FIRST, COUNT]]
    return np.concatenate([signals.of_moment, signals.recent.T, *states[:, :common]], dtype=np.float32)


@njit(cache=True, nogil=True)
def _run(mends: Array, rows: Array, forests: Forest) -> None:
    signal, threshold, leaf, value = forests
    block = np.zeros((len(rows), BLOCK), np.float32)
    for start in range(0, rows.shape[1], BLOCK):
        some = rows[:, start : start + BLOCK]
        block[:, : some.shape[1]] = some
        for code in range(len(signal)):
            forest = signal[code], threshold[code], leaf[code], value[code]
            add_block(mends[code, start : start + BLOCK], block, forest)
