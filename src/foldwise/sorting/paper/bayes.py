"""One multinomial naive Bayes classifier for each folder, against all other mail (5)."""

from collections import Counter

import numpy as np

from foldwise.sorting.decision import LEAVE, Candidate, Decision, Reason, Teacher
from foldwise.sorting.paper.table import Relevance, TokenTable, Values
from foldwise.sorting.paper.tokeniser import Tokenised
from foldwise.sorting.sender_rule import Unchecked


class Bayes(Unchecked):
    """With `relevant_tokens=0` every token counts. Unfiled mail counts against every folder."""

    def __init__(
        self, relevant_tokens: int = 50, refresh: int = 10, alpha: float = 0.98, beta: float = 0.5
    ) -> None:
        self._relevant_tokens, self._alpha, self._beta = relevant_tokens, alpha, beta
        self._table = TokenTable()
        self._messages: Counter[str] = Counter()
        self._lengths: Counter[str] = Counter()
        self._relevance = Relevance(
            refresh,
            lambda: self._table.most_relevant(
                self._by_row(self._lengths) + len(self._table.dictionary), 1, relevant_tokens
            ),
        )

    def learn(
        self, features: Tokenised, folders: tuple[str, ...], now: float, teacher: Teacher = Teacher.CHOSEN
    ) -> None:
        columns, occurrences = self._table.extend(features)
        for folder in folders:
            self._table.add(self._table.row(folder), columns, occurrences)
            self._messages[folder] += 1
            self._lengths[folder] += int(occurrences.sum())
        self._relevance.count_lesson()

    def decide(self, features: Tokenised, now: float) -> Decision:
        names = list(self._table.rows)
        if not self._table.dictionary or names == [LEAVE]:
            return Decision(LEAVE, 0.0, Reason.UNPROVEN)
        odds = self._log_odds(features)
        probabilities = np.exp(-np.logaddexp(0, -odds))  # They need not add up to 1 (5.1).
        # Ranked by odds, because probabilities round to 0 or 1.
        ranked = [row for row in np.argsort(-odds, kind="stable")[:4] if names[row] != LEAVE][:3]
        best, *others = candidates = tuple(Candidate(names[row], float(probabilities[row])) for row in ranked)
        sure = best.probability > self._alpha and all(other.probability < self._beta for other in others)
        return Decision(*best, Reason.SAFE if sure else Reason.UNSURE, candidates)

    def _log_odds(self, features: Tokenised) -> Values:
        columns, occurrences = self._table.known(features)
        counts, size = self._table.select(columns), len(self._table.dictionary)
        messages, lengths = self._by_row(self._messages), self._by_row(self._lengths)[:, None]
        inside = (counts + 1) / (lengths + size)
        outside = (counts.sum(axis=0) - counts + 1) / (lengths.sum() - lengths + size)
        evidence = np.log(inside / outside)
        if self._relevant_tokens:
            evidence *= self._relevance.of(len(counts), columns)
        prior = np.log((messages + 1) / (messages.sum() - messages + 1))
        odds: Values = prior + (evidence * occurrences).sum(axis=1)
        return odds

    @staticmethod
    def _by_row(totals: Counter[str]) -> Values:
        """Folders enter the counters in the order of the table's rows."""
        return np.array(list(totals.values()), np.float64)
