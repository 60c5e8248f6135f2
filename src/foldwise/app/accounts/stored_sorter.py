"""An account's sorter.

Teaching only adds a step to the store, so it is cheap, durable, and needs no sorter in memory.
Every process brings its own sorter up to date from those steps when it next wants a decision.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from foldwise.durations import DAY
from foldwise.errors import FoldwiseError
from foldwise.progress import Report, quiet
from foldwise.sorting.decision import Decision, Reason, Teacher
from foldwise.store.files import StoreError
from foldwise.store.journal import Mover
from foldwise.store.messages import Mail
from foldwise.store.steps import Step
from foldwise.store.store import Store

if TYPE_CHECKING:
    from foldwise.sorting.features import Features
    from foldwise.sorting.sorter import Sorter

FEEDBACK_DELAY = DAY  # Existing mail is learned as if the person had filed each message a day later.
FEWEST_STEPS = 64
BYTES_PER_STEP = 50_000  # A larger snapshot waits for more steps, so saving costs the same per lesson.
_REPLAYED_AS: dict[str | None, Teacher] = {each: each for each in (Teacher.IGNORED, Teacher.KEPT)}


class Model:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._sorter: Sorter | None = None
        self._step = 0
        self._rollbacks = store.db.rollbacks

    def sorter(self) -> "Sorter":
        """Up to date with what any process has taught. Ask it; teach it only through this class."""
        store = self._store
        # Until it has caught up it is nobody's, so an interruption leaves no half-taught sorter behind.
        sorter, self._sorter = self._sorter, None
        with store.db.transaction(write=False):
            saved = store.steps.snapshot_step()
            if sorter is None or saved > self._step or self._rollbacks != store.db.rollbacks:
                sorter, self._step, self._rollbacks = self._restore(), saved, store.db.rollbacks
            steps = store.steps.after(self._step)
            sorter.budget = store.profile().budget
        for step in steps:
            _apply(step, sorter)
            self._step = step.id
        self._sorter = sorter
        return sorter

    def scratch_sorter(self) -> "Sorter":
        """A sorter of the caller's own, to try things on."""
        return Model(self._store).sorter()

    def features(self, mail: Mail) -> "Features":
        from foldwise.sorting.features import Features

        return Features.unpack(self._store.messages.features(mail.id))

    def note(self, mail: Mail, decision: Decision, now: float, *, moved: bool) -> None:
        details = decision.guess, decision.confidence, decision.reason, now, moved
        self._store.steps.add("note", mail.id, *details, workings=decision.workings)

    def note_pending(self, features: "Features", decision: Decision, at: float) -> None:
        """Counts a filing that is under way against the limit on bursts, until `note` stores it."""
        self.sorter().note(features, decision, at, moved=True)

    def learn(self, mail: Mail, folders: tuple[str, ...], now: float, teacher: Teacher) -> None:
        self._store.steps.add("learn", mail.id, _current(folders, self._store.state.successors), now, teacher)

    def learn_sent(self, mail: Mail) -> None:
        self._store.steps.add("sent", mail.id)

    def unlearn(self, mail: Mail) -> None:
        self._store.steps.add("unlearn", None, mail.identity)

    def rename_folder(self, old: str, new: str) -> None:
        self._store.steps.add("rename", None, old, new)

    def drop_folder(self, name: str) -> None:
        self._store.steps.add("drop", None, name)

    def save_if_due(self) -> None:
        """Folds the steps into a new snapshot once they would slow loading."""
        steps = self._store.steps
        if steps.count() >= max(FEWEST_STEPS, steps.snapshot_size() // BYTES_PER_STEP):
            snapshot = self.sorter().snapshot()
            steps.save_snapshot(self._step, snapshot)

    def relearn_if_due(self, report: Report = quiet) -> None:
        """After a change that the sorter cannot follow step by step. All inbox mail gets another look."""
        store = self._store
        if store.state.relearn:
            self.relearn(report)
            with store.db.transaction():
                store.verdicts.clear()
                store.state.relearn = False

    def relearn(self, report: Report = quiet) -> None:
        """Starts afresh from the stored lessons, in arrival order. The caller holds the account's lock."""
        store, self._sorter = self._store, None
        current = store.state.successors | dict.fromkeys(store.folders.without_lessons())
        sorter = self._replay(current, report)
        # Who taught what: corrections weigh most, and filings that nobody has seen teach nothing.
        for mail in store.messages.with_teacher(Teacher.CORRECTED):
            if (folders := _current(mail.lesson or (), current)) and mail.taught_at is not None:
                sorter.learn(self.features(mail), folders, mail.taught_at, Teacher.CORRECTED)
        for move in store.journal.unseen_filings():
            filed = store.messages.find(move.identity)
            if filed and filed.folders == (move.target,) and move.mover is Mover.SORTER and move.confidence:
                for folder in _current((move.target,), current):
                    sorter.note(
                        self.features(filed),
                        Decision(folder, move.confidence, Reason.SAFE),
                        move.at,
                        moved=True,
                    )
        with store.db.transaction():
            step = store.steps.add("start", None)
            store.steps.save_snapshot(step, sorter.snapshot())
            store.state.holdback, store.state.imported = sorter.holdback(), 0
        self._sorter, self._step, self._rollbacks = sorter, step, store.db.rollbacks

    def _replay(self, current: Mapping[str, str | None], report: Report) -> "Sorter":
        from foldwise.sorting.features import Features
        from foldwise.sorting.replay import Example, replay
        from foldwise.sorting.sorter import Sorter

        messages, sorter = self._store.messages, Sorter(self._store.profile().budget)
        examples = (
            Example(Features.unpack(packed), folders, _REPLAYED_AS.get(teacher, Teacher.CHOSEN))
            for packed, lesson, teacher in messages.taught()
            if (folders := lesson and _current(lesson, current)) != ()
        )
        total = messages.lesson_counts().total()
        for done, _ in enumerate(replay(sorter, examples, FEEDBACK_DELAY), 1):
            if done % 200 == 0:
                report("Learning", done, total)
        return sorter

    def _restore(self) -> "Sorter":
        from foldwise.sorting.sorter import Sorter

        if not self._store.steps.snapshot_step():
            return Sorter()
        try:
            return Sorter.restore(self._store.steps.snapshot())
        except StoreError:
            raise
        except FoldwiseError as error:
            raise FoldwiseError(f"{error} No mail was harmed; `foldwise rebuild` learns it again.") from error


def _current(folders: tuple[str, ...], current: Mapping[str, str | None]) -> tuple[str, ...]:
    """The folders that a lesson counts for today."""
    if current.keys().isdisjoint(folders):
        return folders
    return tuple(sorted({name for folder in folders if (name := current.get(folder, folder)) is not None}))


def _apply(step: Step, sorter: "Sorter") -> None:
    from foldwise.sorting.features import Features

    match step.action, step.details:
        case "note", (guess, confidence, reason, now, moved):
            decision = Decision(guess, confidence, Reason(reason), workings=step.workings)
            sorter.note(Features.unpack(step.features), decision, now, moved=moved)
        case "learn", (folders, now, teacher):
            sorter.learn(Features.unpack(step.features), tuple(folders), now, Teacher(teacher))
        case "sent", _:
            sorter.learn_sent(Features.unpack(step.features))
        case "unlearn", (identity,):
            sorter.unlearn(identity)
        case "rename", (old, new):
            sorter.rename_folder(old, new)
        case "drop", (name,):
            sorter.drop_folder(name)
