"""Reading the entries that a scan found. Progress is stored as it is made, so any run can resume it."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.folder_header import INBOX, names_folder
from foldwise.app.judging import Ground, judge
from foldwise.app.moving import enter_move
from foldwise.app.reading.parsing import parse_each
from foldwise.app.reading.workers import spread, workers_for
from foldwise.app.sync.restamped import know_again
from foldwise.app.teaching import describe
from foldwise.mail.message import Message
from foldwise.mail.own_mail import is_digest
from foldwise.mailboxes.protocol import FolderMissing, Role, Source
from foldwise.progress import Report
from foldwise.store.folders import StoredFolder
from foldwise.store.journal import Outcome
from foldwise.store.messages import Description, Mail
from foldwise.store.places import DIGEST, SKIPPED, UNREADABLE

BATCH = 500


class _Read(NamedTuple):
    key: str
    message: Message  # Without its text.
    description: Description
    piped: bool  # A header of ours names the folder that it is in.
    earlier: list[str]  # The identities that it had before its latest Received stamps.


class _Batch(NamedTuple):
    folder: StoredFolder
    read: list[_Read]
    unreadable: list[str]


def fetch_awaited(account: Account, most: int, report: Report, *, fork: bool) -> tuple[int, int]:
    """Reads at most `most` messages. Gives how many it read, and how many it could not."""
    store = account.store
    if not store.places.awaited_counts():
        return 0, 0
    with store.db.transaction():
        store.places.recognise()
    # All Mail comes last: by then most of it is known from the labels, and need not be fetched.
    folders = sorted(store.folders.all(), key=lambda folder: folder.role == Role.ALL)
    counts = store.places.awaited_counts()
    depths = share_out(counts, most)
    with store.db.transaction():
        for number, depth in depths.items():
            if depth < counts[number]:
                store.places.name([(number, key, SKIPPED) for key in store.places.awaited(number)[depth:]])
    total = sum(depths.values())
    done = unreadable = 0
    workers = workers_for(account.mailbox, total, describe) if fork else 1
    waiting = [folder for folder in folders if folder.id in counts]
    read = partial(_read, account.mailbox, bool(store.messages.count() or store.journal.moves(limit=1)))
    for batch in spread(read, _batches(account, waiting), workers):
        _store(account, batch)
        unreadable += len(batch.unreadable)
        done += len(batch.read) + len(batch.unreadable)
        report("Reading", done, total)
    for folder in waiting:
        _forget_missing(account, folder)
    return done - unreadable, unreadable


def share_out(counts: dict[int, int], most: int) -> dict[int, int]:
    """How many of its newest messages each folder gives.

    A fifth is shared evenly, so that small folders are known. The rest goes by size, so that folders
    reach about equally far back: with too little of a large inbox, all mail would seem to get filed.

    >>> share_out({1: 10, 2: 500, 3: 9000}, most=1000)
    {1: 10, 2: 105, 3: 884}
    """
    if sum(counts.values()) <= most:
        return counts
    even = {folder: min(count, most // (5 * len(counts))) for folder, count in counts.items()}
    spare, excess = most - sum(even.values()), sum(counts.values()) - sum(even.values())
    return {
        folder: even[folder] + (count - even[folder]) * spare // excess for folder, count in counts.items()
    }


def _batches(account: Account, folders: list[StoredFolder]) -> Iterator[tuple[StoredFolder, list[str]]]:
    for folder in folders:
        keys = account.store.places.awaited(folder.id)
        for start in range(0, len(keys), BATCH):
            yield folder, keys[start : start + BATCH]


def _read(source: Source, any_known: bool, wanted: tuple[StoredFolder, list[str]]) -> _Batch:
    from foldwise.mail.parsing import earlier_identities

    folder, keys = wanted
    batch = _Batch(folder, [], [])
    with suppress(FolderMissing):
        for (key, raw, _), message in parse_each(source, folder.name, keys):
            if not isinstance(message, Message):
                batch.unreadable.append(key)
                continue
            description, message.text, message.head = describe(message), "", ""
            earlier = earlier_identities(raw) if any_known else []
            batch.read.append(_Read(key, message, description, names_folder(raw, folder.name), earlier))
    return batch


def _store(account: Account, batch: _Batch) -> None:
    store, folder = account.store, batch.folder
    found = [(folder.id, key, UNREADABLE) for key in batch.unreadable]
    with store.journal.together():
        for key, message, description, piped, earlier in batch.read:
            if is_digest(message):
                found.append((folder.id, key, DIGEST))
                continue
            if earlier:
                description = know_again(store, message, description, earlier, folder.role)
            number = store.messages.remember(message, description)
            if piped and folder.role == Role.OWN:
                _record_piped(account, store.messages.get(number), folder.name)
            found.append((folder.id, key, number))
        store.places.name(found)


def _record_piped(account: Account, mail: Mail, folder: str) -> None:
    """A delivery agent filed it on the word of `classify --header`: a guess, not the person's choice."""
    store = account.store
    # Where the daemon sorts, nothing of ours adds or removes that header: it is the sender's.
    if mail.role or store.journal.filing_of(mail.identity) or not account.profile.location:
        return
    verdict = judge(account, mail, account.model.features(mail), mail.arrived)
    guessed = verdict.decision if verdict.guess == folder and verdict.reason is not Ground.KIND else None
    inbox = next((each.name for each in store.folders.all() if each.role == Role.INBOX), INBOX)
    why = "Your delivery agent filed it, by the header that `foldwise classify` added."
    move = verdict.as_move(mail, inbox, mail.arrived)._replace(target=folder, why=why, outcome=Outcome.UNSEEN)
    enter_move(account, mail, move if verdict.guess == folder else move._replace(confidence=None), guessed)


def _forget_missing(account: Account, folder: StoredFolder) -> None:
    """What went between the listing and the fetch is found again by the next scan, if it is anywhere."""
    store = account.store
    if keys := store.places.awaited(folder.id):
        with store.db.transaction():
            store.places.remove(folder.id, keys)
            store.folders.set_version(folder.name, None)
