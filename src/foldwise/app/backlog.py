"""Filing inbox mail that is over a week old, on the person's say-so."""

from foldwise.app.accounts import Account
from foldwise.app.sort import Judged, carry_out, judge_each
from foldwise.app.sync import sync
from foldwise.durations import WEEK
from foldwise.mailboxes.protocol import Role
from foldwise.progress import Report, quiet


def plan_backlog(account: Account, now: float) -> list[Judged]:
    """The old mail that would be filed, as of the last sync. Changes nothing."""
    backlog = [mail for mail in account.store.messages.in_inbox(until=now - WEEK) if not mail.pinned]
    return [judged for judged in judge_each(account, backlog, now) if judged.verdict.filed]


def file_backlog(account: Account, plan: list[Judged], now: float, report: Report = quiet) -> list[Judged]:
    """Skips what the person moved or flagged while they read the plan. Gives what happened to the rest."""
    with account.lock():
        sync(account, now, mend=True)
        current = [Judged(account.store.messages.get(mail.id), verdict) for mail, verdict in plan]
        untouched = [
            each
            for each in current
            if each.mail.role == Role.INBOX and not each.mail.flagged and not each.mail.pinned
        ]
        return carry_out(account, [untouched], now, report)
