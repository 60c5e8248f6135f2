"""The sorter: the learner's guess, and whether the error budget lets it move the message."""

from collections.abc import Collection
from typing import NamedTuple, Self

import numpy as np

from foldwise.errors import FoldwiseError
from foldwise.sorting import snapshot
from foldwise.sorting.budget import LEAST_CONFIDENCE, OPEN, RIGHT
from foldwise.sorting.burst_limit import BurstLimit
from foldwise.sorting.decision import LEAVE, Candidate, Decision, Reason, Teacher
from foldwise.sorting.explaining import explain
from foldwise.sorting.features import Features
from foldwise.sorting.groups import habit
from foldwise.sorting.guess_record import CurvePoint, GuessRecord
from foldwise.sorting.holdback import Holdback
from foldwise.sorting.learner import Learner
from foldwise.sorting.lessons import GONE, LEFT
from foldwise.sorting.likeness import alike
from foldwise.sorting.memory import Memory, short_identity
from foldwise.sorting.ranker import SHAPE, Weights, shipped_weights
from foldwise.sorting.safeguards import Standing, standing_of
from foldwise.sorting.signals import CHOICE

LARGEST_BUDGET = 0.5
CORRECTION_WEIGHT = 3.0
CURVE_BUDGETS = (0.005, 0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2)


class FolderRecord(NamedTuple):
    lessons: int
    guesses: int  # Those whose outcome is known.
    right: int


