"""The folder where the Dovecot hook leaves its reports: a file each, with one line and then the message."""

import errno
import logging
import os
import shutil
import stat
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from foldwise.durations import DAY, HOUR
from foldwise.mail.limits import READ_BYTES
from foldwise.provider.access import Access
from foldwise.provider.events import Event, Refused, parse_query

FORMAT = "foldwise-1"  # The first word of each file.
HEARTBEAT = "alive"
LONGEST_LINE = 16 * 1024
LITTER_AFTER = HOUR
KEPT_FOR = DAY  # For so long reports pile up while nothing can learn them.
PASSING = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EIO)  # No fault of the report's.

log = logging.getLogger("foldwise.serve")


def spool_of(socket: Path) -> Path:
    return socket.with_name(f"{socket.name}.spool")


class Spooled(NamedTuple):
    name: str
    event: Event


class Spool:
    """Only `message` and `remove` may be called from other threads."""

    def __init__(self, directory: Path, access: Access) -> None:
        self.directory, self._access = directory, access
        self.waiting: dict[str, deque[Spooled]] = {}  # By account, oldest first.
        self.length = 0
        self._known = {HEARTBEAT}

    def beat(self) -> None:
        """While this file is stale, the hook does not wait for answers."""
        (self.directory / HEARTBEAT).touch(0o600)

    def scan(self) -> None:
        """The reports that are new are `waiting` from now on."""
        names = set(os.listdir(self.directory))  # noqa: PTH208 - paths cost ten times as much.
        new = (self._read(name) for name in names - self._known if not name.startswith("."))
        found = sorted(filter(None, new), key=lambda spooled: (spooled.event.at, spooled.name))
        self._known = names | {HEARTBEAT}
        self.length += len(found)
        for spooled in found:
            self.waiting.setdefault(spooled.event.account, deque()).append(spooled)

    def forget(self, account: str, count: int) -> None:
        """The account's oldest reports are done with; any others go to the back of the line."""
        reports = self.waiting.pop(account)
        for _ in range(count):
            reports.popleft()
        self.length -= count
        if reports:
            self.waiting[account] = reports

    def message(self, spooled: Spooled) -> bytes:
        """Empty if the report has gone, or is no longer the same."""
        with suppress(FileNotFoundError, Refused), self._open(spooled.name) as (event, file):
            if event == spooled.event:
                return file.read(READ_BYTES)
        return b""

    def remove(self, reports: Sequence[Spooled]) -> None:
        for spooled in reports:
            (self.directory / spooled.name).unlink(missing_ok=True)

    def clear_litter(self) -> None:
        """What hooks that were killed halfway left behind."""
        for path in self.directory.glob(".*"):
            with suppress(OSError):
                if time.time() - path.lstat().st_mtime > LITTER_AFTER:
                    shutil.rmtree(path) if path.is_dir() else path.unlink()

    def _read(self, name: str) -> Spooled | None:
        try:
            with self._open(name) as (event, _):
                return Spooled(name, event)
        except (OSError, Refused) as error:
            if isinstance(error, OSError) and error.errno in PASSING:
                raise
            log.error("The report %r was dropped. %s", name, error)
            with suppress(OSError):
                (self.directory / name).unlink()
            return None

    @contextmanager
    def _open(self, name: str) -> Iterator[tuple[Event, BinaryIO]]:
        # A link would let its maker have someone else's file read, and a pipe would never end.
        def carefully(path: str, flags: int) -> int:
            return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK)

        with open(self.directory / name, "rb", opener=carefully) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode) or file.read(len(FORMAT) + 1) != f"{FORMAT} ".encode():
                raise Refused("It is not a report that this Foldwise can read.")
            event = Event.of(parse_query(file.readline(LONGEST_LINE).rstrip()), status.st_mtime)
            if not self._access.lets(status.st_uid, event.account):
                raise Refused(f"User {status.st_uid} may not speak for {event.account!r}.")
            yield event, file
