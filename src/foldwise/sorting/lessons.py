"""How lessons and folders are laid out in arrays, for the compiled code that reads them."""

from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foldwise.sorting.arrays import Floats, Tokens
from foldwise.sorting.index import Index
from foldwise.sorting.native import Rows, helper

GONE, LEFT = 0, 1  # The first two folders: a sink for unlearned lessons, and the inbox.
RIVALS = 2
NAME_WORDS = 4

LESSON = np.dtype(
    [
        ("time", "<f8"),
        ("weight", "<f4"),
        ("miss", "<f4"),  # The probability that the softmax gave to other folders,
        ("rivals", "<u4", RIVALS),  # the likeliest of them,
        ("rival_shares", "<f4", RIVALS),  # and what each got.
    ],
)
FOLDER = np.dtype(
    [
        ("lessons", "<i4"),
        ("first", "<f8"),
        ("last", "<f8"),
        ("name", "<u4", NAME_WORDS),
    ],
)
# What speaks for a folder, for the message in hand.
TALLY = np.dtype(
    [
        *[(name, "<f4") for name in ("score", "share", "vote", "vote_this_week", "missed_vote", "groups")],
        *[(name, "<f4") for name in ("nearest", "nearest_this_week", "nearest_this_hour")],
        ("name_found", "<f4", 2),  # The share of its name that is in the body, and in the subject,
        ("name_weight", "<f4", 2),  # and the weights of those words.
    ],
)
Lessons = Annotated[NDArray[np.void], Rows(LESSON)]
Folders = Annotated[NDArray[np.void], Rows(FOLDER)]
Tallies = Annotated[NDArray[np.void], Rows(TALLY)]


class Past(NamedTuple):
    """The arrays that have a row for each lesson have spare rows too."""

    lookup: Index
    lessons: Lessons
    homes: Tokens  # Each lesson's folder. It is read far more often than the rest, so it is kept apart.
    folders: Folders
    cosines: Floats  # Room to work in, by lesson. It is left zero.
    tallies: Tallies  # Room to work in, by folder.


@helper
def live_lessons(past: Past) -> int:
    """Those that were not replaced or unlearned."""
    total = 0
    for folder in past.folders:
        total += folder["lessons"]
    return total
