"""The threshold that the sorter's checked guesses earn under a budget."""

from enum import IntEnum

import cython
import numpy as np
from numpy.typing import NDArray

from foldwise.sorting.arrays import INT, Ints, Rows
from foldwise.sorting.constants import (
    LEAST_CONFIDENCE,
    LEFT,
    LEVELS,
    OPEN,
    RIGHT,
    SETTLED,
    SIGNS,
    WINDOW,
    WRONG,
)

if not cython.compiled:
    from math import inf as INFINITY

    from foldwise.sorting.arrays import rows, whole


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
        ("settled", "?"),
        ("barred", "?"),  # A correction or a burst stopped the move, so it could not have been a misfile.
        ("doubted", "?"),  # It might be mail that the person keeps.
        ("sign", "i1"),
        ("outcome", "i1"),
        ("wanted", "?"),  # The person put it in some folder.
    ],
)
Guesses = NDArray[np.void]

LOWEST = int(LEAST_CONFIDENCE * LEVELS)
BREAKING = 0.2  # The most of their mail for which settled habits may break.
BROAD = int(0.7 * LEVELS)

# For each ease and for settled habits, the latest WINDOW guesses that are evidence, by level of confidence.
EVIDENCE = np.dtype([("oldest", "<i8"), ("count", "<i8"), ("made", "<i4", LEVELS), ("wrong", "<i4", LEVELS)])
Evidence = NDArray[np.void]


def _count(guesses: Rows, place: int, windows: Rows, ease: int, times: int) -> None:
    guess = guesses[place]
    is_checked = RIGHT <= guess.outcome <= WRONG and not guess.barred
    is_move = guess.folder > LEFT and guess.confidence >= LEAST_CONFIDENCE
    bears = guess.settled if ease == SETTLED else guess.ease <= ease
    if is_checked and is_move and bears and place >= windows[ease].oldest:
        level = cython.cast(cython.long, min(guess.confidence * LEVELS, LEVELS - 1))
        windows[ease].count += times
        windows[ease].made[level] += times
        windows[ease].wrong[level] += times * (guess.outcome == WRONG)


def _slide(guesses: Rows, windows: Rows, ease: int) -> None:
    while windows[ease].count < WINDOW and windows[ease].oldest:
        windows[ease].oldest -= 1
        _count(guesses, windows[ease].oldest, windows, ease, 1)
    while windows[ease].count > WINDOW:
        _count(guesses, windows[ease].oldest, windows, ease, -1)
        windows[ease].oldest += 1


def set_outcome(
    guesses: Guesses, evidence: Evidence, fates: Ints, place: int, outcome: int, wanted: bool
) -> None:
    if not 0 <= place < len(guesses):
        raise IndexError(f"There is no guess {place}.")
    guess = cython.cast("Guess*", rows(guesses, GUESS))
    windows = _windows(evidence)
    for ease in range(len(evidence)):
        _count(guess, place, windows, ease, -1)
    if 0 <= guess[place].sign < SIGNS and len(fates) == 2 * SIGNS:
        fate = cython.cast("int*", rows(fates, INT))
        fate[2 * guess[place].sign + (0 if guess[place].wanted else 1)] -= guess[place].outcome != OPEN
        fate[2 * guess[place].sign + (0 if wanted else 1)] += outcome != OPEN
    guess[place].outcome, guess[place].wanted = outcome, wanted
    for ease in range(len(evidence)):
        _count(guess, place, windows, ease, 1)
        _slide(guess, windows, ease)


def gather_evidence(guesses: Guesses, evidence: Evidence) -> None:
    windows = _windows(evidence)
    for ease in range(len(evidence)):
        windows[ease].oldest = len(guesses)
        _slide(cython.cast("Guess*", rows(guesses, GUESS)), windows, ease)


def _windows(evidence: Evidence) -> Rows:
    if len(evidence) != SETTLED + 1:
        raise IndexError(f"Evidence has {SETTLED + 1} windows, not {len(evidence)}.")
    return cython.cast("Window*", rows(evidence, EVIDENCE))


def kept_budget(evidence: Evidence, threshold: float, budget: float) -> bool:
    """Whether guesses of settled habits, at least so sure, have erred by no more than it and one burst.

    And whether such habits hold at all: in random filing, too, one folder comes up many times in a row.
    """
    windows, spare, holding = _windows(evidence), 5.0, 2.0
    breaking = max(BREAKING, budget)
    # Until there are many, count twenty that fared like the account's other guesses.
    others = 20.0 / max(windows[SETTLED - 1].count, 20)
    for level in range(LOWEST, LEVELS):
        made, wrong = windows[SETTLED].made[level], windows[SETTLED].wrong[level]
        holding += breaking * made - wrong
        holding += others * (breaking * windows[SETTLED - 1].made[level] - windows[SETTLED - 1].wrong[level])
        if level + 1 > threshold * LEVELS:
            spare += budget * made - wrong
    return spare >= 0 and holding >= 0


def count_evidence(evidence: Evidence) -> int:
    return whole(_windows(evidence)[SETTLED - 1].count)


def earned_threshold(
    evidence: Evidence, ease: int, budget: float, worst_risk: float, spare_error: float
) -> float:
    if not 0 <= ease < SETTLED:
        raise IndexError(f"There is no ease {ease}.")
    windows = _windows(evidence)
    return _lowest_threshold(windows[ease].made, windows[ease].wrong, budget, worst_risk, spare_error)


def _lowest_threshold(made: Rows, wrong: Rows, budget: float, worst_risk: float, spare_error: float) -> float:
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
        estimate = min(max(overconfidence * expected + spare_error, errors - 1), errors + 1)
        if estimate <= budget * moves and overconfidence * risk <= worst_risk:
            threshold = level * 1.0 / LEVELS
    return threshold
