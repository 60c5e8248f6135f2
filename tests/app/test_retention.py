import sqlite3
import time
from contextlib import closing

import numpy as np
import pytest

from foldwise.app import retention
from foldwise.app.accounts import create_account
from foldwise.app.outlook.account import account_outlook, end_alerts
from foldwise.app.retention import forget_old_mail
from foldwise.app.teaching import remember, teaching
from foldwise.app.whereabouts import Whereabouts
from foldwise.mail.parsing import parse_message
from foldwise.mailboxes.protocol import Role
from foldwise.outlook.outlines import ERASED
from foldwise.sorting import snapshot
from foldwise.sorting.constants import BODY, SUBJECT, THREAD
from foldwise.sorting.features import extract_features
from foldwise.sorting.words import hash_words
from foldwise.store.database import Database
from foldwise.store.files import StoreError
from foldwise.store.migrations import MIGRATIONS
from tests.support.life import HISTORY, letter
from tests.support.mail import DAY, START, raw_message

SECRET = "Quokka passphrase 48291377"


def wait(life, days):
    life.now += days * DAY
    outcome = life.sort()
    forget_old_mail(life.account, life.now)
    return outcome


def delete(life, folder, *messages):
    for raw in messages:
        life.person.delete(folder, raw)
    life.sort()
    life.sort()  # One absence is not a deletion.


def files_holding(account, text):
    """Call it last: to close a database's file is to drop the locks of this process on it."""
    return [file.name for file in account.directory.iterdir() if text.encode() in file.read_bytes()]


def test_a_deleted_subject_leaves_every_file_after_30_days(life):
    life.with_history()
    raw = life.filed(subject=f"Your water bill {SECRET}", text="The amount due is payable. Ticket ZX-55102.")
    store = life.account.store
    store.db.rows("PRAGMA secure_delete = OFF")  # SQLite's own default.
    store.db.run("UPDATE moves SET why = ?", SECRET)
    store.journal.rewrite_copy()
    delete(life, "Bills", raw)
    wait(life, 29)
    assert SECRET in life.mail(raw).subject
    wait(life, 2)
    assert [move.subject for move in store.journal.moves()] == [ERASED]
    assert [files_holding(life.account, text) for text in ("Quokka", "48291377", "ZX-55102")] == [[]] * 3


@pytest.mark.parametrize("compressed", [False, True])
def test_no_hash_of_the_subject_stays_but_the_lesson_does(life, compressed):
    raw = letter("bill", life.now, subject=SECRET, text=f"{SECRET} is payable by debit.")
    life.person.put("Bills", raw, read=True)
    life.add()
    for _ in range(200 * compressed):
        life.deliver("trip", folder="Travel")
    delete(life, "Bills", raw)
    life.account.store.features.compress()
    thread = extract_features(parse_message(raw, 0)).key(THREAD)
    hashes = np.concatenate([hash_words(SECRET, BODY, 9), hash_words(SECRET, SUBJECT, 9), [thread]]) >> 2

    def traces():
        store = life.account.store
        known = snapshot.unpack(store.steps.snapshot())["vocabulary"][:, 0]
        stored = life.account.model.features(life.mail(raw)).tokens >> 2
        return np.isin(hashes, stored).sum(), np.isin(hashes, known).sum()

    assert traces() == (len(hashes), len(hashes))
    wait(life, 31)
    assert traces() == (0, 0)
    assert life.lesson(raw) == ("Bills",)
    assert life.account.model.sorter().records()["Bills"].lessons == 1


def test_erased_mail_still_earns_filing(life):
    life.with_history()
    life.person.put("Bills", letter("chat", life.now))
    bills = [raw for raw, *_ in life.person.messages("Bills") if b"water" in raw]
    for start in range(0, HISTORY, 10):
        delete(life, "Bills", *bills[start : start + 10])
    wait(life, 31)
    assert {life.mail(raw).subject for raw in bills} == {ERASED}
    life.filed("bill")


def test_mail_that_comes_back_is_whole_again(life):
    life.with_history()
    raw = life.deliver("bill", folder="Bills", subject=SECRET)
    life.sort()
    whole = life.account.model.features(life.mail(raw))
    delete(life, "Bills", raw)
    wait(life, 31)
    life.person.put("Bills", raw)
    wait(life, 31)
    assert life.account.model.features(life.mail(raw)) == whole
    last = max(account_outlook(life.account, life.now).series[0].mail).arrival
    assert (SECRET in last.subject, "48291377" in last.references, last.outline) == (True, True, None)


def test_forgetting_files_nothing_that_was_left(life):
    life.with_history()
    raw = life.deliver("chat")
    life.sort()
    delete(life, "INBOX", raw)
    life.now += 29.5 * DAY
    for _ in range(12):
        life.deliver("bill")
    held = len(life.sort().left)
    wait(life, 1)
    assert life.mail(raw).subject == ERASED
    assert (held > 0, life.sort().filed) == (True, [])


def test_a_sweep_that_fails_is_finished_later(life, monkeypatch):
    life.with_history()
    raw = life.filed(subject=f"Your water bill {SECRET}")
    delete(life, "Bills", raw)

    def full(self):
        raise StoreError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(Database, "compact", full)
        with pytest.raises(StoreError):
            wait(life, 31)
        wait(life, 0)  # Meanwhile mail is sorted.
    wait(life, 1)
    assert files_holding(life.account, "Quokka") == []


