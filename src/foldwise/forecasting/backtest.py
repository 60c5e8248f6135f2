"""Fit on the earlier events, and score the later ones, as Zhang et al. (2017) do."""

from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import polars as pl

from foldwise.errors import FoldwiseError
from foldwise.forecasting.events import HOUR_US, microseconds
from foldwise.forecasting.forecast_files import check_output, collecting
from foldwise.forecasting.log import EventLog
from foldwise.forecasting.metrics import Tally
from foldwise.forecasting.scoring import score
from foldwise.forecasting.settings import Settings
from foldwise.forecasting.tables.times import as_datetime, as_moment, as_text
from foldwise.forecasting.training import train
from foldwise.forecasting.training_plan import Cut

LEAST_SHARE = 0.05  # Of the events, on either side of the middle.


@dataclass(frozen=True)
class Run:
    settings: Settings
    split_date: str
    moments: int
    figures: dict[str, float | None]
    average_precision: dict[str, float | None]
    calibration: list[dict[str, float]]
    curve: list[list[float]]  # A network's training and validation perplexity, and accuracy, by epoch.


@dataclass(frozen=True)
class Backtest:
    runs: list[Run]

    def values(self, figure: str) -> list[float]:
        return [value for run in self.runs if (value := run.figures[figure]) is not None]

    def mean(self, figure: str) -> float | None:
        return fmean(values) if (values := self.values(figure)) else None

    def spread(self, figure: str) -> float | None:
        """The standard deviation over seeds."""
        return stdev(values) if len(values := self.values(figure)) > 1 else None


def backtest(
    log: EventLog,
    settings: Settings | None = None,
    *,
    split_date: float | str | date | None = None,
    new_users: bool = False,
    seeds: int = 1,
    predictions: Path | str | None = None,
) -> Backtest:
    """Trains on what lies before `split_date`, by default the middle of the time span, and scores the rest.

    `new_users` also keeps half of the users out of training, and scores only them. Seeds count up from
    `settings.seed`; `predictions` gets the first one's forecasts.
    """
    settings, output = settings or Settings(), Path(predictions) if predictions else None
    if seeds < 1:
        raise FoldwiseError("There must be at least one seed.")
    if new_users and log.one_user:
        raise FoldwiseError("A table with no user column has no new users to score.")
    log.refuse_strays(log.end)
    split = _middle(log) if split_date is None else as_moment(split_date, log.layout)
    _check_split(log, split, microseconds(settings.window))
    if output:
        check_output(output)
    runs: list[Run] = []
    for seed in range(settings.seed, settings.seed + seeds):
        cut = Cut(split, seed if new_users else None)
        model = train(log, replace(settings, seed=seed), cut)
        with collecting(None if runs else output, log.folder) as folder:
            tally = score(log, model, cut, log.end, new_users, folder)
            _check_scored(tally, split)
        precisions = dict(zip(log.categories, tally.average_precisions(), strict=True))
        curve = model.weights["curve"].tolist() if "curve" in model.weights else []
        figures, day = tally.figures(), as_datetime(split).isoformat()
        runs.append(Run(model.settings, day, tally.moments, figures, precisions, tally.calibration(), curve))
    return Backtest(runs)


def beside_frequency(
    log: EventLog, settings: Settings, *, predictions: Path | None = None, **options: Any
) -> dict[str, Backtest]:
    """The model's backtest, and the same for plain `frequency`, which any model should beat."""
    results = {settings.model: backtest(log, settings, predictions=predictions, **options)}
    if settings.model != "frequency":
        results["frequency"] = backtest(log, Settings("frequency", settings.window, settings.seed), **options)
    return results


def _middle(log: EventLog) -> int:
    """Refused where nearly all events lie on one side, as in a mailbox that began with a trickle."""
    middle = (log.start + log.end + 1) // 2
    hours = log.crowd.counts.group_by("hour").agg(pl.sum("events")).sort("hour")
    earlier = int(hours.filter(pl.col("hour") * HOUR_US < middle)["events"].sum())
    if earlier < log.events and min(earlier, log.events - earlier) < LEAST_SHARE * log.events:
        median = hours.filter(pl.col("events").cum_sum() >= log.events / 2)["hour"][0] * HOUR_US
        raise FoldwiseError(
            f"The middle of the time span, {as_text(middle)}, has {earlier:,} of the {log.events:,} events "
            f"before it. Give a --split-date, such as {as_datetime(median):%Y-%m-%d}, which halves them."
        )
    return middle


def _check_split(log: EventLog, split: int, window: int) -> None:
    span = f"The events run from {as_text(log.start)} to {as_text(log.end)}"
    if log.start < log.end and not log.start < split <= log.end:
        raise FoldwiseError(f"{span}. Give a --split-date between the two.")
    if split + window > log.end:
        raise FoldwiseError(
            f"{span}, so less than a window follows {as_text(split)}. "
            "Give a shorter --window or an earlier --split-date."
        )


def _check_scored(tally: Tally, split: int) -> None:
    if not tally.moments:
        raise FoldwiseError(
            f"There is nothing to score: no test user has an event after {as_text(split)} "
            "with a whole window after it. Give an earlier --split-date."
        )
