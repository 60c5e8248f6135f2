"""Trains the two networks that Foldwise ships: `python -m bench.sorting.train DATA`.

Benchmarks use `held_out_sorter`, whose networks have not seen the mailbox that it is scored on.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path
from unittest.mock import patch

import numpy as np

from bench.sorting.corpus import FILED, INBOXES, LISTS, NEWSGROUPS, WHOLE, Examples, examples_of, filed_only
from bench.sorting.habits import any_habits, simulate
from foldwise.durations import DAY
from foldwise.sorting import keeping, ranker
from foldwise.sorting.constants import FIRST_BIAS, LEFT, SECOND_BIAS
from foldwise.sorting.decision import LEAVE
from foldwise.sorting.ranker import Weights
from foldwise.sorting.replay import Example, in_arrival_order, replay
from foldwise.sorting.signals import CHOICE, Choices
from foldwise.sorting.sorter import Sorter

MAILBOXES = [*FILED, *WHOLE, *LISTS, NEWSGROUPS, *INBOXES]
FOLDS = [MAILBOXES[start::4] for start in range(4)]
STEPS = 400_000
RATE = 0.005
RANKER_DECAY, KEEPING_DECAY = 2e-3, 5e-4
LONGEST = 5000
PEOPLE = 40  # Simulated for each mailbox.

Case = tuple[Choices, int]  # With the place of the right one.
UNTRAINED = np.zeros(ranker.SHAPE, np.float32)


def other_owner(examples: Examples, rng: random.Random) -> Examples:
    """The same mail, had its owner lacked or merged some folders and let some lie; maybe backwards."""
    own = sorted({example.folders for example in examples if example.folders})
    fate = {each: rng.choices([each, None, rng.choice(own)], [6, 2, 1])[0] for each in own}
    direction, share = rng.choice([1, -1]), rng.choice([1, 1, 0.8, 0.5])
    return in_arrival_order(
        Example(features._replace(arrived=direction * features.arrived), folders and fate[folders])
        for features, folders, _ in examples
        if (not folders or fate[folders]) and rng.random() < share
    )


def new_habits(examples: Examples, rng: random.Random) -> tuple[Examples, Examples]:
    """The newest mail for a few folders, dragged there a folder at a time; and what then arrives."""
    received = [each for each in examples if each.folders]
    today, dragged = rng.randrange(len(received)), rng.choice([10, 20, 50])
    sizes = Counter(each.folders for each in received[:today])
    folders = rng.sample([each for each, _ in sizes.most_common(8)], min(len(sizes), rng.randint(1, 5)))
    piles = [[each for each in received[:today] if each.folders == folder] for folder in folders]
    later = [each for each in received[today:] if each.folders in folders or rng.random() < 0.05]
    return [each for pile in piles for each in pile[-dragged:]], later[:80]


@cache
def ranker_cases(data: Path, mailbox: str) -> list[Case]:
    rng, examples = random.Random(mailbox), filed_only(examples_of(data, mailbox))[-LONGEST:]
    histories = [([], examples, DAY), ([], examples, 0)]
    histories += [([], other_owner(examples, rng), delay) for delay in (0, DAY / 8, DAY, DAY, 4 * DAY)]
    histories += [(*new_habits(examples, rng), 4 * DAY) for _ in range(len(examples) // 100)]
    cases: list[Case] = []
    for dragged, history, delay in histories:
        with using(UNTRAINED, UNTRAINED):
            sorter = Sorter()
        for features, folders, _ in dragged:
            sorter.learn(features, folders, features.arrived)
        decided = list(replay(sorter, history, delay))
        numbers = {name: number for number, name in enumerate(sorter.records(), LEFT + 1)}
        for example, decision in decided:
            if decision.workings:
                choices = np.frombuffer(decision.workings[:-1], CHOICE)
                right = np.flatnonzero(
                    np.isin(choices["folder"], [numbers[name] for name in example.folders])
                )
                cases.append((choices, int(right.min(initial=len(choices) - 1))))
    return cases


@cache
def keeping_cases(data: Path, mailbox: str, seed: int) -> list[Case]:
    rng, examples = random.Random(mailbox), filed_only(examples_of(data, mailbox))
    asked: list[Choices] = []

    def spy(weights: Weights, choices: Choices) -> list[tuple[int, float]]:
        asked.append(choices)
        return [(0, 0.0)]

    cases = []
    for _ in range(PEOPLE // 4 if mailbox in LISTS else PEOPLE):
        length = rng.choice([600, 1500, 2500])
        start = rng.randrange(max(1, len(examples) - length))
        history, truth = simulate(examples[start : start + length], any_habits(rng), rng.random())
        with (
            using(_fold_ranker(data, _fold_of(mailbox), seed), UNTRAINED),
            patch.object(keeping, "rank", spy),
        ):
            for example, decision in replay(Sorter(), history, rng.choice([DAY / 8, DAY, DAY, 4 * DAY])):
                # What matters most is mail whose folder is clear enough for a move.
                if asked and (decision.confidence > 0.9 or rng.random() < 0.3):
                    cases.append((asked[0], 0 if truth[example.features.identity] == (LEAVE,) else 1))
                asked.clear()
    return cases


def fit(sets: dict[str, list[Case]], decay: float, seed: int) -> Weights:
    rng = np.random.default_rng(seed)
    weights = rng.normal(0, 0.12, ranker.SHAPE).astype(np.float32)
    weights[:FIRST_BIAS] -= weights[:FIRST_BIAS].mean(axis=0)  # Signals are mostly positive.
    weights[[FIRST_BIAS, SECOND_BIAS]] = 0.1
    # Large mailboxes count for more, but not in proportion; lists and newsgroups are no one's own filing.
    shares = np.array(
        [len(each) ** 0.55 * (0.3 if name in (*LISTS, NEWSGROUPS) else 1) for name, each in sets.items()]
    )
    cases = list(sets.values())
    draws = zip(rng.choice(len(cases), STEPS, p=shares / shares.sum()), rng.random(STEPS), strict=True)
    for step, (which, place) in enumerate(draws):
        rate = RATE * (1 - step / STEPS)
        ranker.descend(weights, *cases[which][int(place * len(cases[which]))], rate)
        if step % 64 == 0:
            weights *= 1 - 64 * rate * decay
    return weights


def train_ranker(data: Path, mailboxes: list[str], seed: int = 0) -> Weights:
    return fit({name: ranker_cases(data, name) for name in mailboxes}, RANKER_DECAY, seed)


def train_keeping(data: Path, mailboxes: list[str], seed: int = 0) -> Weights:
    return fit(
        {name: keeping_cases(data, name, seed) for name in mailboxes if name != NEWSGROUPS},
        KEEPING_DECAY,
        seed,
    )


@contextmanager
def using(ranker_weights: Weights, keeping_weights: Weights) -> Iterator[None]:
    """Sorters that are made or restored meanwhile have these in place of the shipped networks."""
    with (
        patch("foldwise.sorting.sorter.shipped_weights", lambda _: ranker_weights.copy()),
        patch("foldwise.sorting.keeping.shipped_weights", lambda _: keeping_weights),
    ):
        yield


def held_out(data: Path, mailbox: str, seed: int = 0) -> tuple[Weights, Weights]:
    """A mailbox that is in no fold gets the first fold's."""
    fold = _fold_of(mailbox)
    return _fold_ranker(data, fold, seed), _fold_keeping(data, fold, seed)


def held_out_sorter(data: Path, mailbox: str, budget: float = 0.02, seed: int = 0) -> Sorter:
    with using(*held_out(data, mailbox, seed)):
        return Sorter(budget)


def _fold_of(mailbox: str) -> int:
    return next((place for place, fold in enumerate(FOLDS) if mailbox in fold), 0)


@cache
def _fold_ranker(data: Path, fold: int, seed: int) -> Weights:
    return train_ranker(data, [mailbox for mailbox in MAILBOXES if mailbox not in FOLDS[fold]], seed)


@cache
def _fold_keeping(data: Path, fold: int, seed: int) -> Weights:
    return train_keeping(data, [mailbox for mailbox in MAILBOXES if mailbox not in FOLDS[fold]], seed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds filed/, whole/ and the rest")
    data = parser.parse_args().data
    for name, train in (("ranker", train_ranker), ("keeping", train_keeping)):
        np.save(str(files("foldwise.sorting") / f"{name}.npy"), train(data, MAILBOXES))
