from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from foldwise.cli.forecast.options import PATH, label, log_from, model_options, settings_from, table_options
from foldwise.cli.options import json_option
from foldwise.cli.output import print_json, print_table, progress, say
from foldwise.durations import DAY

if TYPE_CHECKING:
    from foldwise.forecasting.backtest import Backtest


@click.command("backtest")
@model_options
@click.option(
    "--split",
    type=click.Choice(["time", "users"]),
    default="time",
    show_default=True,
    help="`users` also scores only users that training never saw.",
)
@click.option("--split-date", metavar="TIME", help="Fit on what lies before it.  [default: the middle]")
@click.option("--seeds", type=click.IntRange(1, 1000), default=1, help="Repeat with this many seeds.")
@click.option("--predictions", type=PATH, help="Write the first seed's forecasts to this file or folder.")
@table_options
@json_option
def command(
    split: str, split_date: str | None, seeds: int, predictions: Path | None, as_json: bool, **options: Any
) -> None:
    """Fit on the earlier part of EVENTS, and score the later part beside plain `frequency`."""
    from foldwise.forecasting.backtest import beside_frequency

    settings = settings_from(options)
    with progress() as report, log_from(options, report, predictions) as log:
        results = beside_frequency(
            log,
            settings,
            split_date=split_date,
            new_users=split == "users",
            seeds=seeds,
            predictions=predictions,
        )
    result = results[settings.model]
    first = result.runs[0]
    if as_json:
        print_json(
            {"model": settings.model, "window": settings.window, "split": split, "simulated": log.simulated}
            | {
                "events": log.events,
                "moments": first.moments,
                "split_date": first.split_date,
            }
            | {name: result.mean(name) for name in first.figures}
            | {"std": {name: result.spread(name) for name in first.figures}}
            | {"frequency": {name: results["frequency"].mean(name) for name in first.figures}}
            | {"runs": [asdict(run) for run in result.runs]}
        )
        return
    model = settings.model + (f" (k = {first.settings.k})" if first.settings.k else "")
    say(
        f"{model} on {options['events'].name}{label(log.simulated)}: "
        f"{log.events:,} events, {len(log.categories)} categories."
    )
    whose = " of new users" if split == "users" else ""
    say(
        f"Scored {first.moments:,} moments{whose} from {first.split_date[:10]}, "
        f"each {settings.window / DAY:.3g} days ahead."
    )
    _print_figures(results, result)


def _print_figures(results: dict[str, "Backtest"], result: "Backtest") -> None:
    from foldwise.forecasting.metrics import FIGURES

    rows = []
    for model, each in results.items():
        rows += [(model, each.mean), ("  std", each.spread)][: len(each.runs)]
    say()
    print_table(
        ["", *(f">{heading}" for heading in FIGURES.values())],
        [
            [row, *("-" if (value := of(name)) is None else f"{value:.4f}" for name in FIGURES)]
            for row, of in rows
        ],
    )
    say()
    print_table(
        ["calibration", ">forecasts", ">said", ">came"],
        [
            [
                f"{band['from']:.0%} to {band['from'] + 0.1:.0%}",
                f"{band['forecasts']:,}",
                f"{band['forecast']:.1%}",
                f"{band['observed']:.1%}",
            ]
            for band in result.runs[0].calibration
        ],
    )
