"""Accuracy and the error budget on public mail: `python -m bench.sorting.accuracy DATA`."""

import argparse
import random
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np

from bench.sorting import vowpal
from bench.sorting.corpus import FILED, LISTS, NEWSGROUPS, WHOLE, Examples, examples_of
from bench.sorting.train import held_out_sorter
from foldwise.durations import DAY
from foldwise.sorting.decision import LEAVE, Decision
from foldwise.sorting.features import Features
from foldwise.sorting.replay import Example, in_arrival_order, replay


class Score(NamedTuple):
    top1: float
    filed: float  # Share of all mail.
    foldered_filed: float  # Share of the mail that the person put in folders.
    moves: int
    misfiles: int  # Moves to a wrong folder. `bench.sorting.lying` counts those of mail that had lain.


def score(outcomes: Iterable[tuple[Example[Features], Decision]]) -> Score:
    return tally(
        [(made.guess in folders, made.filed, folders != (LEAVE,)) for (_, folders, _), made in outcomes]
    )


def tally(rows: list[tuple[bool, bool, bool]]) -> Score:
    """A row says whether the guess was right, the message was moved, and the person put it in a folder."""
    return Score(
        mean(right for right, _, _ in rows),
        mean(filed for _, filed, _ in rows),
        mean(filed for _, filed, foldered in rows if foldered),
        sum(filed for _, filed, _ in rows),
        sum(filed and foldered and not right for right, filed, foldered in rows),
    )


def show(title: str, scores: dict[str, Score]) -> None:
    print(f"\n{title}")
    for name, each in scores.items():
        print(
            f"  {name:20} top-1 {each.top1:.3f}  filed {each.filed:6.1%}"
            f"  of foldered {each.foldered_filed:6.1%}"
            f"  misfiled {each.misfiles:3} of {each.moves:5} = {each.misfiles / max(each.moves, 1):.2%}"
        )
    top1, filed, _, moves, misfiles = zip(*scores.values(), strict=True)
    print(f"  mean top-1 {mean(top1):.4f}, mean filed {mean(filed):.1%}, pooled", end=" ")
    print(f"{sum(misfiles)} of {sum(moves)} = {sum(misfiles) / max(sum(moves), 1):.2%}", flush=True)


def shuffled(examples: Examples) -> Examples:
    received = [each for each in examples if each.folders]
    labels = random.Random(0).sample([each.folders for each in received], len(received))
    return [Example(each.features, label) for each, label in zip(received, labels, strict=True)]


def list_mail_for(examples: Examples, lists: Examples, *, marked: bool) -> Examples:
    """Twice as much real list mail over the same days, each list ruled into one of the largest folders."""
    rng = random.Random(0)
    largest = [folders for folders, _ in Counter(each.folders for each in examples).most_common()]
    names = sorted({each.folders for each in lists})
    rules = {name: largest[place % len(largest)] for place, name in enumerate(names)}
    return [
        Example(
            features._replace(
                identity=f"{rng.getrandbits(128):032x}",
                arrived=rng.choice(examples).features.arrived - rng.uniform(0, DAY),
                listed=marked,
            ),
            rules[folders],
        )
        for features, folders, _ in rng.sample(lists * 2, 2 * len(examples))
    ]


def peer_score(tree: Path, delay: float, budget: float = 0.02) -> Score:
    """Vowpal Wabbit, moving mail at the lowest threshold whose past errors, plus one, fit the budget."""
    guesses = vowpal.replay(tree, delay)
    times, confidences, right = map(np.array, zip(*guesses, strict=True))
    outcomes = []
    for place, guess in enumerate(guesses):
        known = min(place, np.searchsorted(times, guess.time - delay, side="right"))
        order = np.argsort(-confidences[:known])
        fits = np.cumsum(~right[order]) + 1 <= budget * np.arange(1, known + 1)
        outcomes.append(
            (guess.right, bool(guess.confidence >= confidences[order][fits].min(initial=2)), True)
        )
    return tally(outcomes)


def main(data: Path, seed: int) -> None:
    def run(name: str, delay: float = DAY, budget: float = 0.02, added: Examples | None = None) -> Score:
        own = examples_of(data, name)
        sorter = held_out_sorter(data, name, budget, seed)
        scored = {each.features.identity for each in own}
        outcomes = replay(sorter, in_arrival_order(own + (added or [])), delay)
        return score(each for each in outcomes if each[0].features.identity in scored)

    show("filed, delay 0, budget 2%", {name: run(name, delay=0) for name in FILED})
    for budget in (0.02, 0.05):
        for title, names in (("filed", FILED), ("whole", WHOLE)):
            show(
                f"{title}, delay 1d, budget {budget:.0%}", {name: run(name, budget=budget) for name in names}
            )
    show("lists, delay 1d, budget 2%", {name: run(name) for name in LISTS})
    for delay in (0, DAY):
        show(f"newsgroups, delay {delay / DAY:.0f}d, budget 2%", {NEWSGROUPS: run(NEWSGROUPS, delay)})

    for delay in (0, DAY):
        scores = {name: peer_score(data / name, delay) for name in FILED}
        show(f"Vowpal Wabbit: filed, delay {delay / DAY:.0f}d, budget 2%", scores)

    lists = [each for name in LISTS for each in examples_of(data, name) if each.folders != (LEAVE,)]
    for marked in (True, False):
        show(
            f"the person's own mail among rule-filed list mail, {'' if marked else 'not '}marked as such",
            {
                name: run(name, added=list_mail_for(examples_of(data, name), lists, marked=marked))
                for name in FILED
            },
        )
    show(
        "labels shuffled",
        {
            name: score(
                replay(held_out_sorter(data, name, seed=seed), shuffled(examples_of(data, name)), DAY)
            )
            for name in FILED + WHOLE + LISTS
        },
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds filed/, whole/ and the rest")
    parser.add_argument("--seed", type=int, default=0, help="of the ranker's training")
    main(**vars(parser.parse_args()))
