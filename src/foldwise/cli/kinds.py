import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import click

from foldwise.app.accounts import account_exists, choose_name, open_account, open_named_source
from foldwise.app.sync import sync
from foldwise.app.tidy.census import Census, account_census, source_census, write_census
from foldwise.app.tidy.choices import ROW_OF
from foldwise.app.wording import counted, percent
from foldwise.cli.options import json_option
from foldwise.cli.output import print_json, print_table, progress, say
from foldwise.cli.output_file import OUTPUT_FILE, check_output, open_output
from foldwise.cli.wording import say_unreadable
from foldwise.kinds.kind import Kind
from foldwise.progress import Report


@click.command()
@click.argument("source", metavar="[NAME|SOURCE]", required=False)
@click.option("--decisions", type=OUTPUT_FILE, help="Write a CSV row for each message.")
@json_option
def command(source: str | None, decisions: Path | None, as_json: bool) -> None:
    """Count mail by its kind. Moves nothing.

    SOURCE is a Maildir, an mbox, a folder of mboxes, or a tree of folders that hold one message a file.
    """
    if decisions:
        check_output(decisions)
    with progress() as report:
        census = _take_census(source or choose_name(None), report)
    if decisions:
        with open_output(decisions) as file:
            write_census(census, file)
    counts = Counter(classified.kind for _, classified in census.messages)
    urgent = Counter(classified.kind for _, classified in census.messages if classified.urgent)
    if as_json:
        totals = {"messages": counts.total(), "urgent": urgent.total(), "unreadable": census.unreadable}
        print_json(totals | {"kinds": {kind: counts[kind] for kind in Kind}})
        return
    say(f"{counted(counts.total(), 'message')}, {urgent.total():,} of them urgent.")
    if counts:
        rows = (
            (
                kind,
                f"{count:,}",
                percent(count / counts.total()),
                f"{urgent[kind]:,}",
                ROW_OF.get(kind, "stays"),
            )
            for kind, count in counts.most_common()
        )
        print_table(("Kind", ">Messages", ">Share", ">Urgent", "`tidy` proposes"), rows)
    say_unreadable(census.unreadable)


def _take_census(name_or_path: str, report: Report) -> Census:
    if not account_exists(name_or_path):
        with closing(open_named_source(name_or_path)) as source:
            return source_census(source, report)
    with open_account(name_or_path, read_only=True) as account:
        unreadable = sync(account, time.time(), report).unreadable if account.profile.location else 0
        return account_census(account)._replace(unreadable=unreadable)
