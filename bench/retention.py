"""Ten simulated years at 100 messages a day: python -m bench.retention [--years N] [--deleted SHARE]

The mailbox is simulated in memory, four bytes a message, and this process makes the calls that `watch` makes.
Of every four weeks, the person files 26 days' mail by hand; the last two days' comes to the inbox, is sorted
each day, and the person then puts it right. They then delete a share of the mail, and keep the rest for good.
Each year a fifth of the senders is new. The words are random, so only the trend of the share filed means
anything. "Old read" counts fetches of mail that is over eight weeks old.
"""

import argparse
import os
import resource
import sys
import tempfile
import time
from array import array
from collections import Counter
from email.utils import formatdate
from random import Random

import foldwise.cli.watch  # noqa: F401 - Its modules count towards the memory of `watch`.
from foldwise.app.accounts import create_account
from foldwise.app.allocator import tame_allocator
from foldwise.app.sort import sort_inbox
from foldwise.durations import DAY
from foldwise.mailboxes.protocol import Entry, Fetched, Folder, Role
from tests.support.mail import make_maildir

A_DAY = 100
ROUND, SORTED = 28, 2  # Days.
ROUNDS_A_YEAR = 13
START = 1_262_304_000  # 1 January 2010.
SENDERS = 400
VOCABULARY = 100_000
INBOX = "INBOX"
FOLDERS = [INBOX, *(f"Topic{number}" for number in range(1, 20))]
MEGABYTE = 1 << 20


def word(rank):
    return "".join(chr(97 + (rank * 7919 + 20_000) // 26**place % 26) for place in range(5))


def zipf(dice, count):
    return int(count ** dice.random()) - 1


def sender_of(number):
    """Its number. Each of the places is taken over by a new sender every five years."""
    place = zipf(Random(number), SENDERS)
    return place + SENDERS * ((number // (365 * A_DAY) + place) // 5)


def topic_of(number):
    """Every third sender writes on two topics, which go to two folders."""
    sender = sender_of(number)
    return 2 * sender + (sender % 3 == 0 and Random(f"topic {number}").random() < 0.3)


def wanted_in(number):
    return FOLDERS[zipf(Random(f"folder {topic_of(number)}"), len(FOLDERS) + 1)]


def arrival(number):
    return START + number * DAY / A_DAY


def raw(number):
    dice, sender = Random(f"text {number}"), sender_of(number)
    own = [word(topic_of(number) * 31 + dice.randrange(30)) for _ in range(15)]
    text = own + [word(zipf(dice, VOCABULARY)) for _ in range(dice.randint(30, 400))]
    return (
        f"From: news@{word(sender)}.example\nTo: me@home.example\nDate: {formatdate(arrival(number))}\n"
        f"Subject: {word(sender)} {' '.join(text[13:17])} {number:06}\nMessage-ID: <{number}@bench.example>\n"
        f"\n{' '.join(text)}\n"
    ).encode()


class SimulatedMailbox:
    def __init__(self):
        self.held = {name: array("i") for name in FOLDERS}
        self.versions = Counter()
        self.newest = self.old_fetched = 0

    def put(self, folder, number):
        self.held[folder].append(number)
        self.newest = max(self.newest, number)
        self.versions[folder] += 1

    def take(self, folder, number):
        held = self.held[folder]
        del held[next(place for place in range(len(held) - 1, -1, -1) if held[place] == number)]
        self.versions[folder] += 1

    def folders(self):
        return [
            Folder(name, Role.INBOX if name == INBOX else Role.OWN, str(self.versions[name]))
            for name in FOLDERS
        ]

    def entries(self, folder):
        return [Entry(self.key(number), read=True) for number in self.held[folder]]

    def key(self, number):
        """As long as a Maildir's."""
        return f"{number}.{int(arrival(number))}.M412345P12345.mail.home.example"

    def fetch(self, folder, keys):
        for key in keys:
            number = number_of(key)
            self.old_fetched += number < self.newest - 2 * ROUND * A_DAY
            yield Fetched(key, raw(number), arrival(number))

    def move_many(self, folder, keys, target):
        for key in keys:
            self.take(folder, number_of(key))
            self.put(target, number_of(key))
        return {key: key for key in keys}

    def obstacle(self):
        return None

    def close(self):
        pass


def number_of(key):
    return int(key.partition(".")[0])


def sort_and_correct(account, mailbox, now):
    """For each message that was filed, whether that was right."""
    right = {}
    for mail, verdict in sort_inbox(account, now).filed:
        number = int(mail.subject.split()[-1])
        right[number] = verdict.folder == wanted_in(number)
        if not right[number]:
            mailbox.move_many(verdict.folder, [mailbox.key(number)], wanted_in(number))
    return right


def live_round(account, mailbox, first_day, deleted):
    """Counts, of the sorted days' mail, what belonged in a folder, what was filed, and what was misfiled."""
    counts, first_sorted = Counter(), first_day + ROUND - SORTED
    for number in range(first_day * A_DAY, first_sorted * A_DAY):
        mailbox.put(wanted_in(number), number)
    sort_and_correct(account, mailbox, arrival(first_sorted * A_DAY))
    for day in range(first_sorted, first_day + ROUND):
        numbers = range(day * A_DAY, (day + 1) * A_DAY)
        for number in numbers:
            mailbox.put(INBOX, number)
        right = sort_and_correct(account, mailbox, arrival(numbers.stop))
        due = [number for number in numbers if wanted_in(number) != INBOX]
        counts.update(due=len(due), filed=len(right), wrong=len(right) - sum(right.values()))
        for number in due:
            if number not in right:
                mailbox.move_many(INBOX, [mailbox.key(number)], wanted_in(number))
    for number in reversed(range(first_day * A_DAY, (first_day + ROUND) * A_DAY)):
        if Random(f"fate {number}").random() < deleted:
            mailbox.take(wanted_in(number), number)
    return counts


def peak_memory():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def main(years, deleted):
    tame_allocator()
    print("year  in mailbox  stored  old read  disk MB  peak memory MB  filed  misfiled  CPU s")
    with tempfile.TemporaryDirectory() as home:
        os.environ["FOLDWISE_HOME"] = home
        with create_account("years", str(make_maildir(f"{home}/unused"))) as account:
            account.mailbox = mailbox = SimulatedMailbox()
            for year in range(years):
                days = range(year * ROUNDS_A_YEAR * ROUND, (year + 1) * ROUNDS_A_YEAR * ROUND, ROUND)
                counts = sum((live_round(account, mailbox, day, deleted) for day in days), Counter())
                disk = sum(file.stat().st_size for file in account.directory.iterdir())
                print(
                    f"{year + 1:4}{sum(map(len, mailbox.held.values())):12,}"
                    f"{account.store.messages.count():8,}{mailbox.old_fetched:10,}"
                    f"{disk / MEGABYTE:9.0f}{peak_memory() / MEGABYTE:16.0f}"
                    f"{counts['filed'] / counts['due']:7.0%}{counts['wrong'] / max(counts['filed'], 1):10.1%}"
                    f"{time.process_time():7.0f}",
                    flush=True,
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=int, default=10)
    parser.add_argument("--deleted", type=float, default=0.3, help="the share of mail that is deleted")
    main(**vars(parser.parse_args()))
