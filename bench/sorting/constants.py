"""Chooses constants without the mailbox that is scored: `python -m bench.sorting.constants DATA`.

A candidate is tried on each mailbox, on that mailbox backwards, and on it as another owner's.
"""

import argparse
import random
from itertools import product
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from bench.sorting.corpus import FILED, INBOXES, WHOLE, Examples, examples_of, filed_only
from bench.sorting.lying import Count, as_it_is, pooled, share_filed, show, show_real
from bench.sorting.train import held_out_sorter, other_owner
from foldwise.sorting import caution
from foldwise.sorting.replay import in_arrival_order

NAMES = ("WORST_RISK", "SETTLED_RISK", "SPARE_ERROR")
CANDIDATES = list(product((1.0, 1.5, 2.5), (1.0, 1.5), (0.12, 0.5)))
MAILBOXES = FILED + WHOLE + INBOXES
MARGIN = 0.8  # Of the budget: mailboxes that chose nothing do worse than those that did.
ENOUGH = 200  # Moves, for a mailbox's rate to count.

Candidate = tuple[float, ...]
Trials = dict[Candidate, dict[str, list[Count]]]  # By mailbox; the first count is of it as it is.


def variants(name: str, examples: Examples) -> list[Examples]:
    tidy = filed_only(examples)
    backwards = [
        each._replace(features=each.features._replace(arrived=-each.features.arrived)) for each in tidy
    ]
    return [examples, in_arrival_order(backwards), other_owner(tidy, random.Random(f"variant of {name}"))]


def choose(trials: Trials, mailboxes: list[str]) -> Candidate:
    """The one that files most, of those whose mean rate of wrong folders keeps the margin."""

    def merit(candidate: Candidate) -> tuple[float, float]:
        totals = [pooled(trials[candidate][name]) for name in mailboxes]
        rate = mean(each.wrong_folder / each.moves for each in totals if each.moves >= ENOUGH)
        return -max(rate, MARGIN * caution.USUAL_BUDGET), share_filed(totals)

    return max(trials, key=merit)


def main(data: Path, seed: int) -> None:
    histories = {name: variants(name, examples_of(data, name)) for name in MAILBOXES}
    trials: Trials = {}
    for candidate in CANDIDATES:
        with patch.multiple(caution, **dict(zip(NAMES, candidate, strict=True))):
            caution.caution_for.cache_clear()
            trials[candidate] = {
                name: [as_it_is(held_out_sorter(data, name, seed=seed), each) for each in histories[name]]
                for name in MAILBOXES
            }
        show(f"{candidate} on filed/", [trials[candidate][name][0] for name in FILED])
    print("Chosen on all mailboxes:", dict(zip(NAMES, choose(trials, MAILBOXES), strict=True)))
    scored = {}
    for name in MAILBOXES:
        candidate = choose(trials, [other for other in MAILBOXES if other != name])
        scored[name] = trials[candidate][name][0]
        print(f"  without {name}: {candidate}, {scored[name].wrong_folder} wrong of {scored[name].moves}")
    show("filed/, each with constants chosen without it", [scored[name] for name in FILED])
    show_real("whole/ and inboxes/, the same", [scored[name] for name in WHOLE + INBOXES])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds filed/, whole/ and the rest")
    parser.add_argument("--seed", type=int, default=0, help="of the networks' training")
    main(**vars(parser.parse_args()))
