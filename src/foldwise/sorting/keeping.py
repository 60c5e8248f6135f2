"""Does the person file such mail at all? A network like the ranker gives the chance that they keep it."""

from foldwise.sorting.arrays import Ints
from foldwise.sorting.constants import GONE, LEFT
from foldwise.sorting.decision import Teacher
from foldwise.sorting.features import Features
from foldwise.sorting.groups import habit
from foldwise.sorting.keeping_signals import filed_in_a_row, find_keeping_signals, stream_sign, times_kept
from foldwise.sorting.memory import Memory, short_identity
from foldwise.sorting.ranker import rank, shipped_weights

# As so many messages that were read and not filed.
WEIGHTS = {Teacher.IGNORED: 0.5, Teacher.KEPT: 3.0, Teacher.CORRECTED: 3.0}
NEW_HABIT = 4  # Messages of a sender or list, filed in a row.
SPARE = 5  # Messages, before a count says anything.
SAID_TWICE = 2  # Once may be about that one message.


class Keeping:
    """It never adapts: no mailbox shows which of its lying mail was meant to stay."""

    def __init__(self, unfiled: Memory) -> None:
        self.unfiled = unfiled
        self._weights = shipped_weights("keeping")

    def weigh(
        self, filed: Memory, features: Features, best: tuple[int, float], fates: Ints, now: float
    ) -> tuple[float, int]:
        """The chance that it is kept, and its sign. `filed` has just given it the folder `best`."""
        unfiled = self.unfiled
        if not len(unfiled):
            return 0.0, stream_sign(filed.past, unfiled.past, features.stream)
        # That an old message lay is the question, and so no evidence. That the person kept it is the answer.
        past, own = unfiled.past, unfiled.lesson_of(short_identity(features.identity))
        if own is not None:
            past.homes[own] = GONE
        try:
            sign, choices = find_keeping_signals(
                filed.past, past, len(unfiled), features, *best, fates, unfiled.clock(now)
            )
        finally:
            if own is not None:
                past.homes[own] = LEFT
        is_kept = own is not None and past.lessons["weight"][own] > 1
        if is_kept or times_kept(filed.past, past, features.stream) >= SAID_TWICE:
            return 1.0, sign
        chance = rank(self._weights, choices)[0][1]
        is_seldom_filed = chance < 0.5 and _is_seldom_filed(fates.tolist(), sign)
        if is_seldom_filed and filed_in_a_row(filed.past, past, features.stream) < NEW_HABIT:
            return 0.5, sign
        return chance, sign

    def weigh_alone(self, features: Features) -> float:
        """The same chance while nothing at all has been filed."""
        lain = habit(self.unfiled.past, features.stream, LEFT).seen
        return (lain + 1) / (lain + 2)


def _is_seldom_filed(fates: list[int], sign: int) -> bool:
    """Mail that is hardly ever filed is kept, even if chance picks the few, unless its words set it apart."""
    went, lay = fates[2 * sign], fates[2 * sign + 1]
    other_went, other_lay = fates[2 * (sign ^ 1)], fates[2 * (sign ^ 1) + 1]
    return lay + other_lay > 2 * (went + other_went) + SPARE and went < lay + SPARE
