"""`foldwise demo`"""

import os
import shlex
import sys
import time
from pathlib import Path

import click

from foldwise.app.accounts import create_account
from foldwise.app.demo.folder import MAIL, STATE, UNSORTED_DAYS, default_directory, write_demo
from foldwise.app.outlook.account import account_outlook
from foldwise.app.outlook.json_form import as_json as outlook_json
from foldwise.app.replay.run import choose_learner, replay_source
from foldwise.app.replay.scoring import summary
from foldwise.app.sort import Sorted, sort_inbox
from foldwise.cli.options import json_option
from foldwise.cli.outlook_view import print_outlook
from foldwise.cli.output import print_json, print_table, progress, say
from foldwise.cli.replay import print_summary
from foldwise.cli.wording import brief
from foldwise.durations import DAY
from foldwise.mailboxes.local import open_source

ACCOUNT = "demo"
SHOWN = 5


@click.command()
@click.option(
    "--dir", "directory", type=click.Path(file_okay=False, path_type=Path), help="Where to keep it."
)
@json_option
def command(directory: Path | None, as_json: bool) -> None:
    """Write an invented mailbox, then replay, sort and forecast it.

    The mail and the state stay in a folder of their own, apart from your accounts.
    """
    directory, now = (directory or default_directory()).expanduser().absolute(), time.time()
    count = write_demo(directory, now)
    mail = str(directory / MAIL)
    os.environ["FOLDWISE_HOME"] = str(directory / STATE)
    if not as_json:
        say(f"Wrote a year of invented mail, {count:,} messages, to {mail}")
        say("No person or firm in it is real. Everything below is the real code's work on it.")
        _step("replay: what Foldwise would have done with this mail")
    with progress() as report:
        replayed = replay_source(open_source(mail), choose_learner(), DAY, report)
    if not as_json:
        print_summary(replayed)
        _step(f"add, then sort: learn the folders, and file the last {UNSORTED_DAYS} days' new mail")
    with create_account(ACCOUNT, mail) as account, progress() as report:
        result = sort_inbox(account, now, report=report)
        outlook = account_outlook(account, now)
    web = f"FOLDWISE_HOME={shlex.quote(str(directory / STATE))} {_own_command()} web"
    if as_json:
        counts = {"filed": len(result.filed), "left": len(result.left)}
        parts = {"replay": summary(replayed), "sort": counts, "outlook": outlook_json(outlook)}
        print_json({"invented": True, "mailbox": mail, **parts, "web": web})
        return
    _print_sorted(result)
    _step("outlook: what is coming, and what should have come")
    print_outlook(outlook)
    say()
    say("To review this mailbox in your browser, run:")
    say(web)


def _step(title: str) -> None:
    say()
    click.secho(f"== {title}", bold=True)


def _print_sorted(result: Sorted) -> None:
    say(f"Filed {len(result.filed)} messages, and left {len(result.left)} in the inbox. Some of each:")
    filed = {judged.verdict.folder: judged for judged in result.filed}
    left = {judged.verdict.reason: judged for judged in result.left}
    rows = (
        (brief(mail.subject, 36), verdict.folder if verdict.filed else "(stays)", verdict.why)
        for mail, verdict in [*list(filed.values())[:SHOWN], *list(left.values())[:SHOWN]]
    )
    print_table(("Subject", "Filed to", "Why"), rows)


def _own_command() -> str:
    """It may live in an environment that is not on the PATH."""
    program = Path(sys.argv[0]).absolute()
    return shlex.join([str(program)] if program.name == "foldwise" else [sys.executable, "-m", "foldwise"])
