import logging
import subprocess
import sys
import threading
import time

import pytest

from foldwise.app.accounts import create_account, open_account, remove_account
from foldwise.app.digest.delivery import schedule_digest
from foldwise.app.rules import add_rule
from foldwise.app.status import account_status
from foldwise.app.sync import sync
from foldwise.app.watch import all_accounts as watch
from foldwise.app.watch import one_account as watcher
from foldwise.mailboxes.imap import connection
from foldwise.mailboxes.imap.credentials import Credentials, load_credentials, save_credentials
from tests.support.daemon import foldwise
from tests.support.mail import files_in, make_maildir, put, raw_message
from tests.support.servers import save_login, wait_until


def bill(number):
    return raw_message(f"Secret bill {number}", sender="bills@example.org", at=time.time())


def add(name, location):
    with create_account(name, location) as account:
        if "://" in location:
            save_login(account.directory, location)
        sync(account, time.time())
        add_rule(account, "sender", "bills@example.org", "Bills")
        return account.directory


def status(name="home"):
    with open_account(name) as account:
        return account_status(account)


def deliver(rig, number):
    rig.client.add("INBOX", bill(number), at=time.time())


def await_filed(rig, count):
    wait_until(lambda: rig.client.imap.folder_status("Bills", ["MESSAGES"])[b"MESSAGES"] == count)


def await_idle(rig):
    wait_until(lambda: rig.proxy.commands[-1:] == ["IDLE"])


@pytest.fixture
def home(rig):
    rig.client.create("Bills", "Travel")
    rig.directory = add("home", rig.location)
    return rig


@pytest.fixture
def start(monkeypatch, caplog):
    """Runs `watch` beside the test. Unless told otherwise it never polls, so IDLE must do the work."""
    caplog.set_level(logging.INFO, watcher.log.name)
    stop = watcher.Stop()
    thread = threading.Thread(target=watch.watch, args=[(), stop])

    def start(poll=600):
        monkeypatch.setattr(watcher, "POLL_SECONDS", poll)
        for name in ("LOCAL_POLL_SECONDS", "FIRST_RETRY_SECONDS", "SETTLING_SECONDS"):
            monkeypatch.setattr(watcher, name, 0.02)
        monkeypatch.setattr(watch, "ROLL_CALL_SECONDS", 0.05)
        thread.start()

    yield start
    stop.set()
    thread.join()


def test_mail_between_the_last_scan_and_idle_needs_no_further_mail(home, start):
    deliver(home, 1)
    home.proxy.inject("UID MOVE", action=lambda: deliver(home, 2), cut=False)
    start()
    wait_until(lambda: status().filed == 2)


def test_the_digest_is_delivered_once(home, start):
    with open_account("home") as account:
        schedule_digest(account, "daily")
    deliver(home, 1)
    start()
    wait_until(lambda: home.proxy.sent("APPEND"))
    deliver(home, 2)
    await_filed(home, 2)
    (digest,) = home.client.mail("INBOX")
    assert b"Secret bill 1" in digest.raw


def test_a_server_that_goes_silent_is_left_for_a_new_connection(home, start, monkeypatch):
    monkeypatch.setattr(connection, "QUICK_ANSWER_SECONDS", 0.3)
    start(poll=0.5)
    await_idle(home)
    home.proxy.go_silent()
    deliver(home, 1)
    await_filed(home, 1)


def test_without_idle_polling_files_and_learns(home, start):
    home.proxy.offer = {"MOVE", "UIDPLUS"}
    start(poll=0.05)
    deliver(home, 1)
    await_filed(home, 1)
    home.client.move(home.client.mail("Bills")[0], "Travel")
    wait_until(lambda: status().corrected == 1)
    assert not home.proxy.sent("IDLE")


def test_a_failing_account_shows_its_trouble_and_holds_up_no_other(home, start, tmp_path, caplog):
    maildir = make_maildir(tmp_path / "mail", "Bills")
    outage = home.proxy.inject("AUTHENTICATE", reply="NO [UNAVAILABLE] Down for repairs", times=1000)
    start()
    add("local", str(maildir))
    put(maildir, "INBOX", bill(1))
    wait_until(lambda: files_in(maildir, "Bills") and outage.struck > 2)
    assert "Down for repairs" in status().trouble
    assert caplog.text.count("Down for repairs") == 1

    deliver(home, 2)
    home.proxy.faults.clear()
    await_filed(home, 1)
    assert status().trouble is None

    remove_account("local")
    wait_until(lambda: "local" not in [thread.name for thread in threading.enumerate()])


def test_a_revoked_grant_is_reported_once_and_signing_in_mends_it(home, oauth, start, caplog):
    oauth.user = home.client.user
    old = load_credentials(home.directory)
    grant = {"token_url": f"{oauth.url}/token", "client_id": "mine", "secret": oauth.new_grant()}
    save_credentials(home.directory, Credentials(old.server, old.ca_file, **grant))
    start(poll=0.05)
    wait_until(lambda: home.proxy.sent("IDLE"))
    oauth.grants.clear()
    home.proxy.inject("LIST")
    wait_until(lambda: "revoked" in caplog.text)

    deliver(home, 1)
    save_credentials(home.directory, old)
    with open_account("home") as account:
        sync(account, time.time())
    await_filed(home, 1)
    assert (caplog.text.count("revoked"), len(oauth.requests)) == (1, 2)
    assert not [token for token in oauth.issued if token in caplog.text]


def test_a_restored_account_signs_in_on_another_machine_and_files_only_later_mail(
    home, tmp_path, monkeypatch
):
    foldwise("backup", tmp_path / "saved.zip", "--secrets")
    deliver(home, 1)
    remove_account("home")
    monkeypatch.setenv("FOLDWISE_HOME", str(tmp_path / "other"))
    foldwise("restore", tmp_path / "saved.zip")
    foldwise("sort")
    deliver(home, 2)
    foldwise("sort")
    [stayed], [filed] = home.client.mail("INBOX"), home.client.mail("Bills")
    assert (b"bill 1" in stayed.raw, b"bill 2" in filed.raw) == (True, True)


def test_the_command_files_at_once_logs_no_mail_and_stops_on_sigterm(home):
    command = [sys.executable, "-m", "foldwise", "watch"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            await_idle(home)
            deliver(home, 1)
            await_filed(home, 1)
            await_idle(home)
        finally:
            process.terminate()
        log = process.stderr.read()
    assert process.returncode == 0
    assert [line.split(" ", 2)[2] for line in log.splitlines()] == [
        "home: Watching.",
        "home: filed 1",
        "Stopped.",
    ]
    assert home.proxy.commands[-1] == "LOGOUT"
