"""Folder names, listings, fetches and IDLE."""

import time

import pytest

from foldwise.mail.limits import READ_BYTES
from foldwise.mailboxes.imap import connection, listing
from foldwise.mailboxes.imap.errors import ConnectionLost
from foldwise.mailboxes.imap.mailbox import open_imap
from foldwise.mailboxes.imap.names import FolderNames
from foldwise.mailboxes.imap.replies import Namespaces, read_list
from foldwise.mailboxes.protocol import MailboxError, Role
from tests.support.mail import raw_message
from tests.support.mailbox_contract import GAS, WATER, version_of
from tests.support.servers import Pymap


def roles(mailbox):
    return {folder.name: folder.role for folder in mailbox.folders()}


def keys(mailbox, folder="INBOX"):
    return [entry.key for entry in mailbox.entries(folder)]


def fill(rig, count):
    for number in range(count):
        rig.client.add("INBOX", raw_message(f"Number {number}"))


def test_folders_read_the_same_on_every_server(any_rig):
    names = ["Büro", "請求書", "R&D", "737", "Money/Bills", "With space"]
    any_rig.client.create(*names)
    assert {name for name, role in roles(any_rig.mailbox).items() if role is Role.OWN} - {"Money"} == set(
        names
    )


def test_a_name_with_an_open_bracket_is_read(rig):
    rig.client.create("Orders[2025")
    rig.client.add("Orders[2025", WATER)
    assert version_of(rig.mailbox, "Orders[2025") and len(keys(rig.mailbox, "Orders[2025")) == 1


def test_a_dot_is_no_separator_where_the_server_uses_slashes(rig):
    rig.client.create("example.org", "Parent/Child")
    assert set(roles(rig.mailbox)) >= {"example.org", "Parent/Child"}
    assert "Parent" not in roles(rig.mailbox)  # It cannot be selected.


def test_a_new_name_that_holds_the_separator_is_refused(make_rig):
    rig = make_rig("dotted_dovecot")
    with pytest.raises(MailboxError, match="cannot contain"):
        rig.mailbox.create_folder("example.org")
    assert rig.client.folders() == ["INBOX"]


@pytest.mark.parametrize("offer", [None, set()])
def test_roles_come_from_attributes_parents_and_names(make_rig, offer):
    rig = make_rig(offer=offer)
    rig.client.create("Rubbish", "Kept", "Kept/2025", "Papierkorb", "Archive/2025", "Bills")
    rig.client.create("Kept/Clients", "Rubbish/Clients")
    found = roles(rig.mailbox)
    assert (found["Kept/Clients"], found["Rubbish/Clients"]) == (Role.OWN, Role.TRASH)
    assert [found[name] for name in ("Rubbish", "Papierkorb", "Kept/2025", "Archive/2025", "Bills")] == [
        *(Role.TRASH, Role.TRASH, Role.ARCHIVE, Role.ARCHIVE, Role.OWN)
    ]


def test_only_the_persons_own_namespace_is_listed():
    lines = [b'() "." ' + name for name in (b"INBOX", b'"INBOX.A/B"', b"INBOX.A.B", b"user.bob", b"news")]
    lines += [(b'() "." {11}', b"INBOX.R&D-x"), b""]
    assert list(FolderNames(read_list(lines), Namespaces("INBOX.", foreign=["user.", ""])).folders) == [
        *("INBOX", "A/B", "A\N{DIVISION SLASH}B", "R&D-x")
    ]
    lines = [b'() "/" NIL', b'() "/" Shared', b'() "/" Shared/team']
    assert list(FolderNames(read_list(lines), Namespaces(foreign=["Shared/"])).folders) == ["INBOX", "NIL"]


def test_one_command_checks_every_folder(rig):
    rig.client.create("Bills", "Travel")
    before = rig.mailbox.folders()
    rig.proxy.commands.clear()
    assert rig.mailbox.folders() == before
    assert len(rig.proxy.commands) == 1


