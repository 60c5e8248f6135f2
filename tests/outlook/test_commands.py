import json
import time
from dataclasses import replace
from email import message_from_bytes, policy

import pytest
from click.testing import CliRunner
from icalendar import Calendar

from foldwise.app.accounts import account_names, create_account, open_account
from foldwise.app.demo.invented.letter import Letter, Party
from foldwise.app.demo.invented.writing import write_maildir
from foldwise.app.digest.delivery import deliver_if_due, schedule_digest
from foldwise.app.sort import sort_inbox
from foldwise.app.sync import sync
from foldwise.cli.main import main
from foldwise.durations import DAY

SUBJECT = "[bold]Bill; née \x1b[2J \u2028END:VEVENT " + "é" * 60


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def overdue(*arguments):
    return json.loads(run("outlook", *arguments, "--json").stdout)["overdue"]


@pytest.fixture
def bills():
    """Weekly, and the last was due four days ago."""
    sender, now = Party("Power", "bills@power.example"), time.time()
    return [
        Letter(now - (4 + 7 * n) * DAY, sender, SUBJECT, "Pay.", "Bills", "bill") for n in range(12, -1, -1)
    ]


@pytest.fixture
def maildir(tmp_path, bills):
    write_maildir(tmp_path / "mail", bills[:-1])
    return tmp_path / "mail"


@pytest.fixture
def account(maildir):
    with create_account("home", str(maildir)) as account:
        sync(account, time.time())
        yield account


def test_a_source_and_its_account_agree(maildir, account):
    (alert,) = overdue(maildir)
    assert alert["sender"] == "bills@power.example"
    assert overdue("home") == overdue() == [alert]


@pytest.mark.parametrize(("folder", "in_junk"), [("Trash", 0), ("Junk", 1), ("Archive", 0)])
def test_mail_in_any_folder_has_arrived(maildir, account, bills, folder, in_junk):
    write_maildir(maildir, [replace(bills[-1], folder=folder)])
    sync(account, time.time())
    for source in (maildir, "home"):
        outlook = json.loads(run("outlook", source, "--json").stdout)
        assert (outlook["overdue"], len(outlook["in_junk"])) == ([], in_junk)


def test_emptying_junk_ends_the_warning(maildir, account, bills):
    write_maildir(maildir, [replace(bills[-1], folder="Junk")])
    sync(account, time.time())
    assert "In Junk" in run("outlook").output
    next(maildir.glob(".Junk/*/*")).unlink()
    for _ in range(2):
        sync(account, time.time())
    output = run("outlook").output
    assert "In Junk" not in output and "Nothing is overdue" in output


def test_a_source_and_its_account_show_the_same_kinds(maildir, account):
    source, stored = (json.loads(run("outlook", each, "--json").stdout) for each in (maildir, "home"))
    assert (
        [one["category"] for one in source["by_kind"]] == [one["category"] for one in stored["by_kind"]] != []
    )


def test_a_silence_of_three_fields_covers_its_series(account, bills):
    account.store.settings.set("outlook.silences", [["bills@power.example", int(bills[-2].arrived), None]])
    assert overdue() == []


def test_an_empty_calendar_has_a_component_but_no_event(maildir):
    calendar = Calendar.from_ical(run("outlook", maildir, "--at", "2001-01-01", "--ics").stdout_bytes)
    assert [component.name for component in calendar.subcomponents] == ["VTIMEZONE"]


def test_a_stale_account_says_so(account):
    later = time.strftime("%Y-%m-%d %H:%M", time.localtime(time.time() + 2 * DAY))
    assert overdue("home", "--at", later) == []
    assert "not been synced" in run("outlook", "--at", later).output


def test_snooze_end_and_resume(account):
    key = overdue()[0]["series"]
    run("outlook", "--snooze", key, "--for", "1h", "--at", "2020-01-01")
    assert overdue() == []
    assert overdue("--at", time.strftime("%Y-%m-%dT%H:%M", time.localtime(time.time() + 3 * 3600)))
    run("outlook", "--end", key)
    assert "Ended: Power" in run("outlook").output
    run("outlook", "--resume", key)
    assert overdue()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--at", "03/04/2025"], "is not a time"),
        (["--window", "0"], "--window must be"),
        (["--end", "nothing"], "has no series"),
        (["nowhere"], "is no account"),
    ],
)
def test_mistakes_are_named(account, arguments, cause):
    assert cause in run("outlook", *arguments, status=2).output


def test_subjects_stay_text(account):
    for arguments in (["outlook"], ["outlook", "--series"], ["outlook", "--ics"], ["digest"]):
        output = run(*arguments).output
        assert "[bold]Bill" in output
        assert "\x1b" not in output and "\u2028" not in output
    lines = run("outlook", "--ics").stdout_bytes.split(b"\r\n")
    assert max(map(len, lines)) <= 75
    assert lines.count(b"BEGIN:VEVENT") == lines.count(b"END:VEVENT") == 1
    (event,) = Calendar.from_ical(b"\r\n".join(lines)).events
    assert event["summary"].startswith("Overdue: Power: [bold]Bill; née")


def test_the_digest_is_delivered_once_a_day_and_never_learned(maildir, account):
    now = time.time()
    assert not deliver_if_due(account, now)
    schedule_digest(account, "daily")
    assert [deliver_if_due(account, now) for _ in range(2)] == [True, False]
    known = account.store.messages.count()
    result = sort_inbox(account, now + DAY)
    assert (result.filed, result.left, account.store.messages.count()) == ([], [], known)
    assert deliver_if_due(account, now + DAY + 3600)
    assert len(list((maildir / "new").iterdir())) == 2


def test_the_demo_runs_twice_apart_from_real_accounts(tmp_path, private_home):
    run("demo", "--dir", tmp_path / "demo")
    output = run("demo", "--dir", tmp_path / "demo").output
    assert "invented" in output
    assert output.splitlines()[-1].startswith(f"FOLDWISE_HOME={tmp_path}/demo/state ")
    assert list(private_home.iterdir()) == []
    assert account_names() == ["demo"]
    assert {alert["kind"] for alert in overdue()} == {"rhythm", "follow-up"}

    digest = message_from_bytes(run("digest").stdout_bytes, policy=policy.default)
    with open_account("demo") as account:
        store = account.store
        unread = [move for move in store.journal.moves() if not move.read]
        moves = [move for move in unread if store.messages.find(move.identity).arrived > move.at - 7 * DAY]
    assert f"{len(moves)} filed and unread" in digest["Subject"]
    assert f"- {moves[0].target}: " in digest.get_content()


def test_the_demo_leaves_other_folders_alone(tmp_path):
    (tmp_path / "mail").mkdir()
    assert "did not write" in run("demo", "--dir", tmp_path, status=2).output
    assert [path.name for path in tmp_path.iterdir()] == ["mail"]
