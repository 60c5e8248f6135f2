"""Options that the `forecast` commands share, and what they turn into."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import reduce
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zoneinfo import available_timezones

import click

from foldwise.cli.options import Duration, scheduler_option
from foldwise.errors import FoldwiseError
from foldwise.forecasting.settings import MODELS, Settings
from foldwise.forecasting.tables.layout import COLUMNS, Layout

if TYPE_CHECKING:
    from foldwise.forecasting.log import EventLog
    from foldwise.progress import Report

PATH = click.Path(path_type=Path)
SEED = click.IntRange(0, 10**9)


def together(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda command: reduce(lambda wrapped, option: option(wrapped), reversed(options), command)


def _zone(ctx: click.Context, param: click.Parameter, name: str) -> str:
    if name != "UTC" and name not in available_timezones():
        raise click.BadParameter(f"{name!r} is not a time zone; write it like Europe/Berlin.")
    return name


def _encoding(ctx: click.Context, param: click.Parameter, name: str) -> str:
    try:
        TextIOWrapper(BytesIO(), name)
    except LookupError as error:
        raise click.BadParameter(f"{name!r} is not an encoding; write it like cp1252 or utf-16.") from error
    return name


def _layers(ctx: click.Context, param: click.Parameter, text: str | None) -> tuple[int, ...] | None:
    try:
        return None if text is None else tuple(map(int, text.split(",")))
    except ValueError as error:
        raise click.BadParameter(f"{text!r} is not a list of widths; write it like 64 or 32,256.") from error


window_option = click.option(
    "--window", type=Duration(), default="3d", show_default=True, help="How far ahead to look."
)
seed_option = click.option("--seed", type=SEED, default=0, help="Fixes every random choice.")
epochs_option = click.option(
    "--epochs", type=int, help="mlp, lstm: the most passes over the data.  [default: 10]"
)

table_options = together(
    click.argument("events", type=PATH),
    *(
        click.option(
            f"--{name}-column", name, default=name, metavar="NAME", help=f"The {name} column's heading."
        )
        for name in COLUMNS
    ),
    click.option(
        "--timezone", default="UTC", callback=_zone, show_default=True, help="For times that name none."
    ),
    click.option("--day-first/--month-first", default=None, help="How to read dates like 01/02/2024."),
    click.option(
        "--time-unit",
        type=click.Choice(["s", "ms", "us", "ns", "spreadsheet"]),
        help="For times that are numbers.",
    ),
    click.option(
        "--encoding", default="utf-8", callback=_encoding, show_default=True, help="Of a text file."
    ),
    scheduler_option,
    click.option("--work-dir", type=PATH, help="For working files; a cluster's workers must all see it."),
)
model_options = together(
    click.option(
        "--model", type=click.Choice(list(MODELS), case_sensitive=False), default="blend", show_default=True
    ),
    window_option,
    seed_option,
    click.option("--k", type=int, help="markov, mlp: past events to look at.  [default: the best; 10]"),
    click.option("--layers", callback=_layers, help="mlp, lstm: each layer's width.  [default: 32,256; 64]"),
    click.option("--dropout", type=float, help="mlp, lstm: the ratio between layers.  [default: 0; 0.1]"),
    epochs_option,
    click.option(
        "--memory/--no-memory", default=None, help="lstm: keep its state, or clear it at every step."
    ),
    click.option(
        "--time-features/--no-time-features",
        default=None,
        help="mlp, lstm: weekday, part of the month and gap.",
    ),
    click.option("--half-life", type=Duration(), help="frequency: how fast counts fade.  [default: 30d]"),
)


def _given(kind: type, options: dict[str, Any]) -> dict[str, Any]:
    return {field.name: options[field.name] for field in fields(kind) if options.get(field.name) is not None}


def settings_from(options: dict[str, Any]) -> Settings:
    given = _given(Settings, options)
    for name in given:
        takers = [model for model, takes in MODELS.items() if name in takes]
        if takers and given.get("model", takers[0]) not in takers:
            raise FoldwiseError(f"--{name.replace('_', '-')} is for --model {' or '.join(takers)}.")
    return Settings(**given)


def layout_from(options: dict[str, Any]) -> Layout:
    return Layout(**_given(Layout, options))


@contextmanager
def log_from(options: dict[str, Any], report: "Report", output: Path | None = None) -> Iterator["EventLog"]:
    from foldwise.forecasting.log import open_log
    from foldwise.forecasting.workers import open_workers

    if output and output.resolve().is_relative_to(options["events"].resolve()):
        raise FoldwiseError(f"Writing {output} would change the event table. Name another place.")
    with (
        open_workers(options["scheduler"], report) as workers,
        open_log(options["events"], layout_from(options), workers, options["work_dir"]) as log,
    ):
        yield log


def label(simulated: bool) -> str:
    return " (simulated)" if simulated else ""
