import time
from collections import defaultdict
from typing import Any

import click

from foldwise.app.accounts import Account, account_faults, choose_names, open_account
from foldwise.app.backlog import file_backlog, plan_backlog
from foldwise.app.judging import Ground
from foldwise.app.sort import Judged, Sorted, sort_inbox
from foldwise.app.wording import counted
from foldwise.cli.options import json_option
from foldwise.cli.output import print_json, print_table, progress, say
from foldwise.cli.wording import brief, mail_json, say_unreadable
from foldwise.errors import FoldwiseError
from foldwise.sorting.decision import LEAVE, Reason

MOST_FILED_SHOWN, MOST_LEFT_SHOWN = 100, 20
CAUSES: dict[str, str] = {
    Reason.OFTEN_LEFT: "you may keep these",
    Reason.UNSURE: "not sure enough",
    Reason.UNPROVEN: "too little proof yet",
    Reason.AT_STAKE: "many filed today",
    Reason.OVERRULED: "you corrected one",
    Ground.AFTER_READ: "not read yet",
    Ground.URGENT: "urgent, and unread",
    Ground.FORGED: "may be forged",
    Ground.SUGGEST: "folder only suggests",
    Ground.OFF: "folder is off",
    Ground.NO_FOLDER: "folder is gone",
    Ground.OBSTACLE: "cannot move here",
    Ground.TWIN: "is there twice",
}


@click.command()
@click.argument("name", required=False)
@click.option("--dry-run", is_flag=True, help="Show what would be filed, and move nothing.")
@click.option("--backlog", is_flag=True, help="Also consider mail over a week old; shows the plan and asks.")
@click.option("--yes", is_flag=True, help="Carry out the backlog's plan without asking.")
@json_option
def command(name: str | None, dry_run: bool, backlog: bool, yes: bool, as_json: bool) -> None:
    """Learn what changed, then file the last week's inbox mail. Without NAME, in every account."""
    if backlog and as_json and not (yes or dry_run):
        raise FoldwiseError("With --json there is no one to ask: give --backlog with --dry-run or --yes.")
    names, results = choose_names(name), []
    failures = account_faults() if name is None else []
    for each in names:
        try:
            with open_account(each, read_only=dry_run) as account:
                with progress() as report:
                    result = sort_inbox(account, time.time(), dry_run=dry_run, report=report)
                if not as_json:
                    _tell(each, result, dry_run)
                old = _backlog(account, dry_run, yes, as_json) if backlog else []
        except FoldwiseError as error:
            failures.append(f"{each}: {error}")
            results.append({"name": each, "error": str(error)})
        else:
            results.append({"name": each} | _as_json(result, old))
            refusals = {verdict.why for _, verdict in result.left + old if verdict.reason is Ground.REFUSED}
            failures += (f"{each}: Some mail could not be moved. {why}" for why in sorted(refusals))
    if as_json:
        print_json({"dry_run": dry_run, "accounts": results})
    if failures:
        raise FoldwiseError("\n".join(failures))


def _backlog(account: Account, dry_run: bool, yes: bool, as_json: bool) -> list[Judged]:
    plan = plan_backlog(account, time.time())
    if not as_json:
        say(f"Of the older mail, {counted(len(plan), 'message')} can be filed.")
        _print_filed(plan)
    if dry_run or not plan or not (yes or click.confirm("Move them?")):
        return plan if dry_run else []
    with progress() as report:
        done = file_backlog(account, plan, time.time(), report)
    if not as_json:
        say(f"Filed {sum(each.verdict.filed for each in done):,}; `foldwise undo` returns them.")
        _print_left([each for each in done if not each.verdict.filed])
    return done


def _tell(name: str, result: Sorted, dry_run: bool) -> None:
    synced = result.synced
    filed, left = ("would file", "leave") if dry_run else ("filed", "left")
    place = (
        " and the ".join(sorted({"tray" if mail.in_tray else "inbox" for mail, _ in result.left})) or "inbox"
    )
    if result.filed or result.left:
        say(f"{name}: {filed} {len(result.filed):,}, {left} {len(result.left):,} in the {place}.")
    else:
        say(f"{name}: nothing new to sort.")
    if synced.lessons:
        corrections = f", with {counted(synced.corrections, 'correction')}" if synced.corrections else ""
        say(f"Learned from {counted(synced.lessons, 'message')}{corrections}.")
    say_unreadable(synced.unreadable)
    for notice in synced.notices:
        say(notice)
    if result.obstacle:
        say(f"Foldwise can only suggest here. {result.obstacle}")
    _print_filed(result.filed)
    _print_left(result.left)


def _print_filed(filed: list[Judged]) -> None:
    if len(filed) > MOST_FILED_SHOWN:
        _print_by_sender(filed)
    elif filed:
        say()
        rows = ((verdict.folder, brief(mail.sender, 40), brief(mail.subject)) for mail, verdict in filed)
        print_table(("To", "From", "Subject"), rows)


def _print_by_sender(filed: list[Judged]) -> None:
    """No one reads a thousand rows before they say yes."""
    subjects: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for mail, verdict in filed:
        subjects[verdict.folder, mail.list_id or mail.sender].append(mail.subject)
    groups = sorted(subjects.items(), key=lambda group: (group[0][0], -len(group[1])))
    say()
    print_table(
        ("To", ">Messages", "From", "For example"),
        ((folder, len(each), brief(sender, 40), brief(each[-1])) for (folder, sender), each in groups),
    )


def _print_left(left: list[Judged]) -> None:
    guessed = [each for each in left if each.verdict.guess != LEAVE]
    if guessed:
        say()
        rows = (
            (
                verdict.guess,
                CAUSES.get(verdict.reason, verdict.reason),
                brief(mail.sender, 40),
                brief(mail.subject),
            )
            for mail, verdict in guessed[-MOST_LEFT_SHOWN:]
        )
        print_table(("Best guess", "Stays because", "From", "Subject"), rows)
        unlisted = len(left) - min(len(guessed), MOST_LEFT_SHOWN)
        more = f"And {unlisted:,} more. " if unlisted else ""
        say(f"{more}`foldwise why SUBJECT` explains any of them.")


def _as_json(result: Sorted, old: list[Judged]) -> dict[str, Any]:
    rows = [mail_json(mail) | verdict.as_json() for mail, verdict in (*result.filed, *old, *result.left)]
    return result.synced._asdict() | {
        "obstacle": result.obstacle,
        "filed": [row for row in rows if row["filed"]],
        "left": [row for row in rows if not row["filed"]],
    }
