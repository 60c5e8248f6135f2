"""What is worth a notification, and its words."""

from collections.abc import Iterator
from hashlib import sha256
from typing import NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.outlook.account import account_outlook


class Alert(NamedTuple):
    key: str  # The same for as long as the alert lasts.
    title: str
    plain: str  # It tells nothing of the mail.
    full: str


def mail_alerts(account: Account, now: float) -> Iterator[Alert]:
    outlook, name = account_outlook(account, now), account.name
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
