"""`foldwise outlook` on an account of 50,000 simulated messages: python -m bench.outlook.speed

The account holds the mail of about 23 invented people, each with senders of their own, so it has far more
series than one person would.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from statistics import median

from foldwise.app.accounts import create_account
from foldwise.app.demo.invented.letter import SENT, Party
from foldwise.app.demo.invented.writing import write_maildir
from foldwise.app.demo.invented.year import invent_year
from foldwise.app.sync import sync
from foldwise.store.arrivals import arrivals as stored_arrivals

MESSAGES = 50_000


def letters(now):
    for seed in count():
        for letter in invent_year(seed, now):
            if letter.folder != SENT:
                sender = Party(letter.sender.name, letter.sender.address.replace("@", f"@n{seed}-"))
                headers = tuple(
                    (name, value.replace("<", f"<n{seed}-") if name == "List-Id" else value)
                    for name, value in letter.headers
                )
                yield replace(letter, sender=sender, headers=headers)


def main():
    with tempfile.TemporaryDirectory() as directory:
        os.environ["FOLDWISE_HOME"] = f"{directory}/state"
        write_maildir(Path(directory, "mail"), islice(letters(time.time()), MESSAGES))
        with create_account("large", f"{directory}/mail") as account:
            sync(account, time.time())
            print(f"{len(stored_arrivals(account.store.db)):,} simulated messages")
        runs = []
        for _ in range(5):
            start, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            subprocess.run(
                [sys.executable, "-m", "foldwise", "outlook", "large"], check=True, capture_output=True
            )
            runs.append(
                (time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used)
            )
        wall, cpu = map(median, zip(*runs, strict=True))
        print(f"foldwise outlook, median of five: {wall:.2f} s ({cpu:.2f} s of CPU)")


if __name__ == "__main__":
    main()
