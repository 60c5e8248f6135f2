"""A plan for the inbox, as the terminal and JSON show it."""

from dataclasses import asdict
from typing import Any

from foldwise.app.tidy.never_opened import Unopened
from foldwise.app.tidy.plan import Plan, Row
from foldwise.app.wording import counted
from foldwise.cli.output import say
from foldwise.cli.wording import brief, iso_time

SENDERS_SHOWN = 4
UNOPENED_SHOWN = 10


def print_plan(plan: Plan) -> None:
    for number, row in enumerate(plan.rows, 1):
        say(f"{number}. {_heading(row)}")
        if not row.dropped and any(sender.count for sender in row.senders):
            _print_senders(row)
            say()
    if plan.staying:
        say(f"Staying in the inbox: {counted(sum(count for _, count in plan.staying), 'message')}")
        for why, count in plan.staying:
            say(f"{count:>8,}  {why}")
        say()


def print_unopened(senders: list[Unopened]) -> None:
    if senders:
        say(
            "You never open these senders' bulk mail. To unsubscribe, use the link; Foldwise contacts no one."
        )
        rows = ((f"{each.count:,}", brief(each.name, 40), each.link) for each in senders[:UNOPENED_SHOWN])
        for count, name, link in rows:
            say(f"{count:>8}  {name}  {link}".rstrip())  # No table: a folded link cannot be opened.
        if len(senders) > UNOPENED_SHOWN:
            say(f"And {len(senders) - UNOPENED_SHOWN:,} more; `--json` lists them all.")
        say()


def plan_json(plan: Plan, unopened: list[Unopened]) -> dict[str, Any]:
    return {
        "moving": plan.moving,
        "rows": [
            {
                "row": row.key,
                "title": row.title,
                "folder": row.folder,
                "exists": row.exists,
                "dropped": row.dropped,
                "after_read": row.after_read,
                "paused": row.paused,
                "note": row.note,
                "messages": len(row.mails),
                "senders": list(map(asdict, row.senders)),
            }
            for row in plan.rows
        ],
        "staying": {why.name.lower(): count for why, count in plan.staying},
        "never_opened": [asdict(each) | {"latest": iso_time(each.latest)} for each in unopened],
    }


def _heading(row: Row) -> str:
    notes = ["yours" if row.exists else "new"]
    notes += ["filed once read"] * row.after_read + ["paused; starts again"] * row.paused
    state = "dropped" if row.dropped else ", ".join(notes)
    heading = f"{row.folder} ({state}): {counted(len(row.mails), 'message')}; {row.title}"
    return f"{heading}: {row.note}" if row.note else heading


def _print_senders(row: Row) -> None:
    senders = [sender for sender in row.senders if sender.count]
    shown = [each for place, each in enumerate(senders) if place < SENDERS_SHOWN or each.kept]
    for sender in shown:
        who = sender.key if sender.name == sender.key else f"{brief(sender.name, 30)} <{sender.key}>"
        say(f"{'kept' if sender.kept else f'{sender.count:,}':>8}  {brief(who, 90)}")
        say(f"{'':10}{', '.join(f'“{brief(subject, 32)}”' for subject in sender.examples)}")
    if more := len(senders) - len(shown):
        say(f"{'':10}and {counted(more, 'more sender')}")
