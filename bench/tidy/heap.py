"""`add` and `tidy` on one inbox in a real Dovecot, over loopback TLS: python -m bench.tidy.heap [MAIL]

The mail is invented, or else comes from MAIL, a folder with one message a file at any depth. A second
account with the same mail has `add`, `tidy` and its undo killed again and again.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import islice
from pathlib import Path

from bench.speed.commands import measure
from foldwise.app.demo.invented.letter import JUNK, SENT
from foldwise.app.demo.invented.year import invent_year
from tests.support.dovecot import Dovecot
from tests.support.imap_client import MailClient
from tests.support.mail import put
from tests.support.servers import PASSWORD

FOLDWISE = [sys.executable, "-m", "foldwise"]


def heap_of(mail, total):
    if mail:
        return [path.read_bytes() for path in islice(filter(Path.is_file, sorted(mail.rglob("*"))), total)]
    letters = invent_year(seed=1, end=time.time(), days=total // 4)
    return [letter.raw for letter in letters if letter.folder not in (SENT, JUNK)][-total:]


def fill(dovecot, user, heap):
    for number, raw in enumerate(heap):
        put(dovecot.maildir(user), "INBOX", raw, flags="S" if number % 3 else "", at=1e9 + number)
    dovecot.hand_over(dovecot.directory / "home")
    dovecot.doveadm("index", "-u", user, "*")
    sign_in = ["--password-command", f"echo {PASSWORD}", "--ca-file", dovecot.ca_file]
    return MailClient(dovecot, user), [*FOLDWISE, "add", user, dovecot.location(user), *sign_in]


def folders(client):
    return dict(Counter(stored.folder for stored in client.mail()).most_common())


def kill_until_done(command, usual_seconds, dice):
    """Gives the number of kills. Each run may last a little longer, so that one ends."""
    for kills in range(1000):
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            try:
                status = process.wait(dice.uniform(0.1, 0.3 + 0.03 * kills) * usual_seconds)
            except subprocess.TimeoutExpired:
                process.kill()
            else:
                assert status == 0, command
                return kills
    raise AssertionError(f"{command} never ended")


def main(mail, total, kill):
    heap = heap_of(mail, total)
    with tempfile.TemporaryDirectory() as home, Dovecot() as dovecot:
        os.environ["FOLDWISE_HOME"] = home
        client, add = fill(dovecot, "alice", heap)
        before = client.census()
        print(f"{len(heap):,} {'real' if mail else 'invented'} messages, {sum(map(len, heap)) / 1e6:.0f} MB")
        added = measure(*add, runs=1)
        print(f"add: {added}")
        print(f"tidy --dry-run: {measure(*FOLDWISE, 'tidy', '--dry-run', runs=1)}")
        tidied = measure(*FOLDWISE, "tidy", "--yes", runs=1)
        print(f"tidy --yes: {tidied}")
        print(f"add and tidy: {added.wall + tidied.wall:.1f} s; {(tidy := folders(client))}")
        undone = measure(*FOLDWISE, "tidy", "--undo", runs=1)
        print(f"tidy --undo: {undone}")
        assert (client.census(), list(folders(client))) == (before, ["INBOX"])
        if not kill:
            return

        client, add = fill(dovecot, "bob", heap)
        dice = random.Random(0)
        for job, command, cost, expected in (
            ("add", add, added, {"INBOX": len(heap)}),
            ("tidy", [*FOLDWISE, "tidy", "bob", "--yes"], tidied, tidy),
            ("undo", [*FOLDWISE, "tidy", "bob", "--undo"], undone, {"INBOX": len(heap)}),
        ):
            kills = kill_until_done(command, cost.wall, dice)
            assert client.census() == before, job
            assert folders(client) == expected, (job, folders(client))
            print(f"{job}, killed {kills} times: each message is in its folder once, unchanged")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mail", type=Path, nargs="?")
    parser.add_argument("--messages", type=int, default=10_000)
    parser.add_argument("--no-kills", action="store_true", help="only the times")
    chosen = parser.parse_args()
    main(chosen.mail, chosen.messages, not chosen.no_kills)
