"""Folders that only say when, whatever their name: the whole inbox was swept into them."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

from foldwise.app.reading.successors import same_topic
from foldwise.durations import DAY
from foldwise.mailboxes.periods import without_dates

FEWEST_MESSAGES = 50
FEWEST_SOURCES, MANY_SOURCES = 3, 30
LARGEST_SOURCE = 0.7  # A folder with more from one sender, list or firm is about them.
SHORTEST_SPAN = 30 * DAY
NEARLY_ALL, ABOUT_HALF = 0.9, 0.45  # Of all the mail that came during a folder's span.
STRAYS = 50  # One message in this many, at each end, does not count towards a folder's span.


class _Contents(NamedTuple):
    start: float
    end: float
    streams: Counter[str]
    domains: Counter[str]


def find_swept(received: Iterable[tuple[float, str, str]]) -> set[str]:
    """Takes each message's arrival, its list or else its sender, and its folder, if it has one."""
    mail, by_folder = sorted(received), defaultdict(list)
    for arrived, stream, folder in mail:
        by_folder[folder].append((arrived, stream))
    times = [arrived for arrived, _, _ in mail]
    folders = {
        name: _contents(held) for name, held in by_folder.items() if name and len(held) >= FEWEST_MESSAGES
    }
    lasting = {name: each for name, each in folders.items() if each.end - each.start >= SHORTEST_SPAN}
    shares = {}
    for name, each in lasting.items():
        meanwhile = bisect_right(times, each.end) - bisect_left(times, each.start)
        shares[name] = sum(each.start <= arrived <= each.end for arrived, _ in by_folder[name]) / meanwhile
    swept = {name for name, each in lasting.items() if shares[name] >= NEARLY_ALL and _is_mixed(each.streams)}
    # Beside folders for topics, a sweep takes only the rest, and the next sweep carries on from it.
    large = {name: each for name, each in lasting.items() if shares[name] >= ABOUT_HALF}
    for (name, one), (other_name, other) in combinations(large.items(), 2):
        if _carries_on(one, other) and not same_topic(name, (other_name,)):
            swept |= {name, other_name}
    # Last year's Bills are about bills, even if nothing else was kept.
    return {
        name
        for name in swept
        if not any(without_dates(other) == other and same_topic(name, (other,)) for other in by_folder)
    }


def is_sweep(streams: Counter[str], inbox: int) -> bool:
    """Of mail that has gone at once from an inbox of that size to one folder, by its list or sender."""
    everything = streams.total() >= max(FEWEST_MESSAGES, NEARLY_ALL * inbox)
    return everything and len(streams) > FEWEST_SOURCES and _is_mixed(streams)


def _contents(held: list[tuple[float, str]]) -> _Contents:
    strays = len(held) // STRAYS
    streams = [stream for _, stream in held]
    domains = Counter(stream.rpartition("@")[2] for stream in streams)
    return _Contents(held[strays][0], held[-1 - strays][0], Counter(streams), domains)


def _is_mixed(sources: Counter[str]) -> bool:
    return len(sources) >= FEWEST_SOURCES and max(sources.values()) <= LARGEST_SOURCE * sources.total()


def _carries_on(one: _Contents, other: _Contents) -> bool:
    if max(one.start, other.start) <= min(one.end, other.end):
        return False
    if all(len(each.streams) >= MANY_SOURCES and _is_mixed(each.streams) for each in (one, other)):
        return True
    return _is_mixed(one.domains) and _is_mixed(other.domains) and _share_senders(one, other)


def _share_senders(one: _Contents, other: _Contents) -> bool:
    return all(
        sum(count for stream, count in ours.items() if stream in theirs) >= LARGEST_SOURCE * ours.total()
        for ours, theirs in ((one.streams, other.streams), (other.streams, one.streams))
    )
