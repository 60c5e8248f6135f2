"""Folders that go, come back, roll over or only say when; and mailboxes that move."""

import random
from email.utils import formatdate

import pytest

from foldwise.app.folders import folder_records, own_folders, set_mode
from foldwise.app.rebuild import rebuild
from foldwise.app.rules import add_rule
from foldwise.app.status import account_status
from foldwise.mailboxes.protocol import FolderUnavailable, MailboxError
from foldwise.store.profile import Mode
from tests.support.commands import ask, run
from tests.support.life import HISTORY, KINDS, letter
from tests.support.mail import DAY, files_in, folder_path
from tests.support.person import MaildirPerson, where


def lessons(life):
    return {record.name: record.lessons for record in folder_records(life.account)}


def contents(person, folder):
    return [raw for raw, *_ in person.messages(folder)]


@pytest.mark.parametrize("syncs", [1, 3])
def test_a_folder_that_was_away_has_all_its_lessons(life, person, tmp_path, syncs):
    corrected = life.with_history().filed("trip")
    person.move("Travel", corrected, "Bills")
    for raw in contents(person, "Bills")[:30]:
        person.move("Bills", raw, "Archive")
    life.sort()
    folder_path(person.root, "Bills").rename(tmp_path / "away")
    for _ in range(syncs):
        life.sort()
    rebuild("me", life.now)
    assert "Bills" not in life.account.model.sorter().records()
    (tmp_path / "away").rename(folder_path(person.root, "Bills"))
    assert where(person, life.filed()) == ["Bills"]
    assert life.account.model.sorter().records()["Bills"].lessons == HISTORY + 1
    assert life.mail(corrected).teacher == "corrected"


def test_a_mailbox_that_is_briefly_empty_stops_the_sort_and_teaches_nothing(life, person, tmp_path):
    read = life.with_history().deliver("chat", read=True)
    life.sort()
    person.root.rename(tmp_path / "away")
    MaildirPerson(person.root)
    for _ in range(3):
        with pytest.raises(MailboxError, match="vanished at once"):
            life.sort()
    assert "vanished" in account_status(life.account).trouble
    person.root.rename(tmp_path / "empty")
    (tmp_path / "away").rename(person.root)
    assert where(person, life.filed()) == ["Bills"]
    assert (life.lesson(read), lessons(life)) == (None, {"Bills": HISTORY, "Travel": HISTORY})


@pytest.mark.parametrize("waits", [True, False])
def test_mail_that_was_really_deleted_stops_nothing_for_long(life, person, waits):
    life.with_history()
    for folder in ("Bills", "Travel"):
        for raw in contents(person, folder):
            person.delete(folder, raw)
    with pytest.raises(MailboxError):
        life.sort()
    if not waits:
        rebuild("me", life.now)
    life.now += waits * DAY
    bill = life.deliver("bill")
    for _ in range(3):
        life.sort()
    assert where(person, bill) == ["Bills"]


def test_clearing_out_a_large_inbox_stops_nothing(life, person):
    heap = [life.deliver("chat") for _ in range(300)]
    life.with_history()
    for path in files_in(person.root, "INBOX"):
        path.unlink()
    assert (where(person, life.filed()), where(person, heap[0])) == (["Bills"], [])


def test_a_folder_that_takes_the_whole_inbox_at_once_is_an_archive(life, person):
    heap = [letter("chat", life.now - age * DAY, sender=f"a@firm{age % 5}.example") for age in range(9, 69)]
    for raw in heap:
        person.put("INBOX", raw)
    life.with_history()
    for raw in heap:
        person.move("INBOX", raw, "To sort later")
    assert "counts as an archive" in life.sort().synced.notices[0]
    assert own_folders(life.account) == ["Bills", "Travel"]


def test_a_folder_that_cannot_be_listed_holds_up_no_other_and_hides_no_mail(life, person, monkeypatch):
    chat = life.with_history().deliver("chat", read=True)
    life.sort()
    person.move("INBOX", chat, "Travel")

    def entries(folder, entries=life.account.mailbox.entries):
        if folder == "Travel":
            raise FolderUnavailable(folder, "The server is busy.")
        return entries(folder)

    with monkeypatch.context() as patch:
        patch.setattr(life.account.mailbox, "entries", entries)
        bill = life.deliver("bill")
        assert ["busy" in " ".join(life.sort().synced.notices) for _ in range(3)] == [True, False, False]
    assert (where(person, bill), life.mail(chat).gone, life.lesson(chat)) == (["Bills"], False, None)
    life.sort()
    assert life.lesson(chat) == ("Travel",)


@pytest.mark.parametrize(
    "old", ["Bills 2025", "Archive/2025/Bills", "Bills/2025", "Archive/Bills", "Bills '25", "BillsOld"]
)
@pytest.mark.parametrize("sync_between", [False, True])
def test_a_rollover_corrects_nothing_and_new_bills_go_to_bills(life, person, old, sync_between):
    add_rule(life.with_history().account, "subject", "reminder", "Bills")
    earlier = [life.filed() for _ in range(3)]
    if old == "Bills/2025":
        for raw in contents(person, "Bills"):
            person.move("Bills", raw, old)
    else:
        person.rename_folder("Bills", old)
    if sync_between:
        life.sort()
    person.create_folder("Bills")
    assert life.sort().synced.corrections == 0
    assert [(life.outcome(raw), life.lesson(raw)) for raw in earlier] == [("unseen", None)] * 3
    following = life.filed(), life.filed("chat", subject="Reminder"), life.filed("trip")
    assert [where(person, raw) for raw in following] == [["Bills"], ["Bills"], ["Travel"]]
    assert len(life.undo(since=0).returned) == 6


