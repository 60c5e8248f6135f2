"""The mail that waits in the inbox or the tray for the person's word, one message at a time."""

from enum import StrEnum
from itertools import islice
from math import inf
from typing import NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.judging import Verdict, judge
from foldwise.app.review.history import fate_of
from foldwise.app.why import explain
from foldwise.durations import WEEK
from foldwise.mail.parsing import text_for_reading
from foldwise.mailboxes.protocol import MessageGone
from foldwise.outlook.templates import REPLY
from foldwise.sorting.decision import Candidate
from foldwise.store import review
from foldwise.store.messages import Mail

LARGEST_BATCH = 50


class Tab(StrEnum):
    RECENT = "recent"
    OLDER = "older"
    TRAY = "tray"


class Waiting(NamedTuple):
    recent: int
    older: int
    tray: int

    @property
    def total(self) -> int:
        return sum(self)


class QueueItem(NamedTuple):
    mail: Mail
    guess: str
    choices: tuple[Candidate, ...]
    why: str
    unsorted: bool  # A sort would file it, and none has run since it came.
    settled: str  # What became of it while it was on screen; empty while it waits.
    similar: list[Mail]
    preceding: Mail | None
    following: Mail | None


def count_waiting(account: Account, now: float) -> Waiting:
    return Waiting(*(review.count_in(account.store, _queue(tab, now)) for tab in Tab))


def tab_of(account: Account, number: int, now: float) -> Tab:
    """The one that holds the message with this id."""
    mail = review.find_mail(account.store, number)
    if mail and mail.in_tray:
        return Tab.TRAY
    return Tab.OLDER if mail and mail.arrived < now - WEEK else Tab.RECENT


def queue_item(account: Account, now: float, tab: Tab, at: int, *, hold: bool = False) -> QueueItem | None:
    """Newest first, starting from the message with the id `at`. What was skipped comes round again.

    With `hold` it is that very message, even if it no longer waits.
    """
    store, queue = account.store, _queue(tab, now)
    start = review.find_mail(store, at)
    upcoming = [start] if start and hold else []
    upcoming += review.mail_from(store, queue, (start.arrived, at), 2) if start else []
    upcoming += review.mail_from(store, queue, (inf, 0), 2)
    if not upcoming:
        return None
    mail = upcoming[0]
    verdict = judge(account, mail, account.model.features(mail), now)
    return QueueItem(
        mail,
        verdict.guess,
        _choices(account, mail, verdict, now),
        # The reason for filing a message is no reason why it is still here.
        explain(account, mail, now).why if verdict.filed else verdict.why,
        verdict.filed and tab is not Tab.OLDER and not (mail.pinned or store.verdicts.of(mail.id)),
        "" if review.is_unanswered(store, mail) else fate_of(account, mail),
        _similar(account, mail),
        review.mail_before(store, queue, (mail.arrived, mail.id)),
        next((other for other in upcoming if other.id != mail.id), None),
    )


def text_of(account: Account, number: int) -> str:
    """Fetches the message with this id, which does not mark it read."""
    mailbox = account.mailbox  # An account that is sorted at delivery says here that it has none.
    for place in account.store.places.of(number):
        for fetched in list(mailbox.fetch(place.folder, [place.key])):
            return text_for_reading(fetched.raw)
    raise MessageGone("It has been moved or deleted since Foldwise last looked.")


def _queue(tab: Tab, now: float) -> review.Queue:
    if tab is Tab.TRAY:
        return review.Queue(tray=True)
    return review.Queue(until=now - WEEK) if tab is Tab.OLDER else review.Queue(since=now - WEEK)


def _choices(account: Account, mail: Mail, verdict: Verdict, now: float) -> tuple[Candidate, ...]:
    """Where a rule or the kind names the folder, the sorter's guesses share what chance that leaves."""
    decision = verdict.decision or account.model.sorter().decide(account.model.features(mail), now)
    if not verdict.guess or (verdict.decision and decision.guess == verdict.guess):
        return decision.candidates
    others = [
        Candidate(folder, probability * (1 - verdict.confidence))
        for folder, probability in decision.candidates
        if folder != verdict.guess
    ]
    return Candidate(verdict.guess, verdict.confidence), *others[:2]


def _similar(account: Account, mail: Mail) -> list[Mail]:
    """More of the same, and the rest of its conversation."""
    mark = REPLY.match(mail.subject)
    topic = mail.subject[mark.end() :].strip() if mark else mail.subject
    # Without a reply among them, two messages may share a subject by chance.
    conversation = {f"Re: {topic}", topic if mark else ""} - {"Re: ", ""}
    sorter, features = account.model.sorter(), account.model.features(mail)
    similar = (
        other
        for other in review.mail_near(account.store, mail, conversation, 4 * LARGEST_BATCH)
        if other.subject in conversation or sorter.alike(features, account.model.features(other))
    )
    return list(islice(similar, LARGEST_BATCH))
