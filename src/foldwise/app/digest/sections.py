"""The digest's sections. It is plain text, so that no subject can become a link or an image."""

from collections.abc import Iterator
from typing import NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.outlook.wording import chance, coming
from foldwise.durations import DAY, WEEK
from foldwise.outlook.days import spell
from foldwise.outlook.survey import Outlook
from foldwise.sorting.decision import LEAVE
from foldwise.store.journal import Outcome

FILED_DAYS = 30
HESITATED_DAYS = 7


class Item(NamedTuple):
    headline: str
    detail: str = ""


class Digest(NamedTuple):
    overdue: list[Item]
    in_junk: list[Item]
    taken_for: list[Item]
    filed_unread: list[Item]
    hesitations: list[Item]
    week_ahead: list[Item]
    stale: str | None

    def sections(self) -> list[tuple[str, list[Item]]]:
        return [
            ("Overdue", self.overdue),
            ("In Junk", self.in_junk),
            ("Came, but not as usual", self.taken_for),
            ("Filed, and still unread", self.filed_unread),
            ("Left in the inbox, with the best guesses", self.hesitations),
            ("The week ahead", self.week_ahead),
        ]

    @property
    def subject(self) -> str:
        return (
            f"Foldwise digest: {len(self.filed_unread)} filed and unread, "
            f"{len(self.hesitations)} left for you, {len(self.overdue)} overdue"
        )


def gather(account: Account, outlook: Outlook) -> Digest:
    return Digest(
        [Item(alert.series.title, alert.evidence) for alert in outlook.overdue],
        [Item(junk.series.title, junk.evidence) for junk in outlook.in_junk],
        [Item(taken.series.title, taken.evidence) for taken in outlook.taken_for],
        sorted(_filed_unread(account, outlook.at), key=lambda item: item.headline.partition(":")[0]),
        list(_hesitations(account, outlook.at)),
        [Item(f"{spell(day)}: {one.category}") for day, one in coming(outlook, 7)],
        outlook.stale,
    )


def _filed_unread(account: Account, now: float) -> Iterator[Item]:
    for move in account.store.journal.moves(since=now - FILED_DAYS * DAY):
        if move.filing and move.outcome is Outcome.UNSEEN and not move.read:
            mail = account.store.messages.find(move.identity)
            # Older mail is only filed on the person's say-so, often by the thousand, and is no news.
            if mail and not mail.gone and move.target in mail.folders and move.at - mail.arrived <= WEEK:
                yield Item(f"{move.target}: {move.subject} ({move.sender_name or move.sender})")


def _hesitations(account: Account, now: float) -> Iterator[Item]:
    for mail in reversed(account.store.messages.in_inbox(now - HESITATED_DAYS * DAY)):
        verdict = account.store.verdicts.of(mail.id)
        if verdict and verdict.guess != LEAVE and verdict.candidates and not mail.pinned:
            guesses = [f"{folder} {chance(share)}" for folder, share in verdict.candidates if share >= 0.01]
            yield Item(f"{mail.subject} ({mail.sender_name or mail.sender})", ", ".join(guesses))
