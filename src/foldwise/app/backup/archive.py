"""The backup's file: a zip of a manifest, each account's database and, if asked for, its sign-in."""

import errno
import json
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile, is_zipfile

from foldwise.errors import FoldwiseError
from foldwise.store.files import open_private
from foldwise.store.migrations import MIGRATIONS
from foldwise.store.store import DATABASE

FORMAT = 1
MANIFEST = "foldwise-backup.json"
LARGEST_MANIFEST = 64 * 2**20


class Member(NamedTuple):
    """One account."""

    name: str
    sign_in: dict[str, Any] | None = None


class Manifest(NamedTuple):
    made_at: float
    accounts: list[Member]

    def as_json(self) -> str:
        accounts = [member._asdict() for member in self.accounts]
        versions = {"format": FORMAT, "database": len(MIGRATIONS)}
        return json.dumps({**versions, "made_at": self.made_at, "accounts": accounts}, indent=1)


def database_member(number: int) -> str:
    return f"accounts/{number}/{DATABASE}"


def is_backup(path: Path) -> bool:
    if not is_zipfile(path):
        return False
    with _reading(path), ZipFile(path) as archive:
        return MANIFEST in archive.namelist()


def unpack(path: Path, scratch: Path) -> Manifest:
    """Each database goes into a folder named by its number. No name in the archive becomes a path."""
    with _reading(path), ZipFile(path) as archive:
        if archive.getinfo(MANIFEST).file_size > LARGEST_MANIFEST:
            raise damaged(path)
        manifest = _parse(path, json.loads(archive.read(MANIFEST)))
        members = [database_member(number) for number in range(len(manifest.accounts))]
        if sorted(archive.namelist()) != sorted([MANIFEST, *members]):
            raise damaged(path)
        size = sum(each.file_size for each in archive.infolist())
        if 2 * size > shutil.disk_usage(scratch).free:
            raise FoldwiseError(f"Restoring {path} needs {2 * size / 1e6:,.0f} MB free in {scratch.parent}.")
        for number, member in enumerate(members):
            folder = scratch / str(number)
            folder.mkdir(0o700)
            with archive.open(member) as packed, open(folder / DATABASE, "wb", opener=open_private) as file:
                shutil.copyfileobj(packed, file)
    return manifest


def damaged(path: Path) -> FoldwiseError:
    return FoldwiseError(f"{path} is damaged, or is no backup of Foldwise. Nothing was changed.")


def _parse(path: Path, fields: dict[str, Any]) -> Manifest:
    if fields["format"] > FORMAT or fields["database"] > len(MIGRATIONS):
        raise FoldwiseError(
            f"{path} was made by a newer Foldwise. Upgrade to restore it. Nothing was changed."
        )
    accounts = [Member(**each) for each in fields["accounts"]]
    if len({member.name for member in accounts}) < len(accounts):
        raise damaged(path)
    return Manifest(float(fields["made_at"]), accounts)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (BadZipFile, zlib.error, EOFError, RuntimeError, LookupError, TypeError, ValueError) as error:
        raise damaged(path) from error
    except OSError as error:
        if error.errno in (None, errno.EINVAL):  # A garbled offset, or a garbled method of compression.
            raise damaged(path) from error
        raise
