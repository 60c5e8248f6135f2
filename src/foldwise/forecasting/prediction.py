"""Every user's forecast at one moment."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from foldwise.errors import FoldwiseError
from foldwise.forecasting.crowd import Crowd
from foldwise.forecasting.events import microseconds
from foldwise.forecasting.forecast_files import check_output, collecting, write_forecasts
from foldwise.forecasting.log import EventLog, Part, as_text
from foldwise.forecasting.model import Model


@dataclass(frozen=True)
class Predicted:
    time: int
    users: int
    categories: int


def predict(log: EventLog, model: Model, output: Path, at: float | None = None) -> Predicted:
    """Writes a row for each user with an event by `at`, and each category of the model or the log.

    `at` is in seconds since the epoch, and defaults to the time of the log's last event.
    """
    time = log.end if at is None else microseconds(at)
    if time < log.start:
        raise FoldwiseError(f"The first event is at {as_text(log.start)}, after that moment.")
    check_output(output)
    categories = tuple(sorted({*log.categories, *model.categories}))
    parts = [replace(part, categories=categories) for part in log.parts]
    with collecting(output, log.folder) as folder:
        assert folder
        users = sum(
            log.workers.map("Forecasting", partial(_predict_part, model, log.crowd, time, folder), parts)
        )
    return Predicted(time, users, len(categories))


def _predict_part(model: Model, crowd: Crowd, time: int, folder: Path, part: Part) -> int:
    events = part.load()
    moments = events.moments(np.arange(len(events.users), dtype=np.int32), np.full(len(events.users), time))
    for number, (batch, probability) in enumerate(model.forecast(events, moments, crowd)):
        write_forecasts(folder, part.number, number, events, batch, probability)
    return len(moments)
