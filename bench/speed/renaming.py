"""A sync after the parent of many simulated folders is renamed: `python -m bench.speed.renaming`."""

import os
import tempfile
import time
from pathlib import Path

from foldwise.app.accounts import create_account
from foldwise.app.sync import sync
from tests.support.mail import make_maildir, put, raw_message

MESSAGES_A_FOLDER = 5


def time_renaming(root: Path, folders: int) -> float:
    make_maildir(root / "INBOX")
    for number in range(folders):
        for each in range(MESSAGES_A_FOLDER):
            put(
                root / "Work" / f"Client {number}x",
                "INBOX",
                raw_message(f"Case {each}", sender=f"c{number}@example.org"),
            )
    with create_account(root.name, root) as account:
        sync(account, time.time())
        (root / "Work").rename(root / "Clients")
        start = time.perf_counter()
        synced = sync(account, time.time())
        assert not synced.lessons and not synced.read
        return time.perf_counter() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FOLDWISE_HOME"] = f"{scratch}/home"
        for count in (500, 1000, 2000):
            print(f"{count:,} folders: {time_renaming(Path(scratch, str(count)), count):.2f} s")
