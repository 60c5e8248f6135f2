"""`foldwise digest`"""

import time

import click

from foldwise.app.accounts import choose_name, open_account
from foldwise.app.digest.delivery import (
    HOUR,
    SCHEDULES,
    as_message,
    deliver_digest,
    make_digest,
    schedule_digest,
)
from foldwise.cli.options import json_option
from foldwise.cli.output import print_json, say

SCHEDULED = {
    "daily": f"`foldwise watch` will put a digest in the inbox each day, from {HOUR}:00.",
    "weekly": f"`foldwise watch` will put a digest in the inbox each week, from {HOUR}:00 on Monday.",
    "off": "`foldwise watch` will deliver no digest.",
}


@click.command()
@click.argument("name", required=False)
@click.option("--deliver", is_flag=True, help="Put it in the inbox now, and do not print it.")
@click.option(
    "--schedule", type=click.Choice(SCHEDULES, case_sensitive=False), help="Have `watch` deliver it."
)
@json_option
def command(name: str | None, deliver: bool, schedule: str | None, as_json: bool) -> None:
    """Print one message that sums up unread filed mail, hesitations, overdue mail and the week ahead."""
    now = time.time()
    with open_account(choose_name(name)) as account:
        if schedule:
            schedule_digest(account, schedule)
        if deliver:
            deliver_digest(account, now)
        digest = None if schedule or deliver else make_digest(account, now)
    if digest and as_json:
        sections = digest._asdict()
        stale = sections.pop("stale")
        print_json(
            {"stale": stale} | {key: [item._asdict() for item in items] for key, items in sections.items()}
        )
    elif digest:
        click.echo(as_message(digest, now), nl=False)
    elif as_json:
        print_json({"schedule": schedule, "delivered": deliver})
    else:
        say(" ".join(filter(None, ("The digest is in the inbox." * deliver, SCHEDULED.get(schedule or "")))))
