"""The few folders that are worth the ranker's time."""

import numpy as np

from foldwise.sorting.arrays import Ints
from foldwise.sorting.features import KEYS, THREAD, THREAD_ROOT
from foldwise.sorting.index import Terms, depth, find_slot, latest
from foldwise.sorting.lessons import Past
from foldwise.sorting.native import helper, prefetch, scratch
from foldwise.sorting.words import BODY, SUBJECT

SHORTLIST = 8  # Words' votes are counted in the eight bytes of one integer.
GROUPS = KEYS - 1  # The thread's two keys make one group.
SLOW_DECAY = 0.95  # From one of a group's lessons to the one before.


@helper
def choose_folders(past: Past, terms: Terms, chosen: Ints) -> int:
    """Puts the most promising in `chosen`, which has one place to spare. Gives how many they are."""
    _tally_names(past, terms)
    _tally_groups(past, terms)
    nearest, votes = np.float32(1e-3), np.float32(1e-9)
    for tally in past.tallies[1:]:
        nearest = max(nearest, tally["nearest"])
        votes += tally["vote_this_week"]
    promises, count = scratch(SHORTLIST + 1, np.float32), 0
    for folder in range(len(past.folders)):
        if not past.folders[folder]["lessons"]:
            continue
        tally = past.tallies[folder]
        promise = tally["share"] + tally["name_weight"][BODY] + tally["name_weight"][SUBJECT]
        promise += tally["groups"] + tally["nearest"] / (nearest + nearest) + tally["vote_this_week"] / votes
        place = count
        while place and promises[place - 1] < promise:
            chosen[place], promises[place] = chosen[place - 1], promises[place - 1]
            place -= 1
        chosen[place], promises[place] = folder, promise
        count = min(count + 1, SHORTLIST)
    return count


@helper
def group_slot(past: Past, terms: Terms, group: int) -> np.uint64:
    """A thread is known by its first message if it can be, and else by its subject."""
    if group == THREAD and terms[THREAD_ROOT]["end"] > terms[THREAD_ROOT]["start"]:
        group = THREAD_ROOT
    return find_slot(past.lookup.table, terms[group]["token"])


@helper
def _tally_groups(past: Past, terms: Terms) -> None:
    for group in range(GROUPS):
        slot = group_slot(past, terms, group)
        seen = depth(past.lookup, slot)
        weight = np.float32(0.3 / ((1 - SLOW_DECAY ** float(seen)) / (1 - SLOW_DECAY) + 0.5))
        for rank in range(seen):
            number = latest(past.lookup, slot, rank)
            prefetch(past.lessons, number)
            past.tallies[past.homes[number]]["groups"] += weight
            weight *= np.float32(SLOW_DECAY)


@helper
def _tally_names(past: Past, terms: Terms) -> None:
    places = scratch(8192, np.uint16)
    for place in range(len(terms) - 1, KEYS - 1, -1):
        places[terms[place]["token"] >> 2 & 8191] = place
    for folder in range(len(past.folders)):
        tally, words = past.tallies[folder], 0
        for word in past.folders[folder]["name"]:
            if not word:
                break
            words += 1
            for field in (BODY, SUBJECT):
                wanted = word >> 2 | field
                term = terms[places[wanted & 8191]]
                if term["token"] >> 2 == wanted:
                    tally["name_found"][field] += 1
                    tally["name_weight"][field] += term["weight"]
        for field in (BODY, SUBJECT):
            tally["name_found"][field] /= max(words, 1)
