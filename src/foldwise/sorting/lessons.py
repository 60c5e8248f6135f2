"""How lessons and folders are laid out in arrays, for the kernels that read them."""

from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from foldwise.sorting.arrays import FLOAT, LONG, TOKEN, Ints, Tokens
from foldwise.sorting.constants import NAME_WORDS, RIVALS
from foldwise.sorting.index import Index

if not cython.compiled:
    from foldwise.sorting.arrays import rows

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
        ("place", "<i4"),  # In the shortlist, from 1; or 0.
    ],
)
Records = NDArray[np.void]


class Past(Index):
    """The index, with the lessons and folders that it points to."""

    def __init__(
        self, index: tuple[Ints, Tokens, Ints], lessons: Records, homes: Tokens, folders: Records
    ) -> None:
        super().__init__(*index)
        self.set_lessons(lessons, homes)
        self.set_folders(folders)

    def __reduce__(self) -> tuple[Any, ...]:
        index = self.table, self.postings, self.sizes
        return Past, (index, self.lessons, self.homes, self.folders)

    def set_lessons(self, lessons: Records, homes: Tokens) -> None:
        """Both may have spare rows."""
        self.lessons, self.lesson = lessons, cython.cast("Lesson*", rows(lessons, LESSON))
        # Each lesson's folder. It is read far more often than the rest, so it is kept apart.
        self.homes, self.home = homes, cython.cast("unsigned int*", rows(homes, TOKEN))
        self.cosines = np.zeros(len(lessons), FLOAT)  # Room to work in. It is left zero.
        self.cosine = cython.cast("float*", rows(self.cosines, FLOAT))

    def set_folders(self, folders: Records) -> None:
        self.folders, self.folder = folders, cython.cast("Folder*", rows(folders, FOLDER))
        self.folder_count = len(folders)
        self.tallies, self.lanes = np.zeros(len(folders), TALLY), np.zeros(len(folders), LONG)  # Room, too.
        self.tally = cython.cast("Tally*", rows(self.tallies, TALLY))
        self.lane = cython.cast("long*", rows(self.lanes, LONG))


def live_lessons(past: Past) -> int:
    """Those that were not replaced or unlearned."""
    total = 0
    for folder in range(past.folder_count):
        total += past.folder[folder].lessons
    return total
