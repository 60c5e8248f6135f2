"""`foldwise restore`"""

import sys
import time
from pathlib import Path

import click

from foldwise.app.backup.restoring import Restored, restore
from foldwise.app.wording import counted
from foldwise.cli.options import json_option
from foldwise.cli.output import print_json, say
from foldwise.cli.wording import local_time
from foldwise.errors import FoldwiseError
from foldwise.mail.printable import printable


@click.command()
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--yes", is_flag=True, help="Replace accounts of the same name without asking.")
@json_option
def command(path: Path, yes: bool, as_json: bool) -> None:
    """Bring back the accounts in a backup. Mail that is already in the inbox stays there."""

    def confirm(names: list[str], made_at: float) -> None:
        change = f"This sets {', '.join(names)} back to {local_time(made_at)}."
        if not yes and not sys.stdin.isatty():
            raise FoldwiseError(f"{change} There is no terminal to ask in; to go on, add --yes.")
        if not yes:
            click.confirm(printable(f"{change} Go on?"), abort=True, err=True)

    accounts = restore(path, time.time(), confirm)
    if as_json:
        rows = [each._asdict() | {"former": each.former and str(each.former)} for each in accounts]
        print_json({"accounts": rows})
        return
    for account in accounts:
        _tell(account)
    say("Nothing that is in the inbox at the next sync will be moved.")


def _tell(account: Restored) -> None:
    say(f"Restored {account.name}  {account.location}")
    if account.later_filings:
        say(f"  Kept the record of {counted(account.later_filings, 'move')} made since the backup.")
    if account.former:
        say(f"  Its former state is a backup too, for 30 days: {account.former}")
    for line in filter(None, (account.notice, account.next_step)):
        say(f"  {line}")
