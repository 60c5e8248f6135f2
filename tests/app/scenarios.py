"""What must hold on every kind of mailbox. Import them all beside a `person` and a `life` fixture."""

import pytest

from foldwise.app.folders import folder_records
from foldwise.app.rebuild import rebuild
from foldwise.app.rules import add_rule
from foldwise.app.status import account_status
from foldwise.sorting.decision import LEAVE
from tests.support.life import letter
from tests.support.mail import DAY
from tests.support.person import everything, where


def test_learning_sorting_and_undo_change_no_flag_date_or_byte(life, person):
    life.with_history()
    unread, read = life.deliver("bill"), life.deliver("trip", read=True)
    flagged = life.deliver("bill", flagged=True)
    before = everything(person)
    assert len(life.sort(dry_run=True).filed) == 2
    assert where(person, unread) == ["INBOX"]
    life.sort()
    assert [where(person, raw) for raw in (unread, read, flagged)] == [["Bills"], ["Travel"], ["INBOX"]]
    assert everything(person) == before
    assert len(life.undo().returned) == 2
    life.sort()
    assert [where(person, raw) for raw in (unread, read)] == [["INBOX"], ["INBOX"]]
    assert everything(person) == before


def test_mail_dragged_back_stays_and_is_a_correction(life, person):
    bill = life.with_history().filed()
    life.now += 30 * DAY
    life.restart()
    person.move("Bills", bill, "INBOX")
    assert life.sort().synced.corrections == 1
    assert where(person, bill) == ["INBOX"]
    assert (life.lesson(bill), life.outcome(bill)) == ((LEAVE,), "corrected")


def test_not_even_a_rule_moves_corrected_mail_again(life, person):
    bill = life.with_history().filed()
    person.move("Bills", bill, "INBOX")
    add_rule(life.account, "sender", "water.example", "Bills")
    life.sort()
    assert where(person, bill) == ["INBOX"]


def test_a_new_account_moves_nothing(life, person):
    for _ in range(3):
        life.deliver("bill", folder="Bills", read=True)
    life.now += 2 * DAY
    life.add()
    for number in range(20):
        life.deliver("chat", sender=f"someone@place{number}.example")
    result = life.sort()
    assert (len(result.filed), len(result.left)) == (0, 20)


def test_two_corrections_stop_a_mistake(life, person):
    life.with_history()
    reports = [life.filed(), life.filed()]
    for report in reports:
        person.move("Bills", report, "Reports")
    life.now += DAY
    third = life.deliver("bill")
    life.sort()
    assert where(person, third) != ["Bills"]


def test_untouched_guesses_do_not_outvote_corrections_even_after_a_rebuild(life, person):
    life.with_history()
    misfiled = [life.filed() for _ in range(40)]
    for raw in misfiled[:2]:
        person.move("Bills", raw, "Travel")
    life.sort()
    lessons = life.account.model.sorter().records()["Bills"].lessons
    rebuild("me", life.now)
    life.now += 10 * DAY
    following = life.deliver("bill")
    life.sort()
    assert where(person, following) != ["Bills"]
    assert life.account.model.sorter().records()["Bills"].lessons == lessons == 70
    status = account_status(life.account)
    assert (status.confirmed, status.corrected, status.unseen) == (0, 2, 38)


def test_deleting_and_archiving_are_neither_errors_nor_destinations(life, person):
    life.with_history()
    bills, trips = ([life.filed(kind) for _ in range(3)] for kind in ("bill", "trip"))
    for raw in [each for each, *_ in person.messages("Bills")]:
        person.move("Bills", raw, "Papierkorb")
    for raw in [each for each, *_ in person.messages("Travel")]:
        person.move("Travel", raw, "Archive/2025")
    assert life.sort().synced.lessons == 0
    assert {life.outcome(raw) for raw in bills + trips} == {"unseen"}
    assert [record.name for record in folder_records(life.account)] == ["Bills", "Travel"]
    assert [where(person, life.filed(kind)) for kind in ("bill", "trip")] == [["Bills"], ["Travel"]]


def test_learning_follows_a_rename_and_a_deleted_folder_is_not_made_again(life, person):
    earlier = life.with_history().filed()
    add_rule(life.account, "subject", "reminder", "Bills")
    person.rename_folder("Bills", "Money/Bills")
    life.restart()
    bill = life.filed()
    assert where(person, bill) == ["Money/Bills"]
    assert life.outcome(earlier) == "unseen"
    assert life.account.profile.rules[0].folder == "Money/Bills"
    person.delete_folder("Money/Bills")
    last, reminder = life.deliver("bill"), life.deliver("bill", subject="Reminder")
    life.sort()
    assert where(person, last) == where(person, reminder) == ["INBOX"]
    assert not {"Bills", "Money/Bills"} & set(person.folders())


def test_a_rename_made_by_copying_is_followed_too(life, person):
    earlier = life.with_history().filed()
    for raw in [each for each, *_ in person.messages("Bills")]:
        person.move("Bills", raw, "Invoices")
    person.delete_folder("Bills")
    assert life.sort().synced.lessons == 0
    assert life.outcome(earlier) == "unseen"
    assert where(person, life.filed()) == ["Invoices"]


def test_undo_skips_mail_that_the_person_has_moved(life, person):
    life.with_history()
    bill, trip = life.deliver("bill"), life.deliver("trip")
    life.sort()
    person.move("Bills", bill, "Travel")
    undone = life.undo()
    assert (len(undone.returned), len(undone.skipped)) == (1, 1)
    assert (where(person, bill), where(person, trip)) == (["Travel"], ["INBOX"])
    assert life.lesson(trip) is None


@pytest.mark.parametrize("moved", [False, True])
def test_a_move_without_an_answer_is_found_out(life, person, monkeypatch, moved):
    life.with_history()
    bill, mailbox = life.deliver("bill"), life.account.mailbox

    def cut_off(*arguments, move=mailbox.move_many):
        if moved:
            move(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(mailbox, "move_many", cut_off)
    with pytest.raises(KeyboardInterrupt):
        life.sort()
    life.restart()
    assert len(life.sort().filed) == (0 if moved else 1)
    assert where(person, bill) == ["Bills"]
    assert (life.lesson(bill), life.outcome(bill)) == (None, "unseen")
    assert len(life.undo().returned) == 1


def test_old_mail_that_comes_into_view_is_not_new_mail(life, person):
    life.with_history()
    old = letter("bill", life.now - 400 * DAY)
    person.put("INBOX", old)
    life.sort()
    assert where(person, old) == ["INBOX"]
