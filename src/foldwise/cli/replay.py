"""`foldwise replay`"""

import gc
from pathlib import Path
from typing import Any

import click

from foldwise.app.accounts import open_named_source
from foldwise.app.replay.decisions import write_decisions
from foldwise.app.replay.run import DEFAULT_LEARNER, Replayed, choose_learner, replay_source
from foldwise.app.replay.scoring import folder_scores, in_words, misfiles, summary
from foldwise.app.wording import counted
from foldwise.cli.options import Budget, Duration, json_option
from foldwise.cli.output import print_json, print_table, progress, say
from foldwise.cli.output_file import OUTPUT_FILE, check_output, open_output
from foldwise.errors import FoldwiseError

SHOWN = 15
SETTINGS = {
    DEFAULT_LEARNER: (),
    "bayes": ("relevant_tokens", "refresh", "alpha", "beta"),
    "centroid": ("relevant_tokens", "refresh", "metric", "ratio", "recency"),
}
SHARE = click.FloatRange(0, 1)


@click.command()
@click.argument("source")
@click.option(
    "--learner",
    type=click.Choice([*SETTINGS, "blend"]),  # The ranker's earlier name.
    metavar=f"[{'|'.join(SETTINGS)}]",
    default=DEFAULT_LEARNER,
    show_default=True,
)
@click.option("--budget", type=Budget(), default="0.02", show_default=True, help="Misfiles allowed (ranker).")
@click.option("--delay", type=Duration(), default="1d", show_default=True, help="How late you file mail.")
@click.option("--decisions", type=OUTPUT_FILE, help="Write a CSV row for each message.")
@click.option("--report", type=OUTPUT_FILE, help="Write an HTML page with charts.")
@json_option
@click.option(
    "--relevant-tokens",
    type=click.IntRange(0),
    help="Tokens kept for each folder; 0 is all (bayes: 50; centroid: 0).",
)
@click.option("--refresh", type=click.IntRange(1), help="Lessons between two choices of those tokens (10).")
@click.option("--alpha", type=SHARE, help="bayes: the best folder's probability must be above this (0.98).")
@click.option("--beta", type=SHARE, help="bayes: every other folder's must be below this (0.5).")
@click.option("--metric", type=click.Choice(["scalar", "l2"]), help="centroid: what is near (scalar).")
@click.option("--ratio", type=click.FloatRange(1), help="centroid: how much nearer the best must be (1.5).")
@click.option("--recency", type=SHARE, help="centroid: weight that old mail loses to each new one (0).")
def command(
    source: str,
    learner: str,
    budget: float,
    delay: float,
    decisions: Path | None,
    report: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Show what Foldwise would have done with some mail. Changes nothing.

    SOURCE is an account, a Maildir, an mbox, a folder of mboxes, or a tree of folders that hold one
    message a file.
    """
    settings = {name: value for name, value in options.items() if value is not None}
    if foreign := sorted(settings.keys() - SETTINGS.get(learner, ())):
        raise FoldwiseError(f"--{foreign[0].replace('_', '-')} is not a setting of --learner {learner}.")
    for path in filter(None, (decisions, report)):
        check_output(path)
    # Replay makes no cycles, and looking for them among all its messages takes a twentieth of its time.
    gc.disable()
    click.get_current_context().call_on_close(gc.enable)
    chosen = choose_learner(learner, budget, **settings)
    with progress() as report_progress:
        replayed = replay_source(open_named_source(source), chosen, delay, report_progress)
    if decisions:
        with open_output(decisions) as file:
            write_decisions(replayed, file)
    if report:
        from foldwise.app.replay.report import write_report

        with open_output(report) as file:
            write_report(replayed, file)
    if as_json:
        print_json(summary(replayed))
    else:
        print_summary(replayed)
        print_details(replayed)


def print_summary(replayed: Replayed) -> None:
    for line in in_words(replayed):
        say(line)


def print_details(replayed: Replayed) -> None:
    if wrong := misfiles(replayed.outcomes):
        say()
        say("Misfiles" if len(wrong) <= SHOWN else f"The latest {SHOWN} misfiles (--report lists them all)")
        print_table(
            ("Date", "From", "Subject", "Filed to", "You chose"),
            (
                (row["time"][:10], row["sender"], row["subject"][:50], row["guess"], row["folder"])
                for row in wrong[-SHOWN:]
            ),
        )
    if folders := folder_scores(replayed.outcomes):
        say()
        print_table(
            ("Folder", ">Your mail", ">Filed here", ">Misfiled", ">Had lain", ">Left for you"), folders
        )
    if replayed.unreadable:
        say()
        say(f"{counted(len(replayed.unreadable), 'unreadable message')}, left alone:")
        for location, reason in replayed.unreadable[:SHOWN]:
            say(f"  {location}: {reason}")
