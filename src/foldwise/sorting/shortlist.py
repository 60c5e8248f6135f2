"""The few folders that are worth the ranker's time."""

import cython

from foldwise.sorting.arrays import Rows
from foldwise.sorting.constants import (
    BODY,
    DEPTH,
    GROUPS,
    KEYS,
    LEFT,
    NAME_SLOTS,
    NAME_WORDS,
    SHORTLIST,
    SLOW_DECAY,
    SUBJECT,
    THREAD,
    THREAD_ROOT,
)
from foldwise.sorting.lessons import Past

if not cython.compiled:
    from foldwise.sorting.arrays import clear, prefetch, single
    from foldwise.sorting.index import latest


def choose_folders(past: Past, chosen: Rows) -> int:
    """Puts the most promising in `chosen`, which has one place to spare. Gives how many they are."""
    _tally_names(past)
    _tally_groups(past)
    nearest, votes = single(1e-3), single(1e-9)
    for tally in past.tally[LEFT : past.folder_count]:
        nearest = max(nearest, tally.nearest)
        votes += tally.vote_this_week
    promises = cython.declare(cython.float[SHORTLIST + 1])
    count = 0
    for folder in range(past.folder_count):
        if not past.folder[folder].lessons:
            continue
        tally = past.tally[folder]
        promise = tally.share + tally.name_weight[BODY] + tally.name_weight[SUBJECT]
        promise += tally.groups + tally.nearest / (nearest + nearest) + tally.vote_this_week / votes
        place = count
        while place and promises[place - 1] < promise:
            chosen[place], promises[place] = chosen[place - 1], promises[place - 1]
            place -= 1
        chosen[place], promises[place] = folder, promise
        count = min(count + 1, SHORTLIST)
    for place in range(count):
        past.tally[chosen[place]].place = place + 1
    return count


def group_lessons(past: Past, group: int, lessons: Rows) -> int:
    """As `latest`. A thread is known by its first message if it can be, and else by its subject."""
    if group == THREAD and past.term[THREAD_ROOT].end > past.term[THREAD_ROOT].start:
        group = THREAD_ROOT
    return latest(past, past.term[group].token, lessons)


def _tally_groups(past: Past) -> None:
    lessons = cython.declare(cython.uint[DEPTH])
    for group in range(GROUPS):
        seen = group_lessons(past, group, lessons)
        weight = single(0.3 / ((1 - SLOW_DECAY**seen) / (1 - SLOW_DECAY) + 0.5))
        for rank in range(seen):
            prefetch(past.lesson, lessons[rank])
            past.tally[past.home[lessons[rank]]].groups += weight
            weight *= single(SLOW_DECAY)


def _tally_names(past: Past) -> None:
    places = cython.declare(cython.ushort[NAME_SLOTS])
    clear(places, NAME_SLOTS)
    for place in range(past.term_count - 1, KEYS - 1, -1):
        places[past.term[place].token >> 2 & (NAME_SLOTS - 1)] = place
    tally = past.tally
    for folder in range(past.folder_count):
        words = 0
        while words < NAME_WORDS and past.folder[folder].name[words]:
            for field in range(BODY, SUBJECT + 1):
                wanted = past.folder[folder].name[words] >> 2 | field
                term = past.term[places[wanted & (NAME_SLOTS - 1)]]
                if term.token >> 2 == wanted:
                    tally[folder].name_found[field] += 1
                    tally[folder].name_weight[field] += term.weight
            words += 1
        for field in range(BODY, SUBJECT + 1):
            tally[folder].name_found[field] /= max(words, 1)
