import time
from typing import Any

import click

from foldwise.app.accounts import NO_ACCOUNT_YET, account_faults, account_names, choose_names, open_account
from foldwise.app.health import find_problems
from foldwise.app.status import Status, account_status
from foldwise.app.wording import counted, percent
from foldwise.cli.options import json_option
from foldwise.cli.output import print_json, say
from foldwise.cli.wording import iso_time, local_time
from foldwise.errors import FoldwiseError
from foldwise.mail.printable import printable


@click.command()
@click.argument("name", required=False)
@click.option("--check", is_flag=True, help="Exit with 1 on trouble, or if a sync is over an hour old.")
@json_option
def command(name: str | None, check: bool, as_json: bool) -> None:
    """Show each account's health and record. Connects to nothing."""
    rows: list[dict[str, Any]] = []
    failures = account_faults() if name is None else []
    for each in account_names() if name is None else choose_names(name):
        try:
            with open_account(each) as account:
                status = account_status(account)
        except FoldwiseError as error:
            failures.append(f"{each}: {error}")
            rows.append({"name": each, "trouble": str(error)})
            continue
        rows.append(status._asdict() | {"synced_at": status.synced_at and iso_time(status.synced_at)})
        if not as_json:
            _tell(status)
    if as_json:
        print_json({"accounts": rows})
    elif not rows and not failures:
        say(NO_ACCOUNT_YET)
    if failures:
        raise FoldwiseError("\n".join(failures))
    if check and (problems := find_problems((name,) if name else (), time.time())):
        raise click.ClickException("\n".join(printable(f"{who}: {what}") for who, what in problems.items()))


def _tell(status: Status) -> None:
    say(f"{status.name}  {status.location}")
    say(f"  Last good sync: {local_time(status.synced_at) if status.synced_at else 'none'}")
    if status.trouble:
        say(f"  Trouble: {status.trouble}")
    if status.obstacle:
        say(f"  Only suggests: {status.obstacle}")
    if status.learning:
        say("  Learning has not finished; `foldwise sort` resumes it.")
    unreadable = f", and {status.unreadable:,} that cannot be read" if status.unreadable else ""
    say(f"  Knows {counted(status.messages, 'message')}{unreadable}. Budget: {percent(status.budget, 3)}.")
    if status.trays:
        say(
            f"  Tray: {', '.join(status.trays)}, with a budget of {percent(status.tray_budget, 3)};"
            f" {status.in_tray:,} waiting. Its moves are counted with the others."
        )
    if status.filed:
        say(
            f"  Filed {status.filed:,}: {status.confirmed:,} confirmed, {status.corrected:,} corrected,"
            f" {status.undone:,} undone, {status.unseen:,} with no verdict yet."
        )
    else:
        say("  Filed nothing yet.")
    if status.discarded:
        say(
            f"  An earlier version filed {counted(status.discarded, 'message')} into Trash or Junk."
            " `foldwise history` lists the moves, and `foldwise undo --move N` returns one."
        )
    for pause in status.pauses:
        say(f"  {pause}")
    if status.holdback and status.location:
        say(f"  {status.holdback.words}")
