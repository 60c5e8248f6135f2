"""Which messages a person would call "mail like this"."""

from collections.abc import Callable

from foldwise.sorting.features import KEYS, SERIES, Features
from foldwise.sorting.words import SUBJECT

RECURRING = 3  # So many messages with one sender and subject pattern are a series of their own.


def alike(one: Features, other: Features, count: Callable[[int], int]) -> bool:
    """Mail of one list, or of one sender unless the subjects set it apart. `count` gives a key's lessons.

    A shop's "Order 123 has shipped" recurs, so it is unlike the shop's adverts. A newsletter's headlines
    do not, so its issues are alike. A reply is only like mail on its own subject.
    """
    if not one.stream or one.stream != other.stream:
        return False
    if one.listed:
        return True
    ours, theirs = _subject_words(one), _subject_words(other)
    if 2 * len(ours & theirs) >= max(len(ours), len(theirs)):
        return True
    return not any(each.reply or count(each.key(SERIES)) >= RECURRING for each in (one, other))


def _subject_words(features: Features) -> set[int]:
    words = features.tokens[KEYS:] >> 2
    return set(words[words & 3 == SUBJECT].tolist())
