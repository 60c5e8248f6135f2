"""Which messages a person would call "more of the same"."""

from typing import NamedTuple

from foldwise.outlook.templates import REPLY, words_of


class Heading(NamedTuple):
    sender: str
    list_id: str
    subject: str


def topic_of(subject: str) -> str:
    """
    >>> topic_of("Re: Lunch?")
    'Lunch?'
    """
    mark = REPLY.match(subject)
    return subject[mark.end() :].strip() if mark else subject


def alike(one: Heading, other: Heading) -> bool:
    """Mail from one list, or from one sender with subjects that are mostly the same words.

    >>> bill, advert = Heading("a@shop", "", "Your bill for May"), Heading("a@shop", "", "Deals for you")
    >>> alike(bill, bill._replace(subject="Your bill for June 2026")), alike(bill, advert)
    (True, False)
    """
    if one.list_id or other.list_id:
        return one.list_id == other.list_id
    if one.sender != other.sender:
        return False
    ours, theirs = set(words_of(topic_of(one.subject))), set(words_of(topic_of(other.subject)))
    return 2 * len(ours & theirs) >= max(len(ours), len(theirs))
