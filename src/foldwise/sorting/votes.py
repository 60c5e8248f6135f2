"""Where the mail of each of a message's groups, and the mail with each of its words, has gone."""

import cython
import numpy as np

from foldwise.durations import WEEK
from foldwise.sorting.arrays import Rows
from foldwise.sorting.constants import (
    ALL_FOLDERS,
    DEPTH,
    GONE,
    GROUPS,
    KEYS,
    MAX_TOKENS,
    SHORTLIST,
    SLOW_DECAY,
)
from foldwise.sorting.lessons import Past

if not cython.compiled:
    from math import fabs
    from math import sqrt as sqrtf

    from foldwise.sorting.arrays import clear, single, whole
    from foldwise.sorting.lessons import live_lessons
    from foldwise.sorting.shortlist import group_lessons

# One group's votes, by place in the shortlist.
GROUP_VOTES = np.dtype(
    [(name, "<f4", SHORTLIST + 1) for name in ("seen", "fast", "slow", "lately", "freshness")]
    + [("missed", "<f4")]
)
# Four ways to add up the votes of one field's words, by place in the shortlist.
WORD_VOTES = np.dtype([(name, "<f4", SHORTLIST) for name in ("spread", "pure", "surest", "lift")])


def count_groups(past: Past, now: float, votes: Rows) -> None:
    """By group."""
    lessons = cython.declare(cython.uint[DEPTH])
    for group in range(GROUPS):
        fast = slow = single(1)
        seen = fasts = slows = latelies = missed = single(0)
        count = group_lessons(past, group, lessons)
        for rank in range(count):
            lesson, folder = past.lesson[lessons[rank]], past.home[lessons[rank]]
            if folder == GONE:
                continue
            weight, freshness = lesson.weight, single(WEEK / (WEEK + fabs(now - lesson.time)))
            lately, place = freshness * freshness * weight, past.tally[folder].place - 1
            if place >= 0:
                votes[group].seen[place] += single(1)
                votes[group].fast[place] += fast * weight
                votes[group].slow[place] += slow * weight
                votes[group].lately[place] += lately
                votes[group].freshness[place] = max(votes[group].freshness[place], freshness)
            seen += single(1)
            fasts += fast * weight
            slows += slow * weight
            latelies += lately
            missed += slow * lesson.miss
            fast *= single(0.5)
            slow *= single(SLOW_DECAY)
        votes[group].seen[ALL_FOLDERS], votes[group].fast[ALL_FOLDERS] = seen, fasts
        votes[group].slow[ALL_FOLDERS], votes[group].lately[ALL_FOLDERS] = slows, latelies
        votes[group].missed = missed


def count_words(past: Past, chosen: Rows, count: int, votes: Rows) -> None:
    """By field."""
    rarity, counts = cython.declare(cython.float[SHORTLIST]), cython.declare(cython.float[SHORTLIST])
    clear(rarity, SHORTLIST)
    clear(past.lane, past.folder_count)
    lessons = live_lessons(past) + 1.0
    for place in range(count):
        past.lane[chosen[place]] = whole(1) << 8 * place
        rarity[place] = lessons / past.folder[chosen[place]].lessons
    packed = cython.declare(cython.long[MAX_TOKENS])
    for word in range(KEYS, past.term_count):
        total = 0
        for posting in past.posting[past.term[word].start : past.term[word].end]:
            total += past.lane[past.home[posting >> 8]]
        packed[word] = total
    for word in range(KEYS, past.term_count):
        term = past.term[word]
        if term.end == term.start:
            continue
        seen, weight, field = single(term.end - term.start), term.weight, term.field
        for place in range(SHORTLIST):
            counts[place] = packed[word] >> 8 * place & 255
        for place in range(SHORTLIST):
            share = counts[place] / (seen + single(1))
            lift = (counts[place] * rarity[place] + single(3)) / (seen + single(3))
            votes[field].spread[place] += weight * weight * share
            votes[field].pure[place] += weight * share * share * share
            votes[field].surest[place] = max(votes[field].surest[place], counts[place] / (seen + single(2)))
            votes[field].lift[place] += weight * weight * (sqrtf(sqrtf(lift)) - single(1))
