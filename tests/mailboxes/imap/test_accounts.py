"""Whole accounts on IMAP: what only a server can do to them."""

import shutil
import time
from contextlib import ExitStack

import pytest

from foldwise.app.accounts import create_account
from foldwise.app.rules import add_rule
from foldwise.app.sort import sort_inbox
from foldwise.app.status import account_status
from foldwise.app.sync import sync
from foldwise.app.undo import undo
from foldwise.mailboxes.imap import mailbox
from foldwise.mailboxes.imap.errors import Throttled
from foldwise.mailboxes.protocol import MailboxError
from foldwise.store.arrivals import arrivals as stored_arrivals
from tests.support.commands import ask, run
from tests.support.gmail_mock import IMPORTANT
from tests.support.mail import DAY, START, raw_message
from tests.support.servers import PASSWORD, save_login, write_ca_file

NOW = START + 60


def bill(number, at=START):
    return raw_message(f"Bill {number}", sender="bills@example.org", at=at)


def foldwise(*arguments, typed=None):
    return run(*arguments, stdin=typed).output


@pytest.fixture
def add_account():
    """An account that has learned its mailbox, and has a rule for bills."""
    with ExitStack() as stack:

        def add(location, learn=True, **options):
            account = stack.enter_context(create_account("home", location, **options))
            save_login(account.directory, location)
            if learn:
                sync(account, START)
                add_rule(account, "sender", "bills@example.org", "Bills")
            return account

        yield add


def test_commands_learn_file_and_undo_without_changing_a_flag_or_date(any_rig, tmp_path):
    client, now = any_rig.client, int(time.time())
    topics = {
        "Büro": "desk chair",
        "請求書": "invoice total",
        "R&D": "laser trial",
        "Money/Tax": "tax return",
    }
    client.create(*topics)

    def letter(folder, at):
        sender = topics[folder].replace(" ", "@") + ".example"
        return raw_message(topics[folder], f"About the {topics[folder]}.", sender=sender, at=at)

    for day in range(10, 50):
        for folder in topics:
            client.add(folder, letter(folder, now - day * DAY), "S", now - day * DAY)
    location = any_rig.location
    foldwise("add", "home", location, "--ca-file", write_ca_file(tmp_path), "--budget", "5%", typed=PASSWORD)
    for folder, flags in zip(topics, ["", "S", "R", ""], strict=True):
        client.add("INBOX", letter(folder, now - 60), flags, now - 60)
    client.add("INBOX", letter("Büro", now - 30), "F", now - 30)
    census, folders = client.census(), client.folders()

    assert "請求書" in foldwise("sort", "--dry-run")
    foldwise("replay", "home")
    assert any_rig.proxy.changes() == []

    foldwise("sort")
    assert [len(client.mail(folder)) for folder in ["INBOX", *topics]] == [1, 41, 41, 41, 41]
    assert client.census() == census
    assert all(folder in foldwise("folders", "home") for folder in topics)

    foldwise("undo")
    foldwise("sort")
    assert len(client.mail("INBOX")) == 5
    assert (client.census(), client.folders()) == (census, folders)


def test_without_move_or_uidplus_it_suggests_and_says_why(make_rig, add_account):
    rig = make_rig(offer=set())
    rig.client.create("Bills")
    account = add_account(rig.location)
    rig.client.add("INBOX", bill(1))
    rig.client.add("INBOX", bill(2), "T")
    (left,) = sort_inbox(account, NOW).left
    assert "belongs in Bills" in left.verdict.why
    assert "neither MOVE nor UIDPLUS" in account_status(account).obstacle
    assert rig.proxy.changes() == []


def test_a_copy_that_goes_unanswered_is_not_made_twice(make_rig, add_account):
    rig = make_rig(offer={"UIDPLUS"})
    rig.client.create("Bills")
    account = add_account(rig.location)
    for number in range(50):
        rig.client.add("INBOX", bill(number))
    census = rig.client.census()
    rig.proxy.inject("UID COPY", when="after", skip=20)
    with pytest.raises(MailboxError):
        sort_inbox(account, NOW)

    rig.proxy.commands.clear()
    sort_inbox(account, NOW, dry_run=True)
    assert rig.proxy.changes() == []

    sort_inbox(account, NOW)
    assert (rig.client.census(), rig.client.mail("INBOX")) == (census, [])


def test_a_rebuilt_inbox_is_neither_skipped_nor_relearned(rig, add_account):
    client = rig.client
    client.create("Bills")
    account = add_account(rig.location)
    letters = [raw_message(f"Letter {number}") for number in range(9)]
    for raw in [bill(1), *letters]:
        client.add("INBOX", raw)
    assert len(sort_inbox(account, NOW).filed) == 1

    account.disconnect()
    client.imap.logout()
    shutil.rmtree(client.server.maildir(client.user))
    client.connect()
    client.create("Bills")
    for folder, mail in {"INBOX": [bill(2), *letters], "Bills": [raw_message("Other"), bill(1)]}.items():
        client.server.doveadm("mailbox", "update", "-u", client.user, "--uid-validity", "4242", folder)
        for raw in mail:
            client.add(folder, raw)
    assert client.mail("INBOX")[0].uid == 1
    outcome = sort_inbox(account, NOW + 60)
    assert [each.mail.subject for each in outcome.filed] == ["Bill 2"]
    assert (outcome.synced.lessons, outcome.synced.corrections) == (1, 0)  # The other message in Bills.

    undo(account, NOW + 120, since=0)
    assert [stored.raw for stored in client.mail("Bills")] == [raw_message("Other")]


