"""Logistic regression over hashed features, in which a word's weights lean on the teacher's vector for it.

Each step sees a batch of messages with most of their features hidden (dropout), so no kind comes to rest on
a few words that the next sender will not use.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit, softmax

PASSES, BATCH = 24, 512
HIDDEN = 0.6
CONSTANT = 3  # The input that the biases weigh.


@dataclass
class Fit:
    weights: np.ndarray  # A row for each feature; a column for each kind, then one for each alarm.
    biases: np.ndarray


class Descent:
    """Weights whose steps shrink row by row, so that a rare feature still learns (AdaGrad)."""

    def __init__(self, rows: int, columns: int) -> None:
        self.weights = np.zeros((rows, columns), np.float32)
        self.squares = np.ones((rows, 1), np.float32)

    def step(self, slope: NDArray[np.float32]) -> None:
        self.squares += np.einsum("ij,ij->i", slope, slope)[:, None]
        self.weights -= slope / np.sqrt(self.squares)


def fit(
    features: sparse.csr_array,
    meanings: np.ndarray,
    kinds: np.ndarray,
    alarms: np.ndarray,
    importance: np.ndarray,
) -> Fit:
    """A feature's weights are its own, plus a map that all share applied to its row of `meanings`.

    `kinds` has one 1 in each row. `alarms` has 1, 0, or NaN where a message teaches nothing.
    """
    seen = np.flatnonzero(features.sum(axis=0))
    features, words = features[:, seen].tocsr(), np.flatnonzero(meanings[seen].any(axis=1))
    vectors, truth = meanings[seen[words]], np.hstack([kinds, alarms])
    own = Descent(len(seen), truth.shape[1])
    shared = Descent(meanings.shape[1] + 1, truth.shape[1])
    dice, ends = np.random.default_rng(0), []
    for _ in range(PASSES):
        for rows in np.array_split(dice.permutation(len(truth)), 1 + len(truth) // BATCH):
            batch = features[rows]
            batch.data *= (dice.random(batch.nnz, np.float32) >= HIDDEN) / np.float32(1 - HIDDEN)
            batch.eliminate_zeros()
            meant = np.hstack([batch[:, words] @ vectors, np.full((len(rows), 1), CONSTANT, np.float32)])
            scores, log_odds = np.hsplit(batch @ own.weights + meant @ shared.weights, [kinds.shape[1]])
            chances = np.hstack([softmax(scores, axis=1), expit(log_odds)])
            errors = np.nan_to_num(chances - truth[rows]) * importance[rows, None]
            own.step(batch.T @ errors)
            shared.step(meant.T @ errors)
        ends.append(np.vstack([own.weights, shared.weights]))
    solution = np.mean(ends[PASSES // 2 :], axis=0)  # Steadier than the last pass alone.
    weights = meanings @ solution[len(seen) : -1]
    weights[seen] += solution[: len(seen)]
    return Fit(weights, CONSTANT * solution[-1])
