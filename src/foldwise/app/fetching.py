"""Reading the entries that a scan found. Progress is stored as it is made, so any run can resume it."""

from contextlib import suppress
from itertools import islice

from foldwise.app.accounts import Account
from foldwise.app.header import INBOX, names_folder
from foldwise.app.teaching import describe
from foldwise.mail.own_mail import is_digest
from foldwise.mailboxes.protocol import Fetched, FolderMissing, Role
from foldwise.progress import Report
from foldwise.store.folders import StoredFolder
from foldwise.store.journal import Move, Mover, Outcome
from foldwise.store.messages import Mail
from foldwise.store.places import DIGEST, SKIPPED, UNREADABLE

BATCH = 500


def fetch_awaited(account: Account, most: int, report: Report) -> tuple[int, int]:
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
    for folder in folders:
        if keys := store.places.awaited(folder.id) if folder.id in counts else []:
            with suppress(FolderMissing):
                fetched = account.mailbox.fetch(folder.name, keys)
                while batch := list(islice(fetched, BATCH)):
                    unreadable += _store(account, folder, batch)
                    done += len(batch)
                    report("Reading", done, total)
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


def _store(account: Account, folder: StoredFolder, batch: list[Fetched]) -> int:
    """Gives the number of unreadable messages."""
    from foldwise.mail.parsing import Unreadable, parse_message

    store, found = account.store, []
    with store.db.transaction():
        for key, raw, stored_at in batch:
            try:
                message = parse_message(raw, stored_at)
            except Unreadable:
                number = UNREADABLE
            else:
                number = (
                    DIGEST if is_digest(message) else store.messages.remember(message, *describe(message))
                )
            if number > 0 and folder.role == Role.OWN and names_folder(raw, folder.name):
                _record_piped(account, store.messages.get(number), folder.name)
            found.append((folder.id, key, number))
        store.places.name(found)
    return sum(number == UNREADABLE for _, _, number in found)


def _record_piped(account: Account, mail: Mail, folder: str) -> None:
    """A delivery agent filed it on the word of `classify --header`: a guess, not the person's choice."""
    store = account.store
    # Where the daemon sorts, nothing of ours adds or removes that header: it is the sender's.
    if mail.role or store.journal.filing_of(mail.identity) or not account.profile.location:
        return
    decision = account.model.sorter().decide(account.model.features(mail), mail.arrived)
    confidence = decision.confidence if decision.guess == folder else None
    if confidence:
        account.model.note(mail, decision, mail.arrived, moved=True)
    inbox = next((each.name for each in store.folders.all() if each.role == Role.INBOX), INBOX)
    why = "Your delivery agent filed it, by the header that `foldwise classify` added."
    move = Move(mail.identity, mail.arrived, inbox, folder, Mover.SORTER, why, confidence)
    store.journal.enter(move._replace(outcome=Outcome.UNSEEN))


def _forget_missing(account: Account, folder: StoredFolder) -> None:
    """What went between the listing and the fetch is found again by the next scan, if it is anywhere."""
    store = account.store
    if keys := store.places.awaited(folder.id):
        with store.db.transaction():
            store.places.remove(folder.id, keys)
            store.folders.set_version(folder.name, None)
