"""The sorter: which folder, whether the person files such mail, and whether the budget allows the move."""

from collections.abc import Collection
from typing import NamedTuple, Self

import numpy as np

from foldwise.sorting import snapshot
from foldwise.sorting.burst_limit import BurstLimit
from foldwise.sorting.caution import Caution, caution_for
from foldwise.sorting.checks import check_folders, check_ranker, checked_budget
from foldwise.sorting.constants import EXCUSED, GONE, LEAST_CONFIDENCE, LEFT, RIGHT, SIGNS, WRONG
from foldwise.sorting.corrections import Corrections
from foldwise.sorting.decision import LEAVE, Candidate, Decision, Reason, Teacher
from foldwise.sorting.explaining import explain
from foldwise.sorting.features import Features
from foldwise.sorting.guess_record import CurvePoint, Guess, GuessRecord
from foldwise.sorting.holdback import Holdback, find_holdback
from foldwise.sorting.keeping import WEIGHTS, Keeping
from foldwise.sorting.learner import Learner
from foldwise.sorting.likeness import alike
from foldwise.sorting.memory import Memory, short_identity
from foldwise.sorting.ranker import Weights, shipped_weights
from foldwise.sorting.safeguards import Standing, standing_of
from foldwise.sorting.signals import CHOICE

CORRECTION_WEIGHT = 3.0
CURVE_BUDGETS = (0.005, 0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2)
BARRING = (Reason.AT_STAKE, Reason.OVERRULED)
NO_CHOICES = np.zeros(1, CHOICE)  # Unfiled mail has no rival folders, so it needs no comparison.


class FolderRecord(NamedTuple):
    lessons: int
    guesses: int  # Those whose outcome is known.
    right: int


