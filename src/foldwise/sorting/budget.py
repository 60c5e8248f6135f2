"""The threshold that the sorter's checked guesses earn under a budget."""

from enum import IntEnum

import cython
import numpy as np
from numpy.typing import NDArray

from foldwise.sorting.arrays import Rows
from foldwise.sorting.constants import LEAST_CONFIDENCE, LEFT, LEVELS, OPEN, RIGHT, WINDOW, WRONG

if not cython.compiled:
    from math import inf as INFINITY

    from foldwise.sorting.arrays import rows

__all__ = ["LEAST_CONFIDENCE", "OPEN", "RIGHT", "WINDOW", "WRONG"]


class Ease(IntEnum):
    """A guess is evidence only for mail at least as easy, so easy mail cannot buy errors on hard mail."""

    VARIED = 0
    ROUTINE = 1  # Mail from its sender, or to its recipients, has long gone to one folder.
    LISTED = 2


GUESS = np.dtype(
    [
        ("message", "<i8"),
        ("confidence", "<f4"),
        ("folder", "<i4"),
        ("ease", "i1"),
        ("stranger", "?"),
        ("verdict", "i1"),
        ("wanted", "?"),  # The person put it in some folder.
    ],
)
Guesses = NDArray[np.void]

LOWEST = int(LEAST_CONFIDENCE * LEVELS)
BROAD = int(0.7 * LEVELS)
SPARE_ERROR = 0.12  # Keeps a handful of sure guesses from earning a threshold.
WORST_RISK = 2.5  # No single move may be riskier than this many budgets, however good the average.

# For each ease, its latest WINDOW guesses that count as evidence, by level of confidence.
EVIDENCE = np.dtype([("oldest", "<i8"), ("count", "<i8"), ("made", "<i4", LEVELS), ("wrong", "<i4", LEVELS)])
Evidence = NDArray[np.void]


def _count(guesses: Rows, place: int, windows: Rows, ease: int, times: int) -> None:
    guess = guesses[place]
    is_checked = guess.verdict != OPEN and guess.folder > LEFT and guess.confidence >= LEAST_CONFIDENCE
    if is_checked and guess.ease <= ease and place >= windows[ease].oldest:
        level = cython.cast(cython.long, min(guess.confidence * LEVELS, LEVELS - 1))
        windows[ease].count += times
        windows[ease].made[level] += times
        windows[ease].wrong[level] += times * (guess.verdict == WRONG)


def _slide(guesses: Rows, windows: Rows, ease: int) -> None:
    while windows[ease].count < WINDOW and windows[ease].oldest:
        windows[ease].oldest -= 1
        _count(guesses, windows[ease].oldest, windows, ease, 1)
    while windows[ease].count > WINDOW:
        _count(guesses, windows[ease].oldest, windows, ease, -1)
        windows[ease].oldest += 1


def set_verdict(guesses: Guesses, evidence: Evidence, place: int, verdict: int, wanted: bool) -> None:
    if not 0 <= place < len(guesses):
        raise IndexError(f"There is no guess {place}.")
    guess = cython.cast("Guess*", rows(guesses, GUESS))
    windows = cython.cast("Window*", rows(evidence, EVIDENCE))
    for ease in range(len(evidence)):
        _count(guess, place, windows, ease, -1)
    guess[place].verdict, guess[place].wanted = verdict, wanted
    for ease in range(len(evidence)):
        _count(guess, place, windows, ease, 1)
        _slide(guess, windows, ease)


def gather_evidence(guesses: Guesses, evidence: Evidence) -> None:
    windows = cython.cast("Window*", rows(evidence, EVIDENCE))
    for ease in range(len(evidence)):
        windows[ease].oldest = len(guesses)
        _slide(cython.cast("Guess*", rows(guesses, GUESS)), windows, ease)


def earned_threshold(evidence: Evidence, ease: int, budget: float) -> float:
    if not 0 <= ease < len(evidence):
        raise IndexError(f"There is no ease {ease}.")
    windows = cython.cast("Window*", rows(evidence, EVIDENCE))
    if windows[len(evidence) - 1].count < min(max(1 / budget, 30), WINDOW):
        return INFINITY
    return _lowest_threshold(windows[ease].made, windows[ease].wrong, budget)


def _lowest_threshold(made: Rows, wrong: Rows, budget: float) -> float:
    # Errors are too rare near the threshold to count on alone. So we ask how many there were for each one
    # that the ranker expected: first among all fairly confident guesses, then, from that start, above it.
    errors, expected = 8.0, 2.0  # Until the record says otherwise, four times as many.
    for level in range(BROAD, LEVELS):
        errors += wrong[level]
        expected += made[level] * (1 - (level + 0.5) / LEVELS)
    prior_errors, prior_expected = 12.0, 12 * expected / errors
    threshold, moves, errors, expected = INFINITY, 0, 0.0, 0.0
    for level in range(LEVELS - 1, LOWEST - 1, -1):
        risk = 1 - (level + 0.5) / LEVELS
        moves += made[level]
        errors += wrong[level]
        expected += made[level] * risk
        overconfidence = (errors + prior_errors) / (expected + prior_expected)
        # Whatever the ranker expected, the estimate stays within one of the plain count.
        estimate = min(max(overconfidence * expected + SPARE_ERROR, errors - 1), errors + 1)
        if estimate <= budget * moves and overconfidence * risk <= WORST_RISK * budget:
            threshold = level * 1.0 / LEVELS
    return threshold
