"""What a mail server's events teach, with the clock in the test's hands."""

import time
from contextlib import closing
from email.utils import formatdate

import pytest

from foldwise.app.accounts import create_account, open_account
from foldwise.app.folders import add_folder
from foldwise.app.judging import classify
from foldwise.app.teaching import describe, teaching
from foldwise.errors import FoldwiseError
from foldwise.mailboxes.protocol import Role
from foldwise.provider.cache import AccountCache, open_or_create
from foldwise.provider.event_lessons import learn_events, read_message
from foldwise.provider.events import Action, Event
from foldwise.store.database import Damaged
from foldwise.store.features import BLOCK
from tests.support.mail import DAY, make_maildir, put
from tests.support.provider import learn_history, learn_maildir, usual_mail


class Server:
    def __init__(self, account):
        self.account, self.now = account, time.time()
        self.told = []

    def tell(self, event, raw, folder, *, after=60, **fields):
        self.now += after
        event = Event.of({"account": "ann", "event": event, "folder": folder, **fields}, self.now)
        self.told.append((event, read_message(raw, self.now, event.action)))
        learn_events(self.account, self.told[-1:], {})
        return raw

    def file_bill(self):
        return self.tell("delivered", usual_mail("Bills"), "Bills")

    def outcomes_in_a_week(self):
        with teaching(self.account, self.now + 8 * DAY):
            pass
        return [move.outcome for move in reversed(self.account.store.journal.moves())]

    def mail(self):
        return self.account.store.messages.find(self.told[-1][1].identity)


@pytest.fixture
def server(tmp_path):
    learn_history("ann", tmp_path, days=15)
    with open_account("ann") as account:
        yield Server(account)


def test_only_mail_that_was_read_is_confirmed(server):
    read, unread_again, _ = (server.file_bill() for _ in range(3))
    server.tell("flagged", read, "Bills", read="true")
    server.tell("flagged", unread_again, "Bills", read="true")
    server.tell("flagged", unread_again, "Bills")
    assert server.outcomes_in_a_week() == ["confirmed", "unseen", "unseen"]


@pytest.mark.parametrize(("pause", "outcome"), [(0.01, "unseen"), (20, "confirmed")])
def test_marking_a_folder_read_confirms_nothing(server, pause, outcome):
    for bill in [server.file_bill() for _ in range(8)]:
        server.tell("flagged", bill, "Bills", read="true", after=pause)
    assert server.outcomes_in_a_week() == [outcome] * 8


def test_mail_that_is_deleted_is_not_confirmed(server):
    bill = server.tell("flagged", server.file_bill(), "Bills", read="true")
    server.tell("flagged", bill, "Bills", read="true", deleted="true")
    assert server.outcomes_in_a_week() == ["unseen"]


def test_a_move_by_copy_and_delete_is_one_correction(server):
    bill = server.tell("moved", server.file_bill(), "Home", source="Bills")
    server.tell("flagged", bill, "Bills", read="true", deleted="true")
    assert (server.mail().lesson, server.mail().gone) == (("Home",), False)
    assert server.outcomes_in_a_week() == ["corrected"]


def test_a_filing_that_the_server_did_not_carry_out_is_struck(server):
    server.tell("flagged", server.file_bill(), "INBOX", read="true")
    assert (server.mail().folders, server.mail().lesson) == (("INBOX",), None)
    assert server.outcomes_in_a_week() == []


def test_a_guess_about_mail_left_in_the_inbox_is_evidence(server):
    before = server.account.model.sorter().records()["Bills"]
    bill = server.tell("delivered", usual_mail("Bills"), "INBOX")
    server.tell("moved", bill, "Home", source="INBOX")
    after = server.account.model.sorter().records()["Bills"]
    assert (after.guesses, after.right) == (before.guesses + 1, before.right)


def test_a_sender_cannot_backdate_a_delivery(server):
    long_ago = server.now - 300 * DAY
    server.tell("delivered", usual_mail("Bills", long_ago, received=f"by a; {formatdate(long_ago)}"), "INBOX")
    assert (server.mail().arrived, server.mail().lesson) == (server.now, None)


