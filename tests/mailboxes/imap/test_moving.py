"""Moves on weak, failing and contested servers. Hiding a capability does not switch it off, so these
tests also look at the commands that were sent."""

import pytest

from foldwise.mailboxes.imap.mailbox import open_imap
from foldwise.mailboxes.protocol import FolderMissing, MailboxError, MessageGone, MoveRefused
from tests.support.mailbox_contract import GAS, WATER, move_one, only_key

WITH_MOVE, WITHOUT_MOVE, MOVE_ALONE = None, {"UIDPLUS"}, {"MOVE"}
TRANSFER = "UID (MOVE|COPY)"


@pytest.fixture
def stocked(make_rig):
    """The inbox holds a bill, and other mail that a second client has marked deleted."""

    def stock(offer):
        rig = make_rig(offer=offer)
        rig.client.create("Bills", "Travel")
        rig.client.add("INBOX", WATER, "Rk")
        rig.client.add("INBOX", GAS, "T")
        return rig, only_key(rig.mailbox, "INBOX"), rig.client.census()

    return stock


def test_without_move_only_the_copied_message_is_expunged(stocked):
    rig, key, before = stocked(WITHOUT_MOVE)
    assert move_one(rig.mailbox, "INBOX", key, "Bills") == only_key(rig.mailbox, "Bills")
    assert rig.client.census() == before
    assert [change for change in rig.proxy.changes() if not change.startswith("SELECT")] == [
        'UID COPY 1 "Bills"',
        r"UID STORE 1 +FLAGS.SILENT (\Deleted)",
        "UID EXPUNGE 1",
    ]


def test_with_neither_move_nor_uidplus_nothing_is_touched(stocked):
    rig, key, _ = stocked(set())
    assert "neither MOVE nor UIDPLUS" in rig.mailbox.obstacle()
    with pytest.raises(MoveRefused, match="only suggests"):
        move_one(rig.mailbox, "INBOX", key, "Bills")
    assert rig.proxy.changes() == []


@pytest.mark.parametrize("offer", [WITH_MOVE, WITHOUT_MOVE])
def test_a_refusal_leaves_the_original(stocked, offer):
    rig, key, before = stocked(offer)
    rig.proxy.inject(TRANSFER, reply="NO [OVERQUOTA] Mailbox is full")
    with pytest.raises(MoveRefused, match="Mailbox is full"):
        move_one(rig.mailbox, "INBOX", key, "Bills")
    assert rig.client.census() == before
    assert not rig.proxy.sent("UID (STORE|EXPUNGE)")


def test_a_copy_that_is_not_confirmed_leaves_the_original(stocked):
    rig, key, before = stocked(WITHOUT_MOVE)
    rig.proxy.inject("UID COPY", reply="OK Done")
    with pytest.raises(MailboxError):
        move_one(rig.mailbox, "INBOX", key, "Bills")
    assert rig.client.census() == before


@pytest.mark.parametrize("offer", [WITH_MOVE, WITHOUT_MOVE])
def test_an_unanswered_move_is_not_sent_again(stocked, offer):
    rig, key, _ = stocked(offer)
    rig.proxy.inject(TRANSFER, when="after")
    with pytest.raises(MailboxError) as failure:
        move_one(rig.mailbox, "INBOX", key, "Bills")
    assert not isinstance(failure.value, MoveRefused)
    assert len(rig.proxy.sent(TRANSFER)) == 1


@pytest.mark.parametrize("step", ["UID COPY", "UID STORE", "UID EXPUNGE"])
def test_a_move_cut_off_after_any_step_can_be_finished(stocked, step):
    rig, key, before = stocked(WITHOUT_MOVE)
    rig.proxy.inject(step, when="after")
    with pytest.raises(MailboxError):
        move_one(rig.mailbox, "INBOX", key, "Bills")
    rig.mailbox.finish_move("INBOX", key, "Bills", only_key(rig.mailbox, "Bills"))
    assert rig.client.census() == before


def test_a_copy_that_is_marked_deleted_does_not_replace_the_original(stocked):
    rig, key, _ = stocked(WITHOUT_MOVE)
    rig.client.add("Bills", WATER)
    copy = only_key(rig.mailbox, "Bills")
    rig.client.flag(rig.client.mail("Bills")[0], "T")
    rig.mailbox.finish_move("INBOX", key, "Bills", copy)
    assert only_key(rig.mailbox, "INBOX") == key


@pytest.mark.parametrize("offer", [WITH_MOVE, WITHOUT_MOVE, MOVE_ALONE])
def test_a_person_who_moves_it_a_moment_earlier_wins(stocked, offer):
    rig, key, before = stocked(offer)
    bill = rig.client.mail("INBOX")[0]
    rig.proxy.inject(TRANSFER, action=lambda: rig.client.move(bill, "Travel"), cut=False)
    with pytest.raises(MessageGone):
        move_one(rig.mailbox, "INBOX", key, "Bills")
    assert (rig.client.census(), rig.client.mail("Bills")) == (before, [])


def test_a_deleted_folder_is_not_created_again(stocked):
    rig, key, _ = stocked(WITH_MOVE)
    rig.client.delete("Bills")
    with pytest.raises(FolderMissing, match="Bills"):
        move_one(rig.mailbox, "INBOX", key, "Bills")
    assert rig.proxy.changes() == []


def test_a_key_from_before_a_new_uidvalidity_names_nothing(stocked, dovecot):
    rig, key, _ = stocked(WITH_MOVE)
    dovecot.doveadm("mailbox", "update", "-u", rig.client.user, "--uid-validity", "4242", "INBOX")
    with pytest.raises(MessageGone):
        move_one(rig.mailbox, "INBOX", key, "Bills")
    assert list(rig.mailbox.fetch("INBOX", [key])) == []
    assert only_key(rig.mailbox, "INBOX") == "4242:1"


def test_a_mailbox_opened_for_reading_sends_no_change(stocked):
    rig, key, _ = stocked(WITH_MOVE)
    mailbox = open_imap(rig.directory, read_only=True)
    for change in (
        lambda: move_one(mailbox, "INBOX", key, "Bills"),
        lambda: mailbox.finish_move("INBOX", key, "Bills", key),
        lambda: mailbox.create_folder("New"),
        lambda: mailbox.deliver(GAS),
    ):
        with pytest.raises(MoveRefused):
            change()
    assert rig.proxy.changes() == []


@pytest.mark.parametrize("step", [{"pattern": "UID COPY", "when": "after"}, {"pattern": "UID STORE"}])
def test_a_person_who_moves_it_while_it_is_copied_leaves_the_move_open(stocked, step):
    rig, key, _ = stocked(WITHOUT_MOVE)
    bill = rig.client.mail("INBOX")[0]
    rig.proxy.inject(**step, action=lambda: rig.client.move(bill, "Travel"), cut=False)
    with pytest.raises(MailboxError, match="while Foldwise was copying"):
        move_one(rig.mailbox, "INBOX", key, "Bills")
