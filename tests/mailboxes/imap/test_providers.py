"""Gmail and Microsoft, as mocks. For Microsoft, the proxy gives Dovecot its capabilities and replies."""

import time
from contextlib import closing

import pytest

from foldwise.mailboxes.imap import allowance, connection, mailbox, waiting
from foldwise.mailboxes.imap.errors import SignInFailed, Throttled
from foldwise.mailboxes.imap.mailbox import open_imap
from foldwise.mailboxes.protocol import MailboxError, MoveRefused, Role
from tests.support.gmail_mock import ALL_MAIL, IMPORTANT, TRASH
from tests.support.mail import raw_message
from tests.support.mailbox_contract import GAS, WATER, contents, move_one, only_key
from tests.support.servers import save_login

NOT_UNDERSTOOD = "BAD Command Argument Error. 12"
THROTTLED = "BAD Request is throttled. Suggested Backoff Time: {} milliseconds"


@pytest.fixture
def at_gmail(gmail, tmp_path):
    with closing(open_imap(save_login(tmp_path, gmail.location("me")))) as opened:
        yield opened


@pytest.fixture
def microsoft(make_rig, pose_as):
    pose_as("outlook.office365.com")
    rig = make_rig(offer={"MOVE", "UIDPLUS", "IDLE", "NAMESPACE", "ID", "UNSELECT", "ENABLE"})
    rig.proxy.reworded_answers.append((rb" ENABLE ", rb" ENABLE IMAP4rev2 "))
    rig.proxy.inject("LIST .* RETURN", reply=NOT_UNDERSTOOD, times=100)
    rig.client.create("Bills", "Calendar/Birthdays", "Sent Items")
    rig.client.add("INBOX", WATER)
    return rig


def test_gmails_system_folders_are_no_destinations(gmail, at_gmail):
    gmail.add(WATER, "INBOX", "Bills", IMPORTANT)
    roles = {folder.name: folder.role for folder in at_gmail.folders()}
    assert [name for name, role in roles.items() if role is Role.OWN] == ["Bills"]
    assert (roles[ALL_MAIL], roles[IMPORTANT], roles[TRASH]) == (Role.ALL, Role.VIEW, Role.TRASH)
    assert {at_gmail.entries(name)[0].shared_id for name in ("INBOX", "Bills", ALL_MAIL)} == {str(2**64 - 1)}


def test_filing_on_gmail_keeps_the_other_labels(gmail, at_gmail):
    gmail.add(GAS, "Bills")
    message = gmail.add(WATER, "INBOX", "Home", IMPORTANT)
    move_one(at_gmail, "INBOX", only_key(at_gmail, "INBOX"), "Bills")
    assert message.labels == {"Bills", "Home", IMPORTANT}


def test_finishing_a_move_on_gmail_only_takes_off_a_label(gmail, at_gmail):
    message = gmail.add(WATER, "INBOX", "Bills")
    at_gmail.finish_move("INBOX", only_key(at_gmail, "INBOX"), "Bills", only_key(at_gmail, "Bills"))
    assert message.labels == {"Bills"}
    assert not [command for command in gmail.commands if "UID STORE" in command or "EXPUNGE" in command]


def test_the_daily_bytes_hold_across_runs_and_come_back(gmail, pose_as, tmp_path, monkeypatch):
    pose_as("localhost", daily_bytes=20_000)
    monkeypatch.setattr(mailbox, "BATCH", 1)
    for number in range(5):
        gmail.add(raw_message(f"Number {number}", "A line.\n" * 1000), "INBOX")
    directory = save_login(tmp_path, gmail.location("me"))
    for _ in range(2):
        with closing(open_imap(directory)) as opened, pytest.raises(Throttled, match="in a day"):
            contents(opened, "INBOX")
    assert sum("BODY.PEEK" in command for command in gmail.commands) == 3

    monkeypatch.setattr(allowance, "WINDOW", 0)
    with closing(open_imap(directory)) as opened:
        assert len(contents(opened, "INBOX")) == 5


def test_after_gmails_complaint_it_is_left_alone(gmail, at_gmail, tmp_path):
    gmail.add(WATER, "INBOX")
    gmail.over_limit = True
    with pytest.raises(Throttled):
        at_gmail.entries("INBOX")
    gmail.commands.clear()
    with pytest.raises(Throttled):
        open_imap(tmp_path).folders()
    assert gmail.commands == []


def test_microsofts_calendar_is_no_destination(microsoft):
    assert [folder.name for folder in microsoft.mailbox.folders() if folder.role is Role.OWN] == ["Bills"]


def test_a_short_backoff_is_sat_out(microsoft):
    microsoft.proxy.inject("FETCH", reply=THROTTLED.format(20))
    assert len(microsoft.mailbox.entries("INBOX")) == 1


