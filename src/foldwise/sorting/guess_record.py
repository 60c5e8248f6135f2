"""The record of the sorter's own guesses, and what it allows."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple, Self

import numpy as np

from foldwise.sorting.arrays import grown
from foldwise.sorting.budget import (
    EVIDENCE,
    GUESS,
    OPEN,
    RIGHT,
    WINDOW,
    WRONG,
    Ease,
    Evidence,
    Guesses,
    earned_threshold,
    gather_evidence,
    set_verdict,
)
from foldwise.sorting.lessons import LEFT
from foldwise.sorting.snapshot import Arrays

FOLDER_PROOF = 5  # Right guesses that a folder needs before mail is moved to it.
STRANGER_RISK = 0.75  # In budgets: the most for mail whose sender or list is new to the folder.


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
        self._evidence: Evidence = np.zeros(len(Ease), EVIDENCE)
        self._right: dict[int, int] = {}  # By folder.

    @property
    def guesses(self) -> Guesses:
        return self._guesses[: len(self._places)]

    def threshold(self, budget: float, ease: int, stranger: bool = False) -> float:
        """The least confidence at which mail may be moved; above 1 while nothing is earned."""
        earned = earned_threshold(self._evidence, ease, budget)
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
            set_verdict(self._guesses, self._evidence, place, verdict, folders != [LEFT])

    def merge_folders(self, old: int, kept: int) -> None:
        self._guesses["folder"][self._guesses["folder"] == old] = kept
        self._recount()

    def curve(self, budgets: tuple[float, ...], held: Collection[int] = ()) -> list[CurvePoint]:
        settled = self.guesses[self.guesses["verdict"] != OPEN][-WINDOW:]
        proven = np.isin(
            settled["folder"],
            [each for each in self._right if each > LEFT and each not in held and self.is_proven(each)],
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
                    budget,
                    moves / total,
                    int(wrong.sum()) / max(moves, 1),
                    int(hesitated.sum()) / total,
                    len(settled),
                )
            )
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

    def _recount(self) -> None:
        guesses, self._evidence = self.guesses, np.zeros(len(Ease), EVIDENCE)
        self._right = Counter(guesses["folder"][guesses["verdict"] == RIGHT].tolist())
        gather_evidence(guesses, self._evidence)
