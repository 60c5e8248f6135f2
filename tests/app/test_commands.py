import re
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from foldwise.app.accounts import open_account
from foldwise.app.folder_header import with_folder_header
from foldwise.mailboxes.maildir import Maildir
from foldwise.mailboxes.protocol import MoveRefused
from foldwise.sorting.snapshot import unpack
from foldwise.store.files import account_directory
from tests.support.commands import ask, run
from tests.support.life import letter
from tests.support.mail import DAY
from tests.support.person import everything, where


def test_from_adding_to_removing(me, person, private_home):
    run("remove", "me", "--yes")
    bill = me.deliver("bill", subject="Water \x1b[2J[red]")
    me.deliver("trip", flagged=True)
    before = everything(person)
    assert "Read 142 messages; you have 2 folders" in run("add", "home", person.root).output
    assert ask("add", "home", person.root, "--budget", "5%")["budget"] == 0.05
    assert "would file 1" in run("sort", "--dry-run").output
    assert "Not sorted yet; Foldwise would file it in Bills" in run("why", "WATER", "--limit", 1).output
    assert where(person, bill) == ["INBOX"]

    [account] = ask("sort")["accounts"]
    assert [row["folder"] for row in account["filed"]] == ["Bills"]
    assert [row["reason"] for row in account["left"]] == ["flagged"]
    history = run("history").output
    assert "[red]" in history and "\x1b" not in history
    assert "from this sender went to Bills" in run("why", "home", "1").output
    assert "flagged mail stays" in ask("why", "booking")["messages"][0]["why"]
    assert ask("folders")["folders"][0].items() >= {"name": "Bills", "lessons": 70, "unseen": 1}.items()

    assert "Returned 1 message" in run("undo").output
    assert "Nothing to undo" in run("undo").output
    assert ask("history")["moves"][0]["outcome"] == "undone"
    run("rebuild")
    assert "1 undone" in run("status").output
    assert all(not stat.S_IMODE(path.stat().st_mode) & 0o077 for path in private_home.rglob("*"))
    run("remove", "home", "--yes")
    assert (ask("status"), everything(person)) == ({"accounts": []}, before)
    assert not list((private_home / "accounts").iterdir())


def test_settings(me):
    assert ask("folders", "me", "bills", "after-read")["folders"][0]["mode"] == "after-read"
    assert ask("folders", "Bills", "AUTO")["folders"][0]["mode"] == "auto"
    assert "goes to Travel" in run("rules", "--list", "Trips <trips.example.org>", "--to", "travel").output
    assert ask("rules", "--drop", 1) == {"rules": []}
    assert "may misfile 1%" in run("budget", "1%").output
    assert ask("budget", "me")["budget"] == 0.01


def test_the_backlog_asks_first(me, person):
    old = letter("bill", me.now - 8 * DAY)
    person.put("INBOX", old)
    run("sort", "--backlog", stdin="n\n")
    assert where(person, old) == ["INBOX"]
    run("sort", "--backlog", stdin="y\n")
    assert where(person, old) == ["Bills"]


def test_a_long_plan_has_a_row_for_each_sender(me, person, monkeypatch):
    monkeypatch.setattr("foldwise.cli.sort.MOST_FILED_SHOWN", 2)
    for sort in ("bill", "bill", "trip"):
        person.put("INBOX", letter(sort, me.now - 8 * DAY))
    *_, bills, travel = run("sort", "--backlog", "--dry-run").output.splitlines()
    assert (bills.split()[:2], travel.split()[:2]) == (["Bills", "2"], ["Travel", "1"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["sort", "you"], "no account called you"),
        (["add", "you", "/no/such/place"], "does not exist"),
        (["add", "you", __file__], "not a directory"),
        (["add", "you", "~no-such-user/Mail"], "does not exist"),
        (["outlook", "~no-such-user/Mail"], "no such file"),
        (["replay", "x" * 5000], "no such file"),
        (["classify"], "Standard input cannot be read as mail"),
        (["folders", "Bills", "of"], "not a mode"),
        (["folders", "My", "Bills", "off"], "in quotes"),
        (["why"], "knows no mail in me yet"),
        (["remove", "me"], "--yes"),
        (["sotr"], "Did you mean 'sort'"),
        (["folders", "me", "Bils", "off"], "Did you mean Bills"),
        (["rules", "--sender", "a.example"], "--to and --leave"),
        (["rules", "--drop", "3"], "no rule 3"),
        (["undo", "--move", "9"], "no move 9"),
        (["why", "zebra"], "No message"),
        (["why", "\udcff"], "not valid text"),
        (["sort", "--backlog", "--json"], "--yes"),
    ],
)
def test_a_mistake_is_named(life, person, arguments, cause):
    person.create_folder("Bills")
    life.add()
    assert cause in run(*arguments, status=2).output


