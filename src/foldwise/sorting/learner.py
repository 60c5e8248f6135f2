"""The default learner: the lessons' signals, weighed by a ranker that adapts to the mailbox."""

import io
from collections import OrderedDict
from typing import Self

import numpy as np

from foldwise.sorting.arrays import Tokens
from foldwise.sorting.features import Features
from foldwise.sorting.memory import Memory
from foldwise.sorting.ranker import Weights, descend, rank
from foldwise.sorting.signals import CHOICE
from foldwise.sorting.snapshot import Arrays

ADAPTATION_RATE = 0.003
MAX_AWAITED = 2000
MAX_STORED = 150  # Of those. Each takes 1.8 KB, and a lesson without its workings still counts.


class Learner:
    def __init__(self, weights: Weights, memory: Memory) -> None:
        self.memory = memory
        self._weights = weights
        # The workings of guesses whose outcome is not known yet.
        self._awaited: OrderedDict[int, bytes] = OrderedDict()

    def score(self, features: Features, now: float) -> tuple[list[tuple[int, float]], bytes]:
        """The likeliest folders' numbers with their probabilities, best first; and the workings."""
        choices = self.memory.choices(features, now)
        return rank(self._weights, choices), choices.tobytes()

    def await_outcome(self, message: int, workings: bytes) -> None:
        self._awaited[message] = workings
        if len(self._awaited) > MAX_AWAITED:
            self._awaited.popitem(last=False)

    def learn(self, message: int, tokens: Tokens, folders: list[int], time: float, weight: float) -> None:
        workings = self._awaited.pop(message, b"")
        earlier = np.frombuffer(workings, CHOICE, len(workings) // CHOICE.itemsize)
        right = self.memory.add(message, tokens, folders, time, weight, earlier)
        descend(self._weights, earlier, right, ADAPTATION_RATE)

    def unlearn(self, message: int) -> None:
        self.memory.remove(message)
        self._awaited.pop(message, None)

    def to_arrays(self) -> Arrays:
        stored = list(self._awaited.items())[-MAX_STORED:]
        return self.memory.to_arrays() | {
            "ranker": self._weights,
            "awaited": np.array([(message, len(each)) for message, each in stored], np.int64),
            "workings": np.frombuffer(b"".join(each for _, each in stored), np.uint8),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        learner = cls(arrays["ranker"], Memory.from_arrays(arrays))
        workings = io.BytesIO(arrays["workings"].tobytes())
        learner._awaited.update(
            (message, workings.read(size)) for message, size in arrays["awaited"].tolist()
        )
        return learner
