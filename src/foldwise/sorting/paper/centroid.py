"""The nearest centroid of binary token vectors (6)."""

from typing import Literal

import numpy as np

from foldwise.sorting.decision import LEAVE, Decision, Reason, Teacher
from foldwise.sorting.paper.table import Relevance, TokenTable, Values
from foldwise.sorting.paper.tokeniser import Tokenised
from foldwise.sorting.sender_rule import Unchecked

TINY = 1e-12


class Centroid(Unchecked):
    """Files when the nearest centroid is `ratio` times as near as the next.

    With `relevant_tokens`, only tokens that are relevant to some folder are dimensions (6.2). With
    `recency`, a folder's earlier mail loses that share of its weight to each new message (6.4).
    """

    def __init__(
        self,
        relevant_tokens: int = 0,
        refresh: int = 10,
        metric: Literal["scalar", "l2"] = "scalar",
        ratio: float = 1.5,
        recency: float = 0.0,
    ) -> None:
        self._relevant_tokens, self._metric, self._ratio, self._kept = (
            relevant_tokens,
            metric,
            ratio,
            1 - recency,
        )
        self._table = TokenTable()  # A centroid is its row of weighted sums, divided by its weight.
        self._weights: dict[int, float] = {}
        self._squares: dict[int, float] = {}  # Each row's squared length.
        self._relevance = Relevance(
            refresh, lambda: self._table.most_relevant(self._row_weights(), 0, relevant_tokens)
        )

    def learn(
        self, features: Tokenised, folders: tuple[str, ...], now: float, teacher: Teacher = Teacher.CHOSEN
    ) -> None:
        table = self._table
        columns, _ = table.extend(features)
        for row in (table.row(folder) for folder in folders if folder != LEAVE):
            if self._kept < 1:  # The floor keeps a token that was seen from looking unseen.
                seen = table.seen[row]
                table.cells[row, seen] = np.maximum(table.cells[row, seen] * self._kept, TINY)
            table.add(row, columns, 1.0)
            self._weights[row] = self._weights.get(row, 0.0) * self._kept + 1
            if self._metric == "l2":
                self._squares[row] = np.square(table.cells[row, table.seen[row]], dtype=np.float64).sum()
        self._relevance.count_lesson()

    def decide(self, features: Tokenised, now: float) -> Decision:
        """The confidence is no probability: it is ratio / (1 + ratio)."""
        names = list(self._table.rows)
        if not names or not self._table.dictionary:
            return Decision(LEAVE, 0.0, Reason.UNPROVEN)
        nearness = self._nearness(features)
        best, *others = np.argsort(-nearness, kind="stable")[:2]
        if not others:  # With one folder there is nothing to be nearer than.
            return Decision(names[best], 0.5, Reason.UNPROVEN)
        ratio = float(nearness[best] / nearness[others[0]])
        return Decision(
            names[best], ratio / (1 + ratio), Reason.SAFE if ratio > self._ratio else Reason.UNSURE
        )

    def _nearness(self, features: Tokenised) -> Values:
        """The scalar product, or 1 / the L2 distance."""
        table, weights = self._table, self._row_weights()
        columns, _ = table.known(features)
        if self._relevant_tokens:
            columns = columns[self._relevance.of(len(weights), columns).any(axis=0)]
        products: Values = table.select(columns).sum(axis=1) / weights
        if self._metric == "scalar":
            return products + TINY
        squares = np.array(list(self._squares.values()))
        if self._relevant_tokens:
            dimensions = np.flatnonzero(self._relevance.marks(len(weights)).any(axis=0))
            squares = np.square(table.select(dimensions)).sum(axis=1)
        distances: Values = np.sqrt(np.maximum(len(columns) - 2 * products + squares / weights**2, TINY))
        return 1 / distances

    def _row_weights(self) -> Values:
        return np.array(list(self._weights.values()))
