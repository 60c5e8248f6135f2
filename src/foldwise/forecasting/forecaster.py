"""`foldwise.Forecaster`: the forecasters, on polars and pandas frames."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from foldwise.errors import FoldwiseError
from foldwise.extras import require
from foldwise.forecasting.settings import Settings, settings_of
from foldwise.forecasting.tables.layout import COLUMNS, Layout

if TYPE_CHECKING:
    from foldwise.forecasting.log import EventLog
    from foldwise.forecasting.model import Model

# Each keyword about the table, which is named as its flag is, and its field in `Layout`.
TABLE_KEYWORDS = {
    f"{field.name}_column" if field.name in COLUMNS else field.name: field.name for field in fields(Layout)
}
FLAG = re.compile(r"--([a-z-]+)(?: (drop|keep)\b)?")
SWITCHES = {"one_user": "one_user=True", "day_first": "day_first=True", "month_first": "day_first=False"}


class Forecaster:
    """Which categories each user will receive within `window`. `options` are named as the commands' flags.

    `events` is a polars or pandas frame, and what comes back is one of the same library. A path gives polars.

    >>> import polars as pl
    >>> events = pl.DataFrame({"user": 7, "time": ["2024-03-01", "2024-03-08"], "category": "bill"})
    >>> Forecaster("markov", window="7d", k=1).fit(events).predict(events).drop("time").rows()
    [(7, 'bill', 1.0)]
    """

    def __init__(self, model: str = "blend", window: float | str | timedelta = "3d", **options: Any) -> None:
        require("forecast", "`Forecaster`")
        table = {
            field: options.pop(keyword) for keyword, field in TABLE_KEYWORDS.items() if keyword in options
        }
        if unknown := options.keys() - {field.name for field in fields(Settings)}:
            raise FoldwiseError(f"`Forecaster` has no option {min(unknown)!r}.")
        with _flags_as_keywords():
            self.layout = Layout(**table)
            self.settings = settings_of(options | {"model": model, "window": window})
        self._model: Model | None = None

    def __repr__(self) -> str:
        return f"Forecaster({self.settings.model!r}, window={self.settings.window:g})"

    def fit(self, events: Any) -> Self:
        from foldwise.forecasting.training import train

        with self._log(events) as log:
            self._model = train(log, self.settings)
        return self

    def predict(self, events: Any, at: float | str | date | None = None) -> Any:
        """`user`, `time`, `category` and `probability`, from `at` or else the last event; likeliest first."""
        import polars as pl

        from foldwise.forecasting.prediction import predict
        from foldwise.forecasting.tables.frames import like

        model = self._fitted()
        with self._log(events) as log:
            predict(log, model, log.folder / "forecasts", at)
            rows = pl.read_parquet(list((log.folder / "forecasts").iterdir()), glob=False)
        rows = rows.sort("user", "probability", "category", descending=[False, True, False])
        return like(events, rows, self.layout)

    def backtest(
        self,
        events: Any,
        split_date: float | str | date | None = None,
        new_users: bool = False,
        seeds: int = 1,
    ) -> Any:
        """A row of figures for this model, and one for `frequency`. It leaves what `fit` learned alone."""
        import polars as pl

        from foldwise.forecasting.backtest import beside_frequency
        from foldwise.forecasting.metrics import FIGURES
        from foldwise.forecasting.tables.frames import like

        with self._log(events) as log:
            results = beside_frequency(
                log, self.settings, split_date=split_date, new_users=new_users, seeds=seeds
            )
        rows = [(name, each.runs[0].moments, *map(each.mean, FIGURES)) for name, each in results.items()]
        schema = {"model": pl.String, "moments": pl.Int64, **dict.fromkeys(FIGURES, pl.Float64)}
        return like(events, pl.DataFrame(rows, schema, orient="row"), self.layout)

    def save(self, path: Path | str) -> None:
        """The file that `forecast train` writes."""
        self._fitted().save(path)

    @classmethod
    def load(cls, path: Path | str, **options: Any) -> Self:
        """`options` are those about the table; the others are in the file."""
        if others := options.keys() - TABLE_KEYWORDS.keys():
            raise FoldwiseError(f"A saved model takes no option {min(others)!r}.")
        forecaster = cls(**options)
        from foldwise.forecasting.model import Model

        forecaster._model = Model.load(path)
        forecaster.settings = forecaster._model.settings
        return forecaster

    def _fitted(self) -> "Model":
        if self._model is None:
            raise FoldwiseError("This forecaster has learned nothing yet. Call `fit` first.")
        return self._model

    @contextmanager
    def _log(self, events: Any) -> Iterator["EventLog"]:
        from foldwise.forecasting.log import open_log
        from foldwise.forecasting.tables.frames import as_source

        with _flags_as_keywords(), open_log(as_source(events, self.layout), self.layout) as log:
            yield log


@contextmanager
def _flags_as_keywords() -> Iterator[None]:
    """Advice is worded for the commands: `--stray-dates drop` becomes `stray_dates="drop"`."""
    known = {*TABLE_KEYWORDS, *asdict(Settings()), "split_date"}

    def keyword(flag: re.Match[str]) -> str:
        name = flag[1].replace("-", "_")
        if name not in known:
            return SWITCHES.get(name, flag[0])
        return SWITCHES.get(name) or (f'{name}="{flag[2]}"' if flag[2] else f"`{name}`")

    try:
        yield
    except FoldwiseError as error:
        error.args = (FLAG.sub(keyword, str(error)),)
        raise
