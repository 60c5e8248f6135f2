"""What the evidence close to a message allows, apart from the ranker's confidence."""

from typing import NamedTuple

import cython

from foldwise.sorting.arrays import TOKEN
from foldwise.sorting.budget import Ease
from foldwise.sorting.constants import AUDIENCE, BODY, DEPTH, KEYS, PEOPLE, SENDER, SERIES
from foldwise.sorting.features import Features
from foldwise.sorting.lessons import Past

if not cython.compiled:
    from foldwise.sorting.arrays import rows, whole
    from foldwise.sorting.groups import find_habit
    from foldwise.sorting.index import count_tokens, field_of, is_known, latest
    from foldwise.sorting.lessons import live_lessons

SENDER_PROOF = 3
DOMINANT_SHARE = 0.9
ROUTINE_RUN = 20
SETTLED_RUN, SETTLED_SERIES_RUN = 8, 5
SETTLED_LIST_RUN = 12
SELF_PROVING_RUN = 15
TOPIC_TOKENS = 60  # A message's topic shows in its subject and opening.


class Standing(NamedTuple):
    """Of the guess that a message belongs in a folder. Its stream is its list, or else its sender."""

    ease: int
    stranger: bool  # Its stream's latest mail did not go to the folder.
    settled: bool  # Its stream's or its series' has, several times in a row.
    self_proving: bool  # So many times that the account needs no other record.
    by_default: bool  # A folder that holds nearly all known mail wins any stranger's, for want of a rival.
    busiest_day: int  # The most of its stream that went to the folder within 24 hours.
    groups: list[int]  # Those that a move puts at stake: the stream, then what may be a new topic.


def standing_of(past: Past, features: Features, folder: int) -> Standing:
    if not 0 <= folder < past.folder_count:
        raise IndexError(f"There is no folder {folder}.")
    tokens = features.tokens
    token, count = cython.cast("unsigned int*", rows(tokens, TOKEN)), count_tokens(tokens)
    key = token[AUDIENCE] if features.listed else token[SENDER]
    stream = find_habit(past, key, folder)
    if features.listed:
        ease = Ease.LISTED
    elif stream.run >= ROUTINE_RUN or find_habit(past, token[AUDIENCE], folder).run >= ROUTINE_RUN:
        ease = Ease.ROUTINE
    else:
        ease = Ease.VARIED
    is_dominant = past.folder[folder].lessons > DOMINANT_SHARE * live_lessons(past)
    by_default = is_dominant and stream.agreeing < SENDER_PROOF
    settled = stream.run >= SETTLED_RUN or find_habit(past, token[SERIES], folder).run >= SETTLED_SERIES_RUN
    groups = []
    if not features.listed or stream.run < SETTLED_LIST_RUN:  # Else it goes to one place whatever its topic.
        groups.append(whole(key))
        for word in token[KEYS : min(count, KEYS + TOPIC_TOKENS)]:
            if _is_strange(past, word, folder):
                groups.append(whole(word >> 2) << 32 | folder)
    self_proving = stream.run >= SELF_PROVING_RUN
    return Standing(ease, not stream.run, settled, self_proving, by_default, stream.busiest_day, groups)


def _is_strange(past: Past, token: int, folder: int) -> bool:
    """What marks a new topic: a subject word that the folder has not had, or an unheard-of opening word."""
    if field_of(token) == PEOPLE:
        return False
    if field_of(token) == BODY:
        return not is_known(past, token)
    lessons = cython.declare(cython.uint[DEPTH])
    rank, count = 0, latest(past, token, lessons)
    while rank < count and past.home[lessons[rank]] != folder:
        rank += 1
    return rank == count
