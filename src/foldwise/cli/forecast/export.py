from pathlib import Path

import click

from foldwise.cli.forecast.options import PATH
from foldwise.cli.options import json_option
from foldwise.cli.output import print_json, say


@click.command("export")
@click.argument("name")
@click.option("-o", "--output", type=PATH, required=True, help="A .parquet, .csv or .jsonl file.")
@json_option
def command(name: str, output: Path, as_json: bool) -> None:
    """Write an account's arrivals as an event table.

    Each row has the account's name, a time and a folder; no sender, subject or text.
    """
    from foldwise.app.accounts import open_account
    from foldwise.app.outlook.event_table import events_of
    from foldwise.forecasting.tables.writing import write_table

    with open_account(name) as account:
        events = events_of(account)
    write_table(events.lazy(), output)
    if as_json:
        print_json({"output": str(output), "events": len(events)})
    else:
        say(f"Wrote {len(events):,} arrivals to {output}.")
