"""The record of the sorter's own guesses, and what it allows."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple, Self

import numpy as np

from foldwise.sorting.arrays import INT, Ints, grown
from foldwise.sorting.budget import (
    EVIDENCE,
    GUESS,
    Ease,
    Evidence,
    Guesses,
    count_evidence,
    earned_threshold,
    gather_evidence,
    kept_budget,
    set_outcome,
)
from foldwise.sorting.caution import Caution, caution_for
from foldwise.sorting.constants import (
    EXCUSED,
    GONE,
    LAIN,
    LEAST_CONFIDENCE,
    LEFT,
    OPEN,
    RIGHT,
    SETTLED,
    SIGNS,
    WINDOW,
    WRONG,
)
from foldwise.sorting.decision import Reason
from foldwise.sorting.safeguards import Standing
from foldwise.sorting.snapshot import Arrays


class Guess(NamedTuple):
    """As a row of GUESS begins."""

    message: int
    confidence: float
    folder: int
    ease: int = Ease.VARIED
    stranger: bool = False
    settled: bool = False
    barred: bool = False
    doubted: bool = False
    sign: int = SIGNS  # Unknown.


class CurvePoint(NamedTuple):
    budget: float
    filed: float  # Share of all mail.
    misfiled: float  # Share of filed mail.
    hesitated: float  # Share of all mail.
    messages: int = 0  # How many the shares are of.


class GuessRecord:
    def __init__(self) -> None:
        self._guesses: Guesses = np.zeros(0, GUESS)
        self._places: dict[int, int] = {}
        self._evidence: Evidence = np.zeros(SETTLED + 1, EVIDENCE)
        self._right: dict[int, int] = {}  # By folder.
        self.fates: Ints = np.zeros(2 * SIGNS, INT)  # For each sign, the messages filed and those not.

    def __contains__(self, message: int) -> bool:
        return message in self._places

    @property
    def guesses(self) -> Guesses:
        return self._guesses[: len(self._places)]

    def folder_of(self, message: int) -> int:
        place = self._places.get(message)
        return GONE if place is None else self._guesses.item(place)[2]

    def sign_of(self, message: int) -> int:
        place = self._places.get(message)
        return SIGNS if place is None else int(self._guesses["sign"][place])

    def latest(self) -> Guesses:
        """Those whose outcome is known."""
        known: Guesses = self.guesses[self.guesses["outcome"] != OPEN]
        return known[-WINDOW:]

    def judge(self, caution: Caution, standing: Standing, folder: int, confidence: float) -> Reason:
        """Whether guesses like this one have earned a move."""
        if standing.settled and confidence >= self.settled_threshold(caution, standing.self_proving):
            return Reason.SAFE
        threshold = self.threshold(caution, standing.ease, standing.stranger)
        if confidence < threshold <= 1:
            return Reason.UNSURE
        is_proven = threshold <= 1 and not standing.by_default and self.is_proven(caution, folder)
        return Reason.SAFE if is_proven else Reason.UNPROVEN

    def threshold(self, caution: Caution, ease: int, stranger: bool = False) -> float:
        """The least confidence at which mail may be moved; above 1 while nothing is earned."""
        if self._is_new(caution):
            return np.inf
        earned = earned_threshold(
            self._evidence, ease, caution.budget, caution.worst_risk, caution.spare_error
        )
        return max(earned, 1 - caution.stranger_risk) if stranger else earned

    def settled_threshold(self, caution: Caution, self_proving: bool = False) -> float:
        """The same for a settled habit, which is its own proof until such guesses overspend the budget."""
        if not self_proving and self._is_new(caution):
            return np.inf
        risk = caution.self_proving_risk if self_proving else caution.settled_risk
        threshold = max(1 - risk, LEAST_CONFIDENCE)
        return threshold if kept_budget(self._evidence, threshold, caution.budget) else np.inf

    def is_proven(self, caution: Caution, folder: int) -> bool:
        return self._right.get(folder, 0) >= caution.folder_proof

    def enter(self, guess: Guess) -> None:
        if (place := self._places.get(guess.message)) is None:
            place = self._places[guess.message] = len(self._places)
            self._guesses = grown(self._guesses, place + 1)
        else:
            self._set(place, OPEN, False)
        self._guesses[place] = *guess, OPEN, False

    def check(self, message: int, folders: list[int], *, excused: bool = False) -> None:
        """The person chose `folders`. An excused error is no evidence against other guesses."""
        if (place := self._places.get(message)) is not None:
            is_right = self._guesses.item(place)[2] in folders
            self._set(place, RIGHT if is_right else EXCUSED if excused else WRONG, folders != [LEFT])

    def let_lie(self, message: int) -> None:
        """It was not filed, which says nothing about its folder."""
        if (place := self._places.get(message)) is not None:
            self._set(place, LAIN, False)

    def reopen(self, message: int) -> None:
        if (place := self._places.get(message)) is not None:
            self._set(place, OPEN, False)

    def merge_folders(self, old: int, kept: int) -> None:
        self._guesses["folder"][self._guesses["folder"] == old] = kept
        self._recount()

    def curve(self, budgets: tuple[float, ...], held: Collection[int] = ()) -> list[CurvePoint]:
        latest, points = self.latest(), []
        confidences, folders = latest["confidence"], latest["folder"]
        free = (folders > LEFT) & ~np.isin(folders, list(held)) & ~latest["barred"] & ~latest["doubted"]
        for caution in map(caution_for, budgets):
            known, strangers = (
                np.take([self.threshold(caution, ease, stranger) for ease in Ease], latest["ease"])
                for stranger in (False, True)
            )
            proven = np.isin(
                folders, [each for each in set(folders.tolist()) if self.is_proven(caution, each)]
            )
            earned = proven & (confidences >= np.where(latest["stranger"], strangers, known))
            filed = free & (earned | latest["settled"] & (confidences >= self.settled_threshold(caution)))
            wrong, hesitated = filed & np.isin(latest["outcome"], (WRONG, EXCUSED)), ~filed & latest["wanted"]
            moves, total = int(filed.sum()), max(len(latest), 1)
            shares = moves / total, int(wrong.sum()) / max(moves, 1), int(hesitated.sum()) / total
            points.append(CurvePoint(caution.budget, *shares, len(latest)))
        return points

    def to_arrays(self) -> Arrays:
        return {"guesses": self.guesses}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        record = cls()
        record._guesses = arrays["guesses"]
        record._places = {message: place for place, message in enumerate(record._guesses["message"].tolist())}
        record._recount()
        return record

    def _is_new(self, caution: Caution) -> bool:
        return count_evidence(self._evidence) < min(caution.account_proof, WINDOW)

    def _set(self, place: int, outcome: int, wanted: bool) -> None:
        row = self._guesses.item(place)
        folder, before = row[2], row[-2]
        self._right[folder] = self._right.get(folder, 0) + (outcome == RIGHT) - (before == RIGHT)
        set_outcome(self._guesses, self._evidence, self.fates, place, outcome, wanted)

    def _recount(self) -> None:
        guesses, self._evidence = self.guesses, np.zeros(SETTLED + 1, EVIDENCE)
        self._right = Counter(guesses["folder"][guesses["outcome"] == RIGHT].tolist())
        gather_evidence(guesses, self._evidence)
        known = guesses[(guesses["outcome"] != OPEN) & (guesses["sign"] < SIGNS)]
        counts = np.bincount(2 * known["sign"] + ~known["wanted"], minlength=2 * SIGNS)
        self.fates = counts.astype(INT)