@pytest.fixture
def hosted():
    with create_account("hosted") as account:
        yield account


def throw_away(account, subject, at, **fields):
    """A mail server reports the move to Trash, and never that Trash was emptied."""
    with teaching(account, at) as lessons:
        mail = remember(account, parse_message(raw_message(subject, at=at, **fields), at))
        lessons.observe(mail, Whereabouts(Role.TRASH, ("Trash",), True))
    forget_old_mail(account, at)


@pytest.mark.parametrize("subject", ["Your water bill no. {n}0417", "Water bill for {month}kuu is ready"])
def test_a_series_of_deleted_bills_is_still_missed_and_can_be_ended(hosted, subject):
    for n, month in enumerate(["tammi", "helmi", "maalis", "huhti", "touko", "kesä", "heinä", "elo", "syys"]):
        throw_away(hosted, subject.format(n=n, month=month), last := START + n * 30 * DAY)
        throw_away(hosted, "Save with our offer", last + (n * n % 23 + 1) * DAY)
    assert "ill" in account_outlook(hosted, last + 24 * DAY).expected[0].category
    forget_old_mail(hosted, now := last + 35 * DAY)
    (alert,) = account_outlook(hosted, now).overdue
    assert (len(alert.series.mail), alert.series.last.subject) == (9, ERASED)
    end_alerts(hosted, alert.key, now)
    assert account_outlook(hosted, now).overdue == []
    assert files_holding(hosted, "ater bill") == []


def test_erased_orders_still_show_how_long_shipping_takes(hosted):
    for n in range(8):
        throw_away(hosted, f"Order {7700100 + n} received", at := START + (n * 20 + n * n % 11) * DAY)
        throw_away(hosted, f"Parcel {7700100 + n} sent", at + DAY)
    throw_away(hosted, "Order 7700999 received", at := at + 40 * DAY)
    (alert,) = account_outlook(hosted, at + 9 * DAY).overdue
    assert (alert.reference, "8 of the last 9" in alert.evidence) == ("7700999", True)
    assert files_holding(hosted, "770010") == []


def test_a_full_account_drops_its_oldest_mail_and_never_reads_it_again(life, monkeypatch):
    life.now -= 500 * DAY
    life.with_history()
    corrected = life.filed("trip")
    life.person.move("Travel", corrected, "Bills")
    undone = life.filed()
    life.undo()
    wait(life, 300)
    for _ in range(HISTORY * 2):
        life.now += DAY
        life.deliver("bill", folder="Bills", read=True)
    monkeypatch.setattr(retention, "KEPT", 100)
    wait(life, 0)
    assert life.account.store.messages.count() == 2 * HISTORY  # As many as it was added with.
    assert (life.lesson(corrected), life.mail(undone).pinned) == (("Bills",), True)
    records = life.account.model.sorter().records()
    assert sum(record.lessons for record in records.values()) == 2 * HISTORY - 1
    assert records["Travel"].lessons > 0  # It has had no mail since, but is not forgotten.
    life.person.mark_read("Travel", life.deliver("trip", folder="Travel"))
    outcome = life.sort()
    assert (outcome.synced.read, outcome.synced.lessons, outcome.filed) == (1, 1, [])
    life.account.store.check()
    life.filed("bill")


def first_format(path):
    with closing(sqlite3.connect(path)) as old:
        old.executescript(f"{MIGRATIONS[0].read_text()} PRAGMA user_version = 1;")
        old.execute(
            "INSERT INTO messages (identity, arrived, sender, sender_name, subject, list_id, automatic, refs,"
            " gone) VALUES ('a', ?, '', '', ?, '', 0, '', 1)",
            (START, SECRET),
        )
        old.commit()


def test_an_upgrade_keeps_a_private_copy_and_dates_earlier_deletions(tmp_path):
    first_format(tmp_path / "state.sqlite")
    with closing(Database(tmp_path / "state.sqlite")) as db:
        (copy,) = db.copies()
        assert db.value("SELECT gone_at FROM messages") == START
    assert copy.stat().st_mode & 0o777 == 0o600
    with closing(sqlite3.connect(copy)) as kept:
        assert kept.execute("SELECT subject, user_version FROM messages, pragma_user_version").fetchall() == [
            (SECRET, 1)
        ]


def test_copies_of_the_database_go_after_30_days(hosted):
    assert hosted.store.db.copies() == []
    for name in ("damaged.sqlite", "before-upgrade-1.sqlite", "before-restore.zip"):
        (hosted.directory / name).write_text(SECRET)
    for days, left in ((29, 3), (31, 0)):
        forget_old_mail(hosted, time.time() + days * DAY)
        assert len(hosted.store.db.copies()) == left


def test_newer_state_is_refused_and_left_alone(tmp_path):
    with closing(Database(path := tmp_path / "state.sqlite")) as db:
        db.run(f"PRAGMA user_version = {len(MIGRATIONS) + 1}")
    before = path.read_bytes()
    with pytest.raises(StoreError, match="newer Foldwise"):
        Database(path)
    assert path.read_bytes() == before
