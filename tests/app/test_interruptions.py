"""Crashes, rivals, and state that cannot be read or written."""

import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from foldwise.app.accounts import open_account, remove_account
from foldwise.app.folders import set_mode
from foldwise.app.rebuild import rebuild
from foldwise.app.rules import add_rule
from foldwise.app.status import account_status
from foldwise.errors import FoldwiseError
from foldwise.mailboxes.maildir import Maildir
from foldwise.mailboxes.protocol import MoveRefused
from foldwise.store.database import Damaged, Database
from foldwise.store.files import Busy, StoreError
from foldwise.store.profile import Mode
from tests.support.life import Life
from tests.support.mail import DAY, folder_path
from tests.support.person import MaildirPerson, everything, where

FOLDWISE = [sys.executable, "-m", "foldwise"]


class Crash(BaseException):
    pass


class CopyingMaildir(Maildir):
    """Moves by copying and then deleting, as some servers must, and crashes when its fuse burns out."""

    def __init__(self, person, fuse):
        super().__init__(person.root)
        self.fuse = fuse

    def burn(self):
        self.fuse -= 1
        if self.fuse == 0:
            raise Crash

    def move_many(self, folder, keys, target):
        return {key: self.copy_and_delete(folder, key, target) for key in keys}

    def copy_and_delete(self, folder, key, target):
        self.burn()
        original = self.locate(folder, key)
        new_key = super().move_many(folder, [key], target)[key]
        if isinstance(new_key, Exception):
            return new_key
        shutil.copy2(self.locate(target, new_key), original)
        self.burn()
        Path(original).unlink()
        self.burn()
        return new_key if self.fuse % 2 else None

    def finish_move(self, folder, key, target, copy):
        original, kept = Path(self.locate(folder, key)), Path(self.locate(target, copy))
        if original.is_file() and kept.is_file() and original.read_bytes() == kept.read_bytes():
            original.unlink()


def ruled(life):
    """Rules file from the first message, so no history is needed."""
    for folder in ("Bills", "Travel"):
        life.person.create_folder(folder)
    add_rule(life.add().account, "sender", "water.example", "Bills")
    add_rule(life.account, "sender", "air.example", "Travel")
    return life


EVENTS = st.lists(
    st.one_of(
        st.tuples(st.just("arrive"), st.sampled_from(["bill", "trip", "chat"]), st.booleans()),
        st.tuples(st.just("arrive"), st.just("bill"), st.just(False)),
        st.tuples(st.just("move"), st.integers(0, 9), st.sampled_from(["INBOX", "Bills", "Travel", "Trash"])),
        st.tuples(st.sampled_from(["sort", "undo"]), st.integers(0, 6), st.integers(0, 25)),
        st.tuples(st.just("sort"), st.integers(0, 3), st.just(0)),
        st.tuples(
            st.sampled_from(["vanish", "rename", "roll over"]),
            st.sampled_from(["Bills", "Travel"]),
            st.integers(0, 2),
        ),
        st.tuples(st.just("wait"), st.integers(1, 4), st.none()),
    ),
    min_size=8,
    max_size=24,
)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(events=EVENTS)
def test_no_mix_of_events_loses_doubles_or_alters_mail(tmp_path_factory, monkeypatch, events):
    person = MaildirPerson(tmp_path_factory.mktemp("mail"))
    monkeypatch.setenv("FOLDWISE_HOME", str(tmp_path_factory.mktemp("home")))
    life, delivered, chosen = ruled(Life(person)), [], {}
    for event, first, second in events:
        if event == "arrive":
            raw = life.deliver(first, read=second)
            delivered += [message for message in person.messages("INBOX") if message[0] == raw]
        elif event == "move" and delivered:
            raw = delivered[first % len(delivered)][0]
            places = where(person, raw)
            # While a move is half made, the person sees the original where it was.
            open_moves = [move for move in life.account.store.journal.unanswered() if len(places) > 1]
            source = next((move.source for move in open_moves if move.source in places), places[0])
            if second not in places:
                person.move(source, raw, second)
                chosen[raw] = second
                if len(places) > 1:
                    life.sort()
        elif event in ("vanish", "rename", "roll over"):
            reorganise(life, event, first, syncs=second)
        elif event == "wait":
            life.now += first * DAY
        elif event in ("sort", "undo"):
            crash_at(life, monkeypatch, getattr(life, event), in_move=first, at_commit=second)
        assert {message[0] for message in everything(person)} == {message[0] for message in delivered}
    life.sort()
    assert everything(person) == sorted(delivered)
    assert not life.account.store.journal.unanswered()
    assert all(where(person, raw) == ["Trash"] for raw, folder in chosen.items() if folder == "Trash")
    filings = [move.identity for move in life.account.store.journal.moves()]
    assert len(filings) == len(set(filings))
    life.account.close()


