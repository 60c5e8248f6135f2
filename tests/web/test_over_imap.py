"""The page on Dovecot behind a slow proxy, and on the Gmail and Microsoft mocks."""

import time

import pytest

from tests.mailboxes.imap.conftest import (  # noqa: F401
    dovecot,
    gmail,
    make_rig,
    nothing_outside,
    oauth,
    oauth_server,
    pose_as,
)
from tests.support.gmail_mock import ALL_MAIL, TRASH
from tests.support.imap_client import ImapPerson
from tests.support.page_mail import deliver, give_habits, message, usual
from tests.support.person import everything, where
from tests.support.servers import save_login

SPAM = "[Gmail]/Spam"


class GmailPerson:
    """A folder is a label. All Mail holds everything besides."""

    def __init__(self, mock):
        self.mock, self.location = mock, mock.location("me")

    def sign_in(self, directory):
        save_login(directory, self.location)

    def put(self, folder, raw, *, read=False):
        added = self.mock.add(raw, folder, at=time.time())
        added.read = read
        if folder == SPAM:
            self.mock.relabel(added, remove=[ALL_MAIL])

    def move(self, folder, raw, target):
        [found] = (each for each in self.mock.messages if each.raw == raw.replace(b"\n", b"\r\n"))
        self.mock.relabel(found, [target], list(found.uids) if target == TRASH else [folder])

    def folders(self):
        return sorted({label for each in self.mock.messages for label in each.labels})

    def messages(self, folder):
        return [(each.raw.replace(b"\r\n", b"\n"), each.read, each.at) for _, each in self.mock.view(folder)]


@pytest.fixture(params=["dovecot", "microsoft", "gmail"])
def person(request):
    """With the names of its trash and junk, and `refuse_moves`."""
    if request.param == "gmail":
        mock = request.getfixturevalue("gmail")
        person = GmailPerson(mock)
        person.trash, person.junk = TRASH, SPAM
        person.refuse_moves = lambda refusing: setattr(mock, "refusing", refusing)
        return person
    if request.param == "microsoft":
        request.getfixturevalue("pose_as")("outlook.office365.com")
        rig = request.getfixturevalue("make_rig")(offer={"MOVE", "UIDPLUS", "IDLE", "NAMESPACE", "ID"})
    else:
        rig = request.getfixturevalue("make_rig")()
        rig.proxy.latency = 0.005
    person = ImapPerson(rig.client, rig.location)
    person.trash, person.junk = (
        ("Deleted Items", "Junk Email") if request.param == "microsoft" else ("Rubbish", "Junk")
    )
    person.proxy = rig.proxy
    refusal = rig.proxy.inject("UID MOVE", reply="NO [OVERQUOTA] Full", times=0)
    person.refuse_moves = lambda refusing: setattr(refusal, "times", 100 * refusing)
    return person


def test_filing_new_folders_undo_and_corrections(person, add, open_client):
    give_habits(person, 2)
    bill, ticket = deliver(person, usual("Bills", 9, 1), usual("Travel", 9, 2))
    before = everything(person)
    add()
    client = open_client()
    assert client.get(f"preview?mail={client.first.values('mail')[0]}").text == "amount due meter reading"

    person.refuse_moves(True)
    view = client.answer(folder="Bills")
    person.refuse_moves(False)
    assert (view.failed, where(person, bill)) == (True, ["INBOX"])
    assert view.notice.startswith("Could not file “Water bill 9”.")
    assert client.answer(folder="Bills").notice.startswith("Filed “Water bill 9” in Bills.")

    view = client.answer(new_folder="Trips")
    assert view.notice.startswith("Made the folder Trips. Filed")
    assert where(person, ticket) == ["Trips"]
    client.post("take-back", answer=view.values("answer")[0])
    assert (where(person, bill), where(person, ticket)) == (["Bills"], ["INBOX"])

    client.post("correct", move=client.get("history").values("move")[0], folder="Club")
    assert where(person, bill) == ["Club"]
    move = client.get("history").values("move")[0]
    person.move("Club", bill, person.trash)
    view = client.post("undo", move=move)
    assert view.notice == f"Could not bring back “Water bill 9”. It is now in {person.trash}."
    assert not view.values("move")
    assert everything(person) == before


def test_a_bill_in_the_providers_junk_folder_is_named(person, add, open_client):
    def bill(week):
        return message(f"Water bill {week}", sender="billing@water.example", days_ago=1 + 7 * week)

    for week in range(1, 9):
        person.put("Bills", bill(week), read=True)
    add()
    client = open_client()
    assert "In Junk" not in client.get("outlook").text
    person.put(person.junk, bill(0))
    assert "In Junk" in client.post("check?view=outlook").text


@pytest.mark.parametrize("person", ["dovecot", "microsoft"], indirect=True)
def test_a_server_that_fails_shows_a_banner_until_it_is_back(person, add, open_client):
    give_habits(person, 1)
    [bill] = deliver(person, usual("Bills", 9, 1))
    add()
    client = open_client()
    person.proxy.inject("UID MOVE", when="after")  # It is done, and the answer is lost.
    person.proxy.inject("LIST", reply="NO [NOPERM] Down for repairs", skip=1, times=100)
    view = client.answer(folder="Bills")
    assert view.failed
    assert "did not finish" in view.notice
    assert "Down for repairs" in client.get("history").text
    assert "needs attention" in client.get("folders").text

    person.proxy.faults.clear()
    view = client.post("check?view=history")
    assert "needs attention" not in view.text
    assert "Water bill 9 Bills By you" in view.text
    assert where(person, bill) == ["Bills"]
