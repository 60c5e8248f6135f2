"""Which messages a person would call "mail like this"."""

from collections import Counter

from foldwise.sorting.constants import BODY, KEYS, SERIES, SUBJECT
from foldwise.sorting.features import Features
from foldwise.sorting.groups import homes_of
from foldwise.sorting.lessons import Past

RECURRING = 3  # So many messages with one sender and subject pattern are a series of their own.
ONE_WAY = 0.75  # Of a sender's mail, in one place.
SAME_SUBJECT, SAME_TEXT = 0.5, 0.4  # Of the words.


def alike(filed: Past, unfiled: Past, one: Features, other: Features) -> bool:
    """Mail of one list, or of one sender unless something sets the two apart.

    A reply is set apart, and so is a subject that recurs, such as "Order 123 has shipped". A newsletter's
    headlines are not. But if the person treats a sender's mail in several ways, the texts must agree.
    """
    if one.stream != other.stream:
        return False
    if one.listed or _shared(one, other, SUBJECT) >= SAME_SUBJECT:
        return True

    def homes(key: int) -> list[int]:
        return homes_of(filed, key) + homes_of(unfiled, key)

    if not one.stream or any(
        each.reply or len(homes(each.key(SERIES))) >= RECURRING for each in (one, other)
    ):
        return False
    places = Counter(homes(one.stream))
    elsewhere = places.total() - max(places.values(), default=0)
    return elsewhere <= max(1, (1 - ONE_WAY) * places.total()) or _shared(one, other, BODY) >= SAME_TEXT


def _shared(one: Features, other: Features, field: int) -> float:
    ours, theirs = (
        set(words[words & 3 == field].tolist())
        for words in (one.tokens[KEYS:] >> 2, other.tokens[KEYS:] >> 2)
    )
    return len(ours & theirs) / max(len(ours), len(theirs)) if ours or theirs else 1.0
