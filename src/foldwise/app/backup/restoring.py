"""Restoring a backup. Every account in it is unpacked and checked before any is touched."""

import shlex
import shutil
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from foldwise.app.accounts import PATIENCE, account_exists
from foldwise.app.backup.archive import Member, damaged, unpack
from foldwise.app.backup.saving import back_up
from foldwise.errors import FoldwiseError
from foldwise.mailboxes.imap.credentials import FILE_NAME as SIGN_IN
from foldwise.mailboxes.imap.credentials import Credentials, save_credentials, unencrypted_notice
from foldwise.mailboxes.imap.location import Server, is_imap
from foldwise.store import files
from foldwise.store.copying import adopt_later_moves, write_side_copies
from foldwise.store.database import Damaged
from foldwise.store.profile import Profile
from foldwise.store.store import DATABASE, JOURNAL_COPY, SETTINGS_COPY, Store, roll_call

BEFORE_RESTORE = "before-restore.zip"
AUTHORITY = "authority.pem"


class Restored(NamedTuple):
    name: str
    location: str
    later_filings: int  # Made since the backup, and still known to be Foldwise's.
    former: Path | None  # A backup of the state that was replaced.
    next_step: str | None  # What the person must do before it can sync.
    notice: str | None


class _Unpacked(NamedTuple):
    folder: Path
    profile: Profile
    credentials: Credentials | None
    authority: str | None


def restore(path: Path, now: float, confirm: Callable[[list[str], float], None]) -> list[Restored]:
    """`confirm` gets the accounts that would be replaced, if any, and the backup's time. It may raise."""
    root = files.accounts_directory()
    files.make_private_directory(root)
    with TemporaryDirectory(prefix="restore-", dir=root.parent) as scratch:
        manifest = unpack(path, Path(scratch))
        accounts = [
            _checked(path, Path(scratch, str(number)), each) for number, each in enumerate(manifest.accounts)
        ]
        here = {profile.name: profile for profile in roll_call().profiles}
        for account in accounts:
            _refuse_twin(account.profile, here)
        if replaced := [member.name for member in manifest.accounts if account_exists(member.name)]:
            confirm(replaced, manifest.made_at)
        return [_put_in_place(each, here.get(each.profile.name), now) for each in accounts]


def _checked(path: Path, folder: Path, member: Member) -> _Unpacked:
    try:
        with closing(Store(folder)) as store:
            store.check()
            profile = store.profile()
        credentials = authority = None
        if member.sign_in:
            fields = dict(member.sign_in)
            authority = fields.pop("authority")
            credentials = Credentials(Server(*fields.pop("server")), **fields)
    except (Damaged, LookupError, TypeError, ValueError) as error:
        raise damaged(path) from error
    if profile.name != member.name:
        raise damaged(path)
    return _Unpacked(folder, profile, credentials, authority)


def _refuse_twin(profile: Profile, here: dict[str, Profile]) -> None:
    """Two accounts on one mailbox would learn each other's guesses."""
    for other in here.values():
        if profile.name not in here and profile.location and other.location == profile.location:
            raise FoldwiseError(
                f"The mailbox of {profile.name} is the account {other.name} here, so nothing was changed."
                f" To restore it, first run `foldwise remove {shlex.quote(other.name)}`."
            )


def _put_in_place(account: _Unpacked, existing: Profile | None, now: float) -> Restored:
    name, folder = account.profile.name, account.folder
    directory = files.account_directory(name)
    files.make_private_directory(directory)
    with files.exclusive(directory, name, PATIENCE), files.writing(directory):
        with closing(Store(folder)) as store:
            later_filings = adopt_later_moves(store, directory, folder.parent)
            store.state.restored, store.state.trouble = True, None
            if existing:
                _follow_mailbox(store, existing)
            write_side_copies(store)
            location = store.profile().location
        kept = _keep_former(name, folder, now)
        if kept:
            (folder / kept).replace(directory / kept)
        # Whoever has the old database open sees that it was replaced, when it next takes the lock.
        for suffix in ("-wal", "-shm"):
            (directory / f"{DATABASE}{suffix}").unlink(missing_ok=True)
        for file in (DATABASE, JOURNAL_COPY, SETTINGS_COPY):
            (folder / file).replace(directory / file)
        notice = _restore_sign_in(account, directory) if location == account.profile.location else None
    former = directory / kept if kept == BEFORE_RESTORE else None
    return Restored(name, location, later_filings, former, _next_step(name, location, directory), notice)


def _follow_mailbox(store: Store, existing: Profile) -> None:
    """The account that is here knows best where its mailbox is now, and whether that may be changed."""
    if existing.location != store.profile().location:
        with store.db.transaction():
            store.places.forget_names()
    store.change_profile(
        lambda old: old._replace(location=existing.location, allow_moves=existing.allow_moves)
    )


def _keep_former(name: str, folder: Path, now: float) -> str | None:
    """Leaves in `folder` a copy of the state that is about to be replaced, and gives its name."""
    database = files.account_directory(name) / DATABASE
    if not database.exists() or not account_exists(name):
        return None
    try:
        back_up(folder / BEFORE_RESTORE, [name], now)
    except files.StoreError:  # It is damaged, or a newer Foldwise wrote it.
        shutil.copy(database, folder / "damaged.sqlite")
        return "damaged.sqlite"
    return BEFORE_RESTORE


def _restore_sign_in(account: _Unpacked, directory: Path) -> str | None:
    """One that is here already is the newer. Gives what the person should know of where it is kept."""
    if not account.credentials or (directory / SIGN_IN).exists():
        return None
    if account.authority:
        files.replace_durably(directory / AUTHORITY, account.authority)
        account.credentials.ca_file = str(directory / AUTHORITY)
    save_credentials(directory, account.credentials)
    return unencrypted_notice(account.credentials, directory)


def _next_step(name: str, location: str, directory: Path) -> str | None:
    add = f"foldwise add {shlex.quote(name)}"
    if is_imap(location):
        return None if (directory / SIGN_IN).exists() else f"Sign in to it: {add} {shlex.quote(location)}"
    if location and not Path(location).is_dir():
        return f"Its mail is not at {location}. Say where it is now: {add} PATH"
    return None
