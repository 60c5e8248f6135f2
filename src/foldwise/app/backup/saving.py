"""Making a backup."""

import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from foldwise.app.accounts import Account, open_account
from foldwise.app.backup.archive import MANIFEST, Manifest, Member, database_member, is_backup
from foldwise.errors import FoldwiseError
from foldwise.mailboxes.imap.credentials import load_credentials
from foldwise.mailboxes.imap.location import is_imap
from foldwise.store.copying import copy_database
from foldwise.store.database import Damaged
from foldwise.store.files import accounts_directory, open_private, writing
from foldwise.store.store import DATABASE, Store


def back_up(path: Path, names: Sequence[str], now: float, *, secrets: bool = False) -> None:
    """An earlier backup at `path` is replaced only by a whole one, whose databases have been checked."""
    if path.exists() and (not path.is_file() or (path.stat().st_size and not is_backup(path))):
        raise FoldwiseError(f"{path} exists and is no backup of Foldwise, so it stays. Name another file.")
    path = path.resolve()
    with writing(path), TemporaryDirectory(prefix=".backup-", dir=path.parent) as beside:
        draft = Path(beside, "draft")
        with open(draft, "wb", opener=open_private) as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
                members = [_add(archive, number, name, secrets) for number, name in enumerate(names)]
                archive.writestr(MANIFEST, Manifest(now, members).as_json())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def _add(archive: ZipFile, number: int, name: str, secrets: bool) -> Member:
    # Not beside the backup: SQLite may not work on a network drive, and /tmp may be memory.
    scratch = TemporaryDirectory(prefix="backup-", dir=accounts_directory().parent)
    with scratch as folder, open_account(name) as account:
        copy_database(account.directory, Path(folder))
        try:
            with closing(Store(Path(folder))) as copy:
                copy.check()
                copy.db.compact()
        except Damaged as error:
            raise Damaged(account.store.db.path) from error
        archive.write(Path(folder, DATABASE), database_member(number))
        return Member(name, _sign_in_of(account) if secrets else None)


def _sign_in_of(account: Account) -> dict[str, Any] | None:
    """With what the keyring holds, and the certificate itself: another machine has neither."""
    if not is_imap(account.profile.location):
        return None
    credentials = replace(load_credentials(account.directory), access_token=None, access_expires=0.0)
    try:
        authority = credentials.ca_file and Path(credentials.ca_file).read_text("latin-1")
    except OSError as error:
        raise FoldwiseError(f"Cannot read {credentials.ca_file}: {error.strerror}.") from error
    return {**asdict(credentials), "authority": authority}
