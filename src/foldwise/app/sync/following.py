"""Following a mailbox's folders as they come, go, are renamed or change their role."""

from collections import Counter

from foldwise.app.accounts import Account
from foldwise.app.folders import add_folder, change_role, drop_folder, rename_folders
from foldwise.app.sync.restamped import sample_known
from foldwise.mailboxes.protocol import Folder, Role
from foldwise.store.folders import StoredFolder

MOST_NAMED = 5
UNTIL_BACK = "so nothing is filed there until it is back."
MAKE_TRAY = "run `foldwise folders NEW-NAME tray`."


def follow_folders(account: Account, present: list[Folder]) -> list[str]:
    """Gives notices for the person."""
    store = account.store
    known = {folder.name: folder for folder in store.folders.all()}
    roles = {folder.name: folder.role for folder in present if folder.role is not Role.VIEW}
    if roles == {name: folder.role for name, folder in known.items()}:
        return []
    vanished = {name: folder for name, folder in known.items() if name not in roles}
    renamed = {}
    for name, role in roles.items():
        if name not in known and vanished and (old := _former_name(account, name, role, vanished)):
            renamed[old], known[name] = name, vanished.pop(old)
    with store.journal.together():
        if renamed:
            rename_folders(account, renamed)
        for name, gone in vanished.items():
            store.places.clear(gone.id)
            drop_folder(account, name)
        for name, role in roles.items():
            if name not in known:
                add_folder(account, name, role)
            elif role != known[name].role:
                change_role(account, name, role)
    # An empty folder cannot be known again under a new name, and a tray is mostly empty.
    trays = [name for name in vanished if account.profile.is_tray((name,))]
    lost = [name for name, gone in vanished.items() if gone.role == Role.OWN and name not in trays]
    return [
        *_few([f"{old} is now called {new}; what was learned goes with it." for old, new in renamed.items()]),
        *_few([f"{name} is no longer one of your folders, {UNTIL_BACK}" for name in lost]),
        *(f"Your tray, {name}, is gone. If you renamed it, {MAKE_TRAY}" for name in trays),
    ]


def _few(notices: list[str]) -> list[str]:
    if len(notices) <= MOST_NAMED:
        return notices
    return [notices[0], f"The same goes for {len(notices) - 1:,} more folders."]


def _former_name(account: Account, name: str, role: Role, vanished: dict[str, StoredFolder]) -> str | None:
    """A new folder is an old one renamed if most of the known mail in it comes from there."""
    store = account.store
    sampled = sample_known(store, account.mailbox, name)
    known = [mail for mail in sampled.values() if mail]
    origins = Counter(
        old for mail in known for old in mail.folders if old in vanished and vanished[old].role == Role.OWN
    )
    for old, count in origins.most_common(1):
        # To move a folder into Trash or Archive is no rename, but to read its separator another way is.
        if 2 * count > len(known) and (role is Role.OWN or old.replace(".", "/").endswith(name)):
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