class Sorter:
    """Deterministic, and free of I/O and clocks: the same calls give the same decisions."""

    def __init__(self, budget: float = 0.02, ranker: Weights | None = None) -> None:
        self.budget = _checked_budget(budget)
        if ranker is not None:
            _check_ranker(ranker)
        self._unfiled = Memory()
        self._learner = Learner(shipped_weights() if ranker is None else ranker.copy(), Memory())
        self._record = GuessRecord()
        self._bursts = BurstLimit()
        self._judged: tuple[Features, int, Standing] | None = None  # Spares `note` the work of `decide`.

    def decide(
        self, features: Features, now: float, *, wanted: bool = False, budget: float | None = None
    ) -> Decision:
        """Changes nothing. The person has asked to have `wanted` mail filed, so only its folder is open."""
        budget = self.budget if budget is None else _checked_budget(budget)
        scores, workings = self._learner.score(features, now)
        stream = features.stream
        lain = habit(self._unfiled.past, stream, LEFT).seen
        filed = habit(self._learner.memory.past, stream, LEFT).seen
        if not scores:
            return Decision(LEAVE, 0.0, Reason.UNPROVEN)
        names = self._learner.memory.names
        folder, confidence = scores[0]
        candidates = [Candidate(names[number], chance) for number, chance in scores if number != LEFT]
        if not wanted and lain > 3 * filed:
            return Decision(
                LEAVE, lain / (lain + filed + 1), Reason.USUALLY_LEFT, tuple(candidates[:3]), workings
            )
        reason = self._judge(features, folder, confidence, budget, wanted)
        return Decision(names[folder], confidence, reason, tuple(candidates[:3]), workings)

    def note(self, features: Features, decision: Decision, now: float, *, moved: bool) -> None:
        """Remembers a guess about inbox mail until `learn` tells how it turned out."""
        memory, message = self._learner.memory, short_identity(features.identity)
        folder = memory.numbers.get(decision.guess, GONE)
        judged, self._judged = self._judged, None
        if judged and judged[0] is features and judged[1] == folder:
            standing = judged[2]
        else:
            standing = standing_of(memory.past, features, folder)
        self._learner.await_outcome(message, decision.workings)
        self._record.enter(message, folder, decision.confidence, standing.ease, standing.stranger)
        self._bursts.release(message)
        if moved:
            self._bursts.place(message, standing.groups, features.arrived, now)

    def learn(
        self, features: Features, folders: tuple[str, ...], now: float, teacher: Teacher = Teacher.CHOSEN
    ) -> None:
        """Each of `folders` is right. Replaces what the message taught before."""
        # A correction says what the person wants today, however old the message is.
        time, weight = (now, CORRECTION_WEIGHT) if teacher == Teacher.CORRECTED else (features.arrived, 1.0)
        _check_folders(folders)
        message, numbers = short_identity(features.identity), self._learner.memory.numbers_of(folders)
        if numbers == [LEFT]:
            self._learner.unlearn(message)
            self._unfiled.add(message, features.tokens, numbers, time, weight, np.zeros(1, CHOICE))
            self._record.settle(message, numbers if teacher == Teacher.CORRECTED else [])
        else:
            self._unfiled.remove(message)
            self._learner.learn(message, features.tokens, numbers, time, weight)
            self._record.settle(message, numbers)
        self._bursts.release(message)

    def unlearn(self, identity: str) -> None:
        """The message teaches nothing, and its guess was neither right nor wrong."""
        message = short_identity(identity)
        self._learner.unlearn(message)
        self._unfiled.remove(message)
        self._record.settle(message, [])
        self._bursts.release(message)

    def learn_sent(self, features: Features) -> None:
        self._learner.memory.add_correspondents(features)

    def rename_folder(self, old: str, new: str) -> None:
        """Merges the two if `new` has lessons of its own."""
        memory = self._learner.memory
        if old in memory.numbers and new in memory.numbers:
            self._record.merge_folders(memory.numbers[old], memory.numbers[new])
        memory.rename(old, new)

    def drop_folder(self, name: str) -> None:
        self._learner.memory.drop(name)

    def explain(self, features: Features, decision: Decision) -> str:
        return explain(self._unfiled if decision.guess == LEAVE else self._learner.memory, features, decision)

    def alike(self, one: Features, other: Features) -> bool:
        """Whether the two are "mail like this" to each other: what a correction of one counts for."""
        memories = self._learner.memory, self._unfiled
        return alike(one, other, lambda key: sum(habit(each.past, key, LEFT).seen for each in memories))

    def holdback(self) -> Holdback | None:
        """The largest cause, if little of the latest mail could be filed."""
        lessons = sum(each.lessons for each in self.records().values())
        if not lessons:
            return Holdback.NO_FOLDERS
        if len(self._unfiled) > 4 * lessons:
            return Holdback.MOSTLY_KEPT
        if self._record.curve((self.budget,))[0].filed >= 0.25:
            return None
        return Holdback.FEW_FILED if lessons < 200 else Holdback.UNCLEAR_FOLDERS

    def curve(self, held: Collection[str] = ()) -> list[CurvePoint]:
        """What each budget would mean for mail like the latest, if none is moved to the `held` folders."""
        numbers = [self._learner.memory.numbers.get(name, GONE) for name in held]
        return self._record.curve(tuple(sorted({*CURVE_BUDGETS, self.budget})), numbers)

    def records(self) -> dict[str, FolderRecord]:
        memory, guesses = self._learner.memory, self._record.guesses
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
        parts = self._learner.to_arrays() | self._record.to_arrays() | self._bursts.to_arrays()
        parts |= {f"unfiled_{name}": array for name, array in self._unfiled.to_arrays().items()}
        return snapshot.pack(parts | {"budget": np.array(self.budget)})

    @classmethod
    def restore(cls, data: bytes) -> Self:
        arrays = snapshot.unpack(data)
        del data  # As large as the model; freed here if the caller kept no name for it.
        sorter = cls(float(arrays["budget"]), arrays["ranker"])
        sorter._learner = Learner.from_arrays(arrays)
        sorter._record = GuessRecord.from_arrays(arrays)
        sorter._bursts = BurstLimit.from_arrays(arrays)
        if unfiled := {name[8:]: array for name, array in arrays.items() if name.startswith("unfiled_")}:
            sorter._unfiled = Memory.from_arrays(unfiled)
        return sorter

    def _judge(
        self, features: Features, folder: int, confidence: float, budget: float, wanted: bool
    ) -> Reason:
        if folder == LEFT:
            return Reason.USUALLY_LEFT
        if not confidence >= LEAST_CONFIDENCE:  # Nor is NaN.
            return Reason.UNSURE
        standing = standing_of(self._learner.memory.past, features, folder)
        self._judged = features, folder, standing
        threshold = self._record.threshold(budget, standing.ease, standing.stranger)
        if threshold > 1:
            return Reason.UNPROVEN
        if confidence < threshold:
            return Reason.UNSURE
        if standing.by_default or not self._record.is_proven(folder):
            return Reason.UNPROVEN
        if standing.overruled:
            return Reason.OVERRULED
        if not wanted and not self._bursts.has_room(standing.groups, standing.busiest_day, features.arrived):
            return Reason.AT_STAKE
        return Reason.SAFE


def _checked_budget(budget: float) -> float:
    if not (isinstance(budget, int | float | np.floating) and 0 < budget <= LARGEST_BUDGET):
        raise FoldwiseError(f"A budget is a share above 0, up to {LARGEST_BUDGET}, not {budget!r}.")
    return float(budget)


def _check_ranker(ranker: Weights) -> None:
    is_laid_out = isinstance(ranker, np.ndarray) and (ranker.dtype, ranker.shape) == (np.float32, SHAPE)
    if not (is_laid_out and np.isfinite(ranker).all()):
        raise FoldwiseError(f"A ranker is an array of finite float32 numbers, of shape {SHAPE}.")


def _check_folders(folders: tuple[str, ...]) -> None:
    if not (isinstance(folders, tuple | list) and folders and all(isinstance(name, str) for name in folders)):
        raise FoldwiseError(f'Folders are a tuple of names, such as ("Bills",), not {folders!r}.')
