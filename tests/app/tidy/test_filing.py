"""New mail, once the person has tidied."""

import pytest

from foldwise.app.rebuild import rebuild
from foldwise.app.tidy.pausing import pause_notices
from foldwise.app.why import explain
from foldwise.store.journal import Mover, Outcome
from tests.support.kinds import URGENT, mail_of_kind, urgent_mail
from tests.support.mail import DAY, raw_message


@pytest.fixture
def tidied(heap):
    heap.piles = {kind: heap.pile(kind, 6) for kind in ("newsletter", "purchase", "money", "notice")}
    heap.tidy()
    return heap


def test_mail_from_a_new_sender_is_filed_with_a_reason(tidied):
    raw = tidied.receive("parcel", firm="stranger")
    assert tidied.where(raw) == {"Orders"}
    assert "shipping notice" in explain(tidied.account, tidied.mail(raw), tidied.now).why
    assert tidied.account.store.journal.moves()[0].mover is Mover.KIND
    assert tidied.where(tidied.receive("person"), tidied.receive("travel", read=True)) == {"INBOX"}


def test_a_bill_waits_until_it_is_read(tidied):
    bill = tidied.receive("money")
    assert tidied.where(bill) == {"INBOX"}
    tidied.person.mark_read("INBOX", bill)
    tidied.sort()
    assert tidied.where(bill) == {"Money"}


def test_an_old_bill_follows_the_pile_once_it_is_read(heap):
    read, unread = heap.pile("money", 2, read=False)
    heap.tidy()
    heap.stay_active(10)
    heap.person.mark_read("INBOX", read)
    heap.sort()
    assert (heap.where(read), heap.where(unread)) == ({"Money"}, {"INBOX"})
    assert "have read it" in explain(heap.account, heap.mail(unread), heap.now).why


def test_urgent_mail_from_a_filed_sender_stays(tidied):
    raws = [urgent_mail(about, at=tidied.now) for about in URGENT]
    for raw in raws:
        tidied.person.put("INBOX", raw)
    tidied.sort()
    assert tidied.where(*raws) == {"INBOX"}


def test_once_the_person_writes_to_a_sender_its_mail_stays(tidied):
    own = raw_message(sender="me@example.net", to="news@acme.example", at=tidied.now)
    tidied.person.put("Sent", own, read=True)
    assert tidied.where(raw := tidied.receive("newsletter")) == {"INBOX"}
    assert "written to" in explain(tidied.account, tidied.mail(raw), tidied.now).why


@pytest.mark.parametrize("folder", ["INBOX", "Reading"])
def test_one_correction_settles_its_series_and_no_other(tidied, folder):
    tidied.person.move("Newsletters", tidied.piles["newsletter"][-1], folder)
    assert tidied.where(*(tidied.receive("newsletter") for _ in range(3))) == {folder}
    assert tidied.where(tidied.receive("newsletter", sender="news+7f3a@acme.example")) == {folder}
    assert tidied.where(tidied.receive("newsletter", firm="other")) == {"Newsletters"}
    assert tidied.where(tidied.receive("purchase", sender="news@acme.example")) == {"Orders"}


def test_a_correction_holds_however_much_mail_has_come_since(tidied, monkeypatch):
    monkeypatch.setattr("foldwise.app.tidy.filing.WITNESSES", 2)
    tidied.person.move("Newsletters", tidied.piles["newsletter"][-1], "INBOX")
    assert tidied.where(tidied.receive("newsletter")) == {"INBOX"}


def test_why_names_the_correction_and_the_way_back(tidied):
    tidied.person.move("Newsletters", tidied.piles["newsletter"][0], "INBOX")
    raw = tidied.receive("newsletter")
    assert "Move one to Newsletters" in explain(tidied.account, tidied.mail(raw), tidied.now).why
    tidied.person.move("INBOX", raw, "Newsletters")
    assert tidied.where(tidied.receive("newsletter")) == {"Newsletters"}


def test_taking_a_correction_back_unsettles_the_series(tidied):
    raw = tidied.piles["newsletter"][0]
    tidied.person.move("Newsletters", raw, "INBOX")
    tidied.sort()
    tidied.person.move("INBOX", raw, "Newsletters")
    assert tidied.where(tidied.receive("newsletter")) == {"Newsletters"}


def test_a_series_that_the_person_begins_to_file_elsewhere_is_theirs(tidied):
    tidied.person.move("INBOX", tidied.receive("money"), "Taxes")
    assert tidied.where(tidied.receive("money", read=True)) == {"INBOX"}


def test_a_kind_pauses_when_corrections_pass_the_budget(tidied):
    for firm in ("a", "b", "c"):
        assert not pause_notices(tidied.account)
        tidied.person.move("Orders", tidied.receive("purchase", firm=firm), "INBOX")
    waiting = tidied.receive("purchase", firm="d")
    assert tidied.where(waiting) == {"INBOX"}
    [notice] = pause_notices(tidied.account)
    assert "purchase" in notice
    assert tidied.where(tidied.receive("parcel")) == {"Orders"}

    tidied.tidy()
    assert not pause_notices(tidied.account)
    assert tidied.where(waiting, tidied.receive("purchase", firm="e")) == {"Orders"}
    assert tidied.where(tidied.receive("purchase", firm="a")) == {"INBOX"}


def test_taking_back_all_of_one_sender_pauses_nothing(tidied):
    for raw in tidied.piles["newsletter"]:
        tidied.person.move("Newsletters", raw, "INBOX")
    assert tidied.where(tidied.receive("newsletter", firm="other")) == {"Newsletters"}


def test_its_own_filings_teach_nothing(tidied):
    tidied.person.mark_read("Newsletters", raw := tidied.receive("newsletter"))
    tidied.stay_active(10)
    assert tidied.outcome(raw) is Outcome.CONFIRMED
    assert not tidied.account.store.messages.lesson_counts()


def test_filing_follows_a_renamed_folder_and_never_remakes_a_deleted_one(tidied):
    tidied.person.rename_folder("Newsletters", "Reading")
    tidied.sort()
    tidied.person.delete_folder("Orders")
    assert tidied.where(tidied.receive("newsletter")) == {"Reading"}
    assert tidied.where(tidied.receive("purchase")) == {"INBOX"}
    assert "Orders" not in tidied.person.folders()


def test_the_choices_and_corrections_survive_a_damaged_database(tidied):
    tidied.person.move("Newsletters", tidied.piles["newsletter"][0], "INBOX")
    tidied.sort()
    database = tidied.account.store.db.path
    tidied.account.close()
    database.write_bytes(b"damaged" * 1000)
    rebuild("me", tidied.now)
    tidied.restart()
    assert tidied.where(tidied.receive("notice", firm="other")) == {"Notifications"}
    assert tidied.where(tidied.receive("newsletter")) == {"INBOX"}


def test_a_folder_that_took_the_whole_inbox_is_no_archive(heap):
    for number in range(240):
        raw = mail_of_kind("newsletter", number, f"firm{number % 80}", at=heap.now - (400 - number) * DAY)
        heap.person.put("INBOX", raw, read=True)
    heap.pile("person", 30)
    heap.tidy()
    heap.now += 2 * DAY
    assert heap.where(heap.receive("newsletter")) == {"Newsletters"}
