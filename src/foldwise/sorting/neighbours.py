"""Which folders hold mail like this: nearest neighbours, and a softmax over TF-IDF.

The softmax is kept in dual form, as coefficients on lessons, so dropping a lesson drops what it taught.
"""

import cython

from foldwise.durations import DAY
from foldwise.sorting.arrays import Rows
from foldwise.sorting.constants import BODY, GONE, KEYS, MAX_POSTINGS, RIVALS
from foldwise.sorting.lessons import Past

if not cython.compiled:
    from math import exp as expf
    from math import fabs

    from foldwise.sorting.arrays import prefetch, single

BODY_SHARE = 0.7  # Of a cosine; subject and people split the rest.
FAINT = 0.01  # Lessons less alike than this are ignored.
LEARNING_RATE = 10.0
LINE = 16  # Postings in a cache line.


def tally_likeness(past: Past, now: float) -> None:
    """Adds to the tallies."""
    alike, cosines = cython.declare(cython.uint[MAX_POSTINGS]), cython.declare(cython.float[MAX_POSTINGS])
    tally, count = past.tally, _find_alike(past, alike, cosines)
    for place in range(count):
        cosine, lesson, home = cosines[place], past.lesson[alike[place]], past.home[alike[place]]
        tally[home].score += lesson.miss * cosine
        for rival in range(RIVALS):
            tally[lesson.rivals[rival]].score -= lesson.rival_shares[rival] * cosine
        age = single(fabs(now - lesson.time) / DAY)
        week, hour = single(4) / (single(4) + age), single(0.02) / (single(0.02) + age)
        vote = lesson.weight * cosine * cosine
        tally[home].nearest = max(tally[home].nearest, cosine)
        tally[home].nearest_this_week = max(tally[home].nearest_this_week, cosine * week)
        tally[home].nearest_this_hour = max(tally[home].nearest_this_hour, cosine * hour)
        tally[home].vote += vote * cosine
        tally[home].missed_vote += vote * cosine * lesson.miss
        tally[home].vote_this_week += vote * week * week
    _softmax(past)


def _find_alike(past: Past, alike: Rows, cosines: Rows) -> int:
    """Lists the lessons that are not faint, and their cosines. Gives how many they are."""
    postings, sums, found = past.posting, past.cosine, 0
    for term in past.term[: past.term_count]:
        line = term.start
        while line < term.end:
            prefetch(postings, line)
            line += LINE
    for term in past.term[KEYS : past.term_count]:
        share = BODY_SHARE if term.field == BODY else (1 - BODY_SHARE) / 2
        weight = single(max(term.weight, 1e-6) * share / 255)
        for posting in postings[term.start : term.end]:
            number = posting >> 8
            alike[found] = number
            found += sums[number] == 0
            sums[number] += weight * single(posting & 255)

    # Most lessons share only a common word or two. Sifting them out without a branch is much faster.
    kept = 0
    for place in range(found):
        number = alike[place]
        alike[kept], cosines[kept] = number, sums[number]
        kept += sums[number] >= FAINT
        sums[number] = 0
    for place in range(kept):
        prefetch(past.lesson, alike[place])
        prefetch(past.home, alike[place])
    return kept


def _softmax(past: Past) -> None:
    tally, top, total = past.tally, -1e9, 1e-30
    for folder in range(past.folder_count):
        if past.folder[folder].lessons:
            top = max(top, tally[folder].score)
    for folder in range(past.folder_count):
        if past.folder[folder].lessons:
            tally[folder].share = expf(LEARNING_RATE * (tally[folder].score - top))
            total += tally[folder].share
    for folder in range(past.folder_count):
        tally[folder].share /= total


def descend_softmax(past: Past, number: int) -> None:
    """Gives a new lesson its coefficients: one step of gradient descent from the tallies' shares."""
    folder, tally = past.home[number], past.tally
    past.lesson[number].miss = 1 - tally[folder].share
    taken = GONE
    for rank in range(RIVALS):
        rival, share = GONE, single(0)
        for other in range(past.folder_count):
            if tally[other].share > share and other != folder and other != taken:
                rival, share = other, tally[other].share
        past.lesson[number].rivals[rank], past.lesson[number].rival_shares[rank], taken = rival, share, rival
