"""Moves of many messages at once."""

import pytest

from foldwise.mailboxes.imap import moving
from foldwise.mailboxes.protocol import MailboxError, MessageGone, MoveRefused
from tests.support.mail import START, raw_message
from tests.support.mailbox_contract import GAS

WITH_MOVE, WITHOUT_MOVE = None, {"UIDPLUS"}
TRANSFER = "UID (MOVE|COPY)"
BILLS = [raw_message(f"Bill {number}") for number in range(6)]


def stock(rig, *, apart=1):
    """Gives the bills' keys. Other mail in the inbox is marked deleted, and must outlive every move."""
    rig.client.create("Bills", "Travel")
    for number, raw in enumerate(BILLS):
        rig.client.add("INBOX", raw, "S" * (number % 2), START + number * apart)
    rig.client.add("INBOX", GAS, "T")
    return [entry.key for entry in rig.mailbox.entries("INBOX")], rig.client.census()


def held(rig, folder):
    return sorted(stored.raw for stored in rig.client.mail(folder))


def named(rig, keys):
    found = {key: raw.replace(b"\r\n", b"\n") for key, raw, _ in rig.mailbox.fetch("Bills", keys)}
    return [found[key] for key in keys]


def test_each_new_key_names_its_message(any_rig, monkeypatch):
    monkeypatch.setattr(moving, "BATCH", 4)
    keys, before = stock(any_rig)
    outcomes = any_rig.mailbox.move_many("INBOX", keys, "Bills")
    assert named(any_rig, [outcomes[key] for key in keys]) == BILLS
    assert (any_rig.client.census(), held(any_rig, "INBOX")) == (before, [GAS])
    assert len(any_rig.proxy.sent(TRANSFER)) == 2


@pytest.mark.parametrize("apart", [1, 0])
def test_yahoos_wrong_pairs_are_not_believed(rig, apart):
    keys, _ = stock(rig, apart=apart)
    rig.proxy.reworded_answers.append((rb"(COPYUID \d+ 1:6) 1:6", rb"\1 6,5,4,3,2,1"))
    new_keys = list(rig.mailbox.move_many("INBOX", keys, "Bills").values())
    assert named(rig, new_keys) == BILLS if apart else new_keys == [None] * 6


@pytest.mark.parametrize("offer", [WITH_MOVE, WITHOUT_MOVE])
@pytest.mark.parametrize("moment", ["SELECT", TRANSFER])
def test_one_that_the_person_takes_holds_up_no_other(make_rig, offer, moment):
    rig = make_rig(offer=offer)
    keys, before = stock(rig)
    taken = rig.client.mail("INBOX")[2]
    rig.proxy.inject(moment, action=lambda: rig.client.move(taken, "Travel"), cut=False)
    outcomes = rig.mailbox.move_many("INBOX", keys, "Bills")
    assert isinstance(outcomes.pop(keys[2]), MessageGone)
    assert named(rig, list(outcomes.values())) == BILLS[:2] + BILLS[3:]
    assert rig.client.census() == before


def test_one_taken_while_it_is_copied_leaves_no_other_doubled(make_rig):
    rig = make_rig(offer=WITHOUT_MOVE)
    keys, _ = stock(rig)
    taken = rig.client.mail("INBOX")[2]
    rig.proxy.inject("UID COPY", when="after", action=lambda: rig.client.move(taken, "Travel"), cut=False)
    with pytest.raises(MailboxError, match="while Foldwise was copying"):
        rig.mailbox.move_many("INBOX", keys, "Bills")
    assert (held(rig, "INBOX"), held(rig, "Bills")) == ([GAS], BILLS)


def test_one_that_the_server_cannot_move_holds_up_no_other(rig):
    keys, before = stock(rig)
    rig.proxy.inject(r"UID MOVE 1\b", reply="NO [SERVERBUG] Cannot read it", times=100)
    outcomes = rig.mailbox.move_many("INBOX", keys, "Bills")
    assert [isinstance(outcomes[key], MoveRefused) for key in keys] == [True] + [False] * 5
    assert (rig.client.census(), held(rig, "Bills")) == (before, BILLS[1:])


def test_a_server_that_moves_nothing_is_soon_left_alone(rig):
    keys, _ = stock(rig)
    rig.proxy.inject("UID MOVE", reply="NO Not today", times=100)
    with pytest.raises(MoveRefused, match="Not today"):
        rig.mailbox.move_many("INBOX", keys, "Bills")
    assert not rig.proxy.sent(r"UID MOVE [56]\b")


def test_a_later_refusal_keeps_the_outcome_of_earlier_moves(rig, monkeypatch):
    monkeypatch.setattr(moving, "BATCH", 2)
    keys, _ = stock(rig)
    rig.proxy.inject("UID MOVE", skip=1, times=100, reply="NO [OVERQUOTA] Mailbox is full")
    outcomes = rig.mailbox.move_many("INBOX", keys, "Bills")
    assert [isinstance(outcomes[key], MoveRefused) for key in keys] == [False] * 2 + [True] * 4
    assert held(rig, "Bills") == BILLS[:2]


def test_only_confirmed_copies_replace_their_originals(make_rig):
    rig = make_rig(offer=WITHOUT_MOVE)
    keys, before = stock(rig)
    rig.proxy.reworded_commands.append((rb"UID COPY 1:6", rb"UID COPY 1:4"))
    outcomes = rig.mailbox.move_many("INBOX", keys, "Bills")
    assert [isinstance(outcomes[key], MoveRefused) for key in keys] == [False] * 4 + [True] * 2
    assert (rig.client.census(), held(rig, "Bills")) == (before, BILLS[:4])


def test_a_move_that_only_copies_is_completed(rig):
    keys, before = stock(rig)
    rig.proxy.reworded_commands.append((rb"UID MOVE", rb"UID COPY"))
    assert named(rig, list(rig.mailbox.move_many("INBOX", keys, "Bills").values())) == BILLS
    assert (rig.client.census(), held(rig, "INBOX")) == (before, [GAS])


def test_a_move_without_new_uids_counts_if_all_arrived(rig):
    keys, _ = stock(rig)
    rig.proxy.reworded_answers.append((rb"\[COPYUID [^\]]*\]", rb"[COPYUID 14  ]"))  # As Outlook.com did.
    assert rig.mailbox.move_many("INBOX", keys[:3], "Bills") == dict.fromkeys(keys[:3])

    taken = rig.client.mail("INBOX")[0]
    rig.proxy.reworded_commands.append((rb"UID MOVE 4:6", rb"UID MOVE 5:6"))
    rig.proxy.inject("UID MOVE", action=lambda: rig.client.move(taken, "Travel"), cut=False)
    with pytest.raises(MailboxError, match="did not confirm"):
        rig.mailbox.move_many("INBOX", keys[3:], "Bills")