def reorganise(life, event, folder, syncs):
    """The folder is there again afterwards, and no lesson is lost or made."""
    life.sort()
    person, path = life.person, folder_path(life.person.root, folder)
    before = life.account.store.messages.lesson_counts().total(), account_status(life.account).corrected
    elsewhere = {
        "vanish": person.root.with_name(f"{person.root.name}-away"),
        "rename": path.with_name(".Other"),
    }
    old = elsewhere.get(event, path.with_name(f"{path.name} {2025 - len(person.folders())}"))
    path.rename(old)
    for _ in range(syncs):
        life.sort()
    if event == "roll over":
        person.create_folder(folder)
    else:
        old.rename(path)
    life.sort()
    assert (
        life.account.store.messages.lesson_counts().total(),
        account_status(life.account).corrected,
    ) == before


def crash_at(life, monkeypatch, action, in_move, at_commit):
    """Dies at that step of moving, or instead of that commit, whichever comes first. 0 is never."""
    commits = iter(range(1, 10_000))

    def run(db, sql, *values, run=Database.run):
        if sql == "COMMIT" and next(commits) == at_commit:
            raise Crash
        return run(db, sql, *values)

    life.account.mailbox = CopyingMaildir(life.person, in_move)
    with monkeypatch.context() as patch, suppress(Crash):
        patch.setattr(Database, "run", run)
        action()
    life.restart()
    life.account.mailbox = CopyingMaildir(life.person, fuse=0)


def test_a_half_made_move_is_finished_but_not_by_a_dry_run(life, person, monkeypatch):
    bill = ruled(life).deliver("bill")
    crash_at(life, monkeypatch, life.sort, in_move=2, at_commit=0)
    assert not life.sort(dry_run=True).filed
    assert (where(person, bill), life.lesson(bill)) == (["Bills", "INBOX"], None)
    life.sort()
    assert (where(person, bill), life.lesson(bill), life.outcome(bill)) == (["Bills"], None, "unseen")


def test_a_copy_that_the_person_made_after_a_crash_stays(life, person, monkeypatch):
    bill = ruled(life).deliver("bill")
    crash_at(life, monkeypatch, life.sort, in_move=3, at_commit=0)
    life.account.mailbox = Maildir(person.root)
    (filed,) = person.root.glob("*Bills/*/*")
    (travel,) = person.root.glob("*Travel")
    shutil.copy2(filed, travel / filed.parent.name)
    life.sort()
    assert where(person, bill) == ["Bills", "Travel"]


def test_a_half_made_move_yields_to_the_person(life, person, monkeypatch):
    bill = ruled(life).deliver("bill")
    crash_at(life, monkeypatch, life.sort, in_move=2, at_commit=0)
    person.move("INBOX", bill, "Travel")
    life.sort()
    assert (where(person, bill), life.lesson(bill)) == (["Travel"], ("Travel",))


@pytest.fixture
def busy_inbox(life):
    """On the real clock, for commands in other processes."""
    life.now = time.time() - DAY
    ruled(life)
    for _ in range(120):
        life.deliver("bill")
    return life


def test_kill_9_in_the_middle_of_sorting(busy_inbox, person):
    before = everything(person)
    for filed in (1, 30, 60):
        with subprocess.Popen([*FOLDWISE, "sort"], stdout=subprocess.DEVNULL) as process:
            while len(list(person.root.glob(".Bills/new/*"))) < filed and process.poll() is None:
                time.sleep(0.001)
            process.kill()
        assert process.returncode in (0, -signal.SIGKILL)
        assert everything(person) == before
    busy_inbox.sort()
    assert (everything(person), person.messages("INBOX")) == (before, [])
    assert account_status(busy_inbox.account).unseen == len(busy_inbox.undo(since=0).returned) == 120


