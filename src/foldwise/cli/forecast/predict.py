from pathlib import Path
from typing import Any

import click

from foldwise.cli.forecast.options import PATH, label, log_from, table_options
from foldwise.cli.options import json_option
from foldwise.cli.output import print_json, print_table, progress, say
from foldwise.durations import DAY
from foldwise.errors import FoldwiseError

MOST_PRINTED = 20_000


@click.command("predict")
@click.argument("model_file", metavar="MODEL", type=PATH)
@click.option("-o", "--output", type=PATH, help="A file or folder for the forecasts, which are else printed.")
@click.option("--at", metavar="TIME", help="The moment to forecast from.  [default: the last event's]")
@table_options
@json_option
def command(model_file: Path, output: Path | None, at: str | None, as_json: bool, **options: Any) -> None:
    """Forecast every user in EVENTS with a trained MODEL."""
    import polars as pl

    from foldwise.forecasting.model import Model
    from foldwise.forecasting.prediction import predict
    from foldwise.forecasting.tables.times import as_datetime

    model = Model.load(model_file)
    with progress() as report, log_from(options, report, output) as log:
        target = output or log.folder / "forecasts"
        done = predict(log, model, target, at)
        if not output and done.users * done.categories > MOST_PRINTED:
            raise FoldwiseError(f"{done.users:,} users' forecasts are too many to print. Give --output.")
        rows = None if output else pl.read_parquet(list(target.iterdir()), glob=False).drop("time")
    time, simulated = as_datetime(done.time), log.simulated or model.simulated
    summary = {
        "time": time.isoformat(),
        "window": model.settings.window,
        "users": done.users,
        "simulated": simulated,
    }
    if rows is not None:
        rows = rows.sort("user", "probability", "category", descending=[False, True, False])
    if as_json:
        print_json(summary | ({"output": str(output)} if rows is None else {"forecasts": rows.to_dicts()}))
        return
    days = model.settings.window / DAY
    say(
        f"Forecast {done.users:,} users{label(simulated)} for {days:.3g} days from {time:%Y-%m-%d %H:%M} UTC."
    )
    if rows is None:
        say(f"Wrote {output}.")
    else:
        likeliest = rows.group_by("user", maintain_order=True).head(3).iter_rows()
        print_table(
            ["user", "likeliest", ">chance"],
            [[user, name, f"{chance:.1%}"] for user, name, chance in likeliest],
        )
