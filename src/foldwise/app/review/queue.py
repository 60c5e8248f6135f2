"""The mail that waits in the inbox for the person's word, one message at a time."""

from math import inf
from typing import NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.judging import judge
from foldwise.app.review.similarity import Heading, alike, topic_of
from foldwise.durations import WEEK
from foldwise.mail.parsing import text_for_reading
from foldwise.mailboxes.protocol import MessageGone
from foldwise.sorting.decision import Candidate
from foldwise.store import review
from foldwise.store.messages import Mail

LARGEST_BATCH = 50
UNANSWERED = review.UNANSWERED


class Waiting(NamedTuple):
    recent: int
    older: int


class QueueItem(NamedTuple):
    mail: Mail
    guess: str
    choices: tuple[Candidate, ...]
    why: str
    similar: list[Mail]
    preceding: Mail | None
    following: Mail | None


def count_waiting(account: Account, now: float) -> Waiting:
    return Waiting(*(review.count_unanswered(account.store, _span(now, older)) for older in (False, True)))


def queue_item(account: Account, now: float, *, older: bool, at: int) -> QueueItem | None:
    """Newest first, starting from the message with the id `at`. What was skipped comes round again."""
    store, span = account.store, _span(now, older)
    start = review.find_mail(store, at)
    onwards = review.unanswered_from(store, span, (start.arrived, at), 2) if start else []
    upcoming = list(
        {mail.id: mail for mail in onwards + review.unanswered_from(store, span, (inf, 0), 2)}.values()
    )
    if not upcoming:
        return None
    mail = upcoming[0]
    features = account.model.features(mail)
    verdict = judge(account, mail, features, now)
    # A rule settles the matter without the sorter, but the person may still want its guesses.
    guesses = (verdict.decision or account.model.sorter().decide(features, now)).candidates
    if verdict.guess and not verdict.decision:
        guesses = (Candidate(verdict.guess, 1), *(each for each in guesses if each.folder != verdict.guess))
    return QueueItem(
        mail,
        verdict.guess,
        guesses[:3],
        verdict.why,
        _similar(account, mail),
        review.unanswered_before(store, span, (mail.arrived, mail.id)),
        next(iter(upcoming[1:]), None),
    )


def text_of(account: Account, number: int) -> str:
    """Fetches the message with this id, which does not mark it read."""
    mailbox = account.mailbox  # An account that is sorted at delivery says here that it has none.
    for place in account.store.places.of(number):
        for fetched in list(mailbox.fetch(place.folder, [place.key])):
            return text_for_reading(fetched.raw)
    raise MessageGone("It has been moved or deleted since Foldwise last looked.")


def _span(now: float, older: bool) -> review.Span:
    return (-inf, now - WEEK) if older else (now - WEEK, inf)


def _similar(account: Account, mail: Mail) -> list[Mail]:
    """More of the same, and the rest of its conversation."""
    heading = Heading(mail.sender, mail.list_id, mail.subject)
    topic = topic_of(mail.subject)
    # Without a reply among them, two messages may share a subject by chance.
    conversation = {f"Re: {topic}", *{topic} - {mail.subject}} if topic else set()
    others = review.unanswered_near(account.store, mail, conversation, 4 * LARGEST_BATCH)
    return [
        other
        for other in others
        if other.subject in conversation
        or alike(heading, Heading(other.sender, other.list_id, other.subject))
    ][:LARGEST_BATCH]
