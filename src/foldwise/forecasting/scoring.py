"""Forecasts at each arrival in a span of time, set against what came."""

from functools import partial
from pathlib import Path

from foldwise.forecasting.crowd import Crowd
from foldwise.forecasting.forecast_files import write_forecasts
from foldwise.forecasting.log import EventLog, Part
from foldwise.forecasting.metrics import Tally
from foldwise.forecasting.model import Model
from foldwise.forecasting.tables.id_types import IdTypes
from foldwise.forecasting.training_plan import Cut


def _score_part(
    model: Model,
    crowd: Crowd,
    cut: Cut,
    end: int,
    new_users: bool,
    folder: Path | None,
    id_types: IdTypes,
    part: Part,
) -> Tally:
    events = part.load()
    moments = events.arrivals()
    inside = (moments.time >= cut.until) & (moments.time + model.window <= end)
    moments = moments[inside & (cut.is_held_out(events)[moments.user] == new_users)]
    tally = Tally.empty(len(events.categories))
    for number, (batch, probability) in enumerate(model.forecast(events, moments, crowd)):
        tally.count(probability, events.following(batch, model.window))
        if folder:
            write_forecasts(folder, id_types, part.number, number, events, batch, probability)
    return tally


def score(
    log: EventLog, model: Model, cut: Cut, end: int, new_users: bool = False, folder: Path | None = None
) -> Tally:
    """From the cut on, where the window ends by `end`; the training users, or else those held out."""
    total = Tally.empty(len(log.categories))
    for tally in log.workers.map(
        "Scoring",
        partial(_score_part, model, log.crowd, cut, end, new_users, folder, log.id_types),
        log.parts,
    ):
        total.add(tally)
    return total
