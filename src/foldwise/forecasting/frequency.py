"""`frequency`: each user's own counts, fading with a half-life. There is nothing to fit."""

import numpy as np

from foldwise.forecasting.crowd import Crowd
from foldwise.forecasting.events import DAY_US, SECOND_US, Array, Events, Moments
from foldwise.forecasting.model import Model, Predictor, Weights
from foldwise.forecasting.streams import Streams
from foldwise.forecasting.training_plan import TrainingPlan
from foldwise.progress import Report


def gather(plan: TrainingPlan, events: Events) -> None:
    return None


def fit(plan: TrainingPlan, gathered: list[None], report: Report) -> Weights:
    return {}


def predictor(model: Model, events: Events, crowd: Crowd) -> Predictor:
    half_life = model.settings.half_life * SECOND_US
    streams = Streams.by_category(events)
    sums = streams.fading_sums(np.ones((len(events), 1)), np.array([half_life / DAY_US]))[:, 0]

    def forecast(moments: Moments) -> Array:
        moment, stream, seen = streams.begun(moments)
        counts = sums[seen - 1] * np.exp2((streams.time[seen - 1] - moments.time[moment]) / half_life)
        expected = counts * np.log(2) * model.window / half_life
        probability = np.zeros((len(moments), len(events.categories)))
        # A geometric count, because mail comes in bursts; a Poisson one would round busy categories to 1.
        probability[moment, streams.category[stream]] = expected / (1 + expected)
        return probability

    return forecast
