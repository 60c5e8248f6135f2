"""IMAP on a real Dovecot over loopback TLS: python -m bench.mailboxes.imap MAIL [MESSAGES]

MAIL is a folder with one message a file, at any depth. Its mail fills an account up to 50,000 messages in
50 folders, beside an invented year that supplies the new mail. Takes about five minutes.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import psutil

from bench.speed.commands import measure
from foldwise.app.accounts import open_account
from foldwise.app.demo.invented.year import invent_year
from foldwise.app.sort import sort_inbox
from tests.support.dovecot import Dovecot
from tests.support.imap_client import MailClient
from tests.support.mail import put
from tests.support.servers import PASSWORD, wait_until

FOLDERS = 50
NEW_MAIL = 15
IDLE_SECONDS = 90
FOLDWISE = [sys.executable, "-m", "foldwise"]


def fill(maildir, mail, total):
    """Gives the letters that are held back as new mail."""
    letters = invent_year(seed=1, end=time.time())
    new = [letter for letter in letters if letter.folder not in ("", "Sent", "Trash", "Junk")][-NEW_MAIL:]
    old = [letter for letter in letters if letter not in new]
    for letter in old:
        put(maildir, letter.folder or "INBOX", letter.raw, flags="S", at=letter.arrived)

    files = sorted(path for path in mail.rglob("*") if path.is_file())
    assert files, f"{mail} holds no mail; links to folders are not followed."
    random.Random(0).shuffle(files)
    spare = cycle(range(FOLDERS - len({letter.folder for letter in old})))
    homes = dict(zip(sorted({path.parent for path in files}), spare, strict=False))
    for number, path in enumerate(islice(cycle(files), total - len(old))):
        repeat = b"Message-ID: <%d@example.org>\n" % number if number >= len(files) else b""
        put(maildir, f"Folder {homes[path.parent]}", repeat + path.read_bytes(), flags="S", at=1e9 + number)
    return new


def timed(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def time_filing(client, letter):
    """From the start of delivery until a client sees it in its folder. None if it is not filed there."""

    def count():
        return client.imap.folder_status(client.wire(letter.folder), ["MESSAGES"])[b"MESSAGES"]

    before, start = count(), time.perf_counter()
    client.add("INBOX", letter.raw, at=time.time())
    with suppress(AssertionError):
        wait_until(lambda: time.sleep(0.04) or count() > before, seconds=5)
        return time.perf_counter() - start
    return None


def time_correction(client):
    with open_account("bench") as account:
        journal = account.store.journal
        (move,) = journal.moves(limit=1)
        client.move(client.mail(move.target)[-1], "Folder 0")  # Not the inbox, where IDLE would tell.
        return timed(lambda: wait_until(lambda: journal.get(move.id).outcome == "corrected", seconds=120))


def measure_watch(client, new):
    with psutil.Popen([*FOLDWISE, "watch"], stderr=subprocess.DEVNULL) as watch:
        try:
            time.sleep(2)
            wait_until(lambda: watch.cpu_percent(interval=2) < 1, seconds=120)
            began = time.time()
            delays = [delay for letter in new if (delay := time_filing(client, letter))]
            print(f"new mail filed: median {median(delays):.2f} s, worst {max(delays):.2f} s", end=" ")
            with open_account("bench") as account:
                moves = len(account.store.journal.moves(since=began))
            print(f"({len(delays)} timed, of {moves} filed, of {len(new)} delivered)")
            time.sleep(2)
            print(f"a correction learned: {time_correction(client):.1f} s")
            time.sleep(2)
            start = sum(watch.cpu_times()[:2])
            time.sleep(IDLE_SECONDS)
            print(f"watch, idle: {(sum(watch.cpu_times()[:2]) - start) / IDLE_SECONDS:.2%} of a core")
            status = Path(f"/proc/{watch.pid}/status").read_text()
            peak = int(status.partition("VmHWM:")[2].split()[0]) / 1024
            print(f"watch, resident: {watch.memory_info().rss / 2**20:.0f} MB, at its peak {peak:.0f} MB")
        finally:
            watch.terminate()


def main(mail, total=50_000):
    with tempfile.TemporaryDirectory() as home, Dovecot() as dovecot:
        os.environ["FOLDWISE_HOME"] = home
        new = fill(dovecot.maildir("alice"), Path(mail), total)
        dovecot.hand_over(dovecot.directory / "home")
        dovecot.doveadm("index", "-u", "alice", "*")
        client = MailClient(dovecot, "alice")
        print(f"{total:,} messages in {len(client.folders())} folders")

        sign_in = ["--password-command", f"echo {PASSWORD}", "--ca-file", dovecot.ca_file]
        cost = measure(*FOLDWISE, "add", "bench", dovecot.location("alice"), *sign_in, runs=1)
        print(f"first learning: {total / cost.wall:,.0f} messages a second ({cost})")
        print(f"the first `sort`: {measure(*FOLDWISE, 'sort', runs=1)}")
        print(f"`sort` with nothing new: {measure(*FOLDWISE, 'sort', runs=5)}")
        with open_account("bench") as account:
            passes = [timed(lambda: sort_inbox(account, time.time())) for _ in range(11)]
        print(f"a pass of `watch` with nothing new: {median(passes):.3f} s")
        measure_watch(client, new)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
