"""Finding what changed in a mailbox: its folders, their entries and their flags. Reads no new mail."""

import marshal
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import inf
from typing import NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.sync.following import follow_folders
from foldwise.app.teaching.skimming import is_skim
from foldwise.durations import DAY
from foldwise.mailboxes.protocol import Entry, Folder, FolderMissing, FolderUnavailable, MailboxError, Role
from foldwise.progress import Report
from foldwise.store.folders import StoredFolder
from foldwise.store.places import Read

FEWEST_MISSED, FEWEST_INTACT = 20, 10
PAGE = 2000
PATIENCE = DAY  # After this long, what is missing or cannot be listed is taken to stay so.


class Scanned(NamedTuple):
    notices: list[str]
    complete: bool  # Otherwise a message that was not found may be in a folder that could not be listed.


class _Listing:
    """A folder's entries, packed: all are held until the mailbox is known not to have been emptied."""

    def __init__(self, entries: list[Entry]) -> None:
        self._count = len(entries)
        pages = (entries[start : start + PAGE] for start in range(0, len(entries), PAGE))
        self._pages = [zlib.compress(marshal.dumps(list(map(tuple, page))), 1) for page in pages]

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Entry]:
        for page in self._pages:
            yield from map(Entry._make, marshal.loads(zlib.decompress(page)))


def scan(account: Account, now: float, report: Report) -> Scanned:
    store = account.store
    present = account.mailbox.folders()
    if not present:
        raise MailboxError("The mailbox lists no folders.")
    swept = store.state.swept
    present = [replace(each, role=Role.ARCHIVE) if each.name in swept else each for each in present]
    listings, refusals = _list_changed(
        account, [each for each in present if each.role is not Role.VIEW], report
    )
    _stop_if_emptied(account, present, listings, now)
    with store.db.transaction():
        if store.state.reread:
            store.places.forget_names()
            store.state.reread, store.state.relearn = False, True
    notices = follow_folders(account, present)
    known = {folder.name: folder for folder in store.folders.all()}
    with store.db.transaction(write=bool(listings)):
        for folder, entries in listings.items():
            _compare(account, known[folder.name], entries, folder.version)
    before = store.state.unavailable
    unavailable = {name: before.get(name, now) for name in refusals}
    if unavailable != before:
        store.state.unavailable = unavailable
    notices += [refusal for name, refusal in refusals.items() if name not in before]
    return Scanned(notices, all(now - since > PATIENCE for since in unavailable.values()))


def _list_changed(
    account: Account, folders: list[Folder], report: Report
) -> tuple[dict[Folder, _Listing], dict[str, str]]:
    """The entries of those that may have changed, and why any could not be listed."""
    store, listings, refusals = account.store, {}, {}
    versions = {} if store.state.reread else {folder.name: folder.version for folder in store.folders.all()}
    stale = [each for each in folders if each.version is None or each.version != versions.get(each.name)]
    for done, folder in enumerate(stale, 1):
        try:
            listings[folder] = _Listing(account.mailbox.entries(folder.name))
        except FolderUnavailable as refusal:
            refusals[folder.name] = str(refusal)
        except FolderMissing:
            pass  # It went just now. The next sync will see where.
        report("Listing folders", done, len(stale))
    return listings, refusals


def _stop_if_emptied(
    account: Account, present: list[Folder], listings: dict[Folder, _Listing], now: float
) -> None:
    """A mailbox that loses most of its mail at once is far likelier away, or being restored."""
    store = account.store
    known = {folder.name: folder.id for folder in store.folders.all()}
    unlisted = {folder.name for folder in present if folder not in listings}
    if not listings and unlisted.issuperset(known) and store.state.vanished_at is None:
        return
    sizes = store.places.count_by_folder()
    found = sum(map(len, listings.values())) + sum(sizes.get(known.get(name, 0), 0) for name in unlisted)
    expected = store.messages.count_kept()
    since = store.state.vanished_at
    # With every folder in place and one of them as full as ever, it was the person who cleared out.
    counts = {folder.name: len(entries) for folder, entries in listings.items()}
    before = {name: sizes.get(number, 0) for name, number in known.items()}
    cleared_out = unlisted.union(counts).issuperset(known) and any(
        FEWEST_INTACT <= size <= counts.get(name, size) for name, size in before.items()
    )
    if expected < FEWEST_MISSED or 3 * found >= expected or cleared_out:
        if since is not None:
            store.state.vanished_at = None
        return
    if since is None:
        store.state.vanished_at = since = now
    if now - since < PATIENCE:
        raise MailboxError(
            f"Most of the mail has vanished at once: the mailbox holds {found:,} of {expected:,} messages."
            " Foldwise has stopped, and goes on when the mail is back. If you deleted it, wait a day or run"
            " `foldwise rebuild`."
        )


def _compare(account: Account, folder: StoredFolder, entries: Iterable[Entry], version: str | None) -> None:
    store = account.store
    unmatched = store.places.flags_in(folder.id)
    new, reflagged, newly_read, unread = [], [], 0, 0
    for entry in entries:
        flags = unmatched.pop(entry.key, None)
        if flags is None:
            new.append(entry)
            continue
        unread += not entry.read
        if flags != (entry.read, entry.flagged):
            reflagged.append(entry)
            newly_read += entry.read and not flags[0]
    if not (new or reflagged or unmatched) and version == folder.version:
        return
    skimmed = folder.role == Role.OWN and is_skim(newly_read, seconds=inf, none_unread=not unread)
    read = Read.SKIMMED if skimmed else Read.YES
    with store.db.transaction():
        store.places.remove(folder.id, list(unmatched))
        store.places.add(folder.id, new)
        store.places.set_flags(
            folder.id, [(entry.key, read if entry.read else Read.NO, entry.flagged) for entry in reflagged]
        )
        store.folders.set_version(folder.name, version)
