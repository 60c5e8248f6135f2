"""What past lessons say of a message, for each of its likeliest folders.

Every signal is bounded and names no word or folder, so one ranker serves every mailbox.
"""

import cython
import numpy as np
from numpy.typing import NDArray

from foldwise.durations import DAY
from foldwise.sorting.arrays import Rows, Tokens
from foldwise.sorting.constants import (
    ALL_FOLDERS,
    BODY,
    FIELDS,
    GONE,
    GROUPS,
    KEY,
    LEFT,
    SHORTLIST,
    SIGNALS,
    SUBJECT,
    UNIT,
)
from foldwise.sorting.lessons import Past
from foldwise.sorting.votes import GROUP_VOTES, WORD_VOTES

if not cython.compiled:
    from math import fabs, log, sqrt

    from foldwise.sorting.arrays import clear, rows, single
    from foldwise.sorting.index import look_up
    from foldwise.sorting.neighbours import tally_likeness
    from foldwise.sorting.shortlist import choose_folders
    from foldwise.sorting.votes import count_groups, count_words

CHOICE = np.dtype([("folder", "<u4"), ("signals", "<i2", SIGNALS)])
Choices = NDArray[np.void]  # The likeliest folders, and then GONE for "none of these".


def find_choices(
    past: Past, lessons: int, tokens: Tokens, reply: bool, addressed: bool, correspondent: bool, now: float
) -> Choices:
    look_up(past, tokens, lessons)
    clear(past.tally, past.folder_count)
    tally_likeness(past, now)
    chosen, row = cython.declare(cython.int[SHORTLIST + 1]), cython.declare(cython.float[SIGNALS])
    count = choose_folders(past, chosen)
    _total_tallies(past)

    group_votes, word_votes = np.zeros(GROUPS, GROUP_VOTES), np.zeros(FIELDS, WORD_VOTES)
    groups = cython.cast("GroupVotes*", rows(group_votes, GROUP_VOTES))
    words = cython.cast("WordVotes*", rows(word_votes, WORD_VOTES))
    count_groups(past, now, groups)
    count_words(past, chosen, count, words)

    choices = np.zeros(count + 1, CHOICE)
    choice = cython.cast("Choice*", rows(choices, CHOICE))
    row[0] = 0
    for place in range(count):
        end = _folder_signals(past, chosen[place], lessons, reply, addressed, correspondent, now, row)
        _vote_signals(words, groups, place, row, end)
        choice[place].folder = chosen[place]
        for column in range(SIGNALS):
            choice[place].signals[column] = cython.cast(cython.short, row[column] * single(UNIT))
            choice[count].signals[column] = max(choice[count].signals[column], choice[place].signals[column])
    choice[count].folder, choice[count].signals[0] = GONE, UNIT
    return choices


def squash(value: float, half: float) -> float:
    return value / (fabs(value) + half)


def _folder_signals(
    past: Past,
    folder: int,
    lessons: int,
    reply: bool,
    addressed: bool,
    correspondent: bool,
    now: float,
    row: Rows,
) -> int:
    """Writes them from the row's second place on, and gives their end."""
    own, every, record, at = past.tally[folder], past.tally[GONE], past.folder[folder], 1
    nearest, votes, recent_votes = every.nearest, every.vote + 1e-4, every.vote_this_week + 1e-4
    for value in (
        folder == LEFT,
        own.share,
        log(own.share + 1e-4) / 9 + 1,
        squash(own.score, 0.5),
        sqrt(own.nearest),
        own.nearest / (nearest + 0.01),
        sqrt(own.nearest_this_week),
        own.nearest_this_hour,
        sqrt(own.vote / votes),
        sqrt(own.vote_this_week / recent_votes),
        squash(own.vote, 0.1),
        own.missed_vote / (own.vote + 1e-4),
        every.missed_vote / votes,
        sqrt(nearest),
        squash(record.lessons, 3),
        squash(record.lessons, 50),
        squash(fabs(now - record.first), 20 * DAY),
        squash(fabs(now - record.last), 30 * DAY),
        own.name_found[BODY],
        own.name_found[SUBJECT],
        squash(own.name_weight[BODY], 0.15),
        squash(own.name_weight[SUBJECT], 0.4),
        squash(past.term_count, 80),
        squash(every.place + 2, 20),
        reply,
        addressed,
        correspondent,
        squash(lessons, 200),
    ):
        row[at] = value
        at += 1
    return at


def _total_tallies(past: Past) -> None:
    """Over all folders. They take the tally of GONE, which is never a choice."""
    nearest = votes = recent_votes = missed = 0.0
    for tally in past.tally[LEFT : past.folder_count]:
        nearest = max(nearest, tally.nearest)
        votes += tally.vote
        recent_votes += tally.vote_this_week
        missed += tally.missed_vote
    past.tally[GONE].place = 0  # How many folders have lessons.
    for record in past.folder[: past.folder_count]:
        past.tally[GONE].place += record.lessons > 0
    past.tally[GONE].nearest, past.tally[GONE].vote = nearest, votes
    past.tally[GONE].vote_this_week, past.tally[GONE].missed_vote = recent_votes, missed


def _vote_signals(words: Rows, groups: Rows, place: int, row: Rows, at: int) -> None:
    for field in range(KEY):
        purity = 0.02
        for other in range(SHORTLIST):
            purity += words[field].pure[other]
        row[at] = sqrt(words[field].spread[place])
        row[at + 1] = words[field].pure[place] / purity
        row[at + 2] = words[field].surest[place]
        row[at + 3] = squash(words[field].lift[place], 0.2)
        at += 4
    for group in groups[:GROUPS]:
        row[at] = squash(group.seen[place], 3)
        row[at + 1] = group.fast[place] / (group.fast[ALL_FOLDERS] + 0.1)
        row[at + 2] = group.slow[place] / (group.slow[ALL_FOLDERS] + 0.3)
        row[at + 3] = group.lately[place] / (group.lately[ALL_FOLDERS] + 0.1)
        row[at + 4] = group.freshness[place]
        row[at + 5] = squash(group.seen[ALL_FOLDERS] - group.seen[place], 2)
        row[at + 6] = group.missed / (group.slow[ALL_FOLDERS] + 1)
        at += 7
