"""Moving mail. Every move is on disk as an intent before the mailbox is touched."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.teaching import Lessons, teaching
from foldwise.app.whereabouts import Whereabouts
from foldwise.errors import FoldwiseError
from foldwise.mailboxes.protocol import FolderMissing, MessageGone, MoveRefused, Role
from foldwise.progress import Report, quiet
from foldwise.sorting.decision import Decision
from foldwise.store.journal import Move, Mover, Outcome
from foldwise.store.messages import Mail

AT_ONCE = 250  # Moves that share one write of the journal and one request to the mailbox.


class Planned(NamedTuple):
    mail: Mail
    move: Move
    decision: Decision | None = None  # The sorter's, if the move rests on one.


def move_all(account: Account, plan: Sequence[Planned], report: Report = quiet) -> list[Move | MoveRefused]:
    """The one function that moves mail. Gives each move as it was made, or why nothing happened.

    Moves that name no batch join the first one's. After any failure the next sync finds out what happened.
    """
    routes: dict[tuple[str, str], list[int]] = defaultdict(list)
    for place, planned in enumerate(plan):
        routes[planned.move.source, planned.move.target].append(place)
    results: dict[int, Move | MoveRefused] = {}
    batch = 0
    with account.lock():
        for places in routes.values():
            for start in range(0, len(places), AT_ONCE):
                if len(plan) > 1:
                    report("Moving", len(results), len(plan))
                some = {place: plan[place] for place in places[start : start + AT_ONCE]}
                intended, refused = _intend(account, some, batch)
                batch = next((each.move.batch for each in intended.values()), batch)
                results |= refused | _carry_out(account, intended)
    return [results[place] for place in range(len(plan))]


def move_mail(account: Account, mail: Mail, move: Move, decision: Decision | None = None) -> Move:
    """`move_all` for one message. It raises the refusal."""
    [result] = move_all(account, [Planned(mail, move, decision)])
    if isinstance(result, MoveRefused):
        raise result
    return result


def enter_move(account: Account, mail: Mail, move: Move, decision: Decision | None) -> Move:
    if decision:
        account.model.note(mail, decision, move.at, moved=not mail.in_tray)  # The tray's moves are no burst.
    return account.store.journal.enter(move)


def record_filing(
    account: Account, lessons: Lessons, mail: Mail, move: Move, decision: Decision | None
) -> Move:
    """For a move that a mail server or a delivery agent has made on Foldwise's word."""
    return complete(
        account, lessons, mail, enter_move(account, mail, move._replace(outcome=Outcome.UNSEEN), decision)
    )


def complete(account: Account, lessons: Lessons, mail: Mail, move: Move) -> Move:
    """Records that an intended move has happened."""
    store = account.store
    store.journal.judge(move, Outcome.UNSEEN)
    move = move._replace(outcome=Outcome.UNSEEN, key="")
    role = Role(store.folders.role_of(move.target) or Role.OWN)
    if undone := move.undoes and store.journal.get(move.undoes):
        store.journal.judge(undone, Outcome.UNDONE)
    labels = set(mail.folders) - {move.source} if mail.role == role else set()
    seen = Whereabouts(role, tuple(sorted({*labels, move.target})), mail.read, mail.flagged)
    if move.filing:
        lessons.filed(mail, move)
    elif undone:
        lessons.returned(mail, seen)
    else:
        lessons.observe(mail, seen)
    if account.profile.location:
        store.places.mark_changed([mail.id])  # The next sync checks all this against the mailbox.
    return move


def abandon(account: Account, mail: Mail, move: Move) -> None:
    """Records that an intended move has not happened."""
    with account.store.journal.together():
        account.store.journal.strike(move)
        account.store.verdicts.discard(mail.id)
        if move.mover is Mover.SORTER and not mail.lesson:
            account.model.unlearn(mail)


def file_by_hand(account: Account, mail: Mail, folder: str, now: float) -> Move:
    """The person's own move, to one of their folders or the inbox. It teaches at once."""
    with account.lock():
        mail = account.store.messages.get(mail.id)
        return move_mail(account, mail, Move(mail.identity, now, mail.folders[0], folder, Mover.PERSON))


def leave_by_hand(account: Account, mail: Mail, now: float) -> None:
    with teaching(account, now) as lessons:
        lessons.leave(_in_inbox(account, mail))


def take_back_leave(account: Account, mail: Mail, now: float) -> None:
    with teaching(account, now) as lessons:
        mail = _in_inbox(account, mail)
        lessons.returned(mail, Whereabouts(Role.INBOX, mail.folders, mail.read, mail.flagged))


def _in_inbox(account: Account, mail: Mail) -> Mail:
    mail = account.store.messages.get(mail.id)
    if mail.role != Role.INBOX or mail.gone:
        raise FoldwiseError("The message is no longer in the inbox.")
    return mail


def _intend(
    account: Account, plan: dict[int, Planned], batch: int
) -> tuple[dict[int, Planned], dict[int, MoveRefused]]:
    """Writes down the moves of one route that may be tried."""
    store, obstacle = account.store, account.mailbox.obstacle()
    intended, refused = {}, {}
    with store.journal.together():
        under_way = {move.identity for move in store.journal.unanswered()}
        for place, (mail, move, decision) in plan.items():
            try:
                if obstacle:
                    raise MoveRefused(obstacle)
                if mail.identity in under_way:
                    raise MoveRefused(
                        "An earlier move of the message was cut off. The next sort sees it through."
                    )
                move = _addressed(account, mail, move._replace(batch=move.batch or batch))
            except MoveRefused as refusal:
                refused[place] = refusal
                continue
            intended[place] = Planned(mail, move := enter_move(account, mail, move, decision))
            under_way.add(mail.identity)
            batch = move.batch
        if intended:
            for folder in (move.source, move.target):
                store.folders.set_version(folder, None)
    return intended, refused


def _carry_out(account: Account, intended: dict[int, Planned]) -> dict[int, Move | MoveRefused]:
    if not intended:
        return {}
    store, keys = account.store, [each.move.key for each in intended.values()]
    first = next(iter(intended.values())).move
    try:
        new_keys = account.mailbox.move_many(first.source, keys, first.target)
    except MoveRefused as refusal:
        new_keys = dict.fromkeys(keys, refusal)
    results: dict[int, Move | MoveRefused] = {}
    with teaching(account, first.at, store.state.synced_at) as lessons:
        for place, (mail, move, _) in intended.items():
            if isinstance(key := new_keys[move.key], MoveRefused):
                abandon(account, mail, move)
                results[place] = key
            else:
                store.places.relocate(move.source, move.key, move.target, key)
                results[place] = complete(account, lessons, mail, move)
    if any(isinstance(result, MoveRefused) for result in results.values()):
        store.journal.trim_copy()
    return results


def _addressed(account: Account, mail: Mail, move: Move) -> Move:
    """Refuses any move that could not be told, after a crash, from what was there before it."""
    store = account.store
    role = store.folders.role_of(move.target)
    if role is None:
        raise FolderMissing(move.target)
    if role not in (Role.OWN, Role.INBOX) and not (move.undoes and role == Role.ARCHIVE):
        raise MoveRefused(f"Mail is never filed in {move.target}.")
    places = store.places.of(mail.id)
    if any(place.folder == move.target for place in places):
        raise MoveRefused(f"The message is already in {move.target}.")
    keys = [place.key for place in places if place.folder == move.source]
    if not keys:
        raise MessageGone(f"The message is no longer in {move.source}.")
    if len(keys) > 1:
        raise MoveRefused(f"{move.source} holds the same message more than once.")
    return move._replace(key=keys[0], alone=len(places) == 1)
