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
from foldwise.app.tidy.choices import Edits
from foldwise.app.tidy.running import carry_out
from foldwise.app.undo import undo
from foldwise.store.profile import Field
from tests.support.dovecot import Dovecot
from tests.support.imap_client import MailClient
from tests.support.imap_proxy import Proxy
from tests.support.mail import DAY, make_maildir, put, raw_message
from tests.support.servers import save_login

LATENCY = 0.05
OFFERS = {"MOVE": None, "COPY and UID EXPUNGE": {"UIDPLUS", "NAMESPACE"}}
WRITERS = (
    ("bills@example.org", "Your monthly statement", "Your account statement is ready to view."),
    ("ann@example.org", "Re: Lunch", "Thanks, see you there. Ann"),
)


@contextmanager
def timed(job, proxy):
    proxy.commands.clear()
    start = time.perf_counter()
    yield
    seconds, longest = time.perf_counter() - start, max(map(len, proxy.commands))
    print(f"  {job}: {seconds:.1f} s, {len(proxy.commands)} commands of {longest} bytes at most")


def by_tidy(account, now):
    carry_out(account, Edits({"Money": "Bills"}), now)


def by_backlog(account, now):
    add_rule(account, Field.SENDER, "bills@example.org", "Bills")
    file_backlog(account, plan_backlog(account, now), now)


def measure(dovecot, offer, total, job, move):
    user, now = dovecot.new_user(), time.time()
    maildir = make_maildir(dovecot.maildir(user), "Bills")
    for number in range(2 * total):
        at, (sender, subject, text) = now - 30 * DAY - number, WRITERS[number % 2]
        put(
            maildir, "INBOX", raw_message(f"{subject} {number}", text, sender=sender, at=at), flags="S", at=at
        )
    dovecot.hand_over(dovecot.directory / "home")
    client = MailClient(dovecot, user)
    before = client.census()
    with Proxy(dovecot, offer) as proxy, create_account(user, proxy.location(user)) as account:
        save_login(account.directory, proxy.location(user))
        sync(account, now)
        proxy.latency = LATENCY
        with timed(job, proxy):
            move(account, now)
        assert len(client.mail("Bills")) == total
        with timed("undo", proxy):
            undo(account, now + 1)
    assert (client.mail("Bills"), client.census()) == ([], before)


def main(total=5000):
    with tempfile.TemporaryDirectory() as home, Dovecot() as dovecot:
        os.environ["FOLDWISE_HOME"] = home
        for way, offer in OFFERS.items():
            print(f"{total:,} messages, by {way}")
            for job, move in (("tidy", by_tidy), ("backlog", by_backlog)):
                measure(dovecot, offer, total, job, move)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
