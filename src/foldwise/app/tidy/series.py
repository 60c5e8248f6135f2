"""One sender's mail, split by kind into series, and what the person has done with each."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

from foldwise.kinds.kind import Classified, Kind
from foldwise.kinds.vouching import vouch
from foldwise.mail.relays import origin
from foldwise.outlook.series import ADDRESS_TAG, LONGEST_ADDRESS
from foldwise.outlook.templates import words_of
from foldwise.sorting.decision import LEAVE, Teacher
from foldwise.store.messages import Mail

HABIT_SHARE = 0.1  # Less of a series than this, filed by hand, is a few strays.
FEWEST_IN_STREAM = 3
USUAL_NAME = 0.7  # Of a sender's latest messages. With less, it has no name of its own.


class Sent(Protocol):
    @property
    def sender(self) -> str: ...
    @property
    def sender_name(self) -> str: ...
    @property
    def list_id(self) -> str: ...


def sender_key(mail: Sent) -> str:
    """A list is one sender, whoever posts to it."""
    return mail.list_id or origin(untagged(mail.sender), mail.sender_name)


def untagged(address: str) -> str:
    """
    >>> untagged("news+a81f@shop.example")
    'news@shop.example'
    """
    return ADDRESS_TAG.sub("", address[:LONGEST_ADDRESS])


def by_sender(mails: Iterable[Mail]) -> dict[str, list[Mail]]:
    senders = defaultdict(list)
    for mail in mails:
        senders[sender_key(mail)].append(mail)
    return senders


def sender_name(mails: Sequence[Mail]) -> str:
    """A list with several posters is not named after one of them."""
    last = mails[-1]
    names = Counter(mail.sender_name or mail.sender for mail in mails[-20:])
    [(name, count)] = names.most_common(1)
    if count <= USUAL_NAME * names.total() or (last.list_id and last.kind == Kind.LIST):
        return sender_key(last)
    return name or "(no sender)"


def _classified(mail: Mail) -> Classified:
    """Mail that an earlier release stored has no kind until it is read again, and so stays."""
    return Classified(Kind(mail.kind or Kind.PERSON), mail.kind_confidence, mail.urgent)


def vouched(key: str, subjects: Sequence[str], classified: Sequence[Classified]) -> list[Classified]:
    """Messages that name no sender have nothing in common."""
    return vouch(subjects, classified) if key else list(classified)


class Habit(NamedTuple):
    """How the person has filed a series by hand."""

    filed: Counter[str]
    total: int

    @property
    def folders(self) -> set[str]:
        return set(self.filed) if self.filed.total() >= HABIT_SHARE * self.total else set()

    @property
    def stream(self) -> str | None:
        """The one folder that part of the series went to."""
        only = len(self.folders) == 1 and self.filed.total() >= FEWEST_IN_STREAM
        return next(iter(self.filed)) if only else None


class SenderMail:
    def __init__(self, key: str, mails: Sequence[Mail]) -> None:
        self.key, self.mails = key, mails
        self.kinds = vouched(key, [mail.subject for mail in mails], list(map(_classified, mails)))

    @cached_property
    def habits(self) -> defaultdict[Kind, Habit]:
        habits: defaultdict[Kind, Habit] = defaultdict(lambda: Habit(Counter(), 0))
        for mail, (kind, _, _) in zip(self.mails, self.kinds, strict=True):
            filed, total = habits[kind]
            if filed_by_hand(mail):
                filed.update(mail.lesson or ())
            habits[kind] = Habit(filed, total + 1)
        return habits

    def last_word(self, kind: Kind, subject: str, since: float) -> Mail | None:
        """The message of this series that the person last corrected, said to leave, or filed by hand.

        The classifier may give one wording two kinds, and a list is one series whatever its posts are.
        """
        for mail, its_kind in self._taught:
            if filed_by_hand(mail) and (mail.taught_at or 0) <= since:
                continue
            if its_kind is kind or mail.list_id or (words_of(subject) or None) == words_of(mail.subject):
                return mail
        return None

    @cached_property
    def _taught(self) -> list[tuple[Mail, Kind]]:
        """Latest first. A flag keeps its own message, not the series."""
        taught = [
            (mail, classified.kind)
            for mail, classified in zip(self.mails, self.kinds, strict=True)
            if mail.lesson
            and (
                mail.teacher == Teacher.CORRECTED
                or (mail.teacher == Teacher.KEPT and not mail.flagged)
                or filed_by_hand(mail)
            )
        ]
        return sorted(taught, key=lambda each: (each[0].taught_at or 0, each[0].arrived), reverse=True)


def filed_by_hand(mail: Mail) -> bool:
    return mail.teacher == Teacher.CHOSEN and mail.lesson not in (None, (LEAVE,))
