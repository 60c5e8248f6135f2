"""Rules, modes, the backlog, undo, and what a sort costs."""

import pytest

from foldwise.app.accounts import open_account
from foldwise.app.backlog import file_backlog, plan_backlog
from foldwise.app.folders import set_mode
from foldwise.app.moving import file_by_hand, leave_by_hand, take_back_leave
from foldwise.app.rules import add_rule, drop_rule
from foldwise.app.status import account_status
from foldwise.app.sync import sync
from foldwise.errors import FoldwiseError
from foldwise.mailboxes.protocol import MailboxError, MoveRefused
from foldwise.sorting.decision import LEAVE
from foldwise.store.arrivals import arrivals as stored_arrivals
from foldwise.store.profile import Mode
from tests.support.life import letter
from tests.support.mail import DAY
from tests.support.person import where


def test_rules_win_and_leave_wins_among_them(life, person):
    account = life.with_history().account
    add_rule(account, "sender", "Water <Billing@Water.example>", "travel")
    add_rule(account, "subject", "FINAL  notice", LEAVE)
    add_rule(account, "sender", "@ter.example", LEAVE)
    bill, notice = life.deliver("bill"), life.deliver("bill", subject="Final notice")
    life.sort()
    assert (where(person, bill), where(person, notice)) == (["Travel"], ["INBOX"])
    assert life.lesson(bill) is None
    drop_rule(account, 2)
    life.sort()
    assert where(person, notice) == ["Travel"]


@pytest.mark.parametrize(
    ("field", "pattern", "folder"),
    [
        ("sender", "Ann Lee", "Bills"),
        ("subject", " ", "Bills"),
        ("subject", "x", "Bils"),
        ("subject", "x", "INBOX"),
    ],
)
def test_a_rule_that_could_not_work_is_refused(life, person, field, pattern, folder):
    person.create_folder("Bills")
    with pytest.raises(FoldwiseError):
        add_rule(life.add().account, field, pattern, folder)


@pytest.mark.parametrize("mode", [Mode.SUGGEST, Mode.OFF, Mode.AFTER_READ])
def test_a_mode_holds_mail_until_it_is_lifted(life, person, mode):
    set_mode(life.with_history().account, "Bills", mode)
    bill = life.deliver("bill")
    [(_, verdict)] = life.sort().left
    assert verdict.reason == mode
    assert ("Bills" in [each.folder for each in verdict.candidates]) == (mode is not Mode.OFF)
    set_mode(life.account, "Bills", Mode.AUTO)
    life.sort()
    assert where(person, bill) == ["Bills"]


def test_flagged_mail_stays_until_the_flag_goes(life, person):
    bill = life.with_history().deliver("bill", flagged=True)
    assert not life.sort().filed
    person.flag("INBOX", bill, False)
    life.sort()
    assert where(person, bill) == ["Bills"]


def test_a_dry_run_foretells_a_burst_and_leaves_no_trace(life):
    life.with_history()
    for _ in range(30):
        life.deliver("bill")
    planned = [mail.id for mail, _ in life.sort(dry_run=True).filed]
    assert 0 < len(planned) < 30
    assert [mail.id for mail, _ in life.sort().filed] == planned


def test_the_rest_of_a_burst_goes_on_waiting(life, person):
    life.with_history()
    for _ in range(30):
        life.deliver("bill")
    waiting = len(life.sort().left)
    life.now += 4 * DAY
    life.filed("trip")
    life.deliver("chat", folder="Friends")
    life.sort()
    assert len(person.messages("INBOX")) == waiting


def test_the_backlog_is_judged_without_its_own_lessons(life, person):
    life.with_history()
    old = [letter("bill", life.now - (8 + number / 10) * DAY) for number in range(12)]
    for raw in old:
        person.put("INBOX", raw, read=True)
    assert not life.sort().filed
    assert life.lesson(old[0]) == (LEAVE,)
    plan = plan_backlog(life.account, life.now)
    assert len(plan) == 12
    person.flag("INBOX", old[0])
    file_backlog(life.account, plan, life.now)
    assert [where(person, raw) for raw in old] == [["INBOX"]] + [["Bills"]] * 11
    assert life.lesson(old[1]) is None
    assert len(life.undo().returned) == 11


def test_undo_goes_back_batch_by_batch_or_by_time(life, person):
    life.with_history()
    bills = [life.filed() for _ in range(5)]
    life.undo()
    life.undo()
    assert [where(person, raw) for raw in bills[2:]] == [["Bills"], ["INBOX"], ["INBOX"]]
    life.undo(since=life.now - 3.5 * DAY)
    assert [where(person, raw) for raw in bills[:3]] == [["Bills"], ["INBOX"], ["INBOX"]]


def test_answers_by_hand_teach_at_once_and_can_be_taken_back(life, person):
    bill, chat = life.with_history().filed(), life.deliver("chat", flagged=True)
    life.sort()
    file_by_hand(life.account, life.mail(bill), "Travel", life.now)
    assert (where(person, bill), life.outcome(bill)) == (["Travel"], "corrected")
    move = file_by_hand(life.account, life.mail(chat), "Travel", life.now)
    assert life.lesson(chat) == ("Travel",)
    life.undo(move_ids=[move.id])
    assert (where(person, chat), life.lesson(chat)) == (["INBOX"], None)
    leave_by_hand(life.account, life.mail(chat), life.now)
    assert life.lesson(chat) == (LEAVE,)
    take_back_leave(life.account, life.mail(chat), life.now)
    assert life.sort().synced.lessons == 0
    assert life.lesson(chat) is None