def test_two_sorts_at_once_take_turns(busy_inbox, person):
    before = everything(person)
    processes = [subprocess.Popen([*FOLDWISE, "sort"], stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    assert (everything(person), account_status(busy_inbox.account).filed) == (before, 120)


def test_a_second_process_says_so_when_it_tires_of_waiting_but_can_still_set_rules(life):
    with ruled(life).account.lock(), open_account("me") as other:
        with pytest.raises(Busy, match="Another Foldwise process"), other.lock(patience=0):
            pass
        set_mode(other, "Bills", Mode.OFF)
    assert life.account.profile.mode_of("Bills") is Mode.OFF


def test_a_full_disk_moves_nothing_unrecorded(busy_inbox, person):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    before = everything(person)
    busy_inbox.sort(dry_run=True)
    busy_inbox.account.close()
    result = subprocess.run([*FOLDWISE, "sort"], preexec_fn=fill_disk, capture_output=True, text=True)
    assert (result.returncode, everything(person)) == (2, before)
    assert "no room" in result.stderr and "Traceback" not in result.stderr
    busy_inbox.restart()
    busy_inbox.sort()
    assert account_status(busy_inbox.account).filed == 120


@pytest.mark.parametrize(
    ("pragma", "cause"), [("query_only = 1", "read-only"), ("max_page_count = 1", "full")]
)
def test_state_that_cannot_be_written_is_explained(busy_inbox, person, pragma, cause):
    busy_inbox.account.store.db.rows(f"PRAGMA {pragma}")
    with pytest.raises(StoreError, match=cause):
        busy_inbox.sort()
    assert len(person.messages("INBOX")) == 120


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b"not a database" * 500),
        lambda path: path.write_bytes(path.read_bytes()[:20_000]),
        lambda path: path.unlink(),
    ],
    ids=["overwritten", "cut", "deleted"],
)
def test_the_record_of_moves_outlives_a_damaged_database(life, person, damage):
    life.with_history()
    add_rule(life.account, "subject", "Dinner", "")
    corrected, unseen, undone = life.filed(), life.filed("trip"), life.filed()
    life.undo()
    person.move("Bills", corrected, "Travel")
    person.rename_folder("Travel", "Trips")
    life.sort()
    moves, profile = life.account.store.journal.moves(), life.account.profile
    life.account.close()
    damage(life.account.store.db.path)
    with (life.account.directory / "moves.jsonl").open("a") as copy:
        copy.write('\n["judge",2,"con')
    with pytest.raises(Damaged, match="foldwise rebuild"):
        open_account("me")

    assert rebuild("me", life.now).recovered
    life.restart()
    assert not life.sort().filed
    assert (life.account.store.journal.moves(), life.account.profile) == (moves, profile)
    assert [life.lesson(raw) for raw in (corrected, unseen, undone)] == [("Trips",), None, None]
    assert life.mail(corrected).teacher == "corrected"
    life.undo()
    assert where(person, unseen) == ["INBOX"]


def test_a_damaged_model_is_rebuilt_with_the_lessons_of_archived_mail(life, person):
    life.with_history()
    for raw, *_ in person.messages("Bills"):
        person.move("Bills", raw, "Archive")
    life.sort()
    life.account.store.db.run("UPDATE snapshot SET model = x'0123'")
    life.restart()
    bill = life.deliver("bill")
    with pytest.raises(FoldwiseError, match="foldwise rebuild"):
        life.sort()
    assert not rebuild("me", life.now).recovered
    life.sort()
    assert where(person, bill) == ["Bills"]


def test_an_open_account_follows_a_rebuild_and_notices_its_removal(life, person):
    bill = ruled(life).deliver("bill")
    life.account.store.db.run("DELETE FROM settings")
    assert rebuild("me", life.now).recovered
    life.sort()
    assert where(person, bill) == ["Bills"]
    with open_account("me") as other:
        assert account_status(other).filed == 1
    remove_account("me")
    with pytest.raises(FoldwiseError, match="no account"):
        life.sort()


def test_a_newer_database_is_not_touched(life):
    life.add().account.close()
    with closing(sqlite3.connect(life.account.store.db.path)) as db:
        db.execute("PRAGMA user_version = 999")
    with pytest.raises(StoreError, match="newer Foldwise"):
        rebuild("me", life.now)


def test_a_disk_that_fills_while_an_account_is_made_leaves_no_damaged_one(life, monkeypatch):
    def run(db, sql, *values, run=Database.run):
        if sql == "COMMIT" and db.value("SELECT count(*) FROM settings"):
            raise StoreError("The disk is full.")
        return run(db, sql, *values)

    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr(Database, "run", run)
        life.add()
    assert account_status(life.add().account).synced_at


def test_a_move_that_is_refused_at_every_pass_does_not_fill_the_disk(life, monkeypatch):
    ruled(life).filed()
    life.deliver("bill")
    monkeypatch.setattr(
        life.account.mailbox, "move_many", lambda _, keys, __: dict.fromkeys(keys, MoveRefused("No."))
    )
    for _ in range(150):
        life.sort()
    moves = life.account.store.journal.moves()
    assert (life.account.directory / "moves.jsonl").stat().st_size < 22_000
    life.account.store.db.run("DELETE FROM settings")
    assert rebuild("me", life.now).recovered
    life.restart()
    assert life.account.store.journal.moves() == moves
