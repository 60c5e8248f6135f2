"""The curves of a replay's report."""

from collections.abc import Sequence
from itertools import groupby
from math import ceil
from statistics import fmean

from foldwise.app.replay.run import Outcome
from foldwise.app.replay.scoring import Score, score
from foldwise.sorting.decision import LEAVE

BANDS = 10
STAGES = 20
SHORTEST_STAGE = 25


def error_hesitation(outcomes: Sequence[Outcome]) -> list[tuple[float, float]]:
    """Hesitation and error, as shares of all mail, as one fixed threshold on confidence is lowered."""
    hesitated, misfiled = score(outcomes).foldered, 0
    points = [(hesitated, misfiled)]
    guesses = sorted((each for each in outcomes if each.guess != LEAVE), key=lambda each: -each.confidence)
    for _, equally_sure in groupby(guesses, key=lambda each: round(each.confidence, 4)):
        for each in equally_sure:
            hesitated -= each.folder != LEAVE
            misfiled += each.folder not in (each.guess, LEAVE)
        points.append((hesitated, misfiled))
    return [(left / len(outcomes), wrong / len(outcomes)) for left, wrong in points]


def calibration(outcomes: Sequence[Outcome]) -> list[tuple[float, float]]:
    """Mean confidence and the share of right guesses, in each band of confidence."""
    bands: list[list[Outcome]] = [[] for _ in range(BANDS)]
    for each in outcomes:
        if each.guess == LEAVE or each.folder != LEAVE:  # Lying mail tells nothing about a folder's guess.
            bands[min(int(each.confidence * BANDS), BANDS - 1)].append(each)
    return [(fmean(each.confidence for each in band), score(band).shares()["top1"]) for band in bands if band]


def learning_curve(outcomes: Sequence[Outcome]) -> list[tuple[int, Score]]:
    """The score of each stretch of mail, with the number of messages seen by its end."""
    length = max(ceil(len(outcomes) / STAGES), SHORTEST_STAGE)
    return [
        (min(start + length, len(outcomes)), score(outcomes[start : start + length]))
        for start in range(0, len(outcomes), length)
    ]
