"""Which folders hold mail like this: nearest neighbours, and a softmax over TF-IDF.

The softmax is kept in dual form, as coefficients on lessons, so dropping a lesson drops what it taught.
"""

import numpy as np

from foldwise.durations import DAY
from foldwise.sorting.arrays import Tokens
from foldwise.sorting.features import KEYS
from foldwise.sorting.index import DEPTH, EFFORT, RARE, Terms
from foldwise.sorting.lessons import GONE, RIVALS, Past
from foldwise.sorting.native import helper, prefetch, scratch
from foldwise.sorting.words import BODY, field_of

BODY_SHARE = 0.7  # Of a cosine; subject and people split the rest.
FAINT = 0.01  # Lessons less alike than this are ignored.
LEARNING_RATE = 10.0
LINE = 16  # Postings in a cache line.


@helper
def tally_likeness(past: Past, terms: Terms, now: float) -> None:
    """Adds to `past.tallies`."""
    alike = scratch(EFFORT + DEPTH + RARE * len(terms), np.uint32)
    for number in alike[: _find_alike(past, terms, alike)]:
        cosine, lesson, tally = past.cosines[number], past.lessons[number], past.tallies[past.homes[number]]
        past.cosines[number] = 0
        tally["score"] += lesson["miss"] * cosine
        for rival in range(RIVALS):
            past.tallies[lesson["rivals"][rival]]["score"] -= lesson["rival_shares"][rival] * cosine
        age = np.float32(abs(now - lesson["time"]) / DAY)
        week, hour = np.float32(4) / (np.float32(4) + age), np.float32(0.02) / (np.float32(0.02) + age)
        vote = lesson["weight"] * cosine * cosine
        tally["nearest"] = max(tally["nearest"], cosine)
        tally["nearest_this_week"] = max(tally["nearest_this_week"], cosine * week)
        tally["nearest_this_hour"] = max(tally["nearest_this_hour"], cosine * hour)
        tally["vote"] += vote * cosine
        tally["missed_vote"] += vote * cosine * lesson["miss"]
        tally["vote_this_week"] += vote * week * week
    _softmax(past)


@helper
def _find_alike(past: Past, terms: Terms, alike: Tokens) -> np.uint64:
    """Lists the lessons that are not faint, and leaves their cosines in `past`. Gives how many they are."""
    for term in terms:
        for line in range(term["start"], term["end"], LINE):
            prefetch(past.lookup.postings, line)
    cosines, found = past.cosines, np.uint64(0)
    for term in terms[KEYS:]:
        share = BODY_SHARE if field_of(term["token"]) == BODY else (1 - BODY_SHARE) / 2
        weight = np.float32(max(term["weight"], 1e-6) * share / 255)
        for place in range(term["start"], term["end"]):
            posting = past.lookup.postings[place]
            number = np.uint32(posting >> 8)
            alike[found] = number
            found += np.uint64(cosines[number] == 0)
            cosines[number] += weight * np.float32(np.int32(posting & 255))

    # Most lessons share only a common word or two. Sifting them out without a branch is much faster.
    kept = np.uint64(0)
    for number in alike[:found]:
        alike[kept] = number
        is_alike = cosines[number] >= np.float32(FAINT)
        cosines[number] *= is_alike
        kept += np.uint64(is_alike)
    for number in alike[:kept]:
        prefetch(past.lessons, number)
        prefetch(past.homes, number)
    return kept


@helper
def _softmax(past: Past) -> None:
    folders, tallies = past.folders, past.tallies
    top, total = -1e9, 1e-30
    for folder in range(len(folders)):
        if folders[folder]["lessons"]:
            top = max(top, tallies[folder]["score"])
    for folder in range(len(folders)):
        if folders[folder]["lessons"]:
            tallies[folder]["share"] = np.exp(np.float32(LEARNING_RATE * (tallies[folder]["score"] - top)))
            total += tallies[folder]["share"]
    for tally in tallies:
        tally["share"] /= total


@helper
def descend_softmax(past: Past, number: int) -> None:
    """Gives a new lesson its coefficients: one step of gradient descent from the tallies' shares."""
    lesson, folder, tallies = past.lessons[number], past.homes[number], past.tallies
    lesson["miss"] = 1 - tallies[folder]["share"]
    taken = GONE
    for rank in range(RIVALS):
        rival, share = GONE, np.float32(0)
        for other in range(len(tallies)):
            if tallies[other]["share"] > share and other != folder and other != taken:
                rival, share = other, tallies[other]["share"]
        lesson["rivals"][rank], lesson["rival_shares"][rank], taken = rival, share, rival
