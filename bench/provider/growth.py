"""The size of an account that grows by delivery: python -m bench.provider.growth MAILBOX...

The oldest 2,000 messages of each MAILBOX are delivered to an empty account, read, and moved if they are in
the wrong place. An open account also has SQLite's log. Takes some seconds a mailbox.
"""

import os
import sys
import tempfile

from bench.provider.daemon import LEARNED, MEGABYTE, mail_of, size_on_disk
from foldwise.app.judging import classify
from foldwise.provider.cache import open_or_create
from foldwise.provider.event_lessons import learn_events, read_message
from foldwise.provider.events import INBOX, Action, Event


def tell(account, at, raw, **fields):
    event = Event.of({"account": account.name, **fields}, at)
    learn_events(account, [(event, read_message(raw, at, event.action))], {})
    return size_on_disk(account.directory)


def grow(mailbox):
    with open_or_create(mailbox, 0.02) as account:
        filed, sizes = 0, []
        for at, wanted, raw in mail_of(mailbox)[:LEARNED]:
            verdict = classify(account, read_message(raw, at, Action.DELIVERED), at)
            folder = verdict.folder or INBOX
            filed += verdict.filed
            sizes.append(tell(account, at, raw, event="delivered", folder=folder))
            sizes.append(tell(account, at + 30, raw, event="flagged", folder=folder, read="true"))
            if folder != wanted:
                moved = {"event": "moved", "folder": wanted, "source": folder, "read": "true"}
                sizes.append(tell(account, at + 60, raw, **moved))
    most, closed = max(sizes) / MEGABYTE, size_on_disk(account.directory) / MEGABYTE
    print(f"{mailbox}: {filed} filed; {most:.2f} MB at most while open, {closed:.2f} MB closed", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["FOLDWISE_HOME"] = home
        for each in sys.argv[1:]:
            grow(each)
