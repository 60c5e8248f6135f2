"""Boosted trees as plain arrays. LightGBM grows them; running them needs only numba."""

from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
from numba import njit

from foldwise.errors import FoldwiseError
from foldwise.forecasting.events import Array
from foldwise.forecasting.model import Weights

BLOCK = 512  # Rows whose signals stay in the processor's cache while every tree reads them.
GROWTH = {
    "objective": "binary",
    "learning_rate": 0.1,
    "num_leaves": 31,
    "min_data_in_leaf": 30,
    "lambda_l2": 20,
    "feature_fraction": 0.3,
    "max_bin": 63,
    "use_missing": False,
    "num_threads": 1,
    "force_col_wise": True,
    "deterministic": True,
    "verbose": -1,
}

Forest: TypeAlias = tuple[Array, Array, Array, Array]


def lightgbm() -> ModuleType:
    try:
        import lightgbm
    except OSError as error:
        raise FoldwiseError(
            "Training `blend` needs LightGBM, which needs the system's OpenMP library. Install it with "
            f"`apt install libgomp1`, `dnf install libgomp` or `brew install libomp`. ({error})"
        ) from error
    return lightgbm


def grow(growth: dict[str, Any], data: Any, rounds: int) -> Weights:
    """Split `n` sends the rows of `leaf[n]` that are above its threshold to a new leaf, `n + 1`."""
    shape = (rounds, growth["num_leaves"] - 1)
    trees: Weights = {
        "signal": np.zeros(shape, np.int32),
        "threshold": np.zeros(shape, np.float32),
        "leaf": np.full(shape, -1, np.int32),
        "value": np.zeros((rounds, growth["num_leaves"]), np.float32),
    }
    for tree, grown in enumerate(lightgbm().train(growth, data, rounds).dump_model()["tree_info"]):
        pending, split = [(grown["tree_structure"], 0)], 0
        while pending:
            node, leaf = pending.pop()
            if "leaf_value" in node:
                trees["value"][tree, leaf] = node["leaf_value"]
                continue
            threshold = np.float32(node["threshold"])
            if float(threshold) > node["threshold"]:  # Rounding up would move the rows just above it.
                threshold = np.nextafter(threshold, np.float32(-np.inf))
            trees["signal"][tree, split], trees["threshold"][tree, split] = node["split_feature"], threshold
            trees["leaf"][tree, split] = leaf
            split += 1
            pending += [(node["left_child"], leaf), (node["right_child"], split)]
    return trees


def checked(trees: Weights, width: int) -> Forest:
    """The arrays for `add_block`, which trusts their shapes and the signals that they name."""
    signal, threshold, leaf, value = (trees[name] for name in ("signal", "threshold", "leaf", "value"))
    alike = signal.shape == threshold.shape == leaf.shape == value[..., 1:].shape
    if not alike or not 0 <= signal.min() <= signal.max() < width:
        raise FoldwiseError("The model's trees do not fit this Foldwise. Train it again.")
    return signal, threshold, leaf, value


@njit(cache=True, nogil=True)
def add_block(logits: Array, rows: Array, forest: Forest) -> None:
    """Applies every split to a whole block. With no branch to mispredict, that beats walking down a tree."""
    signal, threshold, leaf, value = forest
    reached = np.empty(BLOCK, np.int32)
    for tree in range(len(signal)):
        reached[:] = 0
        for split in range(signal.shape[1]):
            which, limit = signal[tree, split], threshold[tree, split]
            old, new = leaf[tree, split], np.int32(split + 1)
            for row in range(BLOCK):
                moves = (reached[row] == old) & (rows[which, row] > limit)
                reached[row] = new if moves else reached[row]
        for row in range(len(logits)):
            logits[row] += value[tree, np.uint32(reached[row])]
