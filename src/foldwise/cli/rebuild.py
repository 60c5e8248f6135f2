import time

import click

from foldwise.app.accounts import choose_name
from foldwise.app.rebuild import rebuild
from foldwise.app.wording import counted
from foldwise.cli.options import json_option
from foldwise.cli.output import print_json, progress, say
from foldwise.cli.wording import say_unreadable


@click.command()
@click.argument("name", required=False)
@json_option
def command(name: str | None, as_json: bool) -> None:
    """Learn an account again from its mail, and replace a damaged database. Nothing is moved.

    The record of moves, the rules, the modes and the budget are kept.
    """
    name = choose_name(name)
    with progress() as report:
        synced, recovered = rebuild(name, time.time(), report)
    read, unreadable = (synced.read, synced.unreadable) if synced else (0, 0)
    if as_json:
        print_json({"name": name, "recovered": recovered, "read": read, "unreadable": unreadable})
        return
    if recovered:
        say("The database was damaged. Your settings and the record of moves came back from their copies.")
    source = counted(read, "message") if synced else "its stored lessons"
    say(f"Learned {name} again from {source}. Nothing was moved.")
    say_unreadable(unreadable)
