"""Every user's forecast at one moment."""

from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np

from foldwise.errors import FoldwiseError
from foldwise.forecasting.crowd import Crowd
from foldwise.forecasting.forecast_files import check_output, collecting, write_forecasts
from foldwise.forecasting.log import EventLog, Part
from foldwise.forecasting.model import Model
from foldwise.forecasting.tables.id_types import IdTypes
from foldwise.forecasting.tables.times import as_moment, as_text


@dataclass(frozen=True)
class Predicted:
    time: int
    users: int
    categories: int


def predict(
    log: EventLog, model: Model, output: Path | str, at: float | str | date | None = None
) -> Predicted:
    """Writes a row for each user with an event by `at`, and each category of the model or the log.

    `at` is a date, a time or seconds since the epoch, and defaults to the time of the log's last event.
    """
    time = log.end if at is None else as_moment(at, log.layout)
    log.refuse_strays(time)
    if time < log.start:
        raise FoldwiseError(f"The first event is at {as_text(log.start)}, after that moment.")
    check_output(Path(output))
    log = log.with_categories(model.categories)
    with collecting(Path(output), log.folder) as folder:
        assert folder
        users = sum(
            log.workers.map(
                "Forecasting", partial(_predict_part, model, log.crowd, time, folder, log.id_types), log.parts
            )
        )
    return Predicted(time, users, len(log.categories))


def _predict_part(model: Model, crowd: Crowd, time: int, folder: Path, id_types: IdTypes, part: Part) -> int:
    events = part.load()
    moments = events.moments(np.arange(len(events.users), dtype=np.int32), np.full(len(events.users), time))
    for number, (batch, probability) in enumerate(model.forecast(events, moments, crowd)):
        write_forecasts(folder, id_types, part.number, number, events, batch, probability)
    return len(moments)
