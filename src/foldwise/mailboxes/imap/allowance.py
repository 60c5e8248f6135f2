"""A provider's limits. They are kept in a file, so that they hold from one run to the next."""

import time
from pathlib import Path

from foldwise.durations import HOUR
from foldwise.mailboxes.imap.errors import Throttled
from foldwise.mailboxes.imap.files import read_private, write_private

WINDOW = 25 * HOUR  # Bytes are booked to the start of their hour, and must count for a full day.
WORTH_BOOKING = 1_000_000


class Allowance:
    def __init__(self, directory: Path) -> None:
        self._path = directory / "allowance.json"
        self._unbooked = 0
        self.daily_bytes: int | None = None

    def check_pause(self) -> None:
        until, _ = self._read()
        if until > time.time():
            raise Throttled("The provider has asked Foldwise to slow down.", until)

    def pause(self, until: float) -> None:
        self._write(until, self._read()[1])

    def check_bytes(self) -> None:
        if self.daily_bytes is None:
            return
        spent = self._unbooked
        for hour, size in sorted(self._read()[1].items(), reverse=True):
            spent += size
            if spent >= self.daily_bytes:
                cause = "Foldwise has read as much as this provider safely allows in a day."
                raise Throttled(cause, hour + WINDOW)

    def spend(self, size: int) -> None:
        if self.daily_bytes is not None:
            self._unbooked += size
            if self._unbooked >= min(WORTH_BOOKING, self.daily_bytes):
                self.book()

    def book(self) -> None:
        if self._unbooked:
            until, spent = self._read()
            hour = int(time.time() // HOUR * HOUR)
            self._write(until, spent | {hour: spent.get(hour, 0) + self._unbooked})
            self._unbooked = 0

    def _read(self) -> tuple[float, dict[int, int]]:
        content = read_private(self._path) or {}
        since = time.time() - WINDOW
        spent = {int(hour): size for hour, size in content.get("bytes", {}).items() if int(hour) > since}
        return content.get("paused_until", 0.0), spent

    def _write(self, until: float, spent: dict[int, int]) -> None:
        write_private(self._path, {"paused_until": until, "bytes": spent})