@pytest.mark.parametrize(
    "garble",
    [
        "UPDATE settings SET value = replace(value, 'budget', 'bucket')",
        "UPDATE messages SET lesson = '[Bills' WHERE id = 1",
        "UPDATE messages SET lesson = CAST(x'5b22ff225d' AS TEXT) WHERE id = 1",
        "UPDATE moves SET outcome = 'un{een'",
        "ALTER TABLE folders RENAME COLUMN dropped TO drooped",
    ],
)
def test_a_garbled_value_is_damage_that_rebuild_mends(me, garble):
    me.filed()
    me.account.store.db.run(garble)
    assert "foldwise rebuild" in run("folders", status=2).output
    assert ask("rebuild")["recovered"]
    assert ask("folders")["folders"][0]["filed"] == 1


def test_an_account_past_repair_is_not_sent_to_rebuild(life):
    account = life.add().account
    account.close()
    for name in ("state.sqlite", "settings.json"):
        (account.directory / name).write_text("{")
    assert "remove that account" in run("rebuild", status=2).output
    run("remove", "me", "--yes")
    assert ask("status") == {"accounts": []}


def test_an_account_past_repair_stops_no_other(me, person, tmp_path):
    run("add", "lost", type(person)(tmp_path / "lost").root)
    for name in ("state.sqlite", "settings.json"):
        (account_directory("lost") / name).write_text("{")
    bill = me.deliver("bill")
    assert "remove that account" in run("sort", status=2).stderr
    assert where(person, bill) == ["Bills"]
    assert "Filed 1" in run("status", status=2).stdout
    assert "Name one of the accounts" in run("undo", status=2).stderr
    run("add", "third", type(person)(tmp_path / "third").root)


@pytest.mark.parametrize(
    "edit",
    [lambda text: text.replace('"me"', '"you"'), lambda text: text.replace("rules", "Rules"), str.upper],
)
def test_editing_the_copy_of_the_settings_changes_nothing(life, edit):
    copy = life.add().account.directory / "settings.json"
    text = copy.read_text()
    copy.write_text(edit(text))
    assert [account["name"] for account in ask("status")["accounts"]] == ["me"]
    run("rebuild")
    assert copy.read_text() == text


def test_adding_again_restores_a_deleted_copy_of_the_settings(life, person):
    life.add()
    rules = ask("rules", "--subject", "notice", "--leave")
    (life.account.directory / "settings.json").unlink()
    run("add", "me", person.root)
    assert ask("rules") == rules


def test_a_refused_move_is_a_failure(me, person, monkeypatch):
    def refuse(*_):
        raise MoveRefused("Over quota.")

    me.filed()
    me.now = time.time() - 100
    bill = me.deliver("bill", subject="Your water bill, May")
    with monkeypatch.context() as patch:
        patch.setattr(Maildir, "move_many", refuse)
        assert "Over quota" in run("sort", status=2).stderr
        assert ask("sort", status=2)["accounts"][0]["left"][0]["reason"] == "refused"
        assert "Over quota" in run("why", "May").stdout
        assert "Over quota" in run("undo", status=2).stdout
    run("sort")
    assert where(person, bill) == ["Bills"]


