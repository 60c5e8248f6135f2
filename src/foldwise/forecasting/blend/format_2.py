"""The five learners in a blend's file of format 2. Two of them are no longer trained."""

import numpy as np

from foldwise.forecasting.blend import category_trees, net, regression, shared_trees
from foldwise.forecasting.blend.signals import Signals
from foldwise.forecasting.events import Array
from foldwise.forecasting.model import Weights


def wrote(weights: Weights) -> bool:
    return "habit/warm" in weights


def _nameless_trees(weights: Weights, signals: Signals) -> Array:
    """They read the crowd's signals in place of the categories' codes."""
    of_moment = np.concatenate([signals.of_moment, signals.crowd_all])
    return shared_trees.run(weights, signals, (of_moment, signals.crowd_each, signals.hour))


LOGITS = {
    "habit": regression.logits,
    "named_trees": category_trees.logits,
    "nameless_trees": _nameless_trees,
    "free_net": net.logits,
    "tight_net": net.logits,
}
