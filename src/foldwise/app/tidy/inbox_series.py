"""Series whose mail lies in the inbox. Each can become a folder, which suits a person who has none."""

from typing import NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.review.answers import Answer, ensure_folder, give_answer
from foldwise.app.review.queue import UNANSWERED
from foldwise.app.status import account_status
from foldwise.outlook.series import find_series, in_local_time
from foldwise.progress import Report, quiet
from foldwise.store.arrivals import arrivals
from foldwise.store.messages import Mail

MOST_PILES = 12


class Pile(NamedTuple):
    key: str
    title: str
    mails: list[Mail]  # Newest first.

    @property
    def suggested_name(self) -> str:
        """Without the characters that servers put between a folder's levels."""
        sender = self.title.partition(": ")[0].rpartition("@")[2]
        name = sender.replace(".", " ") if " " in sender else sender.partition(".")[0]
        return " ".join(name.replace("/", " ").split())[:40]


def largest_piles(account: Account) -> list[Pile]:
    messages = account.store.messages
    waiting = {
        (mail.arrived, mail.sender, mail.subject): mail
        for mail in messages.select(f"WHERE {UNANSWERED} AND NOT flagged")
    }
    lying = [one for one in arrivals(account.store.db) if (one.arrived, one.sender, one.subject) in waiting]
    return [
        Pile(
            series.key,
            series.title,
            [waiting[one.arrived, one.sender, one.subject] for _, one in reversed(series.mail)],
        )
        for series in find_series(in_local_time(lying, None))[:MOST_PILES]
    ]


def file_pile(account: Account, pile: Pile, typed: str, now: float, report: Report = quiet) -> Answer:
    answer = give_answer(account, pile.mails, ensure_folder(account, typed), now, report)
    if answer.settled and not account_status(account).filed:
        with account.lock():  # As if it had always been filed so, which earns filing at once.
            account.model.relearn(report)
    return answer
