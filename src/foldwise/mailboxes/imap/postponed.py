"""Messages that the server would not give. Most come later, but some never do."""

import time
from pathlib import Path

from foldwise.durations import DAY, MINUTE
from foldwise.mailboxes.imap.files import read_private, write_private

PROMPT_TRIES = 8  # One at each sync. The wait then starts at a minute, and doubles.
MOST_TRIES = 20  # About three days.
KEPT_SECONDS = 60 * DAY  # A message that nobody has asked for since has gone.


class Postponed:
    """For one folder. The tries are counted in a file, so that they add up from one run to the next."""

    def __init__(self, directory: Path, folder: str) -> None:
        self._path = directory / "postponed.json"
        self._folder = folder
        self._tries: dict[str, tuple[int, float]] = self._read().get(folder, {})  # How many, and the last.

    def __contains__(self, key: str) -> bool:
        return key in self._tries

    def is_due(self, key: str) -> bool:
        tries, last = self._tries[key]
        wait = MINUTE * 2 ** (min(tries, MOST_TRIES - 1) - PROMPT_TRIES)
        return tries < PROMPT_TRIES or not last <= time.time() < last + wait

    def is_hopeless(self, key: str) -> bool:
        return key in self._tries and self._tries[key][0] >= MOST_TRIES

    def count_failure(self, key: str) -> None:
        self._tries[key] = self._tries.get(key, (0, 0.0))[0] + 1, time.time()
        self._write()

    def forget(self, key: str) -> None:
        if self._tries.pop(key, None):
            self._write()

    def _read(self) -> dict[str, dict[str, tuple[int, float]]]:
        since = time.time() - KEPT_SECONDS
        return {
            folder: {key: (tries, last) for key, (tries, last) in keys.items() if last > since}
            for folder, keys in (read_private(self._path) or {}).get("folders", {}).items()
            if keys
        }

    def _write(self) -> None:
        write_private(self._path, {"folders": self._read() | {self._folder: self._tries}})
