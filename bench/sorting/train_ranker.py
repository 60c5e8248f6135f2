"""Trains the ranker that Foldwise ships: `python -m bench.sorting.train_ranker DATA`.

Benchmarks use `held_out_ranker`, which has not seen the mailbox that it is scored on.
"""

import argparse
import random
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np

from bench.sorting.corpus import FILED, LISTS, NEWSGROUPS, WHOLE, Examples, examples_of
from foldwise.durations import DAY
from foldwise.sorting import ranker
from foldwise.sorting.decision import LEAVE, Decision, Reason, Teacher
from foldwise.sorting.features import Features
from foldwise.sorting.memory import Memory, short_identity
from foldwise.sorting.ranker import Weights
from foldwise.sorting.replay import Example, in_arrival_order, replay
from foldwise.sorting.signals import Choices

MAILBOXES = [*FILED, *WHOLE, *LISTS, NEWSGROUPS]
FOLDS = [MAILBOXES[start::4] for start in range(4)]
STEPS = 200_000
RATE = 0.01
WEIGHT_DECAY = 2e-3
LONGEST = 5000

Case = tuple[Choices, int]  # With the place of the right one.


class Recorder:
    """Stands in for a sorter in a replay, and keeps what the ranker would have been asked."""

    def __init__(self) -> None:
        self.memory = Memory()
        self.cases: list[Case] = []
        self._asked: dict[str, Choices] = {}

    def decide(self, features: Features, now: float) -> Decision:
        self._asked[features.identity] = self.memory.choices(features, now)
        return Decision(LEAVE, 0, Reason.UNPROVEN)

    def note(self, features: Features, decision: Decision, now: float, *, moved: bool) -> None:
        pass

    def learn(self, features: Features, folders: tuple[str, ...], now: float, teacher: Teacher) -> None:
        earlier = self._asked.pop(features.identity)
        message, numbers = short_identity(features.identity), self.memory.numbers_of(folders)
        right = self.memory.add(message, features.tokens, numbers, features.arrived, 1.0, earlier)
        self.cases.append((earlier, right))

    def learn_sent(self, features: Features) -> None:
        self.memory.add_correspondents(features)


def other_owner(examples: Examples, rng: random.Random) -> Examples:
    """The same mail, had its owner lacked, merged or not bothered with some folders; maybe backwards."""
    own = sorted({example.folders for example in examples if example.folders})
    fate = {each: rng.choices([each, None, (LEAVE,), rng.choice(own)], [6, 1.5, 1.5, 1])[0] for each in own}
    direction = rng.choice([1, -1])
    return [
        Example(features._replace(arrived=direction * features.arrived), folders and fate[folders])
        for features, folders, _ in examples
        if not folders or fate[folders]
    ]


@cache
def cases_of(data: Path, mailbox: str) -> list[Case]:
    rng = random.Random(mailbox)
    examples = examples_of(data, mailbox)
    examples = in_arrival_order(examples)[-LONGEST:]
    histories = [(examples, 0), (examples, DAY)]
    histories += [(other_owner(examples, rng), delay) for delay in (0, DAY / 8, DAY, DAY, 4 * DAY)]
    cases = []
    for history, delay in histories:
        recorder = Recorder()
        for _ in replay(recorder, in_arrival_order(history), delay):
            pass
        cases += recorder.cases
    return cases


def train(data: Path, mailboxes: list[str], seed: int = 0) -> Weights:
    rng = np.random.default_rng(seed)
    weights = rng.normal(0, 0.12, ranker.SHAPE).astype(np.float32)
    weights[: ranker.FIRST_BIAS] -= weights[: ranker.FIRST_BIAS].mean(axis=0)  # Signals are mostly positive.
    weights[[ranker.FIRST_BIAS, ranker.SECOND_BIAS]] = 0.1
    sets = [cases_of(data, mailbox) for mailbox in mailboxes]
    # Large mailboxes count for more, but not in proportion; lists and newsgroups are no one's own filing.
    shares = np.array(
        [
            len(cases) ** 0.7 * (1 if name in FILED + WHOLE else 0.3)
            for name, cases in zip(mailboxes, sets, strict=True)
        ]
    )
    draws = zip(rng.choice(len(sets), STEPS, p=shares / shares.sum()), rng.random(STEPS), strict=True)
    for step, (which, place) in enumerate(draws):
        rate = RATE * (1 - step / STEPS)
        ranker.descend(weights, *sets[which][int(place * len(sets[which]))], rate)
        if step % 64 == 0:
            weights *= 1 - 64 * rate * WEIGHT_DECAY
    return weights


def held_out_ranker(data: Path, mailbox: str, seed: int = 0) -> Weights:
    return _fold_ranker(data, next(place for place, fold in enumerate(FOLDS) if mailbox in fold), seed)


@cache
def _fold_ranker(data: Path, fold: int, seed: int) -> Weights:
    return train(data, [mailbox for mailbox in MAILBOXES if mailbox not in FOLDS[fold]], seed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds filed/, whole/ and the rest")
    np.save(str(files("foldwise.sorting") / "ranker.npy"), train(parser.parse_args().data, MAILBOXES))
