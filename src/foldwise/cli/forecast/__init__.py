"""`foldwise forecast`: the forecasters, on event tables of many users."""

from typing import Any

import click

from foldwise.cli.forecast import backtest, export, predict, simulate, sweep, train
from foldwise.extras import require


def _needing_the_extra(subcommand: click.Command) -> click.Command:
    """Its help shows without it."""
    run = subcommand.callback
    assert run

    def checked(**options: Any) -> Any:
        require("forecast", f"`forecast {subcommand.name}`")
        return run(**options)

    subcommand.callback = checked
    return subcommand


@click.group(
    commands=[
        _needing_the_extra(each.command) for each in (export, simulate, backtest, sweep, train, predict)
    ]
)
def command() -> None:
    """Train and test forecasters on event tables.

    An event table has a row for each arrival, with its user, time and category. It is a Parquet, CSV or
    JSON Lines file, or a folder of them.
    """
