"""Moving simulated mail on a distant Dovecot: python -m bench.mailboxes.imap_moves [MESSAGES]

A proxy delays each command by 50 ms. Every other message is moved, so that UIDs form no ranges.
"""

import os
import sys
import tempfile
import time
from contextlib import contextmanager

from foldwise.app.accounts import create_account
from foldwise.app.backlog import file_backlog, plan_backlog
from foldwise.app.rules import add_rule
from foldwise.app.sync import sync
from foldwise.app.undo import undo
from foldwise.store.profile import Field
from tests.support.dovecot import Dovecot
from tests.support.imap_client import MailClient
from tests.support.imap_proxy import Proxy
from tests.support.mail import DAY, make_maildir, put, raw_message
from tests.support.servers import save_login

LATENCY = 0.05
OFFERS = {"MOVE": None, "COPY and UID EXPUNGE": {"UIDPLUS", "NAMESPACE"}}


@contextmanager
def timed(job, proxy):
    proxy.commands.clear()
    start = time.perf_counter()
    yield
    seconds, longest = time.perf_counter() - start, max(map(len, proxy.commands))
    print(f"  {job}: {seconds:.1f} s, {len(proxy.commands)} commands of {longest} bytes at most")


def measure(dovecot, offer, total):
    user, now = dovecot.new_user(), time.time()
    maildir = make_maildir(dovecot.maildir(user), "Bills")
    for number in range(2 * total):
        at, sender = now - 30 * DAY - number, ("bills@example.org", "ann@example.org")[number % 2]
        put(maildir, "INBOX", raw_message(f"Number {number}", sender=sender, at=at), flags="S", at=at)
    dovecot.hand_over(dovecot.directory / "home")
    client = MailClient(dovecot, user)
    before = client.census()
    with Proxy(dovecot, offer) as proxy, create_account(user, proxy.location(user)) as account:
        save_login(account.directory, proxy.location(user))
        sync(account, now)
        add_rule(account, Field.SENDER, "bills@example.org", "Bills")
        proxy.latency = LATENCY
        with timed("backlog", proxy):
            file_backlog(account, plan_backlog(account, now), now)
        assert len(client.mail("Bills")) == total
        with timed("undo", proxy):
            undo(account, now + 1)
    assert (client.mail("Bills"), client.census()) == ([], before)


def main(total=5000):
    with tempfile.TemporaryDirectory() as home, Dovecot() as dovecot:
        os.environ["FOLDWISE_HOME"] = home
        for way, offer in OFFERS.items():
            print(f"{total:,} messages, by {way}")
            measure(dovecot, offer, total)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
