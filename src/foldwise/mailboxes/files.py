"""What the stores on disk share."""

import os
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from foldwise.mail.limits import READ_BYTES
from foldwise.mailboxes.protocol import MailboxError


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
            if item.is_dir() and item.name not in skip and item.name != "lost+found":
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
