"""What is worth a notification, and its words."""

from collections.abc import Iterator
from hashlib import sha256
from typing import NamedTuple

from foldwise.app.accounts import open_account
from foldwise.app.outlook.account import account_outlook
from foldwise.app.watch.child_process import run_in_child
from foldwise.outlook.survey import Outlook


class Alert(NamedTuple):
    key: str  # The same for as long as the alert lasts.
    title: str
    plain: str  # It tells nothing of the mail.
    full: str


def mail_alerts(name: str, now: float) -> list[Alert]:
    """A large mailbox's outlook takes about 20 MB, so a child works it out."""
    return list(map(Alert._make, run_in_child(_survey, name, now)))


def _survey(name: str, now: float) -> list[Alert]:
    with open_account(name) as account:
        return list(_alerts_of(account_outlook(account, now), name))


def _alerts_of(outlook: Outlook, name: str) -> Iterator[Alert]:
    plain = f"In the account {name}. The Outlook page, or `foldwise outlook`, says which."
    for overdue in outlook.overdue:
        # A series' own code changes when its oldest mail is dropped.
        last = overdue.after or overdue.series.last
        key = _key("overdue", name, last.sender, last.arrived, overdue.after is None and overdue.expected_by)
        yield Alert(key, "Mail is overdue", plain, f"{name}: {overdue.series.title}. {overdue.evidence}")
    for junk in outlook.in_junk:
        key = _key("junk", name, junk.arrival.sender, junk.arrival.arrived)
        yield Alert(key, "Awaited mail is in Junk", plain, f"{name}: {junk.series.title}. {junk.evidence}")


def trouble_alert(name: str, problem: str, since: float) -> Alert:
    """The problem may quote folders and addresses."""
    opening = f"{f'The account {name}' if name else 'An account'} has been in trouble for an hour."
    plain, full = f"{opening} `foldwise status` says why.", f"{opening} {problem}"
    return Alert(_key("trouble", name, since), "Foldwise needs attention", plain, full)


def _key(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:24]
