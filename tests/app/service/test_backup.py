import json
import shutil
import time
from contextlib import closing
from zipfile import ZipFile

import pytest

from foldwise.app.accounts import create_account, open_account, remove_account
from foldwise.app.backup.archive import MANIFEST
from foldwise.app.sort import sort_inbox
from foldwise.app.status import account_status
from foldwise.app.undo import undo
from foldwise.mailboxes.imap.credentials import Credentials, load_credentials, save_credentials
from foldwise.mailboxes.imap.location import parse_location
from foldwise.store.database import Database
from foldwise.store.journal import Outcome
from tests.support.daemon import foldwise
from tests.support.page_mail import deliver, usual
from tests.support.person import MaildirPerson, everything, where


@pytest.fixture
def backup(tmp_path):
    return tmp_path / "saved.zip"


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """Goes over to another machine."""
    return lambda name="other": monkeypatch.setenv("FOLDWISE_HOME", str(tmp_path / name))


def sort(account):
    return sort_inbox(account, time.time())


def mail_of(account, subject):
    messages = account.store.messages
    return next(
        mail for number in range(messages.count()) if (mail := messages.get(number + 1)).subject == subject
    )


def rewritten(backup, change):
    with ZipFile(backup) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with ZipFile(backup, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def test_on_another_machine_mail_that_was_taken_back_stays(account, person, backup, elsewhere, tmp_path):
    deliver(person, usual("Bills", 20, 2))
    sort(account)
    before = account_status(account)
    with account.lock():  # As `watch` holds it.
        foldwise("backup", backup)
    assert backup.stat().st_mode & 0o777 == 0o600
    [taken_back] = deliver(person, usual("Bills", 21, 1))
    sort(account)
    person.move("Bills", taken_back, "INBOX")
    mail = everything(person)

    elsewhere()
    moved = MaildirPerson(person.root.rename(tmp_path / "moved"))
    assert "foldwise add home PATH" in foldwise("restore", backup)
    with open_account("home") as restored:
        assert account_status(restored) == before
        foldwise("add", "home", moved.root)
        assert not sort(restored).filed
        assert (where(moved, taken_back), everything(moved)) == (["INBOX"], mail)
        [new] = deliver(moved, usual("Bills", 22, 0.5))
        sort(restored)
    assert where(moved, new) == ["Bills"]
    assert all(path.stat().st_mode & 0o077 == 0 for path in (tmp_path / "other").rglob("*"))


@pytest.mark.parametrize("damaged", [False, True])
def test_moves_made_since_the_backup_are_not_taken_for_the_persons(account, person, backup, damaged):
    [undone] = deliver(person, usual("Bills", 20, 3))
    sort(account)
    deliver(person, usual("Bills", 21, 2))
    foldwise("sort", "--dry-run")  # The backup knows this one, in the inbox.
    foldwise("backup", backup)
    undo(account, time.time())
    deliver(person, usual("Bills", 22, 1))
    sort(account)
    if damaged:
        account.store.db.empty_log()
        account.store.db.path.write_bytes(b"garbled" * 1000)

    assert "--yes" in foldwise("restore", backup, status=2)
    assert "2 moves made since" in foldwise("restore", backup, "--yes")
    outcome = sort(account)  # It has been open all along, as in `watch`.
    assert (outcome.filed, outcome.synced.lessons, where(person, undone)) == ([], 0, ["INBOX"])
    assert [mail_of(account, f"Water bill {number}").lesson for number in (20, 21, 22)] == [None] * 3
    assert [move.outcome for move in account.store.journal.moves()] == [Outcome.UNSEEN] * 2 + [Outcome.UNDONE]
    assert len(undo(account, time.time()).returned) == 2
    account.store.check()


def test_a_restore_can_itself_be_taken_back(account, backup):
    foldwise("backup", backup)
    foldwise("budget", "home", "7%")
    [restored] = json.loads(foldwise("restore", backup, "--yes", "--json"))["accounts"]
    assert "2%" in foldwise("budget", "home")
    foldwise("restore", restored["former"], "--yes")
    assert "7%" in foldwise("budget", "home")


def test_an_account_that_was_added_first_keeps_its_location(account, person, backup, elsewhere, tmp_path):
    foldwise("backup", backup)
    elsewhere()
    create_account("renamed", person.location).close()
    assert "foldwise remove renamed" in foldwise("restore", backup, status=2)
    remove_account("renamed")
    copy = MaildirPerson(shutil.copytree(person.root, tmp_path / "copy"))
    foldwise("add", "home", copy.root)
    foldwise("restore", backup, "--yes")
    foldwise("sort")
    [bill] = deliver(copy, usual("Bills", 20, 1))
    foldwise("sort")
    assert where(copy, bill) == ["Bills"]


def test_secrets_travel_only_if_asked(backup, elsewhere, tmp_path):
    location, authority = "imaps://me@localhost:1", tmp_path / "ca.pem"
    authority.write_text("A certificate")
    with create_account("home", location) as account:
        save_credentials(
            account.directory, Credentials(parse_location(location), str(authority), secret="hunter2")
        )
    foldwise("backup", backup)
    foldwise("backup", tmp_path / "all.zip", "--secrets")
    authority.unlink()
    with ZipFile(backup) as archive:
        assert not any(b"hunter2" in archive.read(name) for name in archive.namelist())
    foldwise("restore", backup, "--yes")
    assert load_credentials(account.directory).secret == "hunter2"

    elsewhere()
    assert f"foldwise add home {location}" in foldwise("restore", backup)
    assert "stored unencrypted" in foldwise("restore", tmp_path / "all.zip", "--yes")
    with open_account("home") as restored:
        credentials = load_credentials(restored.directory)
        assert (credentials.secret, credentials.server) == ("hunter2", parse_location(location))
        assert restored.directory.joinpath(credentials.ca_file).read_text() == "A certificate"


def newer(members):
    members[MANIFEST] = json.dumps(json.loads(members[MANIFEST]) | {"database": 999})


def renamed(members):
    members[MANIFEST] = members[MANIFEST].replace(b'"home"', b'"../../outside"')


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (newer, "newer Foldwise"),
        (renamed, "damaged"),
        (lambda members: members.update({"../../outside": b"x"}), "damaged"),
        (lambda members: members.update({"accounts/1/state.sqlite": b"garbled" * 1000}), "damaged"),
        (lambda members: members.update({"accounts/1/state.sqlite": b""}), "damaged"),
        (lambda members: members.pop(MANIFEST), "no backup"),
    ],
)
def test_a_bad_backup_changes_no_account(account, backup, change, words, private_home):
    create_account("another").close()
    foldwise("backup", backup)
    rewritten(backup, change)
    files = {path: path.stat().st_ino for path in private_home.rglob("*")}
    assert words in foldwise("restore", backup, "--yes", status=2)
    assert {path: path.stat().st_ino for path in private_home.rglob("*")} == files
    assert not list(private_home.parent.glob("outside"))


def test_a_cut_or_garbled_file_is_refused(account, backup):
    foldwise("backup", backup)
    whole = backup.read_bytes()
    for spoilt in (b"", whole[:-30], whole[:500] + bytes(20) + whole[520:]):
        backup.write_bytes(spoilt)
        assert "Nothing was changed" in foldwise("restore", backup, "--yes", status=2)


def test_backup_replaces_only_a_backup_and_only_by_a_sound_one(account, backup, tmp_path):
    mbox = tmp_path / "old.mbox"
    mbox.write_text("From ann")
    assert "so it stays" in foldwise("backup", mbox, status=2)
    assert "Cannot write" in foldwise("backup", tmp_path / "no/such.zip", status=2)
    foldwise("backup", tmp_path)
    [dated] = tmp_path.glob("foldwise-*.zip")
    good = dated.read_bytes()
    with closing(Database(account.store.db.path)) as db:
        db.run("UPDATE messages SET folders = '['")
    assert f"{account.store.db.path} is damaged" in foldwise("backup", dated, status=2)
    assert (dated.read_bytes(), mbox.read_text()) == (good, "From ann")
