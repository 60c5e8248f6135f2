"""Maildirs as mbsync, OfflineIMAP, mairix and Dovecot really write them."""

import shutil
import subprocess

import pytest

from foldwise.app.accounts import allow_moves
from foldwise.app.rules import add_rule
from foldwise.mailboxes.maildir import Maildir
from foldwise.mailboxes.protocol import Role
from tests.support.dovecot import Dovecot
from tests.support.imap_client import MailClient
from tests.support.life import Life, letter
from tests.support.mail import START, files_in
from tests.support.mailbox_contract import move_one, only_key
from tests.support.person import MaildirPerson, where
from tests.support.servers import PASSWORD

MBSYNC = """
IMAPAccount home
Host localhost
Port {server.tls_port}
User "{user}"
Pass {password}
SSLType IMAPS
CertificateFile {server.ca_file}

IMAPStore far
Account home

MaildirStore near
Inbox ~/Mail/INBOX
Path ~/Mail/
{layout}

Channel home
Far :far:
Near :near:
Patterns *
Create Near
Expunge Both
"""
OFFLINEIMAP = """
[general]
accounts = home
[Account home]
localrepository = near
remoterepository = far
[Repository near]
type = Maildir
localfolders = ~/Mail
[Repository far]
type = IMAP
remotehost = localhost
remoteport = {server.port}
remoteuser = {user}
remotepass = {password}
# It needs a common name, which the server's certificate lacks.
ssl = no
starttls = no
"""


@pytest.fixture(scope="module")
def server():
    with Dovecot() as dovecot:
        yield dovecot


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return tmp_path


def run_tool(*command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed (Debian: isync, offlineimap3, mairix)")
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL, timeout=60)


@pytest.mark.parametrize(
    ("command", "file", "settings", "layout"),
    [
        (["mbsync", "-a"], ".mbsyncrc", MBSYNC, "SubFolders Verbatim"),
        (["mbsync", "-a"], ".mbsyncrc", MBSYNC, "Flatten .\nAltMap yes"),
        (["offlineimap", "-o", "-u", "quiet"], ".offlineimaprc", OFFLINEIMAP, ""),
    ],
    ids=["mbsync", "mbsync-flat", "offlineimap"],
)
def test_a_copy_of_a_server_moves_nothing_until_that_is_allowed(
    server, home, command, file, settings, layout
):
    phone = MailClient(server, server.new_user())
    phone.create("Money/Bills", "[Gmail]/Trash", "INBOX/Junk")
    phone.add("INBOX", letter("bill", START), "F")
    phone.add("INBOX", bill := letter("bill", START))
    (home / file).write_text(
        settings.format(server=server, user=phone.user, password=PASSWORD, layout=layout)
    )
    (home / "Mail").mkdir()
    run_tool(*command)
    before = [stored[:4] for stored in phone.mail()]

    life = Life(MaildirPerson(home / "unused"), START + 60)
    life.person.location = str(home / "Mail")
    with life.add().account as account:
        assert [each.name for each in account.mailbox.folders() if each.role is Role.OWN] == ["Money/Bills"]
        add_rule(account, "sender", "water.example", "Money/Bills")
        assert not life.sort().filed
        plain = f"imap://{phone.user}@localhost:{server.port}"
        assert (server.location(phone.user) if settings is MBSYNC else plain) in account.mailbox.obstacle()
        run_tool(*command)
        assert [stored[:4] for stored in phone.mail()] == before
        allow_moves(account, True)
        assert len(life.sort().filed) == 1
    run_tool(*command)
    (filed,) = phone.mail("Money/Bills")
    assert len(phone.mail()) == 2 and not filed.flags and filed.raw.endswith(bill.partition(b"\n\n")[2])


@pytest.mark.parametrize("links", [[], ["--force-hardlinks"]])
def test_no_mail_is_filed_among_the_results_of_mairix(home, links):
    person = MaildirPerson(home / "Mail")
    life = Life(person)
    for _ in range(5):
        life.deliver("chat", read=True)
    (home / ".mairixrc").write_text(f"base={person.root}\nmaildir=.\nmfolder=.Found\ndatabase={home}/index\n")
    run_tool("mairix")
    run_tool("mairix", *links, "s:dinner")
    assert len(files_in(person.root, "Found")) == 5
    with life.add().account as account:
        assert account.store.folders.role_of("Found") is None
        new = life.deliver("chat")
        life.sort()
    run_tool("mairix", *links, "s:dinner")
    assert where(person, new) == ["INBOX"]


def test_dovecot_knows_a_moved_messages_keywords(server):
    phone = MailClient(server, server.new_user())
    phone.create("Bills")
    phone.imap.append("Bills", letter("bill", START), ["Paid"])
    phone.add("INBOX", letter("bill", START), "Sk")
    phone.mail()
    mailbox = Maildir(server.maildir(phone.user))
    move_one(mailbox, "INBOX", only_key(mailbox, "INBOX"), "Bills")
    assert [sorted(stored.flags) for stored in phone.mail("Bills")] == [["Paid"], ["Keyword", r"\Seen"]]
    assert mailbox.mirror() is None


def test_dovecot_shows_a_new_folder_and_a_delivered_message(server):
    phone = MailClient(server, server.new_user())
    phone.mail()
    phone.imap.subscribe_folder("INBOX")
    mailbox = Maildir(server.maildir(phone.user))
    mailbox.create_folder("Money/Büro")
    mailbox.deliver(bill := letter("bill", START))
    move_one(mailbox, "INBOX", only_key(mailbox, "INBOX"), "Money/Büro")
    assert {name for *_, name in phone.imap.list_sub_folders()} == {"INBOX", "Money/Büro"}
    assert [stored.raw for stored in phone.mail("Money/Büro")] == [bill]