def test_a_mailbox_with_an_obstacle_only_suggests(life, person, monkeypatch):
    bill = life.with_history().deliver("bill")
    with monkeypatch.context() as patch:
        patch.setattr(life.account.mailbox, "obstacle", lambda: "It cannot move mail safely.")
        [(_, verdict)] = life.sort().left
    assert (verdict.guess, account_status(life.account).obstacle) == ("Bills", "It cannot move mail safely.")
    life.sort()
    assert where(person, bill) == ["Bills"]


def test_a_refusal_stops_no_other_move_and_is_tried_again(life, person, monkeypatch):
    life.with_history()
    bill, trip, mailbox = life.deliver("bill"), life.deliver("trip"), life.account.mailbox

    def refuse_bills(folder, keys, target, move=mailbox.move_many):
        if target == "Bills":
            raise MoveRefused("Over quota.")
        return move(folder, keys, target)

    with monkeypatch.context() as patch:
        patch.setattr(mailbox, "move_many", refuse_bills)
        life.sort()
    assert (where(person, bill), where(person, trip)) == (["INBOX"], ["Travel"])
    assert "Over quota" in account_status(life.account).trouble
    life.sort()
    assert (where(person, bill), account_status(life.account).trouble) == (["Bills"], None)


def test_a_sort_with_nothing_new_needs_no_model_and_fetches_nothing(life, monkeypatch):
    life.with_history().deliver("chat", flagged=True)
    life.filed()
    life.restart()
    monkeypatch.delattr("foldwise.app.accounts.stored_sorter.Model.sorter")
    monkeypatch.delattr("foldwise.mailboxes.maildir.Maildir.fetch")
    assert not life.sort().left


def test_a_sorter_in_memory_follows_what_others_teach(life, person):
    bill = life.with_history().filed()
    person.move("Bills", bill, "Taxes")
    for _ in range(80):
        life.deliver("chat", folder="Friends")
    with open_account("me") as other:
        sync(other, life.now)
        assert life.account.model.sorter().records()["Taxes"].lessons == 1
        life.deliver("chat", folder="Friends")
        sync(other, life.now)
        expected = other.model.sorter().snapshot()
        other.model.save_if_due()
        assert not other.store.steps.after(0)
    assert life.account.model.sorter().records()["Friends"].lessons == 81
    assert len(life.account.model.sorter().snapshot()) == len(expected)


def test_history_is_capped_to_the_newest_of_each_folder(life):
    bills = [life.deliver("bill", folder="Bills") for _ in range(30)]
    trips = [life.deliver("trip", folder="Travel") for _ in range(4)]
    life.add(history=20).sort()
    assert [raw for raw in bills + trips if life.mail(raw)] == bills[-16:] + trips[-3:]
    assert account_status(life.account).skipped == 15


def test_the_first_learning_resumes_where_it_stopped(life, person, monkeypatch):
    from foldwise.mailboxes.maildir import Maildir

    def fail_in_travel(mailbox, folder, keys, fetch=Maildir.fetch):
        if folder == "Travel":
            raise MailboxError("No more for today.")
        return fetch(mailbox, folder, keys)

    with monkeypatch.context() as patch, pytest.raises(MailboxError):
        patch.setattr(Maildir, "fetch", fail_in_travel)
        life.with_history()
    status = account_status(life.account)
    assert (status.learning, status.trouble) == (True, "No more for today.")
    life.restart()
    assert life.sort().synced.read == 70
    assert where(person, life.filed()) == ["Bills"]


def test_arrivals_hold_all_received_mail_and_where_it_was_filed(life, person):
    bill = life.add().deliver("bill", folder="Bills", subject="Order AB-12345")
    life.deliver("trip", folder="Junk")
    life.deliver("chat", folder="Sent")
    life.sort()
    person.move("Bills", bill, "Trash")
    person.rename_folder("Bills", "Money")
    life.deliver("bill", folder="Money")
    life.sort()
    arrivals = stored_arrivals(life.account.store.db)
    assert [(each.folder, each.junk) for each in arrivals[1:]] == [("", True), ("Money", False)]
    assert "AB-12345" in arrivals[0].references
    assert stored_arrivals(life.account.store.db, until=arrivals[0].arrived) == arrivals[:1]


def test_mail_that_was_left_is_told_of_once(life, person):
    life.with_history()
    life.deliver("bill", flagged=True)
    assert len(life.sort().left) == 1
    life.deliver("trip", folder="Travel")
    result = life.sort()
    assert (result.synced.lessons, result.left) == (1, [])
    add_rule(life.account, "sender", "water.example", "")
    assert [verdict.reason for _, verdict in life.sort().left] == ["rule"]


def test_a_message_that_cannot_be_moved_holds_up_no_other(life, person, monkeypatch):
    add_rule(life.with_history().account, "sender", "water.example", "Bills")
    stuck = life.deliver("bill")
    life.sort(dry_run=True)
    [place] = life.account.store.places.of(life.mail(stuck).id)
    bill = life.deliver("bill")

    def move(folder, keys, target, move=life.account.mailbox.move_many):
        if place.key in keys:
            raise MoveRefused("Not this one.")
        return move(folder, keys, target)

    monkeypatch.setattr(life.account.mailbox, "move_many", move)
    life.sort()
    assert [verdict.reason for _, verdict in life.sort().left] == ["refused"]
    assert (where(person, stuck), where(person, bill)) == (["INBOX"], ["Bills"])


def test_mail_that_grew_old_during_a_holiday_is_pointed_out_once(life):
    life.with_history().deliver("bill")
    life.now += 14 * DAY
    [notice] = life.sort().synced.notices
    assert "1 message" in notice and "--backlog" in notice
    assert not life.sort().synced.notices