class Sorter:
    """Deterministic, and free of I/O and clocks: the same calls give the same decisions."""

    def __init__(self, budget: float = 0.02, ranker: Weights | None = None) -> None:
        self.budget = budget
        if ranker is not None:
            check_ranker(ranker)
        self._learner = Learner(shipped_weights("ranker") if ranker is None else ranker.copy(), Memory())
        self._keeping = Keeping(Memory())
        self._record = GuessRecord()
        self._corrections = Corrections()
        self._bursts = BurstLimit()
        self._judged: tuple[Features, int, Standing] | None = None  # Spares `note` the work of `decide`.

    @property
    def budget(self) -> float:
        return self._budget

    @budget.setter
    def budget(self, budget: float) -> None:
        self._budget = checked_budget(budget)

    def decide(
        self, features: Features, now: float, *, wanted: bool = False, budget: float | None = None
    ) -> Decision:
        """Changes nothing. The person has asked to have `wanted` mail filed, so only its folder is open."""
        caution = caution_for(self._budget if budget is None else checked_budget(budget))
        filed, self._judged = self._learner.memory, None
        scores, workings = self._learner.score(features, now)
        if not scores:
            if wanted or not len(self._keeping.unfiled):
                return Decision(LEAVE, 0.0, Reason.UNPROVEN)
            return Decision(LEAVE, self._keeping.weigh_alone(features), Reason.USUALLY_LEFT)
        (folder, confidence), names = scores[0], filed.names
        candidates = tuple([Candidate(names[number], chance) for number, chance in scores])
        kept, sign = self._keeping.weigh(filed, features, scores[0], self._record.fates, now)
        workings += bytes((sign,))  # For `note`, which may be called in another process.
        if not wanted and kept > 0.5:
            return Decision(LEAVE, kept, Reason.USUALLY_LEFT, candidates, workings)
        reason = self._judge(features, scores[0], caution, kept, wanted=wanted)
        return Decision(names[folder], confidence, reason, candidates, workings)

    def note(self, features: Features, decision: Decision, now: float, *, moved: bool) -> None:
        """Remembers a guess about inbox mail until `learn` tells how it turned out.

        `moved` spends the allowance for bursts, so it is false for a move that the person approved.
        """
        filed, message = self._learner.memory, short_identity(features.identity)
        folder, workings = filed.numbers.get(decision.guess, GONE), decision.workings
        judged, self._judged = self._judged, None
        if judged and judged[0] is features and judged[1] == folder:
            standing = judged[2]
        else:
            standing = standing_of(filed.past, features, folder)
        if message not in self._record:
            self._learner.adapt()
        self._learner.await_outcome(message, workings)
        barred, doubted = decision.reason in BARRING, decision.reason is Reason.OFTEN_LEFT
        sign = min(workings[-1], SIGNS) if len(workings) % CHOICE.itemsize == 1 else SIGNS
        self._record.enter(Guess(message, decision.confidence, folder, *standing[:3], barred, doubted, sign))
        self._bursts.release(message)
        if moved:
            self._bursts.place(message, standing.groups, features.arrived, now)

    def learn(
        self, features: Features, folders: tuple[str, ...], now: float, teacher: Teacher = Teacher.CHOSEN
    ) -> None:
        """Each of `folders` is right; `(LEAVE,)` is for unfiled mail. Replaces what it taught before."""
        check_folders(folders)
        filed, unfiled, message = (
            self._learner.memory,
            self._keeping.unfiled,
            short_identity(features.identity),
        )
        numbers = filed.numbers_of(folders) or [LEFT]
        is_filed, corrected = numbers != [LEFT], teacher == Teacher.CORRECTED
        weight = (CORRECTION_WEIGHT if corrected else 1.0) if is_filed else WEIGHTS.get(teacher, 1.0)
        # A correction says what the person wants today, however old the message is.
        time = now if corrected else features.arrived
        had_lain = message in unfiled
        memory = filed if is_filed else unfiled
        self._release(message)
        if memory.has_shelved(message, numbers, time, weight):
            filed.remove(message)
            unfiled.remove(message)
            memory.revive(message)
        else:
            (unfiled if had_lain else filed).shelve(message)
            if is_filed:
                if not corrected and (had_lain or self._record.folder_of(message) == LEFT):
                    self._guess_anew(message, features, now)
                # The ranker serves all senders, so a correction of one must not move it.
                self._learner.learn(message, features, numbers, time, weight, adapt=not corrected)
            else:
                self._learner.forget_guess(message)
                unfiled.add(message, features.tokens, numbers, time, weight, NO_CHOICES)
        if corrected:
            self._record.check(
                message, numbers, excused=self._corrections.is_old_news(features, numbers, now)
            )
            self._corrections.add(message, features, numbers, now)
        elif is_filed:
            self._record.check(message, numbers)
        else:
            self._record.let_lie(message)

    def unlearn(self, identity: str) -> None:
        """The message teaches nothing, and its guess was neither right nor wrong."""
        message = short_identity(identity)
        self._release(message)
        self._learner.forget_guess(message)
        self._learner.memory.remove(message)
        self._keeping.unfiled.remove(message)
        self._record.reopen(message)

    def learn_sent(self, features: Features) -> None:
        self._learner.memory.add_correspondents(features)

    def rename_folder(self, old: str, new: str) -> None:
        """Merges the two if `new` has lessons of its own."""
        filed = self._learner.memory
        if old in filed.numbers and new in filed.numbers:
            self._record.merge_folders(filed.numbers[old], filed.numbers[new])
            self._corrections.merge_folders(filed.numbers[old], filed.numbers[new])
        filed.rename(old, new)

    def drop_folder(self, name: str) -> None:
        if name != LEAVE and name in self._learner.memory.numbers:
            self._corrections.drop_folder(self._learner.memory.numbers[name])
            self._learner.memory.drop(name)

    def explain(self, features: Features, decision: Decision) -> str:
        return explain(self._learner.memory, self._keeping.unfiled, features, decision)

    def alike(self, one: Features, other: Features) -> bool:
        """Whether the two are "mail like this" to each other: what a correction of one counts for."""
        return alike(self._learner.memory, self._keeping.unfiled, one, other)

    def holdback(self) -> Holdback | None:
        """The largest cause, if little of the latest mail could be filed."""
        latest, (point,) = self._record.latest(), self._record.curve((self._budget,))
        kept = int(((latest["folder"] == LEFT) | latest["doubted"]).sum()) / max(len(latest), 1)
        return find_holdback(int(self._learner.memory.past.folders["lessons"].sum()), point.filed, kept)

    def curve(self, held: Collection[str] = ()) -> list[CurvePoint]:
        """What each budget would mean for mail like the latest, if none is moved to the `held` folders."""
        numbers = [self._learner.memory.numbers.get(name, GONE) for name in held]
        return self._record.curve(tuple(sorted({*CURVE_BUDGETS, self._budget})), numbers)

    def records(self) -> dict[str, FolderRecord]:
        filed, guesses = self._learner.memory, self._record.guesses
        checked, right = (
            np.bincount(
                guesses["folder"][np.isin(guesses["outcome"], which)], minlength=len(filed.names)
            ).tolist()
            for which in ((RIGHT, WRONG, EXCUSED), RIGHT)
        )
        lessons = filed.past.folders["lessons"].tolist()
        return {
            name: FolderRecord(lessons[number], checked[number], right[number])
            for name, number in filed.numbers.items()
            if name != LEAVE
        }

    def snapshot(self) -> bytes:
        """Keeps every lesson and guess, but the workings of only the latest open guesses."""
        parts = self._learner.to_arrays() | snapshot.nested("unfiled", self._keeping.unfiled.to_arrays())
        parts |= self._record.to_arrays() | self._corrections.to_arrays() | self._bursts.to_arrays()
        return snapshot.pack(parts | {"budget": np.array(self._budget)})

    @classmethod
    def restore(cls, data: bytes) -> Self:
        arrays = snapshot.unpack(data)
        del data  # As large as the model; freed here if the caller kept no name for it.
        if arrays["version"] == 1:
            from foldwise.sorting.upgrade import upgrade

            arrays = upgrade(arrays)
        sorter = cls(float(arrays["budget"]), arrays["ranker"])
        sorter._learner = Learner.from_arrays(arrays)
        sorter._keeping.unfiled = Memory.from_arrays(snapshot.unnested("unfiled", arrays))
        sorter._record = GuessRecord.from_arrays(arrays)
        sorter._corrections = Corrections.from_arrays(arrays)
        sorter._bursts = BurstLimit.from_arrays(arrays)
        return sorter

    def _judge(
        self, features: Features, best: tuple[int, float], caution: Caution, kept: float, *, wanted: bool
    ) -> Reason:
        folder, confidence = best
        if not confidence >= LEAST_CONFIDENCE:  # Nor is NaN.
            return Reason.UNSURE
        past = self._learner.memory.past
        standing = standing_of(past, features, folder)
        self._judged = features, folder, standing
        if self._corrections.overrule(past, features, folder, self.alike):
            return Reason.OVERRULED
        if (reason := self._record.judge(caution, standing, folder, confidence)) is not Reason.SAFE:
            return reason
        if wanted:
            # Guesses about a sort of mail that is never filed have never been checked either.
            is_untried = kept > 0.5 and standing.stranger
            return Reason.UNSURE if is_untried and confidence < 1 - caution.budget else Reason.SAFE
        if kept > caution.keeping_risk:
            return Reason.OFTEN_LEFT
        has_room = self._bursts.has_room(standing, features.arrived, caution.looseness)
        return Reason.SAFE if has_room else Reason.AT_STAKE

    def _guess_anew(self, message: int, features: Features, now: float) -> None:
        """Mail that was thought to stay, or did, is now filed: a new habit, which its old guess never knew.

        A guess made just before the lesson is as fair a test, so such filing earns moves at once.
        """
        scores, workings = self._learner.score(features, now)
        folder, confidence = scores[0] if scores else (LEFT, 0.0)
        standing = standing_of(self._learner.memory.past, features, folder)
        self._learner.await_outcome(message, workings)
        self._record.enter(
            Guess(message, confidence, folder, *standing[:3], sign=self._record.sign_of(message))
        )

    def _release(self, message: int) -> None:
        self._judged = None
        self._learner.forget_step(message)
        self._corrections.remove(message)
        self._bursts.release(message)
