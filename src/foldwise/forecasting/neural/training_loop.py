"""Training for both networks: Adam on equation 4.4, stopped early on the latest events."""

from collections.abc import Callable
from typing import Any

import numpy as np
import optax

from foldwise.errors import FoldwiseError
from foldwise.forecasting.events import Array
from foldwise.forecasting.model import Weights
from foldwise.forecasting.neural.inputs import NO_TARGET, Steps
from foldwise.forecasting.neural.layers import Parameters
from foldwise.progress import Report

LEARNING_RATE = 0.005
PATIENCE = 3
UPDATES_AN_EPOCH = 100  # At least, where the smallest batch allows it.
SMALLEST_BATCH, LARGEST_BATCH = 64, 1024

ADAM = optax.flatten(optax.chain(optax.clip_by_global_norm(5.0), optax.adam(LEARNING_RATE)))


def batch_size(steps: int) -> int:
    """A power of two, so that tables of about one size share their compiled code."""
    return int(np.clip(2 ** int(np.log2(max(steps / UPDATES_AN_EPOCH, 1))), SMALLEST_BATCH, LARGEST_BATCH))


def update(parameters: Parameters, state: Any, gradients: Parameters) -> tuple[Parameters, Any]:
    """The state is Adam's, and a running mean of the parameters that evens out the batches' noise."""
    changes, adam = ADAM.update(gradients, state[0])
    parameters = optax.apply_updates(parameters, changes)
    return parameters, (adam, optax.incremental_update(parameters, state[1], 2 / UPDATES_AN_EPOCH))


def fresh_state(parameters: Parameters) -> Any:
    return ADAM.init(parameters), parameters


def descend(
    parameters: Parameters,
    steps: Steps,
    validation: Array,
    epochs: int,
    run_epoch: Callable[[Parameters, Any, Steps], tuple[Parameters, Any, float]],
    log_probabilities: Callable[[Parameters, Array], Array],
    report: Report,
) -> Weights:
    """The parameters, with a `curve` of each epoch's two perplexities and validation accuracy.

    The best epoch is followed by one over all steps, so that the latest events are learned too.
    `run_epoch` gives the summed loss last; `log_probabilities` is asked about some steps.
    """
    training = steps.aiming_at(~validation)
    targets = np.count_nonzero(training.target != NO_TARGET)
    if not targets:
        raise FoldwiseError(
            "No training event is followed by another inside the window. Give a longer --window."
        )
    checked = np.flatnonzero(validation & (steps.target != NO_TARGET))
    checked = checked if len(checked) else np.flatnonzero(steps.target != NO_TARGET)
    answers = steps.target[checked]
    state, curve = fresh_state(parameters), []
    best = parameters, state
    for epoch in range(epochs):
        report("Training", epoch, epochs)
        parameters, state, loss = run_epoch(parameters, state, training)
        guesses = log_probabilities(state[1], checked)
        perplexity = np.exp(-guesses[np.arange(len(answers)), answers].mean())
        curve.append([np.exp(loss / targets), perplexity, (guesses.argmax(1) == answers).mean()])
        since_best = epoch - np.argmin(np.array(curve)[:, 1])
        if not since_best:
            best = parameters, state
        elif since_best >= PATIENCE:
            break
    _, (_, mean), _ = run_epoch(*best, steps)
    report("Training", epochs, epochs)
    return {name: np.asarray(array) for name, array in mean.items()} | {"curve": np.array(curve)}
