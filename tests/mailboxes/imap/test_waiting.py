"""Noticing a move that another client makes outside the inbox."""

import pytest

from foldwise.mailboxes.imap import waiting
from tests.support.mailbox_contract import GAS, WATER


@pytest.fixture(autouse=True)
def quick_looks(monkeypatch):
    monkeypatch.setattr(waiting, "LOOK_SECONDS", 0.02)


def sync(rig):
    rig.mailbox.folders()
    rig.mailbox.entries("INBOX")
    rig.proxy.commands.clear()


@pytest.mark.parametrize("source", ["Bills", "INBOX"])
def test_a_move_ends_the_wait(any_rig, never, source):
    any_rig.client.create("Bills", "Travel")
    any_rig.client.add(source, WATER)
    sync(any_rig)
    assert any_rig.mailbox.await_mail(0.1, never) is False
    (stored,) = any_rig.client.mail(source)
    any_rig.proxy.inject("IDLE", action=lambda: any_rig.client.move(stored, "Travel"), cut=False)
    assert any_rig.mailbox.await_mail(20, never) is True


@pytest.mark.parametrize("offer", [set(), {"IDLE"}])
def test_new_mail_ends_the_wait_without_a_working_idle(make_rig, never, offer):
    rig = make_rig(offer=offer)
    rig.proxy.inject("IDLE", reply="BAD Unknown command")
    sync(rig)
    rig.proxy.inject("NOOP", action=lambda: rig.client.add("INBOX", GAS), cut=False)
    assert rig.mailbox.await_mail(20, never) is True


def test_without_list_status_the_folders_that_changed_last_are_watched(make_rig, never, monkeypatch):
    monkeypatch.setattr(waiting, "MOST_ASKED", 1)
    rig = make_rig(offer={"IDLE"})
    rig.client.create("Bills", "Home", "Travel")
    sync(rig)
    rig.client.add("Travel", WATER)
    sync(rig)
    rig.client.move(rig.client.mail("Travel")[0], "Home")
    assert rig.mailbox.await_mail(20, never) is True
    assert [command.split()[1] for command in rig.proxy.sent("STATUS")] == ['"Travel"']


def test_a_hosted_provider_is_left_alone_while_nothing_happens(rig, never, pose_as, monkeypatch):
    pose_as("imap.fastmail.com")
    monkeypatch.setattr(waiting, "ACTIVE_SECONDS", 0)
    sync(rig)
    assert rig.mailbox.await_mail(0.2, never) is False
    assert rig.proxy.commands == ['EXAMINE "INBOX"', "IDLE"]
