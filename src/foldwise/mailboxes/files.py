"""What the stores on disk share."""

import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from foldwise.mail.limits import READ_BYTES
from foldwise.mailboxes.protocol import MailboxError

# Where other programs keep earlier or deleted copies of what is here.
_NOT_FOLDERS = re.compile(
    r"lost\+found|#recycle|\.(?:git|stversions|snapshots?|zfs|Trash-\d{3,}|\.DOVECOT-TRASHED)"
)


def typed_path(text: Path | str) -> Path:
    """As in a shell, an unknown ~user stays as it is.

    >>> typed_path("~no-such-user/Mail").parts
    ('~no-such-user', 'Mail')
    """
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's own method raises.)


def read_start(path: str, offset: int = 0, length: int = READ_BYTES) -> tuple[bytes, float]:
    """As much of a message as Foldwise reads, and its file's time."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        status = os.fstat(descriptor)
        wanted = max(0, min(length, READ_BYTES, status.st_size - offset))
        return os.pread(descriptor, wanted, offset), status.st_mtime
    finally:
        os.close(descriptor)


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def inherit_access(path: Path, directory: Path) -> None:
    """Whoever may use `directory` may use this, or mail would be hidden from its owner or their server."""
    model = directory.stat()
    with suppress(PermissionError):  # Only root gives files away, and some file systems have no owners.
        path.chmod(model.st_mode & (0o2777 if path.is_dir() else 0o666))
        os.chown(path, model.st_uid if os.geteuid() == 0 else -1, model.st_gid)


def make_directory(path: Path) -> None:
    if not path.is_dir():
        make_directory(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
        inherit_access(path, path.parent)


def walk(
    root: Path, skip: tuple[str, ...] = (), links: list[Path] | None = None
) -> Iterator[tuple[Path, list[str]]]:
    """Each directory once, however links lead back to it, with its files' names, in order.

    Every link to a directory is added to `links`.
    """
    seen = set()
    pending = [root]
    while pending:
        directory = pending.pop()
        try:
            status = directory.stat()
            if (status.st_dev, status.st_ino) in seen:
                continue
            seen.add((status.st_dev, status.st_ino))
            with os.scandir(directory) as listing:
                found = sorted(listing, key=lambda item: item.name)
        except FileNotFoundError:
            continue  # A mail client has just renamed or deleted it.
        for item in reversed(found):
            if item.is_dir() and item.name not in skip and not _NOT_FOLDERS.fullmatch(item.name):
                # Links go last, so that a folder is known by its real name and not by an alias.
                pending.insert(0 if item.is_symlink() else len(pending), Path(item.path))
                if links is not None and item.is_symlink():
                    links.append(Path(item.path))
        yield directory, [item.name for item in found if item.is_file()]


def readable_name(name: str) -> str:
    """A file's name as text that can be stored and shown. macOS writes accents as separate marks."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))


@contextmanager
def failing_as(kind: type[MailboxError], doing: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        where = f" ({readable_name(str(error.filename))})" if error.filename else ""
        raise kind(f"Could not {doing}: {error.strerror}{where}.") from error
