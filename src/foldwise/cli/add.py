import time
from typing import Any

import click

from foldwise.app import accounts
from foldwise.app.accounts.adding import add_account, check_addition
from foldwise.app.folders import own_folders
from foldwise.app.locations import canonical_location
from foldwise.app.status import account_status
from foldwise.app.sync import sync
from foldwise.app.tidy.offer import would_help
from foldwise.app.wording import counted, percent
from foldwise.cli.options import Budget, json_option
from foldwise.cli.output import print_json, progress, say
from foldwise.cli.sign_in import say_where_kept, sign_in, sign_in_options
from foldwise.cli.wording import say_unreadable
from foldwise.errors import FoldwiseError
from foldwise.store.files import account_directory


@click.command()
@click.argument("name")
@click.argument("location")
@click.option("--budget", type=Budget(), help="The share of moved mail that may be misfiled.  [default: 2%]")
@click.option(
    "--history",
    type=click.IntRange(min=100),
    default=accounts.DEFAULT_HISTORY,
    show_default=True,
    help="The most messages to learn from: the newest of each folder.",
)
@click.option(
    "--allow-moves/--no-allow-moves",
    default=None,
    help="Move mail even in a sync tool's copy of a server. Safe only if no other device touches that mail.",
)
@sign_in_options
@json_option
def command(
    name: str,
    location: str,
    budget: float | None,
    history: int,
    allow_moves: bool | None,
    as_json: bool,
    **sign_in_choices: Any,
) -> None:
    """Add an account and learn from its mail. Nothing is moved.

    LOCATION is a Maildir, imaps://user@host:port, imap://user@host with STARTTLS, or an address at a
    well-known provider. Run it again with the same NAME to resume after an interruption, to sign in
    afresh, or to follow a mailbox that has moved.
    """
    location = canonical_location(location, sign_in_choices["oauth"])
    check_addition(name, location)
    credentials = sign_in(location, **sign_in_choices)
    former = add_account(name, location, credentials, history)
    say_where_kept(credentials, account_directory(name))
    if former and not as_json:
        say(f"{name} is now at {location}, not {former}. Its lessons, rules and moves are kept.")
    with accounts.open_account(name, read_only=True) as account:
        if allow_moves is not None:
            accounts.allow_moves(account, allow_moves)
        if budget is not None:
            accounts.set_budget(account, budget)
        try:
            with progress() as report:
                synced = sync(account, time.time(), report, fork=True)
        except FoldwiseError as error:
            raise FoldwiseError(f"{error}\nWhat was read is kept: run the same command to go on.") from error
        status, folders = account_status(account), own_folders(account)
        heap = would_help(account)
        likely = next(point for point in account.model.sorter().curve() if point.budget == status.budget)
    if as_json:
        fields = ("name", "location", "budget", "messages", "unreadable", "skipped", "obstacle", "holdback")
        print_json({field: getattr(status, field) for field in fields} | {"folders": folders})
        return
    messages = counted(status.messages, "message")
    say(f"Read {messages}; you have {counted(len(folders), 'folder')}. Nothing was moved.")
    say_unreadable(status.unreadable)
    if status.skipped:
        say(f"{counted(status.skipped, 'older message')} lay beyond --history, and went unread.")
    for notice in synced.notices:
        say(notice)
    if status.obstacle:
        say(f"Foldwise can only suggest here. {status.obstacle}")
    elif likely.filed >= 0.01:
        say(
            f"At a budget of {percent(status.budget, 3)}, about {percent(likely.filed)} of new mail"
            " can be filed."
        )
    if heap and not status.obstacle:
        say(f"`foldwise tidy` can move about {heap:,} messages out of your inbox. It shows its plan first.")
    elif status.holdback:
        say(status.holdback.words)
    if heap and not folders and not status.obstacle:
        say("Next: `foldwise tidy`, and then `foldwise watch` keeps filing.")
    else:
        say("Next: `foldwise sort --dry-run` shows what it would do, and `foldwise watch` keeps doing it.")
