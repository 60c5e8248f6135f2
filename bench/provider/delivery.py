"""What Foldwise adds to a delivery on a real Dovecot: python -m bench.provider.delivery

An invented year is learned in bulk. Its last 500 messages then go over LMTP, in turn to a Dovecot that has
the hook and to one that has none. Takes about half a minute.
"""

import os
import tempfile
import time
from statistics import median, quantiles

import psutil

from foldwise.app.demo.invented.letter import JUNK, SENT
from foldwise.app.demo.invented.writing import write_maildir
from foldwise.app.demo.invented.year import invent_year
from foldwise.forecasting.workers import Threads
from foldwise.provider.bulk import learn_users
from foldwise.provider.users import User
from tests.support.imap_client import MailClient
from tests.support.provider import DeliveringDovecot, send

DELIVERIES = 500
DAY_OF_MAIL = 8  # The person files this many at a time, so that the limit on bursts lets filing go on.


def milliseconds(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return 1000 * (time.perf_counter() - started)


def file_new_mail(person, letters, seen):
    """Reads each letter and puts it where it belongs. Gives whether Foldwise had filed it, and times."""
    filed, times = [], []
    for letter in letters:
        for folder in dict.fromkeys([letter.folder or "INBOX", "INBOX", *seen]):
            person.imap.select_folder(folder)
            if uids := person.imap.search(["UNSEEN", "HEADER", "Message-ID", letter.message_id]):
                break
        filed.append(folder != "INBOX")
        times.append(milliseconds(person.imap.add_flags, uids, [r"\Seen"]))
        if folder != (letter.folder or "INBOX"):
            person.imap.move(uids, letter.folder or "INBOX")
    return filed, times


def summary(times):
    return f"median {median(times):.1f} ms, p99 {quantiles(times, n=100)[98]:.1f} ms ({len(times)} messages)"


def main():
    letters = invent_year(1, time.time())
    new = [letter for letter in letters if letter.folder not in (SENT, JUNK)][-DELIVERIES:]
    old = [letter for letter in letters if letter.arrived < new[0].arrived]
    with DeliveringDovecot() as hooked, DeliveringDovecot(hooked=False) as plain:
        for dovecot in (hooked, plain):
            write_maildir(dovecot.maildir("alice"), old)
            dovecot.hand_over(dovecot.directory / "home")
        learn_users([User("alice", str(hooked.maildir("alice")))], Threads(), time.time(), budget=0.02)
        with hooked.daemon() as served, hooked.lmtp() as with_hook, plain.lmtp() as without:
            person, process = MailClient(hooked, "alice"), psutil.Process(served.process.pid)
            person.create(*{letter.folder for letter in new if letter.folder} - {*person.folders()})
            folders, cpu = person.folders(), sum(process.cpu_times()[:2])
            base, added, filed, marking = [], [], [], []
            for start in range(0, DELIVERIES, DAY_OF_MAIL):
                day = new[start : start + DAY_OF_MAIL]
                base += [milliseconds(send, without, "alice", letter.raw) for letter in day]
                times = [milliseconds(send, with_hook, "alice", letter.raw) for letter in day]
                added += [each - other for each, other in zip(times, base[start:], strict=True)]
                was_filed, times = file_new_mail(person, day, folders)
                filed, marking = filed + was_filed, marking + times
                hooked.settle()
            print(f"a delivery without the hook: {summary(base)}")
            print(f"added by Foldwise: {summary(added)}")
            for label, wanted in (("filed", True), ("left in the inbox", False)):
                print(
                    f"  {label}: {summary([t for t, was in zip(added, filed, strict=True) if was == wanted])}"
                )
            print(f"marking one message read over IMAP, in all: {summary(marking)}")
            cpu = (sum(process.cpu_times()[:2]) - cpu) / DELIVERIES * 1000
            print(f"the daemon's CPU for a message's delivery, reading and filing: {cpu:.1f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["FOLDWISE_HOME"] = home
        main()
