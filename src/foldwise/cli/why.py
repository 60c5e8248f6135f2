import time

import click

from foldwise.app.accounts import open_account, split_name
from foldwise.app.why import explain_matching
from foldwise.cli.options import json_option
from foldwise.cli.output import print_json, say
from foldwise.cli.wording import local_time, mail_json


@click.command()
@click.argument("words", nargs=-1, metavar="[NAME] [TEXT]...")
@click.option(
    "--limit", type=click.IntRange(1, 2**62), default=5, show_default=True, help="The most to explain."
)
@json_option
def command(words: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Explain why mail was filed or left.

    TEXT is part of a subject or a sender, or a move's number in `foldwise history`.
    Without it, the newest mail is explained.
    """
    name, words = split_name(words)
    with open_account(name) as account:
        explanations = explain_matching(account, " ".join(words), time.time(), limit)
    if as_json:
        rows = [
            mail_json(mail) | {"folders": mail.folders, "filed": filed, "why": why}
            for mail, filed, why in explanations
        ]
        print_json({"messages": rows})
        return
    for mail, _, why in explanations:
        say(f"{local_time(mail.arrived)}  {mail.sender}  {mail.subject}")
        say(f"  {why}")
    if len(explanations) == limit > 1:
        say("There may be more: give --limit.")