def test_hearing_everything_again_after_a_crash_changes_nothing(server):
    server.tell("moved", server.file_bill(), "Home", source="Bills")
    server.tell("moved", server.file_bill(), "INBOX", source="Bills")
    server.tell("missing", server.tell("delivered", usual_mail("Büro/Plans"), "Büro/Plans"), "Büro/Plans")
    server.tell("flagged", server.file_bill(), "Bills", read="true")
    records = server.account.model.sorter().records()
    learn_events(server.account, server.told, {})
    assert server.account.model.sorter().records() == records
    assert server.outcomes_in_a_week() == ["corrected", "corrected", "confirmed"]


@pytest.mark.parametrize("report_first", [True, False])
def test_a_bulk_run_does_not_take_a_filing_for_a_lesson(server, tmp_path, report_first):
    put(tmp_path, "Bills", bill := usual_mail("Bills"))
    if report_first:
        server.tell("delivered", bill, "Bills")
    learn_maildir("ann", tmp_path)
    server.tell("delivered", bill, "Bills")
    assert server.account.model.sorter().records()["Bills"].lessons == 15
    assert server.outcomes_in_a_week() == ["unseen"]


def test_a_forged_header_is_no_filing(server, tmp_path):
    put(tmp_path, "Bills", b"X-Foldwise-Folder: Bills\n" + usual_mail("Bills"))
    learn_maildir("ann", tmp_path)
    assert server.outcomes_in_a_week() == []


def test_a_bulk_run_respects_the_servers_own_trash(server, tmp_path):
    bill = server.tell("moved", server.file_bill(), "Verwerfen", source="Bills", role="trash")
    put(tmp_path, "Verwerfen", bill)
    learn_maildir("ann", tmp_path)
    assert server.outcomes_in_a_week() == ["unseen"]


def test_compressed_features_come_back_and_their_damage_is_found(server):
    store, packed = server.account.store, {}
    for _ in range(3 * BLOCK):
        server.tell("moved", usual_mail("Bills"), "Bills")
        packed[server.mail().id] = describe(server.told[-1][1])[1]
    assert store.db.value("SELECT count(*) FROM features") <= 2 * BLOCK
    store.features.put(first := min(packed), b"Read again by a rebuild")
    packed[first] = b"Read again by a rebuild"
    store.features.compress()
    assert {number: store.features.of(number) for number in packed} == packed
    store.db.run("UPDATE feature_blocks SET packed = substr(packed, 1, 99)")
    with pytest.raises(Damaged):
        store.check()


def test_an_account_with_a_mailbox_of_its_own_is_not_taught(tmp_path):
    create_account("own", str(make_maildir(tmp_path))).close()
    with pytest.raises(FoldwiseError, match="learns from there"):
        open_or_create("own", 0.02)


def folder_for(server, raw):
    return classify(server.account, read_message(raw, server.now, Action.DELIVERED), server.now)


def test_a_folder_that_was_missing_gets_its_lessons_back(server):
    server.tell("missing", server.file_bill(), "Bills")
    assert "Bills" not in server.account.model.sorter().records()
    server.tell("moved", usual_mail("Bills"), "Bills")
    assert server.account.model.sorter().records()["Bills"].lessons == 16


def test_a_special_folder_that_was_taken_for_the_persons_own_is_dropped_on_opening(server):
    for _ in range(3):
        server.tell("moved", usual_mail("Bills"), "Archive 2019", role="own")
    assert "Archive 2019" in server.account.model.sorter().records()
    with closing(AccountCache(1 << 30, 10, 0.02)) as cache, cache.use("ann") as account:
        assert "Archive 2019" not in account.model.sorter().records()


def test_a_folder_that_is_known_as_an_archive_teaches_no_destination(server):
    add_folder(server.account, "Old stuff", Role.ARCHIVE)
    server.tell("moved", usual_mail("Bills"), "Old stuff")
    assert "Old stuff" not in server.account.model.sorter().records()


def test_a_forgery_stays_in_the_inbox(tmp_path):
    learn_history("ann", tmp_path)
    with open_account("ann") as account:
        server = Server(account)
        passed, failed = (
            usual_mail(
                "Bills", authentication_results=f"mx.example.net; dmarc={result} header.from=water.example"
            )
            for result in ("pass", "fail")
        )
        server.tell("moved", passed, "Bills")
        assert folder_for(server, passed).folder == "Bills"
        assert folder_for(server, failed).reason == "forged"
