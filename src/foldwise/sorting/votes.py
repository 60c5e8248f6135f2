"""Where the mail of each of a message's groups, and the mail with each of its words, has gone."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from foldwise.durations import WEEK
from foldwise.sorting.arrays import Ints
from foldwise.sorting.features import KEYS
from foldwise.sorting.index import Terms, depth, latest
from foldwise.sorting.lessons import GONE, Past, live_lessons
from foldwise.sorting.native import Rows, helper, scratch
from foldwise.sorting.shortlist import GROUPS, SHORTLIST, SLOW_DECAY, group_slot
from foldwise.sorting.words import field_of

GROUP_VOTE = np.dtype([(name, "<f4") for name in ("seen", "fast", "slow", "lately", "freshness", "missed")])
GroupVotes = Annotated[NDArray[np.void], Rows(GROUP_VOTE, (SHORTLIST + 1,))]
ALL_FOLDERS = SHORTLIST  # The place of a group's totals.
SPREAD, PURE, SUREST, LIFT = range(4)  # Four ways to add up words' votes.
WordVotes = Annotated[NDArray[np.float32], Rows(np.float32, (4, SHORTLIST))]


@helper
def count_groups(past: Past, terms: Terms, chosen: Ints, now: float, votes: GroupVotes) -> None:
    """By group and place in the shortlist."""
    places = scratch(len(past.folders), np.uint8)
    for place in range(len(chosen)):
        places[chosen[place]] = place + 1
    for group in range(GROUPS):
        slot, total = group_slot(past, terms, group), votes[group, ALL_FOLDERS]
        fast = slow = np.float32(1)
        seen = fasts = slows = latelies = missed = np.float32(0)
        for rank in range(depth(past.lookup, slot)):
            number = latest(past.lookup, slot, rank)
            lesson, folder = past.lessons[number], past.homes[number]
            if folder == GONE:
                continue
            weight, freshness = lesson["weight"], np.float32(WEEK / (WEEK + abs(now - lesson["time"])))
            lately = freshness * freshness * weight
            if places[folder]:
                own = votes[group, np.uint64(places[folder] - 1)]
                own["seen"] += np.float32(1)
                own["fast"] += fast * weight
                own["slow"] += slow * weight
                own["lately"] += lately
                own["freshness"] = max(own["freshness"], freshness)
            seen += np.float32(1)
            fasts += fast * weight
            slows += slow * weight
            latelies += lately
            missed += slow * lesson["miss"]
            fast *= np.float32(0.5)
            slow *= np.float32(SLOW_DECAY)
        total["seen"], total["fast"], total["slow"] = seen, fasts, slows
        total["lately"], total["missed"] = latelies, missed


@helper
def count_words(past: Past, terms: Terms, chosen: Ints, votes: WordVotes) -> None:
    """By field, way of adding up, and place in the shortlist."""
    lanes, rarity = scratch(len(past.folders), np.int64), scratch(SHORTLIST, np.float32)
    lessons = live_lessons(past) + 1
    for place in range(len(chosen)):
        lanes[chosen[place]] = 1 << 8 * place
        rarity[place] = lessons / past.folders[chosen[place]]["lessons"]
    packed = scratch(len(terms), np.int64)
    counts = packed.view(np.uint8)
    for word in range(KEYS, len(terms)):
        total = 0
        for place in range(terms[word]["start"], terms[word]["end"]):
            total += lanes[past.homes[np.uint32(past.lookup.postings[place] >> 8)]]
        packed[word] = total
    for word in range(KEYS, len(terms)):
        if terms[word]["end"] == terms[word]["start"]:
            continue
        seen, weight = np.float32(terms[word]["end"] - terms[word]["start"]), terms[word]["weight"]
        own = votes[np.uint64(field_of(terms[word]["token"]))]
        for place in range(SHORTLIST):
            count = np.float32(counts[np.uint64(word * SHORTLIST + place)])
            share = count / (seen + np.float32(1))
            lift = (count * rarity[place] + np.float32(3)) / (seen + np.float32(3))
            own[SPREAD, place] += weight * weight * share
            own[PURE, place] += weight * share * share * share
            own[SUREST, place] = max(own[SUREST, place], count / (seen + np.float32(2)))
            own[LIFT, place] += weight * weight * (np.sqrt(np.sqrt(lift)) - np.float32(1))
