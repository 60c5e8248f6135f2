"""Which messages a person would call "mail like this"."""

from collections import Counter

from foldwise.sorting.constants import BODY, KEYS, LEFT, SERIES, SUBJECT
from foldwise.sorting.features import Features
from foldwise.sorting.groups import homes_of
from foldwise.sorting.memory import Memory

RECURRING = 3  # So many messages with one sender and subject pattern are a series of their own.
ONE_WAY = 0.7  # Of a sender's mail, in one folder.
SAME_SUBJECT, SAME_TEXT = 0.5, 0.4  # Of the words.


def alike(filed: Memory, unfiled: Memory, one: Features, other: Features) -> bool:
    """Mail of one list, or of one sender with much the same subject.

    Other subjects of a sender are alike unless one is a reply, or recurs as "Order 123 has shipped" does.
    Then the texts must agree, or the sender be like a newsletter: filed one way, and never written to.
    """

    def homes(key: int) -> Counter[int]:
        return Counter(homes_of(filed.past, key) + homes_of(unfiled.past, key))

    if one.stream != other.stream:
        return False
    if one.listed or _shared(one, other, SUBJECT) >= SAME_SUBJECT:
        return True
    if not one.stream or any(
        each.reply or homes(each.key(SERIES)).total() >= RECURRING for each in (one, other)
    ):
        return False
    places = homes(one.stream)
    goes_one_way = any(count >= ONE_WAY * places.total() for home, count in places.items() if home != LEFT)
    return (goes_one_way and not filed.is_correspondent(one)) or _shared(one, other, BODY) >= SAME_TEXT


def _shared(one: Features, other: Features, field: int) -> float:
    ours, theirs = (
        set(words[words & 3 == field].tolist())
        for words in (one.tokens[KEYS:] >> 2, other.tokens[KEYS:] >> 2)
    )
    return len(ours & theirs) / max(len(ours), len(theirs)) if ours or theirs else 1.0
