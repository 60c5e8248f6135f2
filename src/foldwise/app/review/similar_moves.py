"""After a correction: the other moves that may have made the same mistake."""

from collections import defaultdict
from collections.abc import Sequence

from foldwise.app.accounts import Account
from foldwise.app.review.similarity import Heading, alike
from foldwise.store.journal import Move, Outcome
from foldwise.store.review import unchecked_moves

MOST_COMPARED = 200  # For each correction, of the latest moves from its sender or list.


def similar_moves(account: Account, moves: Sequence[Move]) -> dict[int, list[int]]:
    """For each corrected move's id, those of unchecked moves of like mail to its folder, newest first."""
    store = account.store
    corrected = [
        (move, Heading(mail.sender, mail.list_id, mail.subject))
        for move in moves
        if move.outcome is Outcome.CORRECTED and (mail := store.messages.find(move.identity))
    ]
    if not corrected:
        return {}
    targets = {move.target for move, _ in corrected}
    unchecked: dict[tuple[str, str], list[tuple[int, Heading]]] = defaultdict(list)
    for number, target, sender, list_id, subject in unchecked_moves(store, targets):
        unchecked[target, list_id or sender].append((number, Heading(sender, list_id, subject)))
    return {
        move.id: [
            number
            for number, other in unchecked[move.target, heading.list_id or heading.sender][:MOST_COMPARED]
            if alike(heading, other)
        ]
        for move, heading in corrected
    }
