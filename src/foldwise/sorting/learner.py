"""Which folder? The filed lessons' signals, weighed by a ranker that adapts to the mailbox."""

from collections import OrderedDict
from typing import NamedTuple, Self

import numpy as np

from foldwise.sorting.arrays import LONG
from foldwise.sorting.features import Features
from foldwise.sorting.memory import Memory
from foldwise.sorting.ranker import Weights, descend, rank
from foldwise.sorting.signals import CHOICE, Choices
from foldwise.sorting.snapshot import Arrays, pack_blobs, unpack_blobs

ADAPTATION_RATE = 0.0015
SURPRISE = 0.05  # The probability that the right folder got.
MAX_AWAITED = 2000
MAX_STORED = 150  # Of those, and of the steps not yet taken. Each is 1.8 KB, and a lesson counts without.


class Step(NamedTuple):
    """What one lesson will teach the ranker."""

    workings: bytes
    right: int
    stream: int


class Learner:
    def __init__(self, weights: Weights, memory: Memory) -> None:
        self.memory = memory
        self._weights = weights
        # The workings of guesses whose outcome is not known yet.
        self._awaited: OrderedDict[int, bytes] = OrderedDict()
        self._steps: dict[int, Step] = {}

    def score(self, features: Features, now: float) -> tuple[list[tuple[int, float]], bytes]:
        """The likeliest folders' numbers with their probabilities, best first; and the workings."""
        choices = self.memory.choices(features, now)
        return rank(self._weights, choices), choices.tobytes()

    def await_outcome(self, message: int, workings: bytes) -> None:
        self._awaited[message] = workings
        if len(self._awaited) > MAX_AWAITED:
            self._awaited.popitem(last=False)

    def learn(
        self, message: int, features: Features, folders: list[int], time: float, weight: float, *, adapt: bool
    ) -> None:
        workings = self._awaited.pop(message, b"")
        right = self.memory.add(message, features.tokens, folders, time, weight, _choices(workings))
        if adapt and workings and len(self._steps) < MAX_STORED:
            self._steps[message] = Step(workings, right, features.stream)

    def adapt(self) -> None:
        """A step cannot be taken back, so it waits for this, and its lesson can be unlearned till then."""
        missed = set()
        for workings, right, stream in self._steps.values():
            # A sender's mail that goes somewhere new is one surprise, however much of it there is.
            if (
                stream not in missed
                and descend(self._weights, _choices(workings), right, ADAPTATION_RATE) < SURPRISE
            ):
                missed.add(stream)
        self._steps.clear()

    def forget_step(self, message: int) -> None:
        self._steps.pop(message, None)

    def forget_guess(self, message: int) -> None:
        self._awaited.pop(message, None)

    def to_arrays(self) -> Arrays:
        steps = self._steps.items()
        arrays: Arrays = {
            "ranker": self._weights,
            "step_outcomes": np.array([step[1:] for _, step in steps], LONG),
        }
        arrays |= pack_blobs("awaited", list(self._awaited.items())[-MAX_STORED:])
        arrays |= pack_blobs("steps", [(message, step.workings) for message, step in steps])
        return self.memory.to_arrays() | arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        learner = cls(arrays["ranker"], Memory.from_arrays(arrays))
        learner._awaited.update(unpack_blobs("awaited", arrays))
        steps = zip(unpack_blobs("steps", arrays), arrays["step_outcomes"].tolist(), strict=True)
        learner._steps = {message: Step(workings, *outcome) for (message, workings), outcome in steps}
        return learner


def _choices(workings: bytes) -> Choices:
    return np.frombuffer(workings, CHOICE, len(workings) // CHOICE.itemsize)
