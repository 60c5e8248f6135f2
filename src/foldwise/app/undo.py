"""Taking moves back."""

from collections.abc import Collection
from math import inf
from typing import NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.moving import Planned, move_all
from foldwise.app.sync import sync
from foldwise.app.tidy.choices import batch_undone
from foldwise.mailboxes.protocol import MessageGone, MoveRefused
from foldwise.progress import Report, quiet
from foldwise.store.journal import Move, Mover, Outcome
from foldwise.store.messages import Mail

MOVED_SINCE = "You have moved or deleted it since."


class Skipped(NamedTuple):
    move: Move
    why: str


class Undone(NamedTuple):
    returned: list[Move]
    skipped: list[Skipped]


def undo(
    account: Account,
    now: float,
    *,
    since: float | None = None,
    move_ids: Collection[int] | None = None,
    batch: int | None = None,
    report: Report = quiet,
) -> Undone:
    """Returns the latest batch of filed mail; or all from the time `since`, these moves or this batch."""
    with account.lock():
        journal = account.store.journal
        if move_ids is None or not _traceable(account, move_ids):
            sync(account, now, mend=True)
        if move_ids is not None:
            moves = [move for move in map(journal.get, sorted(move_ids, reverse=True)) if move]
        else:
            if batch is not None:
                moves = journal.batch(batch)
            elif since is not None:
                moves = [move for move in journal.moves(since) if move.filing]
            else:
                moves = _latest_batch(account)
            for number in {move.batch for move in moves} | ({batch} if batch else set()):
                batch_undone(account, number)
        return _take_back(account, moves, now, report)


def _take_back(account: Account, moves: list[Move], now: float, report: Report) -> Undone:
    undone, wanted, plan = Undone([], []), [], []
    for move in moves:
        if move.outcome is Outcome.UNDONE or move.mover is Mover.UNDO:
            continue
        if mail := _still_there(account, move):
            wanted.append(move)
            plan.append(
                Planned(
                    mail,
                    Move(
                        move.identity,
                        now,
                        _holder(account, mail, move) or move.target,
                        move.source,
                        Mover.UNDO,
                        undoes=move.id,
                    ),
                )
            )
        else:
            undone.skipped.append(Skipped(move, MOVED_SINCE))
    for move, result in zip(wanted, move_all(account, plan, report), strict=True):
        if isinstance(result, MoveRefused):
            undone.skipped.append(
                Skipped(move, MOVED_SINCE if isinstance(result, MessageGone) else str(result))
            )
        else:
            undone.returned.append(move._replace(outcome=Outcome.UNDONE))
    return undone


def _still_there(account: Account, move: Move) -> Mail | None:
    mail = account.store.messages.find(move.identity)
    if mail is None or move.outcome not in (Outcome.UNSEEN, Outcome.CONFIRMED):
        return None
    if move.filing and mail.teacher == "chosen":  # They took it out and put it back, or added a label.
        return None
    return mail if _holder(account, mail, move) else None


def _holder(account: Account, mail: Mail, move: Move) -> str | None:
    """The move's target, or the folder that it rolled over into, if the message is there."""
    folders = [place.folder for place in account.store.places.of(mail.id)]
    if move.target in folders:
        return move.target
    return next((name for name in folders if account.store.state.successors.get(name) == move.target), None)


def _traceable(account: Account, move_ids: Collection[int]) -> bool:
    """A few moves are taken back without a sync: a key that is out of date names no message."""
    journal = account.store.journal
    return not journal.unanswered() and all(
        _still_there(account, move) for move in map(journal.get, move_ids) if move
    )


def _latest_batch(account: Account) -> list[Move]:
    """A batch that has been undone, as far as it can be, gives way to the one before it."""
    before = inf
    while batch := account.store.journal.batch_before(before):
        begun = any(move.outcome is Outcome.UNDONE for move in batch)
        if not begun or any(_still_there(account, move) for move in batch):
            break
        before = batch[0].batch
    return batch
