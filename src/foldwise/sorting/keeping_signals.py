"""What tells mail that the person keeps in the inbox from mail that only happened to lie there."""

import cython
import numpy as np

from foldwise.sorting.arrays import INT, TOKEN, Ints, Rows
from foldwise.sorting.constants import DEPTH, GONE, GROUPS, KEYS, LEFT, SIGNALS, SIGNS, UNIT
from foldwise.sorting.features import Features
from foldwise.sorting.lessons import Past
from foldwise.sorting.signals import CHOICE, Choices

if not cython.compiled:
    from math import sqrt

    from foldwise.sorting.arrays import clear, rows, whole
    from foldwise.sorting.index import count_tokens, is_known, latest, look_up
    from foldwise.sorting.lessons import live_lessons
    from foldwise.sorting.neighbours import tally_likeness
    from foldwise.sorting.signals import squash

FAST, SLOW = 0.75, 0.97  # From one of a group's lessons to the one before.
CLEAR = 0.7  # The least confidence in a folder at which the words are compared.
ONE_SIDED = 12  # Lessons of a sender or list that were all filed, or none.


def stream_sign(filed: Past, unfiled: Past, stream: int) -> int:
    """0 if mail from this sender or list was ever filed, 4 if it has only lain, and 2 if it is new.

    A message's sign is this, plus 1 if its words are more like those of unfiled mail. How often each sign's
    mail has lain shows whether this person's lying mail is chance or choice.
    """
    if is_known(filed, stream):
        return 0
    return 4 if is_known(unfiled, stream) else 2


def filed_in_a_row(filed: Past, unfiled: Past, stream: int) -> int:
    """How many of this sender's or list's latest messages were filed."""
    times, weights = cython.declare(cython.double[DEPTH]), cython.declare(cython.float[DEPTH])
    has_lain = _newest_first(unfiled, stream, times, weights) > 0
    last_lain, run, count = times[0], 0, _newest_first(filed, stream, times, weights)
    while run < count and not (has_lain and times[run] < last_lain):
        run += 1
    return run


def times_kept(filed: Past, unfiled: Past, stream: int) -> int:
    """How often the person has expressly kept this sender's or list's mail since they last filed some."""
    times, weights = cython.declare(cython.double[DEPTH]), cython.declare(cython.float[DEPTH])
    has_filed = _newest_first(filed, stream, times, weights) > 0
    last_filed, kept = times[0], 0
    for place in range(_newest_first(unfiled, stream, times, weights)):
        if weights[place] > 1 and not (has_filed and times[place] < last_filed):
            kept += 1
    return kept


