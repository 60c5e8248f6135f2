"""The paper's protocol: fit on the earlier half of the time span, and score the later half."""

from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, stdev

from foldwise.errors import FoldwiseError
from foldwise.forecasting.events import microseconds
from foldwise.forecasting.forecast_files import check_output, collecting
from foldwise.forecasting.log import EventLog, as_text
from foldwise.forecasting.metrics import Tally
from foldwise.forecasting.scoring import score
from foldwise.forecasting.settings import Settings
from foldwise.forecasting.training import train
from foldwise.forecasting.training_plan import Cut


@dataclass(frozen=True)
class Run:
    settings: Settings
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
    new_users: bool = False,
    seeds: int = 1,
    predictions: Path | None = None,
) -> Backtest:
    """`new_users` also keeps half of the users out of training, and scores only them.

    Seeds count up from `settings.seed`; `predictions` gets the first one's forecasts.
    """
    settings = settings or Settings()
    middle = (log.start + log.end + 1) // 2
    if middle + microseconds(settings.window) > log.end:
        raise FoldwiseError(
            f"The events run from {as_text(log.start)} to {as_text(log.end)}, "
            "so their later half is shorter than the window. Give a shorter --window."
        )
    if predictions:
        check_output(predictions)
    runs: list[Run] = []
    for seed in range(settings.seed, settings.seed + seeds):
        cut = Cut(middle, seed if new_users else None)
        model = train(log, replace(settings, seed=seed), cut)
        with collecting(None if runs else predictions, log.folder) as folder:
            tally = score(log, model, cut, log.end, new_users, folder)
            _check_scored(tally, middle)
        precisions = dict(zip(log.categories, tally.average_precisions(), strict=True))
        curve = model.weights["curve"].tolist() if "curve" in model.weights else []
        runs.append(
            Run(model.settings, tally.moments, tally.figures(), precisions, tally.calibration(), curve)
        )
    return Backtest(runs)


def _check_scored(tally: Tally, middle: int) -> None:
    if not tally.moments:
        raise FoldwiseError(
            f"There is nothing to score: no test user has an event after {as_text(middle)}, "
            "the middle of the table's time span, with a whole window after it."
        )