def test_gmail_counts_a_message_once_and_filing_keeps_its_labels(gmail, add_account):
    gmail.add(raw_message("Twice labelled"), "INBOX", IMPORTANT, "Bills", "Home")
    account = add_account(gmail.location("me"))
    assert account_status(account).messages == 1
    assert sum("BODY.PEEK" in command for command in gmail.commands) == 1

    gmail.commands.clear()
    assert sync(account, NOW) == (0, 0, 0, 0, 0, [])
    assert len(gmail.commands) <= 2  # UNSELECT and LIST

    new = gmail.add(bill(1), "INBOX", IMPORTANT)
    sort_inbox(account, NOW)
    assert new.labels == {"Bills", IMPORTANT}
    assert sync(account, NOW).lessons == 0

    gmail.relabel(new, add=["Home"], remove=["Bills"])
    assert sync(account, NOW).corrections == 1


def test_undo_on_gmail_gives_the_inbox_label_back(gmail, add_account):
    gmail.add(bill(0), "Bills")
    account = add_account(gmail.location("me"))
    new = gmail.add(bill(1), "INBOX", IMPORTANT)
    assert sort_inbox(account, NOW).filed
    undo(account, NOW)
    assert new.labels == {"INBOX", IMPORTANT}


def test_a_first_learning_reads_only_the_newest_and_resumes(rig, add_account, monkeypatch):
    monkeypatch.setattr(mailbox, "BATCH", 2)
    rig.client.create("Bills", "Travel")
    for number in range(6):
        rig.client.add("Bills", bill(number))
        rig.client.add("Travel", raw_message(f"Trip {number}"))
    account = add_account(rig.location, learn=False, history=8)
    rig.proxy.inject("UID FETCH.*BODY", skip=2, reply="NO Suggested Backoff Time: 60000 milliseconds")
    with pytest.raises(Throttled):
        sync(account, NOW)
    assert account_status(account).learning

    (account.directory / "allowance.json").unlink()
    assert sync(account, NOW).read == 4
    subjects = sorted(arrival.subject for arrival in stored_arrivals(account.store.db))
    assert subjects == [f"{word} {number}" for word in ("Bill", "Trip") for number in range(2, 6)]


def test_a_listed_folder_that_cannot_be_opened_stops_nothing(make_rig, add_account):
    rig = make_rig(offer={"MOVE", "UIDPLUS"})
    rig.client.create("Bills", "Ghost")
    rig.proxy.inject('(STATUS|EXAMINE) "Ghost"', reply="NO Ghost doesn't exist.", times=100)
    account = add_account(rig.location)
    rig.client.add("INBOX", bill(1))
    assert sort_inbox(account, NOW).filed


def test_a_folder_that_is_out_of_order_stops_nothing_and_is_not_taken_for_empty(rig, add_account):
    rig.client.create("Bills", "Travel")
    rig.client.add("Travel", raw_message("A ticket"))
    account = add_account(rig.location)
    rig.client.add("Travel", raw_message("Another ticket"))
    rig.client.add("INBOX", bill(1))
    rig.proxy.inject('EXAMINE "Travel"', reply="NO [UNAVAILABLE] Try later", times=100)
    assert [len(sort_inbox(account, NOW + later).filed) for later in range(3)] == [1, 0, 0]
    assert account.store.messages.lesson_counts()["Travel"] == 1
    rig.proxy.faults.clear()
    sort_inbox(account, NOW + 60)
    assert account.store.messages.lesson_counts()["Travel"] == 2


def test_new_mail_that_the_server_withholds_is_filed_once_it_comes(rig, add_account):
    rig.client.create("Bills")
    account = add_account(rig.location)
    rig.client.add("INBOX", bill(1))
    rig.proxy.inject("UID FETCH.*BODY", reply="NO [UNAVAILABLE] UID FETCH Server error", times=100)
    assert not sort_inbox(account, NOW).filed
    rig.proxy.faults.clear()
    assert sort_inbox(account, NOW + 60).filed
    assert account_status(account).unreadable == 0


def test_an_account_follows_its_mail_to_another_server(make_rig, add_account, tmp_path):
    old, new = make_rig(), make_rig("dotted_dovecot")
    old.client.create("Bills")
    account = add_account(old.location)
    old.client.add("INBOX", bill(1))
    sort_inbox(account, NOW)
    options = "--ca-file", write_ca_file(tmp_path), "--password-command", f"printf {PASSWORD}"
    sign_in = (account.directory / "sign-in.json").read_text()

    assert "nothing was changed" in run("add", "home", new.location, *options, status=2).output
    assert (account.directory / "sign-in.json").read_text() == sign_in

    new.client.create("Bills")
    new.client.add("Bills", old.client.mail("Bills")[0].raw)
    foldwise("add", "home", new.location, *options)
    assert ask("status")["accounts"][0]["location"] == new.location
    assert len(undo(account, NOW).returned) == 1
    assert [stored.folder for rig in (old, new) for stored in rig.client.mail()] == ["Bills", "INBOX"]
