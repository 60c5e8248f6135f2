"""Finding what changed in a mailbox: its folders, their entries and their flags. Reads no new mail."""

from collections import Counter
from contextlib import suppress

from foldwise.app.accounts import Account
from foldwise.app.folders import drop_folder, rename_folder
from foldwise.app.sync.restamped import sample_known
from foldwise.mailboxes.protocol import Entry, Folder, FolderMissing, MailboxError, Role
from foldwise.progress import Report
from foldwise.store.folders import StoredFolder
from foldwise.store.places import Read

FEWEST_SKIMMED = 5  # Fewer than this may well have been opened one by one.


def scan(account: Account, report: Report) -> list[str]:
    """Gives notices for the person."""
    present = [folder for folder in account.mailbox.folders() if folder.role is not Role.VIEW]
    if not present:
        raise MailboxError("The mailbox lists no folders.")
    notices = _follow_folders(account, present)
    known = {folder.name: folder for folder in account.store.folders.all()}
    stale = [each for each in present if each.version is None or each.version != known[each.name].version]
    for done, folder in enumerate(stale, 1):
        with suppress(FolderMissing):  # It went just now. The next sync will see where.
            _compare(account, known[folder.name], account.mailbox.entries(folder.name), folder.version)
        report("Listing folders", done, len(stale))
    return notices


def _follow_folders(account: Account, present: list[Folder]) -> list[str]:
    store, notices = account.store, []
    known = {folder.name: folder for folder in store.folders.all()}
    roles = {folder.name: folder.role for folder in present}
    vanished = {name: folder for name, folder in known.items() if roles.get(name) != folder.role}
    for folder in present:
        if folder.name not in known and (old := _former_name(account, folder, vanished)):
            rename_folder(account, old, folder.name)
            known[folder.name] = vanished.pop(old)
            notices.append(f"{old} is now called {folder.name}; what was learned goes with it.")
    for name, gone in vanished.items():
        with store.db.transaction():
            store.places.clear(gone.id)
            if gone.role == Role.OWN:
                drop_folder(account, name)
                notices.append(f"The folder {name} is gone, so nothing is filed there any more.")
            else:
                store.folders.drop(name)
    for folder in present:
        if folder.name not in known or folder.name in vanished:
            with store.db.transaction():
                if folder.role is Role.OWN and store.folders.was_dropped(folder.name):
                    store.state.relearn = True  # If it was restored, its mail earns filing again.
                store.folders.add(folder.name, folder.role)
    return notices


def _former_name(account: Account, folder: Folder, vanished: dict[str, StoredFolder]) -> str | None:
    """A new folder is an old one renamed if most of the known mail in it comes from there."""
    candidates = {name for name, old in vanished.items() if old.role == Role.OWN}
    if folder.role is not Role.OWN or not candidates:
        return None
    store = account.store
    sampled = sample_known(store, account.mailbox, folder.name)
    known = [mail for mail in sampled.values() if mail]
    origins = Counter(name for mail in known for name in mail.folders if name in candidates)
    for old, count in origins.most_common(1):
        if 2 * count > len(known):
            number = vanished[old].id
            # A client may rename by copying, and then an old key can name another message.
            if any(
                store.places.identity_at(number, key) not in (None, mail and mail.identity)
                for key, mail in sampled.items()
            ):
                with store.db.transaction():
                    store.places.clear(number)
                    store.folders.set_version(old, None)
            return old
    return None


def _compare(account: Account, folder: StoredFolder, entries: list[Entry], version: str | None) -> None:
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
    skimmed = folder.role == Role.OWN and newly_read >= FEWEST_SKIMMED and not unread
    read = Read.SKIMMED if skimmed else Read.YES
    with store.db.transaction():
        store.places.remove(folder.id, list(unmatched))
        store.places.add(folder.id, new)
        store.places.set_flags(
            folder.id, [(entry.key, read if entry.read else Read.NO, entry.flagged) for entry in reflagged]
        )
        store.folders.set_version(folder.name, version)
