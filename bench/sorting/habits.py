"""Simulated habits on real mail: who would have left what in the inbox, and where it truly belongs."""

import random
from collections import Counter
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from bench.sorting.corpus import Examples, filed_only
from foldwise.durations import WEEK
from foldwise.sorting.constants import AUDIENCE, CIRCLE, DOMAIN, SENDER
from foldwise.sorting.decision import LEAVE
from foldwise.sorting.features import Features

Truth = dict[str, tuple[str, ...]]  # By identity. LEAVE for mail that the person keeps.


class Habits(NamedTuple):
    """Each number is a share."""

    lying: float = 0  # Of the messages, at random.
    uneven: bool = False  # Some senders' mail lies more often than others'.
    weeks: float = 0  # In which nothing is filed.
    kept_senders: float = 0
    kept_folders: float = 0
    kept_third: int = 0  # 1, 2 or 3: every third folder by name is kept, from this one on.
    taken_up: float = 0  # Of the senders: kept at first, and filed from some day on.
    given_up: float = 0  # The other way round.
    merged: int = (
        0  # If not 0, all mail comes from so many senders, as receipts and adverts do from one shop.
    )


def simulate(examples: Examples, habits: Habits, seed: object) -> tuple[Examples, Truth]:
    """From the mail that the owner put in folders."""

    def draw(*about: object) -> float:
        return int.from_bytes(blake2b(repr((seed, about)).encode(), digest_size=4).digest()) / 2**32

    examples = filed_only(examples)
    folders = sorted({each.folders for each in examples if each.folders})
    kept_folders = {each for each in folders if draw("folder", each) < habits.kept_folders}
    if habits.kept_third:
        kept_folders.update(folders[habits.kept_third - 1 :: 3])
    all_at_once, seen, truth = draw("at once") < 0.5, [], {}
    for place, example in enumerate(examples):
        if example.folders:
            if habits.merged:
                sender = 1 + int(draw("merged", example.folders) * habits.merged)
                example = example._replace(features=_from_sender(example.features, sender))
            features, stream, when = example.features, example.features.stream, place / len(examples)
            kept = (
                example.folders in kept_folders
                or draw("sender", stream) < habits.kept_senders
                or (draw("up", stream) < habits.taken_up and when < draw("from", all_at_once or stream))
                or (draw("down", stream) < habits.given_up and when > draw("until", stream))
            )
            truth[features.identity] = (LEAVE,) if kept else example.folders
            lying = min(0.6, 2 * habits.lying * draw("rate", stream)) if habits.uneven else habits.lying
            if (
                kept
                or draw(features.identity) < lying
                or draw("week", features.arrived // WEEK) < habits.weeks
            ):
                example = example._replace(folders=(LEAVE,))
        seen.append(example)
    return seen, truth


def new_habit(examples: Examples, senders: int = 3, taught: int = 20) -> tuple[Examples, Truth]:
    """Of the senders whose mail only lay, the busiest get a folder each, halfway through their mail.

    The truth is given for what they send after the first `taught` messages there.
    """
    filed = {each.features.stream for each in filed_only(examples) if each.folders}
    lying = Counter(each.features.stream for each in examples if each.folders and each.features.sender)
    busiest = [(stream, count) for stream, count in lying.most_common() if stream not in filed][:senders]
    if len(busiest) < senders or busiest[-1][1] < taught + 10:
        return [], {}
    turn = {stream: -((count - taught) // 2) for stream, count in busiest}
    seen, truth = [], {}
    for example in examples:
        if example.folders and (stream := example.features.stream) in turn:
            if turn[stream] >= 0:
                example = example._replace(folders=(f"Folder{stream}",))
            if turn[stream] >= taught:
                truth[example.features.identity] = example.folders
            turn[stream] += 1
        seen.append(example)
    return seen, truth


def any_habits(rng: random.Random) -> Habits:
    """One of the many people that the networks are trained for."""
    kept = rng.choices(
        [
            {},
            {"kept_senders": rng.choice([0.1, 0.33, 0.33, 0.6, 0.9])},
            {"kept_folders": rng.choice([0.15, 0.33, 0.33, 0.6])},
            {"kept_senders": 0.3, "kept_folders": 0.3},
            {"kept_folders": 0.5, "merged": rng.choice([2, 4, 8])},
        ],
        [28, 22, 32, 8, 10],
    )[0]
    return Habits(
        lying=rng.choice([0, 0.05, 0.1, 0.1, 0.2, 0.3, 0.3, 0.5]),
        uneven=rng.random() < 0.3,
        weeks=rng.choice([0, 0, 0, 0.15, 0.3]),
        taken_up=rng.choice([0, 0, 0, 0, 0, 0, 0.2, 0.5, 1, 1]),
        given_up=rng.choice([0] * 7 + [0.2]),
        **kept,
    )


def _from_sender(features: Features, sender: int) -> Features:
    tokens = features.tokens.copy()
    for key in (SENDER, CIRCLE, AUDIENCE, DOMAIN):
        tokens[key] = np.uint32(sender << 12 | key << 4 | 12)
    return features._replace(packed_tokens=tokens.tobytes(), listed=False)
