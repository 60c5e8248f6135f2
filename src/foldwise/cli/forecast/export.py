from pathlib import Path
from typing import TYPE_CHECKING

import click

from foldwise.cli.events_option import by_option
from foldwise.cli.forecast.options import PATH
from foldwise.cli.options import json_option
from foldwise.cli.output import print_json, say

if TYPE_CHECKING:
    from foldwise.app.outlook.event_table import By


@click.command("export")
@click.argument("name")
@click.option("-o", "--output", type=PATH, required=True, help="A .parquet, .csv or .jsonl file.")
@by_option
@json_option
def command(name: str, output: Path, by: "By", as_json: bool) -> None:
    """Write an account's arrivals as an event table.

    Each row has the account's name, a time, and a folder or a kind; no sender, subject or text.
    """
    from foldwise.app.outlook.event_table import write_events

    count = write_events([name], by, output)
    if as_json:
        print_json({"output": str(output), "events": count})
    else:
        say(f"Wrote {count:,} arrivals to {output}.")
