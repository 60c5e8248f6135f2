"""Simulated habits of letting mail lie, on real mail: `python -m bench.sorting.lying DATA`."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from bench.sorting.corpus import FILED, INBOXES, LISTS, WHOLE, Examples, examples_of
from bench.sorting.habits import Habits, Truth, new_habit, simulate
from bench.sorting.train import held_out_sorter
from foldwise.durations import DAY
from foldwise.sorting.decision import LEAVE
from foldwise.sorting.replay import replay
from foldwise.sorting.sorter import Sorter

SIMULATED = {
    "a random 10% lying": [Habits(lying=0.1)] * 3,
    "a random 30% lying": [Habits(lying=0.3)] * 3,
    "a random 50% lying": [Habits(lying=0.5)] * 3,
    "a quarter of the weeks lying": [Habits(weeks=0.25)] * 3,
    "10% lying, a third of the senders kept": [Habits(lying=0.1, kept_senders=1 / 3)] * 3,
    "10% lying, every third folder kept": [Habits(lying=0.1, kept_third=first) for first in (1, 2, 3)],
}


class Count(NamedTuple):
    messages: int
    belonging: int  # In folders.
    right: int
    wrong_folder: int
    not_belonging: int  # Moves of kept mail. In a real mailbox, of mail that had lain.

    @property
    def moves(self) -> int:
        return self.right + self.wrong_folder + self.not_belonging


def count(sorter: Sorter, history: Examples, truth: Truth) -> Count:
    """Of the messages whose truth is given."""
    rows = [
        (truth[example.features.identity], decision)
        for example, decision in replay(sorter, history, DAY)
        if example.features.identity in truth
    ]
    moves = [(folders, decision.guess) for folders, decision in rows if decision.filed]
    right, kept = (
        sum(guess in folders for folders, guess in moves),
        sum(each == (LEAVE,) for each, _ in moves),
    )
    return Count(len(rows), sum(each != (LEAVE,) for each, _ in rows), right, len(moves) - right - kept, kept)


def as_it_is(sorter: Sorter, examples: Examples) -> Count:
    return count(
        sorter, examples, {each.features.identity: each.folders for each in examples if each.folders}
    )


def pooled(counts: Iterable[Count]) -> Count:
    return Count(*map(sum, zip(*counts, strict=True)))


def share_filed(counts: list[Count]) -> float:
    """The mean share of the mail that belongs in folders which was moved."""
    return mean((each.right + each.wrong_folder) / max(each.belonging, 1) for each in counts)


def show(title: str, counts: list[Count], tidy: float = 0) -> None:
    total, filed = pooled(counts), share_filed(counts)
    wrong, of_tidy = total.moves - total.right, f" ({filed / tidy:.0%} of tidy)" if tidy else ""
    print(
        f"{title}: filed {filed:.1%}{of_tidy}, misfiled {wrong} of {total.moves}"
        f" ({wrong / max(total.moves, 1):.2%}), {total.not_belonging} of them kept",
        flush=True,
    )


def show_real(title: str, counts: list[Count]) -> None:
    total = pooled(counts)
    print(
        f"{title}, as they are: {total.right} right ({total.right / total.belonging:.1%} of foldered mail),"
        f" {total.wrong_folder} to a wrong folder ({total.wrong_folder / max(total.moves, 1):.2%}),"
        f" {total.not_belonging} had lain; moved {mean(each.moves / each.messages for each in counts):.1%}"
        f" of a mailbox's mail on average, {total.moves / total.messages:.1%} of all",
        flush=True,
    )


def main(data: Path, seed: int) -> None:
    def sorter(name: str, budget: float = 0.02) -> Sorter:
        return held_out_sorter(data, name, budget, seed)

    def simulated(names: list[str], people: list[Habits]) -> list[Count]:
        return [
            count(sorter(name), *simulate(examples_of(data, name), habits, (name, person)))
            for name in names
            for person, habits in enumerate(people)
        ]

    tidy = [as_it_is(sorter(name), examples_of(data, name)) for name in FILED]
    show("filed/, tidy", tidy)
    for title, people in SIMULATED.items():
        show(f"filed/, {title}", simulated(FILED, people), share_filed(tidy))
    show("the lists, 30% lying", simulated(LISTS, [Habits(lying=0.3)]))
    for title, names in (("whole/", WHOLE), ("inboxes/", INBOXES)):
        show_real(title, [as_it_is(sorter(name), examples_of(data, name)) for name in names])
    everyone = WHOLE + [f"inboxes/{path.name}" for path in sorted((data / "inboxes").iterdir())]
    begun = {name: new_habit(examples_of(data, name)) for name in everyone}
    counts = [count(sorter(name), history, truth) for name, (history, truth) in begun.items() if truth]
    show(f"a new habit of 20 messages from each of three senders, in {len(counts)} inboxes", counts)
    show(
        "filed/, tidy, at a budget of 10%",
        [as_it_is(sorter(name, 0.1), examples_of(data, name)) for name in FILED],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds filed/, whole/ and the rest")
    parser.add_argument("--seed", type=int, default=0, help="of the networks' training")
    main(**vars(parser.parse_args()))
