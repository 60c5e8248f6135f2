"""What teaches the sorter, row by row."""

import pytest

from foldwise.app.folder_header import with_folder_header
from foldwise.app.folders import set_mode
from foldwise.app.moving import file_by_hand
from foldwise.app.teaching import remember, teaching
from foldwise.app.whereabouts import Whereabouts
from foldwise.mail.own_mail import DIGEST_SENDER
from foldwise.mail.parsing import parse_message
from foldwise.mailboxes.protocol import Role
from foldwise.sorting.decision import LEAVE
from foldwise.store.arrivals import arrivals as stored_arrivals
from foldwise.store.profile import Mode
from tests.support.life import letter
from tests.support.mail import DAY
from tests.support.person import where


@pytest.fixture
def waiting(life):
    """A message that Foldwise has left in the inbox."""
    raw = life.add().deliver("chat")
    life.sort()
    return raw


def test_a_week_in_the_inbox_teaches_leave_until_it_is_filed(life, person, waiting):
    life.stay_active(6)
    assert life.lesson(waiting) is None
    life.stay_active(2)
    assert life.lesson(waiting) == (LEAVE,)
    person.move("INBOX", waiting, "Friends")
    assert life.sort().synced.corrections == 0
    assert life.lesson(waiting) == ("Friends",)


def test_time_away_does_not_count(life, waiting):
    for _ in range(10):
        life.now += 2 * DAY
        life.sort()
    life.stay_active(4)
    assert life.lesson(waiting) is None
    life.stay_active(4)
    assert life.lesson(waiting) == (LEAVE,)


@pytest.mark.parametrize(
    ("read", "target", "lesson"),
    [
        (False, "Archive", (LEAVE,)),
        (True, "Trash", (LEAVE,)),
        (False, "Trash", None),
        (True, "Junk", None),
        (True, "Snoozed", None),
    ],
)
def test_clearing_the_inbox(life, person, waiting, read, target, lesson):
    if read:
        person.mark_read("INBOX", waiting)
    person.move("INBOX", waiting, target)
    life.sort()
    assert life.lesson(waiting) == lesson


def test_one_absence_is_not_a_deletion(life, person, waiting):
    person.mark_read("INBOX", waiting)
    life.sort()
    person.delete("INBOX", waiting)
    life.sort()
    assert (life.lesson(waiting), life.mail(waiting).gone) == (None, False)
    life.sort()
    assert (life.lesson(waiting), life.mail(waiting).gone) == ((LEAVE,), True)
    assert len(stored_arrivals(life.account.store.db)) == 1


def test_filed_mail_is_confirmed_a_week_after_it_is_read(life, person):
    life.with_history()
    unread, read, read_before = life.filed(), life.filed(), life.filed(read=True)
    life.now += 5 * DAY
    person.mark_read("Bills", read)
    life.sort()
    life.now += 6 * DAY
    assert life.sort().synced.confirmations == 0
    life.now += 2 * DAY
    assert life.sort().synced.confirmations == 1
    assert [life.lesson(raw) for raw in (unread, read, read_before)] == [None, ("Bills",), None]
    person.move("Bills", read, "Archive")
    life.sort()
    assert (life.lesson(read), life.outcome(read)) == (("Bills",), "confirmed")


def test_marking_a_whole_folder_read_confirms_nothing(life, person):
    life.with_history()
    for raw in [life.filed() for _ in range(6)]:
        person.mark_read("Bills", raw)
    life.sort()
    life.now += 8 * DAY
    assert life.sort().synced.confirmations == 0


def test_every_label_is_right_and_beats_the_inbox(life, person):
    bill = life.with_history().filed()
    person.put("Taxes", bill)
    person.put("INBOX", bill)
    assert life.sort().synced.corrections == 0
    assert (life.lesson(bill), life.outcome(bill)) == (("Bills", "Taxes"), "confirmed")


def test_mail_back_from_a_snooze_teaches_nothing_and_stays(life, person):
    bill = life.with_history().filed()
    person.move("Bills", bill, "Snoozed")
    life.sort()
    person.move("Snoozed", bill, "INBOX")
    life.stay_active(10)
    assert (where(person, bill), life.lesson(bill), life.outcome(bill)) == (["INBOX"], None, "unseen")


def test_undone_mail_teaches_nothing_until_the_person_files_it(life, person):
    bill = life.with_history().filed()
    life.undo()
    life.stay_active(10)
    assert (where(person, bill), life.lesson(bill)) == (["INBOX"], None)
    person.move("INBOX", bill, "Travel")
    assert life.sort().synced.corrections == 0
    assert life.lesson(bill) == ("Travel",)


def test_emptying_a_folder_to_delete_it_is_no_correction(life, person):
    bill = life.with_history().filed()
    person.move("Bills", bill, "Travel")
    person.delete_folder("Bills")
    assert life.sort().synced.corrections == 0
    assert life.lesson(bill) == ("Travel",)


def test_a_folder_that_comes_back_is_used_again(life, person):
    bill = life.with_history().filed()
    person.rename_folder("Bills", "Trash/Bills")
    life.sort()
    assert "Bills" not in life.account.model.sorter().records()
    person.rename_folder("Trash/Bills", "Bills")
    assert where(person, life.filed()) == ["Bills"]
    assert life.lesson(bill) is None


def read_first_and_file_later(life, person, times):
    for _ in range(times):
        bill = life.deliver("bill", read=True, flagged=True)
        life.sort()
        life.now += DAY
        person.move("INBOX", bill, "Bills")
    return life.sort().synced.notices


