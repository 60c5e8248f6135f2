"""Logistic regression over hashed features, in which a word's weights lean on the teacher's vector for it."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

STEPS = 100
CONSTANT = 3  # The input that the biases weigh. A large one is hardly penalised.


@dataclass
class Fit:
    weights: np.ndarray  # A row for each feature; a column for each kind, then one for each alarm.
    biases: np.ndarray


def fit(
    features: sparse.csr_array, meanings: np.ndarray, kinds: np.ndarray, alarms: np.ndarray, penalty: float
) -> Fit:
    """A feature's weights are its own, plus a map that all share applied to its row of `meanings`.

    `kinds` has one 1 in each row. `alarms` has 1, 0, or NaN where a message teaches nothing.
    """
    seen = np.flatnonzero(features.sum(axis=0))
    constant = np.full((features.shape[0], 1), CONSTANT, np.float32)
    own, shared = features[:, seen].tocsr(), np.hstack([features @ meanings, constant])
    shape = (len(seen) + shared.shape[1], kinds.shape[1] + alarms.shape[1])
    known, alarms = ~np.isnan(alarms), np.nan_to_num(alarms)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(shape).astype(np.float32)
        scores = own @ weights[: len(seen)] + shared @ weights[len(seen) :]
        log_chances, log_odds = log_softmax(scores[:, : kinds.shape[1]], axis=1), scores[:, kinds.shape[1] :]
        terms = -kinds * log_chances, known * (np.logaddexp(0, log_odds) - alarms * log_odds)
        errors = np.hstack([np.exp(log_chances) - kinds, known * (expit(log_odds) - alarms)])
        slope = np.vstack([own.T @ errors, shared.T @ errors]) + penalty * weights
        return sum(term.sum(dtype=float) for term in terms) + penalty * flat @ flat / 2, slope.ravel()

    options = {"maxiter": STEPS, "maxcor": 6}
    found = minimize(loss, np.zeros(np.prod(shape)), jac=True, method="L-BFGS-B", options=options)
    solution = found.x.reshape(shape).astype(np.float32)
    weights = meanings @ solution[len(seen) : -1]
    weights[seen] += solution[: len(seen)]
    return Fit(weights, CONSTANT * solution[-1])