def find_keeping_signals(
    filed: Past,
    unfiled: Past,
    lessons: int,
    features: Features,
    folder: int,
    confidence: float,
    fates: Ints,
    now: float,
) -> tuple[int, Choices]:
    """The message's sign, and the choices "kept" and "not". `filed` still holds its tallies.

    `fates` counts, for each sign, the messages that were filed and those that were not.
    """
    if not 0 <= folder < filed.folder_count or len(fates) != 2 * SIGNS:
        raise IndexError(f"There is no folder {folder}, or no count for some sign.")
    tokens, stream = features.tokens, whole(features.stream)
    token = cython.cast("unsigned int*", rows(tokens, TOKEN))
    clear(unfiled.tally, unfiled.folder_count)
    # Comparing words costs more than all the rest, so it is left out where it would change nothing.
    compares = (
        count_tokens(tokens) > KEYS and confidence >= CLEAR and not _is_one_sided(filed, unfiled, stream)
    )
    if compares:
        look_up(unfiled, tokens, lessons)
        tally_likeness(unfiled, now)
    went, lay, fate = filed.tally[folder], unfiled.tally[LEFT], cython.cast("int*", rows(fates, INT))
    sign = stream_sign(filed, unfiled, stream) + (1 if lay.vote > went.vote else 0)
    row, at = cython.declare(cython.double[SIGNALS]), 1
    seen = fate[2 * sign] + fate[2 * sign + 1]
    for value in (
        sqrt(went.nearest),
        sqrt(lay.nearest),
        lay.nearest / (went.nearest + lay.nearest + 0.01),
        lay.nearest_this_week / (went.nearest_this_week + lay.nearest_this_week + 0.01),
        lay.vote / (went.vote + lay.vote + 1e-4),
        lay.vote_this_week / (went.vote_this_week + lay.vote_this_week + 1e-4),
        squash(went.vote, 0.1),
        squash(lay.vote, 0.1),
        compares,
        confidence,
        squash(1 - confidence, 0.02),
        features.listed,
        features.reply,
        squash(filed.folder[folder].lessons, 20),
        squash(live_lessons(filed), 200),
        squash(live_lessons(unfiled), 200),
        squash(seen, 20),
        (fate[2 * sign + 1] + 0.3) / (seen + 1),
    ):
        row[at] = value
        at += 1
    for other in range(SIGNS):
        row[at] = (fate[2 * other + 1] + 0.3) / (fate[2 * other] + fate[2 * other + 1] + 1)
        at += 1
    at = _group_signals(filed, unfiled, stream, row, at)
    for group in range(GROUPS):
        at = _group_signals(filed, unfiled, token[group], row, at)

    choices = np.zeros(2, CHOICE)
    choice = cython.cast("Choice*", rows(choices, CHOICE))
    for column in range(1, at):
        choice[0].signals[column] = cython.cast(cython.short, row[column] * UNIT)
    choice[0].folder, choice[1].folder, choice[1].signals[0] = LEFT, GONE, UNIT
    return sign, choices


def _is_one_sided(filed: Past, unfiled: Past, stream: int) -> bool:
    lessons = cython.declare(cython.uint[DEPTH])
    went, lay = latest(filed, stream, lessons), latest(unfiled, stream, lessons)
    return went * lay == 0 and went + lay >= ONE_SIDED


def _newest_first(past: Past, key: int, times: Rows, weights: Rows) -> int:
    """Lists the group's latest lessons, and gives how many they are."""
    lessons, count = cython.declare(cython.uint[DEPTH]), 0
    for rank in range(latest(past, key, lessons)):
        if past.home[lessons[rank]] != GONE:
            lesson, place = past.lesson[lessons[rank]], count
            while place and times[place - 1] < lesson.time:
                times[place], weights[place] = times[place - 1], weights[place - 1]
                place -= 1
            times[place], weights[place] = lesson.time, lesson.weight
            count += 1
    return count


def _group_signals(filed: Past, unfiled: Past, key: int, row: Rows, at: int) -> int:
    """Goes back through a group's filed and unfiled mail together. Gives the end of what it wrote."""
    went, went_weights = cython.declare(cython.double[DEPTH]), cython.declare(cython.float[DEPTH])
    lay, lay_weights = cython.declare(cython.double[DEPTH]), cython.declare(cython.float[DEPTH])
    went_count, lay_count = (
        _newest_first(filed, key, went, went_weights),
        _newest_first(unfiled, key, lay, lay_weights),
    )
    next_went = next_lay = 0
    fast = slow = 1.0
    went_fast = went_slow = went_run = lay_fast = lay_slow = lay_run = 0.0
    for _ in range(min(went_count + lay_count, DEPTH)):
        is_filed = next_lay == lay_count or (next_went < went_count and went[next_went] >= lay[next_lay])
        if is_filed:
            went_fast += fast * went_weights[next_went]
            went_slow += slow * went_weights[next_went]
            went_run += 0 if next_lay else went_weights[next_went]
            next_went += 1
        else:
            lay_fast += fast * lay_weights[next_lay]
            lay_slow += slow * lay_weights[next_lay]
            lay_run += 0 if next_went else lay_weights[next_lay]
            next_lay += 1
        fast *= FAST
        slow *= SLOW
    for value in (
        squash(went_slow, 2),
        squash(lay_slow, 2),
        lay_fast / (lay_fast + went_fast + 0.3),
        lay_slow / (lay_slow + went_slow + 0.5),
        squash(went_run, 5),
        squash(lay_run, 5),
    ):
        row[at] = value
        at += 1
    return at
