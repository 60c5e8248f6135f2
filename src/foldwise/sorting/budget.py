"""The record of the sorter's own guesses, and the threshold that it earns."""

from collections import Counter
from enum import IntEnum
from typing import Annotated, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from foldwise.sorting.arrays import grown
from foldwise.sorting.lessons import LEFT
from foldwise.sorting.native import Rows, helper, kernel
from foldwise.sorting.snapshot import Arrays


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
BROAD = int(0.7 * LEVELS)
SPARE_ERROR = 0.12  # Keeps a handful of sure guesses from earning a threshold.
FOLDER_PROOF = 5  # Right guesses that a folder needs before mail is moved to it.
WORST_RISK = 2.5  # No single move may be riskier than this many budgets, however good the average.
SLIGHT_RISK = 0.6  # A move this far inside the budget need not wait for the average to bear it out.
STRANGER_RISK = 0.75  # The most for mail whose sender or list has nothing in the folder yet.

# For each ease, its latest WINDOW guesses that count as evidence, by level of confidence.
EVIDENCE = np.dtype([("oldest", "<i8"), ("count", "<i8"), ("made", "<i4", LEVELS), ("wrong", "<i4", LEVELS)])
Evidence = Annotated[NDArray[np.void], Rows(EVIDENCE)]


class CurvePoint(NamedTuple):
    budget: float
    filed: float  # Share of all mail.
    misfiled: float  # Share of filed mail.
    hesitated: float  # Share of all mail.


@helper
def _count(guesses: Guesses, place: int, evidence: Evidence, ease: int, times: int) -> None:
    guess, window = guesses[place], evidence[ease]
    is_checked = guess["verdict"] != OPEN and guess["folder"] > LEFT and guess["confidence"] >= 0.5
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
def _settle(guesses: Guesses, evidence: Evidence, place: int, verdict: int, wanted: bool) -> None:
    for ease in range(len(evidence)):
        _count(guesses, place, evidence, ease, -1)
    guesses[place]["verdict"], guesses[place]["wanted"] = verdict, wanted
    for ease in range(len(evidence)):
        _count(guesses, place, evidence, ease, 1)
        _slide(guesses, evidence, ease)


@kernel
def _gather(guesses: Guesses, evidence: Evidence) -> None:
    for ease in range(len(evidence)):
        evidence[ease]["oldest"] = len(guesses)
        _slide(guesses, evidence, ease)


@kernel
def _threshold(evidence: Evidence, ease: int, budget: float) -> float:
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
    for level in range(LEVELS - 1, LEVELS // 2 - 1, -1):
        risk = 1 - (level + 0.5) / LEVELS
        moves += made[level]
        errors += wrong[level]
        expected += made[level] * risk
        overconfidence = (errors + prior_errors) / (expected + prior_expected)
        # Whatever the ranker expected, the estimate stays within one of the plain count.
        estimate = min(max(overconfidence * expected + SPARE_ERROR, errors - 1), errors + 1)
        allowed = WORST_RISK if estimate <= budget * moves else SLIGHT_RISK if moves else 0
        if overconfidence * risk <= allowed * budget:
            threshold = level / LEVELS
    return threshold


class Ledger:
    def __init__(self) -> None:
        self._guesses: Guesses = np.zeros(0, GUESS)
        self._places: dict[int, int] = {}
        self._evidence: Evidence = np.zeros(len(Ease), EVIDENCE)
        self._right: dict[int, int] = {}  # By folder.

    @property
    def guesses(self) -> Guesses:
        return self._guesses[: len(self._places)]

    def threshold(self, budget: float, ease: int, stranger: bool = False) -> float:
        """The least confidence at which mail may be moved; above 1 while nothing is earned."""
        earned = _threshold(self._evidence, ease, budget)
        return max(earned, 1 - STRANGER_RISK * budget) if stranger else earned

    def is_proven(self, folder: int) -> bool:
        return self._right.get(folder, 0) >= FOLDER_PROOF

    def enter(self, message: int, folder: int, confidence: float, ease: int, stranger: bool = False) -> None:
        if message in self._places:
            self.settle(message, [])
        place = self._places.setdefault(message, len(self._places))
        self._guesses = grown(self._guesses, place + 1)
        self._guesses[place] = message, confidence, folder, ease, stranger, OPEN, False

    def settle(self, message: int, folders: list[int]) -> None:
        """With no folders the guess is open again."""
        if (place := self._places.get(message)) is not None:
            _, _, guessed, _, _, before, _ = self._guesses.item(place)
            verdict = RIGHT if guessed in folders else WRONG if folders else OPEN
            self._right[guessed] = self._right.get(guessed, 0) + (verdict == RIGHT) - (before == RIGHT)
            _settle(self._guesses, self._evidence, place, verdict, folders != [LEFT])

    def merge_folders(self, old: int, kept: int) -> None:
        self._guesses["folder"][self._guesses["folder"] == old] = kept
        self._recount()

    def curve(self, budgets: tuple[float, ...]) -> list[CurvePoint]:
        settled = self.guesses[self.guesses["verdict"] != OPEN][-WINDOW:]
        proven = np.isin(
            settled["folder"], [each for each in self._right if each > LEFT and self.is_proven(each)]
        )
        points = []
        for budget in budgets:
            known, strangers = (
                np.take([self.threshold(budget, ease, stranger) for ease in Ease], settled["ease"])
                for stranger in (False, True)
            )
            filed = proven & (settled["confidence"] >= np.where(settled["stranger"], strangers, known))
            wrong, hesitated = filed & (settled["verdict"] == WRONG), ~filed & settled["wanted"]
            moves, total = int(filed.sum()), max(len(settled), 1)
            points.append(
                CurvePoint(
                    budget, moves / total, int(wrong.sum()) / max(moves, 1), int(hesitated.sum()) / total
                )
            )
        return points

    def to_arrays(self) -> Arrays:
        return {"guesses": self.guesses}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        ledger = cls()
        ledger._guesses = arrays["guesses"]
        ledger._places = {message: place for place, message in enumerate(ledger._guesses["message"].tolist())}
        ledger._recount()
        return ledger

    def _recount(self) -> None:
        guesses, self._evidence = self.guesses, np.zeros(len(Ease), EVIDENCE)
        self._right = Counter(guesses["folder"][guesses["verdict"] == RIGHT].tolist())
        _gather(guesses, self._evidence)
