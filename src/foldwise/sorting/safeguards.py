"""What the evidence close to a message allows, apart from the ranker's confidence."""

from typing import NamedTuple

import numpy as np

from foldwise.sorting.arrays import Longs, Tokens
from foldwise.sorting.budget import Ease
from foldwise.sorting.features import AUDIENCE, KEYS, SENDER, SERIES, Features
from foldwise.sorting.groups import find_habit
from foldwise.sorting.index import depth, find_slot, latest
from foldwise.sorting.lessons import Past, live_lessons
from foldwise.sorting.native import helper, kernel
from foldwise.sorting.words import BODY, PEOPLE, field_of

SENDER_PROOF = 3
DOMINANT_SHARE = 0.9
ROUTINE_RUN = 20
SETTLED_LIST_RUN = 12
TOPIC_TOKENS = 60  # A message's topic shows in its subject and opening.
EASE, STRANGER, BY_DEFAULT, OVERRULED, BUSIEST_DAY, GROUPS = range(6)  # As in `Standing`.


class Standing(NamedTuple):
    """Of the guess that a message belongs in a folder. Its stream is its list, or else its sender."""

    ease: int
    stranger: bool  # No mail of its stream has gone to the folder.
    by_default: bool  # A folder that holds nearly all known mail wins any stranger's, for want of a rival.
    overruled: bool
    busiest_day: int  # The most of its stream that went to the folder within 24 hours.
    groups: list[int]  # Those that a move puts at stake: the stream, then what may be a new topic.


def standing_of(past: Past, features: Features, folder: int) -> Standing:
    found = np.empty(GROUPS + 1 + TOPIC_TOKENS, np.int64)
    count = _find_standing(past, features.tokens, features.listed, folder, found)
    ease, stranger, by_default, overruled, busiest_day, *groups = found[:count].tolist()
    return Standing(ease, stranger, by_default, overruled, busiest_day, groups)


@kernel
def _find_standing(past: Past, tokens: Tokens, listed: bool, folder: int, found: Longs) -> int:
    key = tokens[AUDIENCE if listed else SENDER]
    stream = find_habit(past, key, folder)
    if listed:
        found[EASE] = Ease.LISTED
    elif stream.run >= ROUTINE_RUN or find_habit(past, tokens[AUDIENCE], folder).run >= ROUTINE_RUN:
        found[EASE] = Ease.ROUTINE
    else:
        found[EASE] = Ease.VARIED
    found[STRANGER] = not stream.agreeing
    is_dominant = past.folders[folder]["lessons"] > DOMINANT_SHARE * live_lessons(past)
    found[BY_DEFAULT] = is_dominant and stream.agreeing < SENDER_PROOF
    found[OVERRULED] = find_habit(past, tokens[SERIES], folder).overruled
    found[BUSIEST_DAY] = stream.busiest_day
    if listed and stream.run >= SETTLED_LIST_RUN:
        return GROUPS  # This list has gone to one place whatever its topic.
    found[GROUPS], count = key, GROUPS + 1
    for token in tokens[KEYS : KEYS + TOPIC_TOKENS]:
        if _is_strange(past, token, folder):
            found[count] = np.int64(token >> 2) << 32 | folder
            count += 1
    return count


@helper
def _is_strange(past: Past, token: int, folder: int) -> bool:
    """What marks a new topic: a subject word that the folder has not had, or an unheard-of opening word."""
    if field_of(token) == PEOPLE:
        return False
    slot = find_slot(past.lookup.table, token)
    if field_of(token) == BODY:
        return not depth(past.lookup, slot)
    rank = 0
    while rank < depth(past.lookup, slot) and past.homes[latest(past.lookup, slot, rank)] != folder:
        rank += 1
    return rank == depth(past.lookup, slot)
