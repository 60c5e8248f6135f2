"""Filing by kind at delivery, through the API."""

import time

import pytest

from tests.support.commands import ask, run
from tests.support.kinds import mail_of_kind, urgent_mail
from tests.support.provider import Served


@pytest.fixture(scope="module")
def served(shared_home):
    with Served("--socket", shared_home / "socket", "--kinds") as served:
        yield served


@pytest.fixture
def private_home(shared_home):
    return shared_home


class Customer:
    def __init__(self, served, name):
        self.served, self.name, self.count = served, name, 0
        self.deliver("person")

    def tell(self, raw, folder, **fields):
        assert (
            self.served.request("POST", "/learn", raw, account=self.name, folder=folder, **fields).status
            == 204
        )

    def deliver(self, kind, has="", **fields):
        self.count += 1
        self.raw = mail_of_kind(kind, self.count, at=time.time(), **fields)
        folder = self.folder_for(self.raw, has) if self.count > 1 else "INBOX"
        self.tell(self.raw, folder, event="delivered")
        return folder

    def folder_for(self, raw, has=""):
        return (
            self.served.request("POST", "/classify", raw, account=self.name, has=has).body["folder"]
            or "INBOX"
        )


@pytest.fixture
def ann(served, request):
    return Customer(served, request.node.name)


def test_mail_is_filed_only_into_folders_that_exist(ann):
    assert ann.deliver("newsletter") == "INBOX"
    assert ann.deliver("newsletter", has="Newsletters,Money,Trash") == "Newsletters"
    assert [ann.deliver(kind) for kind in ("newsletter", "parcel", "money")] == [
        "Newsletters",
        "INBOX",
        "INBOX",
    ]
    assert [move["mover"] for move in ask("history", ann.name)["moves"]] == ["kind", "kind"]
    assert ann.deliver("newsletter") == "Newsletters"
    ann.tell(ann.raw, "Newsletters", event="missing")
    assert ann.deliver("newsletter") == "INBOX"


def test_urgent_and_personal_mail_stays_and_a_correction_settles_its_series(ann):
    assert ann.deliver("notice", has="Notifications") == "Notifications"
    assert ann.folder_for(urgent_mail("secret")) == "INBOX"
    ann.tell(ann.raw, "INBOX", source="Notifications")
    ann.tell(mail_of_kind("person", sender="ann@example.net", to="noreply@friend.example"), "Sent")
    assert [ann.deliver("notice", firm=firm) for firm in ("acme", "friend", "other")] == [
        "INBOX",
        "INBOX",
        "Notifications",
    ]


def test_an_accounts_own_switch_beats_the_default(ann):
    run("provider", "kinds", ann.name, "off")
    assert ann.deliver("list", has="Lists") == "INBOX"
    run("provider", "kinds", ann.name, "default")
    assert ann.deliver("list", has="Lists") == "Lists"
    assert "provider kinds" in run("tidy", ann.name, "--yes", status=2).output


def test_without_the_default_only_accounts_that_are_switched_on_file(ann, served, shared_home):
    bo = Customer(served, "bo")
    run("provider", "kinds", "bo", "on")
    with Served("--socket", shared_home / "plain") as plain:
        ann.served = bo.served = plain
        assert (ann.deliver("list", has="Lists"), bo.deliver("list", has="Lists")) == ("INBOX", "Lists")
