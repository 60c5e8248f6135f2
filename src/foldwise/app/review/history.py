"""Searching past moves, with what has become of each."""

from collections.abc import Sequence
from typing import NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.rules import rule_for, rule_trouble
from foldwise.app.tidy.choices import batch_undone, choices_of
from foldwise.app.undo import Undone, undo
from foldwise.errors import FoldwiseError
from foldwise.mailboxes.protocol import Role
from foldwise.progress import Report
from foldwise.store.journal import Move, Outcome
from foldwise.store.messages import Mail
from foldwise.store.profile import Rule
from foldwise.store.review import FoundMove, find_moves, find_unmoved, folders_now, unchecked_like

MOST_WORDS = 30
MOST_COMPARED = 200  # For each correction, of the latest moves from its sender or list.


class Search(NamedTuple):
    text: str = ""
    outcome: Outcome | None = None
    like: int = 0  # A corrected move's id: only those that may have made the same mistake.

    @property
    def words(self) -> list[str]:
        """
        >>> Search(' “water  bill”, May').words
        ['water', 'bill', 'May']
        """
        words = [word.strip("\"'“”,") or word for word in self.text.split()]
        if len(words) > MOST_WORDS:
            raise FoldwiseError(f"A search may have {MOST_WORDS} words at most.")
        return words


class PastMove(NamedTuple):
    move: Move
    mail: Mail | None = None  # None if Foldwise has forgotten the message.
    folders: tuple[str, ...] = ()  # Where the message is now; none if it has been deleted.
    rule: Rule | None = None  # One that goes on doing what the person corrected.
    similar: int = 0  # Unchecked moves that may have made the same mistake.


def search_moves(account: Account, search: Search) -> list[FoundMove]:
    found = find_moves(account.store, search.words, search.outcome)
    if not search.like:
        return found
    similar = {
        number for move in moves_by_id(account, [search.like]) for number in _similar_moves(account, move)
    }
    return [each for each in found if each.id in similar]


def search_unmoved(account: Account, search: Search, most: int) -> list[Mail]:
    return find_unmoved(account.store, search.words, most) if search.words and not search.outcome else []


def past_move(account: Account, number: int) -> PastMove | None:
    if not (move := account.store.journal.get(number)):
        return None
    if not (mail := account.store.messages.find(move.identity)):
        return PastMove(move)
    rule = overruling(account, mail, move.lesson or [move.target])
    return PastMove(move, mail, folders_now(account.store, mail), rule, len(_similar_moves(account, move)))


def moves_by_id(account: Account, numbers: Sequence[int]) -> list[Move]:
    return [move for move in map(account.store.journal.get, numbers) if move]


def undo_chosen(account: Account, numbers: Sequence[int], now: float, report: Report) -> Undone:
    """To undo all that is left of a tidy's pile is to undo the tidy."""
    chosen, piles = set(numbers), choices_of(account).batches
    found = [each for each in find_moves(account.store, [], None) if each.stands] if piles else []
    for batch in {each.batch for each in found} - {each.batch for each in found if each.id not in chosen}:
        if batch in piles:
            batch_undone(account, batch)
    return undo(account, now, move_ids=numbers, report=report)


def overruling(account: Account, mail: Mail, wanted: Sequence[str]) -> Rule | None:
    """The rule that sends such mail elsewhere than the person wants this message, whatever is learned."""
    rule = rule_for(account.profile.rules, mail)
    return rule if rule and rule.folder not in wanted and not rule_trouble(account, rule) else None


def fate_of(account: Account, mail: Mail) -> str:
    """Of a message that no longer waits where it was shown."""
    folders = folders_now(account.store, mail)
    if folders and account.store.folders.role_of(folders[0]) == Role.INBOX and mail.pinned and mail.lesson:
        return "You have said that it stays in the inbox."
    return f"It is now in {' and '.join(folders)}." if folders else "It has been deleted."


def _similar_moves(account: Account, move: Move) -> list[int]:
    """After a correction: the ids of the unchecked moves that may have made the same mistake."""
    store, model = account.store, account.model
    if move.outcome is not Outcome.CORRECTED or not (mail := store.messages.find(move.identity)):
        return []
    sorter, features = model.sorter(), model.features(mail)
    return [
        number
        for number, other in unchecked_like(store, mail, move.target, MOST_COMPARED)
        if sorter.alike(features, model.features(store.messages.get(other)))
    ]
