"""Messages and folders that a server will not give, for now or for good."""

import time
from contextlib import closing

import pytest

from foldwise.durations import DAY, HOUR
from foldwise.mailboxes.imap.mailbox import open_imap
from foldwise.mailboxes.protocol import FolderUnavailable, MailboxError
from tests.support.mail import raw_message
from tests.support.mailbox_contract import WATER

YAHOO = "NO [UNAVAILABLE] UID FETCH Server error - Please try again later"
FAILURES = [{"reply": YAHOO}, {"reply": "NO [SERVERBUG] UID FETCH Server error"}, {"cut": True}]


def stock(rig, count):
    for number in range(count):
        rig.client.add("INBOX", raw_message(f"Number {number}"))
    return [entry.key for entry in rig.mailbox.entries("INBOX")]


def readable(mailbox, keys):
    return {fetched.key: bool(fetched.raw) for fetched in mailbox.fetch("INBOX", keys)}


@pytest.mark.parametrize("failure", FAILURES)
def test_a_refused_message_holds_up_no_other_and_comes_later(rig, failure):
    keys = stock(rig, 4)
    rig.proxy.inject(r"UID FETCH [\d,]*3", times=100, **failure)
    assert readable(rig.mailbox, keys) == dict.fromkeys([*keys[:2], keys[3]], True)
    rig.proxy.faults.clear()
    assert readable(rig.mailbox, keys[2:3]) == {keys[2]: True}


def test_a_message_that_always_fails_is_asked_for_ever_less_and_given_up_after_days(rig, monkeypatch):
    keys = stock(rig, 1)
    fault = rig.proxy.inject("UID FETCH", times=1000, reply=YAHOO)
    with closing(open_imap(rig.directory)) as earlier_run:
        assert [readable(earlier_run, keys) for _ in range(30)] == [{}] * 30
    assert fault.struck == 8
    now = start = time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    while not (found := readable(rig.mailbox, keys)) and now < start + 7 * DAY:
        now += HOUR
    assert (found, round((now - start) / DAY)) == ({keys[0]: False}, 3)


def test_many_messages_that_always_fail_do_not_block_the_rest_for_good(rig):
    keys = stock(rig, 14)
    rig.proxy.inject(r"UID FETCH (?!14 )", times=1000, reply=YAHOO)
    with pytest.raises(MailboxError, match="try again later"):
        readable(rig.mailbox, keys)
    assert readable(rig.mailbox, keys) == {keys[-1]: True}


@pytest.mark.parametrize("command", ['EXAMINE "Bills"', "FETCH"])
@pytest.mark.parametrize("failure", FAILURES[1:])
def test_a_refused_folder_is_neither_empty_nor_gone(rig, command, failure):
    rig.client.create("Bills")
    rig.client.add("Bills", WATER)
    rig.proxy.inject(command, times=100, **failure)
    with pytest.raises(FolderUnavailable, match="Bills"):
        rig.mailbox.entries("Bills")
    assert "Bills" in [folder.name for folder in rig.mailbox.folders()]
    rig.proxy.faults.clear()
    assert len(rig.mailbox.entries("Bills")) == 1


@pytest.mark.parametrize(("folder", "command"), [("INBOX", "EXAMINE"), ("Bills", "EXAMINE|LIST")])
def test_a_refused_inbox_or_an_outage_is_the_accounts_trouble(rig, folder, command):
    rig.client.create("Bills")
    rig.mailbox.folders()
    rig.proxy.inject(command, times=100)
    with pytest.raises(MailboxError, match="hung up") as failure:
        rig.mailbox.entries(folder)
    assert not isinstance(failure.value, FolderUnavailable)
