"""Moving messages. An original goes only once its copy is certain, and nothing is sent twice."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from foldwise.mailboxes.imap.connection import Connection
from foldwise.mailboxes.imap.errors import Refused
from foldwise.mailboxes.imap.listing import key_of, uid_of
from foldwise.mailboxes.imap.replies import DELETED, Copied
from foldwise.mailboxes.imap.session import Session
from foldwise.mailboxes.protocol import MailboxError, MessageGone, MoveRefused

BATCH = 250  # Keeps a command under 8 KB (RFC 7162, 4), and a slow provider's answer within the timeout.
MOST_REFUSED = 3  # More lone messages than this point to the folder or the server, not to the messages.
ABOUT_THE_FOLDER = ("TRYCREATE", "NONEXISTENT", "NOPERM", "UNAVAILABLE", "INUSE")
GONE = "The message was moved or deleted by someone else."

Outcomes = dict[str, str | MoveRefused | None]


class _Ready(NamedTuple):
    """A move whose source folder is open."""

    keys: dict[int, str]  # By UID, of the messages that are still there.
    traits: dict[int, bytes]
    target: str
    next_uid: int | None  # The target's. While that stands still, nothing has arrived there.


class _BatchRefused(MoveRefused):
    """One of the messages may be the cause, or their number: copies count against the quota."""


def obstacle(connection: Connection) -> str | None:
    if connection.capabilities & {"MOVE", "UIDPLUS"}:
        return None
    return (
        f"{connection.host} offers neither MOVE nor UIDPLUS, so moving a message could destroy "
        "other mail that is marked deleted. Foldwise only suggests folders here."
    )


def move_many(session: Session, folder: str, keys: Sequence[str], target: str) -> Outcomes:
    """One message can make a server refuse a whole command. Halving finds it."""
    keys = list(dict.fromkeys(keys))
    pending = [keys[start : start + BATCH] for start in reversed(range(0, len(keys), BATCH))]
    outcomes: Outcomes = {}
    refused = 0
    while pending:
        batch = pending.pop()
        try:
            outcomes |= _move_batch(session, folder, batch, target)
        except MoveRefused as refusal:
            if isinstance(refusal, _BatchRefused) and len(batch) > 1:
                pending += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
            elif isinstance(refusal, _BatchRefused) and pending and (refused := refused + 1) <= MOST_REFUSED:
                outcomes[batch[0]] = refusal
            elif all(isinstance(outcome, MoveRefused) for outcome in outcomes.values()):
                raise
            else:
                return dict.fromkeys(keys, refusal) | outcomes
    return outcomes


def finish(connection: Connection, folder: str, key: str, target: str, copy: str) -> None:
    """Safe to repeat. The original may already be marked deleted; the copy must not be."""
    if (folder, key) == (target, copy):
        return
    copy_uid = uid_of(copy, connection.open(target))
    if copy_uid is None or not _live(connection, [copy_uid]):
        return
    copied = connection.peek([copy_uid]).get(copy_uid)
    uid = uid_of(key, connection.open(folder, writable=True))
    original = connection.peek([uid]).get(uid) if uid else None
    if not (uid and copied and original and copied[0] and copied[0] == original[0]):
        return
    if connection.is_gmail:
        # The two are one message with two labels, and an expunge can send it to the bin.
        connection.move([uid], target)
    elif "UIDPLUS" in connection.capabilities:
        connection.expunge([uid])


def _move_batch(session: Session, folder: str, keys: Sequence[str], target: str) -> Outcomes:
    try:
        ready = session.read(lambda connection: _prepare(connection, folder, keys, target))
    except Refused as refusal:
        raise MoveRefused(str(refusal)) from None
    outcomes: Outcomes = {key: MessageGone(GONE) for key in keys}
    if not ready.keys:
        return outcomes
    with session.once() as connection:
        copied, by_uid = _carry_out(connection, ready)
    with suppress(MailboxError), session.once() as connection:  # They have moved, whatever happens now.
        by_uid |= _new_keys(connection, ready, copied)
    return outcomes | {ready.keys[uid]: outcome for uid, outcome in by_uid.items()}


def _prepare(connection: Connection, folder: str, keys: Sequence[str], target: str) -> _Ready:
    """Changes nothing. Asks after the target first, since some servers create a missing one on COPY."""
    if reason := obstacle(connection):
        raise MoveRefused(reason)
    next_uid = connection.status(target).get("UIDNEXT")
    opened = connection.open(folder, writable=True)
    named = {uid: key for key in keys if (uid := uid_of(key, opened))}
    traits = {}
    if len(named) > 1:
        with suppress(Refused):
            traits = connection.traits_of(named)
    live = _live(connection, named)
    if live and not opened.allows_removal:
        raise MoveRefused(f"{connection.host} does not let this account take mail out of {folder}.")
    return _Ready({uid: named[uid] for uid in live}, traits, target, next_uid)


def _carry_out(connection: Connection, ready: _Ready) -> tuple[Copied, dict[int, str | MoveRefused | None]]:
    """Gives an outcome for each UID that nobody else took first."""
    can_move, uids = "MOVE" in connection.capabilities, set(ready.keys)
    try:
        copied = (connection.move if can_move else connection.copy)(uids, ready.target)
    except Refused as refusal:
        # A failed COPY leaves no trace, but a failed MOVE may have left copies (RFC 6851, 3.3).
        if can_move and not refusal.says("TRYCREATE", "NONEXISTENT") and _arrivals(connection, ready):
            raise MailboxError(str(refusal)) from None
        if not _live(connection, uids) or (refusal.says("EXPUNGEISSUED") and len(uids) == 1):
            return Copied(), {}
        raise (MoveRefused if refusal.says(*ABOUT_THE_FOLDER) else _BatchRefused)(str(refusal)) from None

    confirmed = uids & copied.sources
    # On Gmail a message may have had the label already, and stays in All Mail whatever is moved.
    if connection.is_gmail:
        return copied, dict.fromkeys(uids)
    # Some servers answer MOVE by copying, as Proton's Bridge does into a label.
    stayed = _live(connection, uids)
    doubled = confirmed & stayed
    if doubled and "UIDPLUS" not in connection.capabilities:
        raise MailboxError(f"{connection.host} copied mail that it was asked to move.")
    removed = connection.expunge(doubled) if doubled else set()
    if not can_move and removed != confirmed:
        raise MailboxError("Another client moved a message while Foldwise was copying it.")

    # OK is also the answer for a message that has just vanished.
    if confirmed != uids and (arrivals := _arrivals(connection, ready)) > len(confirmed):
        if confirmed or stayed or not can_move or arrivals < len(uids):
            raise MailboxError(f"{connection.host} did not confirm which messages it had moved.")
        return copied, dict.fromkeys(uids)
    left = MoveRefused(f"{connection.host} left the message where it was.")
    return copied, dict.fromkeys(stayed, left) | dict.fromkeys(confirmed)


def _new_keys(connection: Connection, ready: _Ready, copied: Copied) -> dict[int, str]:
    """Yahoo pairs old and new UIDs wrongly (MailKit, issue 1405), so they are paired by their traits."""
    moved = copied.sources & ready.keys.keys()
    if len(moved) == len(copied.copies) == 1:
        return {min(moved): key_of(copied.validity, min(copied.copies))}
    if not moved or connection.open(ready.target).validity != copied.validity:
        return {}
    old = _by_unique_traits({uid: traits for uid, traits in ready.traits.items() if uid in moved})
    new = _by_unique_traits(connection.traits_of(copied.copies))
    return {uid: key_of(copied.validity, new[traits]) for traits, uid in old.items() if traits in new}


def _by_unique_traits(traits: Mapping[int, bytes]) -> dict[bytes, int]:
    counts = Counter(traits.values())
    return {each: uid for uid, each in traits.items() if counts[each] == 1}


def _live(connection: Connection, uids: Collection[int]) -> set[int]:
    return {uid for uid, marks in connection.marks_of(uids).items() if not marks & DELETED}


def _arrivals(connection: Connection, ready: _Ready) -> int:
    """At most how many messages have reached the target since the move was prepared."""
    next_uid = connection.status(ready.target).get("UIDNEXT")
    return len(ready.keys) if ready.next_uid is None or next_uid is None else abs(next_uid - ready.next_uid)
