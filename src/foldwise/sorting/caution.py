"""How much risk a budget allows in a single move.

`bench.sorting.constants` tries others. The public mailboxes would allow a WORST_RISK of 2.5, but that
overspent the budget on other people's mail.
"""

from functools import cache
from typing import NamedTuple

USUAL_BUDGET = 0.02
# The most risk that one move may carry, in budgets, however good the average:
WORST_RISK = 1.5  # as the record estimates it;
STRANGER_RISK = 1.0  # as the ranker does, if the latest mail from its sender or list went elsewhere;
SETTLED_RISK = 1.0  # the same, for a settled habit that the record has not earned;
SELF_PROVING_RISK = 1.5  # the same, for a longer one;
KEEPING_RISK = 2.0  # and of being mail that the person keeps in the inbox.
SPARE_ERROR = 0.12  # Keeps a handful of sure guesses from earning a threshold.
FOLDER_PROOF = 5  # Right guesses that a folder needs before mail is moved to it.


class Caution(NamedTuple):
    budget: float
    looseness: (
        float  # 1 up to the usual budget. A looser one would go unspent unless the safeguards eased too.
    )
    worst_risk: float
    stranger_risk: float
    settled_risk: float
    self_proving_risk: float
    keeping_risk: float
    spare_error: float
    account_proof: float  # Checked guesses that an account needs.
    folder_proof: int


@cache
def caution_for(budget: float) -> Caution:
    """
    >>> [(each.worst_risk, each.folder_proof) for each in map(caution_for, (0.02, 0.1))]
    [(0.03, 5), (0.75, 0)]
    """
    looseness = max(1.0, budget / USUAL_BUDGET)
    return Caution(
        budget,
        looseness,
        WORST_RISK * looseness * budget,
        min(STRANGER_RISK * looseness * budget, 0.5),
        SETTLED_RISK * budget,
        SELF_PROVING_RISK * budget,
        KEEPING_RISK * budget,
        SPARE_ERROR,
        max(1 / budget, 15),
        int(FOLDER_PROOF / looseness**1.5),
    )
