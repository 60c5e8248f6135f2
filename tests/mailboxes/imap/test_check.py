"""`foldwise check`."""

import shutil
from base64 import b64encode

import pytest

from foldwise.app.accounts import create_account
from tests.support.commands import ask, run
from tests.support.mail import make_maildir, put, raw_message
from tests.support.servers import PASSWORD, save_login

PRIVATE_FOLDERS = ("Divorce", "Doctor Brown", "19770412", "Büro")


def register(rig):
    rig.client.create(*PRIVATE_FOLDERS, "Rubbish")
    rig.client.add("INBOX", raw_message("Your results"), "k")
    with create_account("household", rig.location) as account:
        save_login(account.directory, rig.location)


def findings(level, **options):
    (account,) = ask("check", **options)["accounts"]
    return {each["topic"]: each["text"] for each in account["findings"] if each["level"] == level}


def test_a_sound_account_passes_and_nothing_changes(any_rig):
    register(any_rig)
    before = any_rig.client.census()
    assert findings("ok").keys() >= {"sign-in", "capabilities", "folders", "reading", "moves", "new mail"}
    assert (any_rig.proxy.changes(), any_rig.client.census()) == ([], before)


@pytest.mark.parametrize(
    ("command", "reply", "topic", "advice"),
    [
        ("AUTHENTICATE", "NO [AUTHENTICATIONFAILED] Wrong", "sign-in", "Check the user name"),
        ('EXAMINE "Divorce"', "NO [SERVERBUG] Internal error", "folders", "Divorce cannot be read"),
        ("UID FETCH", "NO [UNAVAILABLE] Later", "reading", "your mail client"),
    ],
)
def test_a_fault_is_named_with_what_to_do(rig, command, reply, topic, advice):
    register(rig)
    rig.proxy.inject(command, reply=reply, times=100)
    faults = findings("fault", status=2)
    assert list(faults) == [topic] and advice in faults[topic]


def test_a_weak_server_is_described(make_rig):
    rig = make_rig(offer={"IDLE"})
    register(rig)
    rig.proxy.inject("IDLE", reply="BAD Unknown command")
    told = run("check", status=2).output
    assert all(words in told for words in ("neither MOVE nor UIDPLUS", "no working IDLE", "Rubbish"))


@pytest.mark.parametrize(("rights", "status"), [("lrs", 2), ("lrswipkxte", 0)])
def test_an_inbox_without_the_right_to_remove_is_a_fault(rig, rights, status):
    register(rig)
    rig.proxy.reworded_answers.append((rb" MOVE ", rb" MOVE ACL "))
    rig.proxy.reworded_commands.append((rb"MYRIGHTS .*\r", rb"NOOP\r"))
    rig.proxy.reworded_answers.append((rb"\w+ OK NOOP", rb"* MYRIGHTS INBOX %s\r\n\g<0>" % rights.encode()))
    assert ("moves" in findings("fault", status=status)) == bool(status)


@pytest.mark.parametrize("sign_in", ["AUTHENTICATE", "LOGIN"])
@pytest.mark.parametrize("form", [[], ["--json"]])
def test_the_transcript_names_nobody(rig, sign_in, form):
    register(rig)
    user = rig.client.user
    if sign_in == "LOGIN":
        rig.proxy.reworded_answers.append((rb" AUTH=PLAIN", rb""))
    rig.proxy.inject('EXAMINE "Divorce"', reply=f"NO [NOPERM] Permission denied: /home/{user}/Divorce")
    told = run("check", "--transcript", *form, status=2).output
    assert all(
        words in told for words in (sign_in, "* CAPABILITY IMAP4rev1", "NO [NOPERM] Permission denied")
    )
    private = (*PRIVATE_FOLDERS, "&APw-", "Rubbish", "results", "Keyword", "household", "localhost", user)
    secrets = (PASSWORD, b64encode(f"\0{user}\0{PASSWORD}".encode()).decode())
    assert [words for words in (*private, *secrets) if words in told] == []


def test_a_maildir_is_checked_too(tmp_path):
    maildir = make_maildir(tmp_path / "mail", "Bills", "Trash")
    put(maildir, "INBOX", raw_message())
    create_account("local", str(maildir)).close()
    assert findings("ok").keys() == {"folders", "trash", "reading", "moves"}
    shutil.rmtree(maildir)
    assert str(maildir) in findings("fault", status=2)["account"]
