"""The sorter: the learner's guess, and whether the error budget lets it move the message."""

from typing import NamedTuple, Self

import numpy as np

from foldwise.sorting import snapshot
from foldwise.sorting.budget import LEAST_CONFIDENCE, OPEN, RIGHT
from foldwise.sorting.burst_limit import Stakes
from foldwise.sorting.decision import LEAVE, Candidate, Decision, Reason, Teacher
from foldwise.sorting.explaining import explain
from foldwise.sorting.features import Features
from foldwise.sorting.guess_record import CurvePoint, Ledger
from foldwise.sorting.learner import Blend
from foldwise.sorting.lessons import GONE, LEFT
from foldwise.sorting.memory import Memory, short_identity
from foldwise.sorting.ranker import SHAPE, Weights, shipped_weights
from foldwise.sorting.safeguards import Standing, standing_of

CORRECTION_WEIGHT = 3.0
CURVE_BUDGETS = (0.005, 0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2)


class FolderRecord(NamedTuple):
    lessons: int
    guesses: int  # Those whose outcome is known.
    right: int


class Sorter:
    """Deterministic, and free of I/O and clocks: the same calls give the same decisions."""

    def __init__(self, budget: float = 0.02, ranker: Weights | None = None) -> None:
        if ranker is not None and ranker.shape != SHAPE:
            raise ValueError(f"A ranker's shape is {SHAPE}, not {ranker.shape}.")
        self.budget = budget
        self._blend = Blend(shipped_weights() if ranker is None else ranker.copy(), Memory())
        self._ledger = Ledger()
        self._stakes = Stakes()
        self._judged: tuple[Features, int, Standing] | None = None  # Spares `note` the work of `decide`.

    def decide(self, features: Features, now: float) -> Decision:
        """Changes nothing."""
        scores, workings = self._blend.score(features, now)
        if not scores:
            return Decision(LEAVE, 0.0, Reason.UNPROVEN)
        names = self._blend.memory.names
        folder, confidence = scores[0]
        candidates = [Candidate(names[number], chance) for number, chance in scores if number != LEFT]
        reason = self._judge(features, folder, confidence)
        return Decision(names[folder], confidence, reason, tuple(candidates[:3]), workings)

    def note(self, features: Features, decision: Decision, now: float, *, moved: bool) -> None:
        """Remembers a guess about inbox mail until `learn` tells how it turned out."""
        memory, message = self._blend.memory, short_identity(features.identity)
        folder = memory.numbers.get(decision.guess, GONE)
        judged, self._judged = self._judged, None
        if judged and judged[0] is features and judged[1] == folder:
            standing = judged[2]
        else:
            standing = standing_of(memory.past, features, folder)
        self._blend.await_outcome(message, decision.workings)
        self._ledger.enter(message, folder, decision.confidence, standing.ease, standing.stranger)
        self._stakes.release(message)
        if moved:
            self._stakes.place(message, standing.groups, features.arrived, now)

    def learn(
        self, features: Features, folders: tuple[str, ...], now: float, teacher: Teacher = Teacher.CHOSEN
    ) -> None:
        """Each of `folders` is right. Replaces what the message taught before."""
        # A correction says what the person wants today, however old the message is.
        time, weight = (now, CORRECTION_WEIGHT) if teacher == Teacher.CORRECTED else (features.arrived, 1.0)
        message, numbers = short_identity(features.identity), self._blend.memory.numbers_of(folders)
        self._blend.learn(message, features.tokens, numbers, time, weight)
        self._ledger.settle(message, numbers)
        self._stakes.release(message)

    def unlearn(self, identity: str) -> None:
        """The message teaches nothing, and its guess was neither right nor wrong."""
        message = short_identity(identity)
        self._blend.unlearn(message)
        self._ledger.settle(message, [])
        self._stakes.release(message)

    def learn_sent(self, features: Features) -> None:
        self._blend.memory.add_correspondents(features)

    def rename_folder(self, old: str, new: str) -> None:
        """Merges the two if `new` has lessons of its own."""
        memory = self._blend.memory
        if old in memory.numbers and new in memory.numbers:
            self._ledger.merge_folders(memory.numbers[old], memory.numbers[new])
        memory.rename(old, new)

    def drop_folder(self, name: str) -> None:
        self._blend.memory.drop(name)

    def explain(self, features: Features, decision: Decision) -> str:
        return explain(self._blend.memory, features, decision)

    def curve(self) -> list[CurvePoint]:
        """What each budget would mean for mail like the latest."""
        return self._ledger.curve(tuple(sorted({*CURVE_BUDGETS, self.budget})))

    def records(self) -> dict[str, FolderRecord]:
        memory, guesses = self._blend.memory, self._ledger.guesses
        settled, right = (
            np.bincount(guesses["folder"][which], minlength=len(memory.names)).tolist()
            for which in (guesses["verdict"] != OPEN, guesses["verdict"] == RIGHT)
        )
        lessons = memory.past.folders["lessons"].tolist()
        return {
            name: FolderRecord(lessons[number], settled[number], right[number])
            for name, number in memory.numbers.items()
            if name != LEAVE
        }

    def snapshot(self) -> bytes:
        """Keeps every lesson and guess, but the workings of only the latest open guesses."""
        parts = self._blend.to_arrays() | self._ledger.to_arrays() | self._stakes.to_arrays()
        return snapshot.pack(parts | {"budget": np.array(self.budget)})

    @classmethod
    def restore(cls, data: bytes) -> Self:
        arrays = snapshot.unpack(data)
        del data  # As large as the model; freed here if the caller kept no name for it.
        sorter = cls(float(arrays["budget"]), arrays["ranker"])
        sorter._blend = Blend.from_arrays(arrays)
        sorter._ledger = Ledger.from_arrays(arrays)
        sorter._stakes = Stakes.from_arrays(arrays)
        return sorter

    def _judge(self, features: Features, folder: int, confidence: float) -> Reason:
        if folder == LEFT:
            return Reason.USUALLY_LEFT
        if not confidence >= LEAST_CONFIDENCE:  # Nor is NaN.
            return Reason.UNSURE
        standing = standing_of(self._blend.memory.past, features, folder)
        self._judged = features, folder, standing
        threshold = self._ledger.threshold(self.budget, standing.ease, standing.stranger)
        if threshold > 1:
            return Reason.UNPROVEN
        if confidence < threshold:
            return Reason.UNSURE
        if standing.by_default or not self._ledger.is_proven(folder):
            return Reason.UNPROVEN
        if standing.overruled:
            return Reason.OVERRULED
        if not self._stakes.has_room(standing.groups, standing.busiest_day, features.arrived):
            return Reason.AT_STAKE
        return Reason.SAFE
