"""A message's kind and urgent mark, by a linear model whose weights `training/kinds` makes."""

from functools import cache
from math import exp
from pathlib import Path

import numpy as np

from foldwise.kernels import refuse_stale_kernels
from foldwise.kinds.evidence import evidence_of
from foldwise.kinds.kind import Classified, Kind
from foldwise.kinds.table import Table
from foldwise.mail.message import Message

WEIGHTS = Path(__file__).with_name("weights.npz")
KINDS = tuple(Kind)  # A row of weights has a column for each, then one for each cause of urgency.


class Classifier:
    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            self.lexicon = Table(stored["lexicon_keys"], stored["ideas"])
            self.weights = Table(stored["keys"], stored["weights"])
            self.steps: list[float] = stored["steps"].tolist()  # What a weight of 1 is worth in each column.
            self.biases: list[float] = stored["biases"].tolist()

    def classify(self, message: Message) -> Classified:
        keys, values, declared = evidence_of(message, self.lexicon)
        columns = zip(self.weights.total(keys, values), self.steps, self.biases, strict=True)
        log_odds = [total * step + bias for total, step, bias in columns]
        scores, alarms = log_odds[: len(KINDS)], log_odds[len(KINDS) :]
        for kind, more in declared.items():
            scores[KINDS.index(kind)] += more
        best = max(scores)
        kind = KINDS[scores.index(best)]
        confidence = 1 / sum([exp(score - best) for score in scores])
        return Classified(kind, confidence, max(alarms) > 0 or (kind is Kind.SECURITY and confidence > 0.5))


@cache
def _shipped() -> Classifier:
    refuse_stale_kernels()
    return Classifier(WEIGHTS)


def classify_kind(message: Message) -> Classified:
    return _shipped().classify(message)
