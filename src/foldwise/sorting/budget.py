"""The threshold that the sorter's checked guesses earn under a budget."""

from enum import IntEnum
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from foldwise.sorting.lessons import LEFT
from foldwise.sorting.native import Rows, helper, kernel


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
Guesses = Annotated[NDArray[np.void], Rows(GUESS)]
OPEN, RIGHT, WRONG = range(3)

WINDOW = 1000  # Guesses that count as evidence: the latest.
LEVELS = 256  # Steps of confidence.
LEAST_CONFIDENCE = 0.5  # Below it nothing is moved, whatever the budget.
BROAD = int(0.7 * LEVELS)
SPARE_ERROR = 0.12  # Keeps a handful of sure guesses from earning a threshold.
WORST_RISK = 2.5  # No single move may be riskier than this many budgets, however good the average.

# For each ease, its latest WINDOW guesses that count as evidence, by level of confidence.
EVIDENCE = np.dtype([("oldest", "<i8"), ("count", "<i8"), ("made", "<i4", LEVELS), ("wrong", "<i4", LEVELS)])
Evidence = Annotated[NDArray[np.void], Rows(EVIDENCE)]


@helper
def _count(guesses: Guesses, place: int, evidence: Evidence, ease: int, times: int) -> None:
    guess, window = guesses[place], evidence[ease]
    is_checked = (
        guess["verdict"] != OPEN and guess["folder"] > LEFT and guess["confidence"] >= LEAST_CONFIDENCE
    )
    if is_checked and guess["ease"] <= ease and place >= window["oldest"]:
        level = int(min(guess["confidence"] * LEVELS, LEVELS - 1))
        window["count"] += times
        window["made"][level] += times
        window["wrong"][level] += times * (guess["verdict"] == WRONG)


@helper
def _slide(guesses: Guesses, evidence: Evidence, ease: int) -> None:
    window = evidence[ease]
    while window["count"] < WINDOW and window["oldest"]:
        window["oldest"] -= 1
        _count(guesses, window["oldest"], evidence, ease, 1)
    while window["count"] > WINDOW:
        _count(guesses, window["oldest"], evidence, ease, -1)
        window["oldest"] += 1


@kernel
def set_verdict(guesses: Guesses, evidence: Evidence, place: int, verdict: int, wanted: bool) -> None:
    for ease in range(len(evidence)):
        _count(guesses, place, evidence, ease, -1)
    guesses[place]["verdict"], guesses[place]["wanted"] = verdict, wanted
    for ease in range(len(evidence)):
        _count(guesses, place, evidence, ease, 1)
        _slide(guesses, evidence, ease)


@kernel
def gather_evidence(guesses: Guesses, evidence: Evidence) -> None:
    for ease in range(len(evidence)):
        evidence[ease]["oldest"] = len(guesses)
        _slide(guesses, evidence, ease)


@kernel
def earned_threshold(evidence: Evidence, ease: int, budget: float) -> float:
    if evidence[-1]["count"] < min(max(1 / budget, 30), WINDOW):
        return np.inf
    made, wrong = evidence[ease]["made"], evidence[ease]["wrong"]

    # Errors are too rare near the threshold to count on alone. So we ask how many there were for each one
    # that the ranker expected: first among all fairly confident guesses, then, from that start, above it.
    errors, expected = 8.0, 2.0  # Until the record says otherwise, four times as many.
    for level in range(BROAD, LEVELS):
        errors += wrong[level]
        expected += made[level] * (1 - (level + 0.5) / LEVELS)
    prior_errors, prior_expected = 12.0, 12 * expected / errors
    threshold, moves, errors, expected = np.inf, 0, 0.0, 0.0
    for level in range(LEVELS - 1, int(LEAST_CONFIDENCE * LEVELS) - 1, -1):
        risk = 1 - (level + 0.5) / LEVELS
        moves += made[level]
        errors += wrong[level]
        expected += made[level] * risk
        overconfidence = (errors + prior_errors) / (expected + prior_expected)
        # Whatever the ranker expected, the estimate stays within one of the plain count.
        estimate = min(max(overconfidence * expected + SPARE_ERROR, errors - 1), errors + 1)
        if estimate <= budget * moves and overconfidence * risk <= WORST_RISK * budget:
            threshold = level / LEVELS
    return threshold
