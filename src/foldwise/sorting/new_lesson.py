"""A lesson's way into the past."""

import cython

from foldwise.sorting.arrays import Tokens
from foldwise.sorting.constants import SOFTMAX, UNIT
from foldwise.sorting.lessons import Past
from foldwise.sorting.signals import CHOICE, Choices

if not cython.compiled:
    from foldwise.sorting.arrays import clear, rows, single
    from foldwise.sorting.index import look_up, post
    from foldwise.sorting.neighbours import descend_softmax, tally_likeness


def add_lesson(
    past: Past,
    number: int,
    lessons: int,
    tokens: Tokens,
    earlier: Choices,
    folder: int,
    time: float,
    weight: float,
) -> int:
    """`lessons` is how many the index has counted. Gives the folder's place in `earlier`."""
    if not (0 <= number < len(past.lessons) and 0 <= folder < past.folder_count):
        raise IndexError(f"There is no room for lesson {number} in folder {folder}.")
    choice, right = cython.cast("Choice*", rows(earlier, CHOICE)), len(earlier) - 1
    look_up(past, tokens, lessons)
    clear(past.tally, past.folder_count)
    if not len(earlier):
        tally_likeness(past, time)
    for place in range(len(earlier) - 1):
        if choice[place].folder < past.folder_count:
            past.tally[choice[place].folder].share = single(choice[place].signals[SOFTMAX]) / UNIT
        if choice[place].folder == folder:
            right = place
    past.home[number], past.lesson[number].time, past.lesson[number].weight = folder, time, weight
    descend_softmax(past, number)
    post(past, number)
    record = past.folder[folder]
    past.folder[folder].first = min(record.first, time) if record.lessons else time
    past.folder[folder].last = max(record.last, time)
    past.folder[folder].lessons += 1
    return right
