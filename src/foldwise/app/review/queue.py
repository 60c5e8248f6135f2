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
from foldwise.store.messages import IN_INBOX, Mail

LARGEST_BATCH = 50
# Mail that is pinned and has taught "leave it" was left, or brought back, on purpose.
UNANSWERED = f"{IN_INBOX} AND NOT (pinned AND lesson IS NOT NULL)"


class Waiting(NamedTuple):
    recent: int
    older: int


class Turn(NamedTuple):
    mail: Mail
    guess: str
    choices: tuple[Candidate, ...]
    why: str
    similar: list[Mail]
    preceding: Mail | None
    following: Mail | None


def count_waiting(account: Account, now: float) -> Waiting:
    sql = f"SELECT count(*), total(arrived >= ?) FROM messages m WHERE {UNANSWERED}"
    [(everything, recent)] = account.store.db.rows(sql, now - WEEK)
    return Waiting(int(recent), everything - int(recent))


def take_turn(account: Account, now: float, *, older: bool, at: int) -> Turn | None:
    """Newest first, starting from the message with the id `at`. What was skipped comes round again."""
    select = account.store.messages.select
    span = (-inf, now - WEEK) if older else (now - WEEK, inf)

    def queue(relation: str, place: tuple[float, int], most: int) -> list[Mail]:
        order = "" if relation == ">" else "DESC"
        return select(
            f"WHERE {UNANSWERED} AND arrived >= ? AND arrived < ? AND (arrived, id) {relation} (?, ?)"
            f" ORDER BY arrived {order}, id {order} LIMIT ?",
            *span,
            *place,
            most,
        )

    onwards = [mail for start in select("WHERE id = ?", at) for mail in queue("<=", (start.arrived, at), 2)]
    upcoming = list({mail.id: mail for mail in onwards + queue("<=", (inf, 0), 2)}.values())
    if not upcoming:
        return None
    mail = upcoming[0]
    features = account.model.features(mail)
    verdict = judge(account, mail, features, now)
    # A rule settles the matter without the sorter, but the person may still want its guesses.
    guesses = (verdict.decision or account.model.sorter().decide(features, now)).candidates
    if verdict.guess and not verdict.decision:
        guesses = (Candidate(verdict.guess, 1), *(each for each in guesses if each.folder != verdict.guess))
    preceding = queue(">", (mail.arrived, mail.id), 1)
    return Turn(
        mail,
        verdict.guess,
        guesses[:3],
        verdict.why,
        _similar(account, mail),
        next(iter(preceding), None),
        next(iter(upcoming[1:]), None),
    )


def text_of(account: Account, number: int) -> str:
    """Fetches the message with this id, which does not mark it read."""
    mailbox = account.mailbox  # An account that is sorted at delivery says here that it has none.
    for place in account.store.places.of(number):
        for fetched in list(mailbox.fetch(place.folder, [place.key])):
            return text_for_reading(fetched.raw)
    raise MessageGone("It has been moved or deleted since Foldwise last looked.")


def _similar(account: Account, mail: Mail) -> list[Mail]:
    """More of the same, and the rest of its conversation."""
    heading = Heading(mail.sender, mail.list_id, mail.subject)
    topic = topic_of(mail.subject)
    # Without a reply among them, two messages may share a subject by chance.
    conversation = (f"Re: {topic}", topic if topic != mail.subject else None) if topic else (None, None)
    others = account.store.messages.select(
        f"WHERE {UNANSWERED} AND NOT flagged AND id != ? AND (sender = ? OR list_id = ? OR subject IN (?, ?))"
        " ORDER BY arrived DESC LIMIT ?",
        mail.id,
        mail.sender,
        mail.list_id or None,
        *conversation,
        4 * LARGEST_BATCH,
    )
    return [
        other
        for other in others
        if other.subject in conversation
        or alike(heading, Heading(other.sender, other.list_id, other.subject))
    ][:LARGEST_BATCH]