def test_a_folder_whose_mail_is_read_first_becomes_after_read_and_says_so(life, person):
    life.with_history()
    assert read_first_and_file_later(life, person, 3) == []
    assert "Bills" in read_first_and_file_later(life, person, 1)[0]
    bill = life.deliver("bill")
    assert life.sort().left[0].verdict.reason == "after-read"
    person.mark_read("INBOX", bill)
    assert not life.sort(reading_time=300).filed
    life.now += 300
    life.sort(reading_time=300)
    assert where(person, bill) == ["Bills"]


def test_a_mode_that_the_person_chose_stays(life, person):
    set_mode(life.with_history().account, "Bills", Mode.AUTO)
    assert read_first_and_file_later(life, person, 5) == []
    assert where(person, life.filed()) == ["Bills"]


def test_the_digest_and_unreadable_files_are_left_alone(life, person):
    life.with_history()
    digest = life.deliver("bill", sender=DIGEST_SENDER)
    person.put("INBOX", b"\0\1\2")
    life.deliver("bill")
    result = life.sort()
    assert (len(result.filed), result.synced.unreadable) == (1, 1)
    assert (where(person, digest), life.mail(digest)) == (["INBOX"], None)


def test_history_that_comes_after_the_account_earns_filing(life, person):
    life.add()
    for age in range(10, 80):
        person.put("Bills", letter("bill", life.now - age * DAY))
        person.put("Travel", letter("trip", life.now - age * DAY))
    assert where(person, life.filed()) == ["Bills"]


def test_teaching_needs_no_mailbox_and_twice_is_once(life):
    message = parse_message(letter("bill", life.now), life.now)
    for expected in (1, 0):
        with teaching(life.account or life.add().account, life.now) as lessons:
            lessons.observe(remember(life.account, message), Whereabouts(Role.OWN, ("Bills",)))
        assert lessons.taught.total() == expected
    assert life.account.model.sorter().records()["Bills"].lessons == 1


def test_mail_filed_by_the_pipes_header_is_a_guess_and_not_a_choice(life, person):
    life.with_history()
    piped, forged = (with_folder_header(letter("bill", life.now), "Bills") for _ in range(2))
    person.put("Bills", piped)
    person.put("Travel", forged)
    life.sort()
    assert (life.lesson(piped), life.outcome(piped), life.lesson(forged)) == (None, "unseen", ("Travel",))
    person.move("Bills", piped, "INBOX")
    assert life.sort().synced.corrections == 1
    record = life.account.model.sorter().records()["Bills"]
    assert record.guesses - record.right == 1


def test_a_holiday_with_the_computer_off_teaches_nothing(life, person):
    before = life.with_history().deliver("chat")
    life.sort()
    person.mark_read("INBOX", before)  # The last thing that they did, but first seen on their return.
    unread, read = life.deliver("bill"), life.deliver("chat", read=True)
    life.now += 14 * DAY
    life.sort()
    assert (life.lesson(unread), life.lesson(read)) == (None, (LEAVE,))
    life.stay_active(days=8)
    assert life.lesson(unread) == (LEAVE,)


@pytest.mark.parametrize("elsewhere", ["Travel", "INBOX"])
def test_undoing_a_correction_restores_what_was_before(life, person, elsewhere):
    bill = life.with_history().filed()
    before = life.account.model.sorter().records()
    move = file_by_hand(life.account, life.mail(bill), elsewhere, life.now)
    assert life.outcome(bill) == "corrected"
    life.undo(move_ids=[move.id])
    life.stay_active(10)
    assert (where(person, bill), life.outcome(bill), life.lesson(bill)) == (["Bills"], "unseen", None)
    assert life.account.model.sorter().records() == before


def test_a_correction_taken_back_in_a_client_does_not_confirm_unread_mail(life, person):
    bill = life.with_history().filed()
    for source, target in (("Bills", "Travel"), ("Travel", "Bills")):
        person.move(source, bill, target)
        life.sort()
    assert (life.outcome(bill), life.lesson(bill)) == ("unseen", None)


def test_lying_mail_teaches_by_what_the_person_did_with_it(life, person, waiting):
    life.stay_active(8)
    teachers = [life.mail(waiting).teacher]
    for act in (person.mark_read, person.flag):
        act("INBOX", waiting)
        life.sort()
        teachers.append(life.mail(waiting).teacher)
    assert teachers == ["ignored", "chosen", "kept"]


def test_mail_that_waited_to_be_read_is_filed_at_any_age(life, person):
    set_mode(life.with_history().account, "Bills", Mode.AFTER_READ)
    bill = life.deliver("bill")
    life.stay_active(20)
    assert (where(person, bill), life.lesson(bill)) == (["INBOX"], None)
    person.mark_read("INBOX", bill)
    life.sort()
    assert where(person, bill) == ["Bills"]


def test_a_heap_that_is_dragged_into_folders_earns_filing(life, person):
    heap = {
        kind: [letter(kind, life.now - age * DAY) for age in range(10, 80)]
        for kind in ("bill", "trip", "chat")
    }
    for raws in heap.values():
        for raw in raws:
            person.put("INBOX", raw, read=True)
    life.add()
    for kind, folder in (("bill", "Bills"), ("trip", "Travel")):
        for raw in heap[kind]:
            person.move("INBOX", raw, folder)
        life.sort()
    assert where(person, life.filed()) == ["Bills"]
