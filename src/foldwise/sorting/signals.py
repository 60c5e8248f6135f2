"""What past lessons say of a message, for each of its likeliest folders.

Every signal is bounded and names no word or folder, so one ranker serves every mailbox.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from foldwise.durations import DAY
from foldwise.sorting.arrays import Tokens
from foldwise.sorting.index import TERM, look_up
from foldwise.sorting.lessons import GONE, LEFT, Past
from foldwise.sorting.native import Rows, clear, helper, kernel, scratch
from foldwise.sorting.neighbours import tally_likeness
from foldwise.sorting.shortlist import GROUPS, SHORTLIST, choose_folders
from foldwise.sorting.votes import (
    ALL_FOLDERS,
    GROUP_VOTE,
    LIFT,
    PURE,
    SPREAD,
    SUREST,
    count_groups,
    count_words,
)
from foldwise.sorting.words import BODY, FIELDS, KEY, SUBJECT

SIGNALS = 29 + 4 * KEY + 7 * GROUPS
SOFTMAX = 2  # Its place among the signals.
UNIT = 8192  # A signal of 1 is stored as this: choices are kept until their outcome is known.
CHOICE = np.dtype([("folder", "<u4"), ("signals", "<i2", SIGNALS)])
# The likeliest folders, and then GONE for "none of these".
Choices = Annotated[NDArray[np.void], Rows(CHOICE)]


@helper
def _squash(value: float, half: float) -> float:
    return value / (abs(value) + half)


@kernel
def fill_choices(
    past: Past,
    lessons: int,
    tokens: Tokens,
    reply: bool,
    addressed: bool,
    correspondent: bool,
    now: float,
    choices: Choices,
) -> int:
    """Gives how many they are."""
    terms, chosen = scratch(len(tokens), TERM), scratch(SHORTLIST + 1, np.int32)
    groups, words = scratch((GROUPS, SHORTLIST + 1), GROUP_VOTE), scratch((FIELDS, 4, SHORTLIST), np.float32)
    look_up(past.lookup, tokens, lessons, terms)
    clear(past.tallies)
    tally_likeness(past, terms, now)
    count = choose_folders(past, terms, chosen)
    count_groups(past, terms, chosen[:count], now, groups)
    count_words(past, terms, chosen[:count], words)
    nearest, votes, recent_votes, missed = 0.0, 1e-4, 1e-4, 0.0
    for tally in past.tallies[LEFT:]:
        nearest = max(nearest, tally["nearest"])
        votes += tally["vote"]
        recent_votes += tally["vote_this_week"]
        missed += tally["missed_vote"]

    row, none = scratch(SIGNALS, np.float32), choices[count]["signals"]
    clear(choices)
    for place in range(count):
        folder = choices[place]["folder"] = chosen[place]
        own, record = past.tallies[folder], past.folders[folder]
        at = 1
        for value in (
            np.float64(folder == LEFT),
            np.float64(own["share"]),
            np.log(own["share"] + 1e-4) / 9 + 1,
            _squash(own["score"], 0.5),
            np.sqrt(np.float64(own["nearest"])),
            own["nearest"] / (nearest + 0.01),
            np.sqrt(np.float64(own["nearest_this_week"])),
            np.float64(own["nearest_this_hour"]),
            np.sqrt(own["vote"] / votes),
            np.sqrt(own["vote_this_week"] / recent_votes),
            _squash(own["vote"], 0.1),
            own["missed_vote"] / (own["vote"] + 1e-4),
            missed / votes,
            np.sqrt(nearest),
            _squash(record["lessons"], 3.0),
            _squash(record["lessons"], 50.0),
            _squash(abs(now - record["first"]), 20.0 * DAY),
            _squash(abs(now - record["last"]), 30.0 * DAY),
            np.float64(own["name_found"][BODY]),
            np.float64(own["name_found"][SUBJECT]),
            _squash(own["name_weight"][BODY], 0.15),
            _squash(own["name_weight"][SUBJECT], 0.4),
            _squash(len(tokens), 80.0),
            _squash(len(past.folders), 20.0),
            np.float64(reply),
            np.float64(addressed),
            np.float64(correspondent),
            _squash(lessons, 200.0),
        ):
            row[at] = value
            at += 1
        for field in words[:KEY]:
            purity = 0.02
            for pure in field[PURE]:
                purity += pure
            row[at] = np.sqrt(field[SPREAD, place])
            row[at + 1] = field[PURE, place] / purity
            row[at + 2] = field[SUREST, place]
            row[at + 3] = _squash(field[LIFT, place], 0.2)
            at += 4
        for group in groups:
            mine, every = group[place], group[ALL_FOLDERS]
            row[at] = _squash(mine["seen"], 3.0)
            row[at + 1] = mine["fast"] / (every["fast"] + 0.1)
            row[at + 2] = mine["slow"] / (every["slow"] + 0.3)
            row[at + 3] = mine["lately"] / (every["lately"] + 0.1)
            row[at + 4] = mine["freshness"]
            row[at + 5] = _squash(every["seen"] - mine["seen"], 2.0)
            row[at + 6] = every["missed"] / (every["slow"] + 1)
            at += 7
        stored = choices[place]["signals"]
        for column in range(SIGNALS):
            stored[column] = row[column] * np.float32(UNIT)
            none[column] = max(none[column], stored[column])
    choices[count]["folder"], choices[count]["signals"][0] = GONE, UNIT
    return count + 1
