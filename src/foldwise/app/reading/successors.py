"""Folders that hold one topic period by period, as Bills 2025 and Bills do. One of them is current."""

import re
import time
from collections import defaultdict
from collections.abc import Collection, Mapping

from foldwise.durations import DAY
from foldwise.mailboxes.folder_words import ARCHIVE_WORDS, FILLER_WORDS, bare_words
from foldwise.mailboxes.periods import period_of, without_dates
from foldwise.mailboxes.roles import comparable

OUTLIVED = 30 * DAY  # A folder without a date gives way to a dated one whose mail is this much newer.
YEARS_APART = 2  # Mail about the tax of 2024 may still come in 2026.


def topic_of(folder: str) -> str:
    return comparable(without_dates(folder))


def same_topic(folder: str, others: tuple[str, ...]) -> bool:
    """The others hold the folder's own topic, for another period."""
    topic = topic_of(folder)
    return bool(topic) and others not in ((), (folder,)) and all(topic_of(other) == topic for other in others)


def find_successors(newest: Mapping[str, float | None], now: float) -> dict[str, str]:
    """For each folder of a past period, the current one. `newest` is None if it never held mail.

    >>> at = 1.78e9  # In 2026.
    >>> find_successors({"Bills 2026": at, "Bills": None, "Tax": None, "Tax/2025": at, "Tax/2026": at}, at)
    {'Bills 2026': 'Bills', 'Tax': 'Tax/2026', 'Tax/2025': 'Tax/2026'}
    >>> find_successors({"Case 2011": at, "Case 2012": at, "Jobs/2041": at, "Jobs/2042": at}, at)
    {}
    """
    plain = {topic_of(name) for name in newest if without_dates(name) == name}
    families = defaultdict(list)
    for name in newest:
        if _may_be_a_name(name) or _is_numbered(name, newest[name]):
            continue
        topic = topic_of(name)
        # Money/Bills may be put away as Archive/2025/Bills.
        nested = [] if topic in plain else [each for each in plain if each.endswith(f"/{topic}")]
        families[nested[0] if len(nested) == 1 else topic].append(name)
    successors: dict[str, str] = {}
    for topic, family in families.items():
        if topic and any(without_dates(name) != name for name in family):
            current = _current(family, newest, now)
            successors |= {name: current for name in family if name != current}
    return successors


def find_rolled_over(empty: Collection[str], holding: Collection[str]) -> dict[str, str]:
    """For a folder named as an empty one is, but for words that may say when, the empty one.

    >>> find_rolled_over(["Bills", "Flat"], ["Bills '26", "Old Bills", "Flat/12", "Flat hunt"])
    {"Bills '26": 'Bills', 'Old Bills': 'Bills'}
    """
    by_words = {_telling_words(name): name for name in empty if _telling_words(name) == _words(name)}
    found = {old: by_words.get(_telling_words(old)) for old in holding}
    return {old: new for old, new in found.items() if new and not old.startswith(f"{new}/")}


def _words(name: str) -> tuple[str, ...]:
    return tuple(bare_words(re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", name)).split())


def _telling_words(name: str) -> tuple[str, ...]:
    return tuple(
        word for word in _words(name) if not (word.isdigit() or word in ARCHIVE_WORDS or word in FILLER_WORDS)
    )


def _may_be_a_name(name: str) -> bool:
    """Old Town need not be Town's past. Only a date or an archive above it tells for sure."""
    topic = without_dates(name)
    return topic != name and period_of(name) is None and topic.count("/") == name.count("/")


def _is_numbered(name: str, newest: float | None) -> bool:
    """Case 2011 is not about that year, if its mail is of quite another."""
    period = period_of(name)
    if period is None or newest is None or not ARCHIVE_WORDS.isdisjoint(_words(name)):
        return False
    return abs(time.gmtime(newest).tm_year - period[0]) > YEARS_APART


def _current(family: list[str], newest: Mapping[str, float | None], now: float) -> str:
    def lateness(name: str) -> tuple[bool, tuple[int, int], float]:
        period = period_of(name) or (0, 0)
        made_in_advance = newest[name] is None and period > time.gmtime(now)[:2]
        return not made_in_advance, period, newest[name] or 0

    dated = max((name for name in family if without_dates(name) != name), key=lateness)
    for name in family:
        if without_dates(name) == name:
            if (own := newest[name]) is None:
                if not any(other.startswith(f"{name}/") for other in family):  # Or it only holds the others.
                    return name
            elif period_of(dated) is None or own >= (newest[dated] or 0) - OUTLIVED:
                return name
    return dated