def test_reading_a_message_changes_its_folders_version(any_rig):
    any_rig.client.create("Bills")
    any_rig.client.add("Bills", WATER)
    any_rig.mailbox.entries("Bills")
    before = version_of(any_rig.mailbox, "Bills")
    any_rig.client.flag(any_rig.client.mail("Bills")[0], "S")
    assert version_of(any_rig.mailbox, "Bills") != before


def test_a_listing_brought_up_to_date_equals_a_fresh_one(any_rig, monkeypatch):
    monkeypatch.setattr(listing, "WINDOW", 2)
    monkeypatch.setattr(listing, "SEARCH_WINDOW", 2)
    any_rig.client.create("Bills")
    fill(any_rig, 5)
    assert len(keys(any_rig.mailbox)) == 5
    first, second, third, *_ = any_rig.client.mail("INBOX")
    any_rig.client.move(first, "Bills")
    any_rig.client.flag(second, "SF")
    any_rig.client.flag(third, "T")
    any_rig.client.add("INBOX", GAS)
    entries = any_rig.mailbox.entries("INBOX")
    assert [(entry.read, entry.flagged) for entry in entries] == [(True, True)] + 3 * [(False, False)]
    fresh = open_imap(any_rig.directory)
    assert entries == fresh.entries("INBOX")
    fresh.close()


def test_with_condstore_a_folder_is_listed_whole_only_once(rig):
    fill(rig, 3)
    rig.mailbox.entries("INBOX")
    rig.client.add("INBOX", GAS)
    assert len(keys(rig.mailbox)) == 4
    assert len(rig.proxy.sent("FETCH")) == 1


def test_only_the_start_of_a_large_message_is_fetched(rig):
    rig.client.add("INBOX", raw_message(text="A line.\n" * 100_000))
    (found,) = rig.mailbox.fetch("INBOX", keys(rig.mailbox))
    assert len(found.raw) == READ_BYTES


def test_a_server_that_gives_no_message_is_an_error(rig):
    fill(rig, 12)
    rig.proxy.inject("UID FETCH", times=1000, reply="NO [UNAVAILABLE] Try later")
    with pytest.raises(MailboxError, match="Try later"):
        list(rig.mailbox.fetch("INBOX", keys(rig.mailbox)))


@pytest.mark.parametrize("command", ["LIST", "EXAMINE", "FETCH", "UID FETCH"])
def test_reading_survives_a_lost_connection(rig, command):
    fill(rig, 2)
    fault = rig.proxy.inject(command, when="after")
    assert all(found.raw for found in rig.mailbox.fetch("INBOX", keys(rig.mailbox)))
    assert (fault.struck, rig.proxy.connections) == (1, 2)


def test_waiting_ends_quietly_when_no_mail_comes(any_rig, never):
    any_rig.mailbox.entries("INBOX")
    assert any_rig.mailbox.await_mail(0.01, never) is False


@pytest.mark.parametrize("moment", ["EXAMINE", "IDLE"])
def test_mail_that_comes_just_before_idle_is_noticed(any_rig, never, moment):
    any_rig.mailbox.entries("INBOX")
    any_rig.proxy.inject(moment, action=lambda: any_rig.client.add("INBOX", GAS), cut=False)
    if isinstance(any_rig.client.server, Pymap):  # It keeps such news until IDLE ends.
        assert any_rig.mailbox.await_mail(0.1, never) is True
    else:
        time_is_up = time.monotonic() + 20
        assert any_rig.mailbox.await_mail(20, never) is True
        assert time.monotonic() < time_is_up


def test_a_connection_that_closes_during_idle_is_noticed(rig, never):
    rig.mailbox.entries("INBOX")
    rig.proxy.inject("IDLE", when="during")
    with pytest.raises(ConnectionLost):
        rig.mailbox.await_mail(20, never)


def test_a_silent_connection_is_given_up(rig, never, monkeypatch):
    monkeypatch.setattr(connection, "QUICK_ANSWER_SECONDS", 0.2)
    rig.mailbox.entries("INBOX")
    rig.proxy.inject("IDLE", action=rig.proxy.go_silent, cut=False)
    with pytest.raises(ConnectionLost):
        rig.mailbox.await_mail(0.01, never)
    assert rig.mailbox.entries("INBOX") == []