def test_an_empty_account_shows_no_table_of_zeros(life):
    life.add()
    assert run("budget").output.endswith("no filing at any budget.\n")


def test_one_mailbox_is_one_account(life, person):
    life.add()
    assert "already the account me" in run("add", "twin", person.root, status=2).output


@pytest.mark.parametrize("name", ["../../up", "..", "/", "Büro 請求", "x" * 500])
def test_no_name_leaves_the_data_folder(person, private_home, name):
    run("add", name, person.root)
    assert [account["name"] for account in ask("status")["accounts"]] == [name]
    assert len(list(private_home.glob("accounts/*/state.sqlite"))) == 1


def test_a_failing_account_stops_no_other(me, person, tmp_path):
    lost = type(person)(tmp_path / "lost")
    run("add", "lost", lost.root)
    lost.root.rename(tmp_path / "unmounted")
    bill = me.deliver("bill")
    assert "lost: " in run("sort", status=2).output
    assert where(person, bill) == ["Bills"]
    assert "Trouble: " in run("status", "lost").output


def test_classify_decides_and_remembers_nothing(me):
    bill = letter("bill", me.now)
    assert ask("classify", "me", stdin=bill)["folder"] == "Bills"
    forged = bill.replace(b"To:", b"X-FOLDWISE-folder : Travel,\n\tsurely\nTo:")
    assert (
        run("classify", "me", "--header", stdin=forged).stdout_bytes == b"X-Foldwise-Folder: Bills\n" + bill
    )
    assert me.mail(bill) is None


def test_a_large_message_passes_whole(me):
    large = letter("bill", me.now) + b"\nattachment" * 50_000
    assert run("classify", "--header", stdin=large).stdout_bytes == b"X-Foldwise-Folder: Bills\n" + large


@pytest.mark.parametrize(("name", "raw"), [("you", letter("bill", 0)), ("me", b"\0\xff\r\n")])
def test_on_failure_the_message_passes_unchanged(life, name, raw):
    life.add()
    assert run("classify", name, "--header", stdin=raw).stdout_bytes == raw


@given(
    st.binary(),
    st.sampled_from([b"\n", b"\r\n"]),
    st.sampled_from([b"", b"From a@example.org today"]),
    st.text(),
)
def test_the_header_is_one_line_and_the_rest_is_as_it_came(body, newline, envelope, folder):
    first = envelope + newline if envelope else b""
    rest = b"To: me" + newline * 2 + b"X-Foldwise-Folder: quoted" + newline + body
    labelled = with_folder_header(first + rest, folder)
    assert re.fullmatch(
        re.escape(first) + rb"X-Foldwise-Folder: [^\r\n]+" + newline + re.escape(rest), labelled
    )


def test_looking_at_an_account_loads_no_heavy_library(life):
    life.add()
    code = (
        "import sys; from foldwise.cli.main import main\n"
        "for command in ('status', 'sort', 'undo'): main([command], standalone_mode=False)\n"
        "sys.exit(bool({'numpy', 'rich', 'imapclient'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_manuals_python_example_runs(me, person, monkeypatch, capsys):
    run("remove", "me", "--yes")
    me.deliver("bill")
    monkeypatch.chdir(person.root.parent)
    page = Path(__file__).parents[2] / "docs" / "python-api.md"
    exec("\n".join(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)), {})
    assert "Bills" in capsys.readouterr().out


def test_worker_processes_learn_what_one_process_learns(me, person, monkeypatch):
    person.put("Bills", b"\0")
    alone = me.account.model.sorter().snapshot()
    run("remove", "me", "--yes")
    monkeypatch.setattr("foldwise.app.reading.workers.WORTH_WORKERS", 1)
    assert ask("add", "me", person.root)["unreadable"] == 1
    with open_account("me") as account:
        together = account.model.sorter().snapshot()
    assert [each.tobytes() for each in unpack(together).values()] == [
        each.tobytes() for each in unpack(alone).values()
    ]