def test_moving_a_folders_mail_elsewhere_is_no_correction(life, person):
    earlier = life.with_history().filed()
    add_rule(life.account, "subject", "reminder", "Bills")
    for raw in contents(person, "Bills"):
        person.move("Bills", raw, "Household")
    assert (life.sort().synced.corrections, life.account.profile.rules[0].folder) == (0, "Household")
    assert (life.outcome(earlier), where(person, life.filed())) == ("unseen", ["Household"])


def test_last_years_lessons_count_for_this_years_folder(life, person):
    for age in range(10, 80):
        person.put("Archive/2025/Bills", letter("bill", life.now - age * DAY), read=True)
        person.put("Archive/Travel", letter("trip", life.now - age * DAY), read=True)
    life.add()
    assert where(person, life.filed()) == ["Archive/2025/Bills"]
    for year in (2026, 2027):
        person.create_folder(f"Archive/{year}/Bills")
    assert [where(person, life.filed(kind)) for kind in ("bill", "trip")] == [
        ["Archive/2026/Bills"],
        ["Archive/Travel"],
    ]


@pytest.mark.parametrize("with_topics", [False, True])
def test_a_folder_that_the_inbox_was_swept_into_is_an_archive_whatever_its_name(life, person, with_topics):
    senders, choose = [f"news@firm{number}.example" for number in range(4)], random.Random(0).choice
    for age in range(2, 200):
        at = life.now - age * DAY
        person.put("Box B" if age < 100 else "Box A", letter("chat", at, sender=choose(senders)), read=True)
        if with_topics:
            person.put("Bills", letter("bill", at), read=True)
    life.add().deliver("chat", sender=senders[0])
    assert (life.sort().filed, own_folders(life.account)) == ([], ["Bills"] * with_topics)
    assert {row["folder"] for row in ask("replay", person.root)["folders"]} == (
        {"Bills"} if with_topics else set()
    )
    set_mode(life.account, "box b", Mode.AUTO)
    life.now += 2 * DAY
    life.sort()
    assert lessons(life)["Box B"] == 98


def test_topics_kept_by_year_and_names_that_only_sound_old_are_the_persons_own(life, person):
    for age in range(2, 300):
        year, at = 2024 + (age < 150), life.now - age * DAY
        for kind, topic in (("bill", "Bills"), ("trip", "Trips")):
            person.put(f"Archive/{year}/{topic}", letter(kind, at, sender=f"a@{kind}{age % 3}.example"))
        person.put("Old Town" if age % 2 else "Town", letter("chat", at, sender=f"a@town{age % 2}.example"))
    learned = life.add().account.model.sorter().records()
    assert sorted(learned) == ["Archive/2025/Bills", "Archive/2025/Trips", "Old Town", "Town"]


def restamp(person, target, at):
    for folder in person.folders():
        for raw, flags, _ in person.messages(folder):
            person.delete(folder, raw)
            stamp = f"Received: by new.example; {formatdate(at)}\n".encode()
            target.put(folder, stamp + raw, read="S" in flags)


@pytest.mark.parametrize("new_place", [False, True])
def test_a_migration_that_stamps_all_mail_makes_none_of_it_new(me, person, tmp_path, new_place):
    person.put("INBOX", letter("bill", me.now - 400 * DAY), read=True)
    me.now -= 3 * DAY
    me.filed(), me.undo(), me.filed("trip")
    target = MaildirPerson(tmp_path / "new") if new_place else person
    for _ in range(4):
        restamp(person, target, me.now)
        person = target
    run("add", "me", target.root)
    assert not me.sort().filed
    assert (lessons(me), account_status(me.account).messages) == ({"Bills": HISTORY, "Travel": HISTORY}, 143)
    assert len(me.undo().returned) == 1


def test_mail_to_oneself_is_not_taken_for_its_copy_in_sent(life, person):
    sent = life.add().deliver("chat", folder="Sent", read=True)
    life.sort()
    person.put("INBOX", f"Received: by home.example; {formatdate(life.now)}\n".encode() + sent)
    assert len(life.sort().left) == 1


def test_a_clock_that_is_years_slow_moves_nothing(life, person):
    old = {kind: letter(kind, life.now - 1000 * DAY) for kind in KINDS}
    for raw in old.values():
        person.put("INBOX", raw)
    life.with_history().deliver("bill")
    life.now -= 999 * DAY
    add_rule(life.account, "sender", "water.example", "Bills")
    result = life.sort()
    assert (result.filed, "clock" in result.obstacle) == ([], True)
    life.now += 999 * DAY
    assert (len(life.sort().filed), where(person, old["bill"])) == (1, ["INBOX"])


def test_junk_from_the_future_does_not_cast_doubt_on_the_clock(life, person):
    for _ in range(10):
        person.put("Junk", letter("chat", life.now + 100 * DAY))
    assert where(person, life.with_history().filed()) == ["Bills"]


def test_folders_numbered_like_years_stay_apart(life, person):
    life.with_history()
    person.rename_folder("Bills", "Case 2011")
    person.rename_folder("Travel", "Case 2012")
    life.sort()
    assert [where(person, life.filed(sort)) for sort in ("bill", "trip")] == [["Case 2011"], ["Case 2012"]]