def test_a_long_backoff_is_kept(microsoft):
    key = only_key(microsoft.mailbox, "INBOX")
    microsoft.proxy.inject("UID MOVE", reply=THROTTLED.format(299_000))
    with pytest.raises(Throttled) as throttled:
        move_one(microsoft.mailbox, "INBOX", key, "Bills")
    assert throttled.value.until == pytest.approx(time.time() + 299, abs=60)
    with pytest.raises(Throttled):
        microsoft.mailbox.folders()
    assert microsoft.proxy.connections == 1


def test_an_invalidated_session_is_replaced(microsoft):
    microsoft.proxy.inject("EXAMINE", reply="* BYE Session invalidated - AccessTokenExpired")
    assert len(microsoft.mailbox.entries("INBOX")) == 1


@pytest.mark.parametrize("command", ["AUTHENTICATE", "LIST", "UID FETCH"])
def test_authenticated_but_not_connected_passes(microsoft, command):
    microsoft.proxy.inject(command, reply="BAD User is authenticated but not connected.", times=100)
    with pytest.raises(MailboxError) as failure:
        contents(microsoft.mailbox, "INBOX")
    assert not isinstance(failure.value, SignInFailed)
    microsoft.proxy.faults.clear()
    connections = microsoft.proxy.connections
    assert contents(microsoft.mailbox, "INBOX")[0][0] == WATER
    assert microsoft.proxy.connections == connections + 1  # Only a new session gets over it.


def test_revision_2_beside_revision_1_promises_nothing(microsoft):
    assert "Bills" in [folder.name for folder in microsoft.mailbox.folders()]
    assert microsoft.proxy.sent("LIST") == ['LIST "" "*"']


def test_a_list_that_is_offered_but_refused_is_asked_plainly_from_then_on(rig):
    rig.client.create("Bills", "Rubbish")
    rig.proxy.inject("LIST .* RETURN", reply=NOT_UNDERSTOOD, times=100)
    assert {folder.name: folder.role for folder in rig.mailbox.folders()}["Rubbish"] is Role.TRASH
    rig.proxy.commands.clear()
    assert all(folder.version for folder in rig.mailbox.folders())
    assert rig.proxy.sent("LIST") == ['LIST "" "*"']


def test_exchanges_bare_copyuid_line_is_understood(microsoft):
    microsoft.proxy.reworded_answers.append((rb"\* OK (\[COPYUID [^\]]*\]).*\r", rb"\1\r"))
    key = only_key(microsoft.mailbox, "INBOX")
    assert microsoft.mailbox.move_many("INBOX", [key], "Bills") == {key: only_key(microsoft.mailbox, "Bills")}
    assert microsoft.proxy.connections == 1


def test_gmails_delayed_answers_are_awaited_and_it_is_asked_less(gmail, at_gmail, never, monkeypatch):
    monkeypatch.setattr(connection, "QUICK_ANSWER_SECONDS", 0.01)
    monkeypatch.setattr(waiting, "LOOK_SECONDS", 0.01)
    monkeypatch.setattr(waiting, "SLOWED_SECONDS", 0.3)
    gmail.add(WATER, "INBOX")
    gmail.throttled_by = 0.03
    assert contents(at_gmail, "INBOX")[0][0] == WATER
    gmail.commands.clear()
    assert at_gmail.await_mail(0.1, never) is False
    assert gmail.commands == ['EXAMINE "INBOX"', "IDLE"]


def test_a_connection_lost_while_throttled_is_not_made_again_at_once(rig):
    rig.proxy.reworded_answers.append((rb"OK List completed.*\r", rb"OK Success [THROTTLED]\r"))
    rig.mailbox.folders()
    rig.proxy.inject("EXAMINE")
    with pytest.raises(Throttled):
        rig.mailbox.entries("INBOX")
    assert rig.proxy.connections == 1


def test_many_move_to_a_new_gmail_label_unless_it_refuses(gmail, at_gmail):
    messages = [gmail.add(raw, "INBOX") for raw in (WATER, GAS)]
    at_gmail.create_folder("Bills")
    keys = [entry.key for entry in at_gmail.entries("INBOX")]
    gmail.refusing = True
    with pytest.raises(MoveRefused, match="quota"):
        at_gmail.move_many("INBOX", keys, "Bills")
    gmail.refusing = False
    new_keys = at_gmail.move_many("INBOX", keys, "Bills").values()
    assert [message.labels for message in messages] == [{"Bills"}] * 2
    assert list(new_keys) == [f"{gmail.validity('Bills')}:{message.uids['Bills']}" for message in messages]
