"""`markov`: the k-dependent chain of Zhang et al. (2017), section 4.1, by counting."""

import numpy as np
import polars as pl

from foldwise.forecasting.crowd import Crowd
from foldwise.forecasting.events import Array, Events, Moments, scramble, search
from foldwise.forecasting.model import Model, Predictor, Weights
from foldwise.forecasting.streams import spread
from foldwise.forecasting.training_plan import TrainingPlan
from foldwise.progress import Report


def _states(events: Events, codes: Array, last: Array, k: int | None) -> Array:
    """A 64-bit digest of the k categories that end at each of `last`. A short history is its own state."""
    assert k, "Training chooses k first."
    states = np.zeros(len(last), np.uint64)
    for back in range(k):
        earlier = codes[events.category[(last - back).clip(0)]] + 1
        states = scramble(states, np.where(events.position[last] >= back, earlier, 0))
    return states


def gather(plan: TrainingPlan, events: Events) -> pl.DataFrame:
    """As in equation 4.4, only next events inside the window count.

    Events with one time have no order, so each of them counts as following the state before that time.
    """
    codes = events.codes_in(plan.categories)
    before = search(events.starts, events.time, events.user, events.time - 1) - 1
    follows = (before >= events.starts[events.user]) & (events.time - events.time[before] <= plan.window)
    steps = {
        "state": _states(events, codes, before[follows], plan.settings.k),
        "next": codes[events.category[follows]].astype(np.int16),
    }
    return pl.DataFrame(steps).group_by("state", "next").len()


def fit(plan: TrainingPlan, gathered: list[pl.DataFrame], report: Report) -> Weights:
    steps = pl.concat(gathered).group_by("state", "next").agg(pl.sum("len")).sort("state", "next")
    steps = steps.select("state", "next", chance=pl.col("len") / pl.sum("len").over("state"))
    popularity = np.array([*plan.counts, 0]) / sum(plan.counts)
    return {"popularity": popularity} | {column.name: column.to_numpy() for column in steps}


def predictor(model: Model, events: Events, crowd: Crowd) -> Predictor:
    chain, codes = model.weights, events.codes_in(model.categories)

    def forecast(moments: Moments) -> Array:
        states = _states(events, codes, moments.seen - 1, model.settings.k)
        first = np.searchsorted(chain["state"], states)
        count = np.searchsorted(chain["state"], states, side="right") - first
        moment, place = spread(count)
        step = first[moment] + place
        probability = np.outer(count == 0, chain["popularity"])
        probability[moment, chain["next"][step]] = chain["chance"][step]
        return probability[:, codes]

    return forecast
