"""`foldwise demo`"""

import os
import shlex
import sys
import time
from collections import Counter
from pathlib import Path

import click

from foldwise.app.demo.folder import STATE, UNSORTED_DAYS, default_directory
from foldwise.app.demo.run import Demo, run_demo
from foldwise.app.demo.story import CORRECTED
from foldwise.app.outlook.json_form import as_json as outlook_json
from foldwise.app.replay.scoring import summary
from foldwise.app.sort import Judged
from foldwise.cli.options import json_option
from foldwise.cli.outlook_view import print_outlook
from foldwise.cli.output import print_json, print_table, progress, say
from foldwise.cli.replay import print_summary
from foldwise.cli.tidy_view import print_plan, print_unopened
from foldwise.cli.wording import brief

SHOWN = 6


@click.command()
@click.option(
    "--dir", "directory", type=click.Path(file_okay=False, path_type=Path), help="Where to keep it."
)
@json_option
def command(directory: Path | None, as_json: bool) -> None:
    """Write an invented heap of mail; tidy it, learn from its owner, sort, replay and forecast.

    The mail and the state stay in a folder of their own, apart from your accounts.
    """
    directory = (directory or default_directory()).expanduser().absolute()
    os.environ["FOLDWISE_HOME"] = str(directory / STATE)
    with progress() as report:
        demo = run_demo(directory, time.time(), report)
    web = f"FOLDWISE_HOME={shlex.quote(str(directory / STATE))} {_own_command()} web"
    if as_json:
        filed = sum(judged.verdict.filed for judged in demo.sorted)
        parts = {
            "tidy": {"moved": demo.tidied.moved, "stayed": sum(count for _, count in demo.plan.staying)},
            "sort": {"filed": filed, "left": len(demo.sorted) - filed},
            "replay": summary(demo.replayed),
            "outlook": outlook_json(demo.outlook),
        }
        paths = {"mailbox": str(demo.mailbox), "filed_mailbox": str(demo.filed_mailbox)}
        print_json({"invented": True, **paths, **parts, "web": web})
        return
    _print_demo(demo)
    say()
    say("To review this mailbox in your browser, run:")
    say(web)


def _print_demo(demo: Demo) -> None:
    inbox = demo.plan.moving + sum(count for _, count in demo.plan.staying)
    say(f"Wrote a year of invented mail to {demo.mailbox}: {inbox:,} messages in one inbox, and no folders.")
    say("No person or firm in it is real. Everything below is the real code's work on it.")
    _step("add, then tidy: a plan for the heap")
    print_plan(demo.plan)
    print_unopened(demo.unopened)
    say(f"Robin says yes, and {demo.tidied.moved.total():,} messages move.")
    _step(f"sort: learn from what Robin does next, and file {UNSORTED_DAYS} days' new mail")
    own = ", ".join(f"{count:,} to {name}" for name, count in demo.by_hand.items() if name != CORRECTED)
    say(f"In a mail client, Robin drags conversations into folders: {own}.")
    say(f"Robin also moves one backup report to {CORRECTED}.")
    _print_sorted(demo.sorted)
    _step("replay: what Foldwise would have done, had Robin filed by hand all year")
    print_summary(demo.replayed)
    _step("outlook: what is coming, and what should have come")
    print_outlook(demo.outlook)


def _step(title: str) -> None:
    say()
    click.secho(f"== {title}", bold=True)


def _print_sorted(new: list[Judged]) -> None:
    counts = Counter(judged.verdict.folder for judged in new if judged.verdict.filed)
    where = ", ".join(f"{count} to {folder}" for folder, count in counts.most_common())
    moved = counts.total()
    say(f"Then Foldwise files {moved} new messages ({where}), and leaves {len(new) - moved}.")
    filed = {judged.verdict.folder: judged for judged in new if judged.verdict.filed}
    left = {judged.verdict.reason: judged for judged in new if not judged.verdict.filed}
    rows = (
        (brief(mail.subject, 36), verdict.folder if verdict.filed else "(stays)", verdict.why)
        for mail, verdict in [*filed.values(), *list(left.values())[:SHOWN]]
    )
    print_table(("Subject", "Filed to", "Why"), rows)


def _own_command() -> str:
    """It may live in an environment that is not on the PATH."""
    program = Path(sys.argv[0]).absolute()
    return shlex.join([str(program)] if program.name == "foldwise" else [sys.executable, "-m", "foldwise"])
