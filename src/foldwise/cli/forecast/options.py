"""Options that the `forecast` commands share, and what they turn into."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from foldwise.cli.options import Duration, scheduler_option
from foldwise.errors import FoldwiseError
from foldwise.forecasting.settings import MODELS, Settings, settings_of
from foldwise.forecasting.tables.layout import COLUMNS, STRAY_DATES, TIME_UNITS, Layout
from foldwise.mail.printable import printable

if TYPE_CHECKING:
    from foldwise.forecasting.log import EventLog
    from foldwise.progress import Report

PATH = click.Path(path_type=Path)
MOST_SHOWN = 5
SEED = click.IntRange(0, 10**9)


def together(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda command: reduce(lambda wrapped, option: option(wrapped), reversed(options), command)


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
    click.option("--timezone", default="UTC", show_default=True, help="For times that name none."),
    click.option("--day-first/--month-first", default=None, help="How to read dates like 01/02/2024."),
    click.option(
        "--time-unit",
        type=click.Choice(TIME_UNITS),
        help="For times that are numbers.",
    ),
    click.option("--encoding", default="utf-8", show_default=True, help="Of a text file."),
    click.option("--one-user", is_flag=True, help="All rows are one person's, whatever the columns."),
    click.option(
        "--stray-dates",
        type=click.Choice(STRAY_DATES),
        default="refuse",
        show_default=True,
        help="What to do with a few rows dated far from the rest.",
    ),
    click.option("--exact-categories", is_flag=True, help="Keep Bills and bills apart."),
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
    return settings_of(_given(Settings, options))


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
        for note in _notes_on(log):
            click.echo(printable(note), err=True)
        yield log


def _notes_on(log: "EventLog") -> Iterator[str]:
    """Where the table was not taken as it stands."""
    if log.one_user and not log.layout.one_user:
        yield "The table has no user column, so it is read as one user's."
    if log.dates.strays and log.layout.stray_dates == "drop":
        yield f"Rows left out for their stray dates: {sum(each.events for each in log.dates.strays):,}."
    if log.respelled:
        some = ", ".join(f"{old!r} as {new!r}" for old, new in islice(log.respelled.items(), MOST_SHOWN))
        more = " and more" if len(log.respelled) > MOST_SHOWN else ""
        yield f"Read {some}{more}; --exact-categories keeps them apart."


def label(simulated: bool) -> str:
    return " (simulated)" if simulated else ""
