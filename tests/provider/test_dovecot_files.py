"""`foldwise provider dovecot`, beside what a provider has set up already."""

import json
import subprocess

import pytest
from click.testing import CliRunner

from foldwise.cli.main import main
from foldwise.errors import FoldwiseError
from foldwise.provider.dovecot.site import Site, parse_settings
from foldwise.provider.events import parse_query
from foldwise.provider.spool import HEARTBEAT, spool_of
from tests.support.imap_client import MailClient
from tests.support.mail import raw_message
from tests.support.provider import DeliveringDovecot, is_dovecot_2_4

NAMESPACES = """
namespace inbox {
  prefix = INBOX.
  separator = .
}
"""
OWN_2_3 = """
namespace {
  type = public
  prefix = Public.
  separator = .
  location = maildir:{d}/public
}
mail_plugins = quota
protocol imap {
  mail_plugins = $mail_plugins imap_quota
  plugin {
    sieve_plugins = sieve_imapsieve
    sieve_global_extensions = +editheader
  }
}
plugin {
  quota = maildir
  sieve_after = {d}/spam.sieve
  imapsieve_mailbox1_name = Junk
  imapsieve_mailbox1_before = file:{d}/report.sieve
}
"""
OWN_2_4 = """
namespace public {
  type = public
  prefix = Public.
  separator = .
  mail_path = {d}/public
}
mail_plugins = quota
protocol imap {
  mail_plugins {
    imap_quota = yes
  }
}
sieve_script spam {
  type = after
  path = {d}/spam.sieve
}
"""


def write(dovecot, directory="foldwise"):
    options = ["--socket", dovecot.socket, "--config", dovecot.config, "--json"]
    return CliRunner().invoke(
        main, ["provider", "dovecot", *map(str, [dovecot.directory / directory, *options])]
    )


@pytest.fixture(scope="module")
def dovecot():
    """With a spool that nobody reads."""
    dovecot = DeliveringDovecot(NAMESPACES + (OWN_2_4 if is_dovecot_2_4() else OWN_2_3))
    spam = 'require ["fileinto", "mailbox"]; if exists "x-spam" { fileinto :create "INBOX.Junk"; }'
    (dovecot.directory / "spam.sieve").write_text(spam)
    spool_of(dovecot.socket).mkdir()
    (spool_of(dovecot.socket) / HEARTBEAT).touch()
    with dovecot:
        yield dovecot


def reported(dovecot, user):
    paths = sorted(dovecot.reports(), key=lambda path: path.stat().st_mtime)
    reports = [parse_query(path.read_bytes().split()[1]) for path in paths]
    return [
        (each["event"], each["folder"], each.get("deleted")) for each in reports if each["account"] == user
    ]


def test_the_providers_own_plugins_and_scripts_still_run(dovecot):
    person = MailClient(dovecot, "alice")
    assert person.imap.has_capability("QUOTA")
    dovecot.deliver("alice", raw_message(x_spam="yes"))
    assert [stored.folder for stored in person.mail("INBOX", "Junk")] == ["Junk"]
    assert reported(dovecot, "alice") == []


def test_names_lose_their_prefix_and_shared_folders_are_not_reported(dovecot):
    person = MailClient(dovecot, "bob")
    folder = 'Büro/a "$(b)" &c=%41'
    person.create(folder)
    person.imap.create_folder("Public.Team")
    dovecot.deliver("bob", raw_message())
    person.move(person.mail("INBOX")[0], folder)
    person.imap.move([person.mail(folder)[0].uid], "Public.Team")
    person.imap.append("Public.Team", raw_message("Other"))
    assert reported(dovecot, "bob") == [
        ("delivered", "INBOX", None),
        ("moved", folder, "false"),
        ("flagged", folder, "true"),
    ]


def test_reporting_changes_no_flag(dovecot):
    person = MailClient(dovecot, dovecot.new_user())
    person.create("Bills")
    for flags in ("", "SF", "kR"):
        person.add("INBOX", raw_message(flags), flags)
    before = [(stored.raw, stored.flags, stored.at) for stored in person.mail("INBOX")]
    for stored in person.mail("INBOX"):
        person.move(stored, "Bills")
    assert [(stored.raw, stored.flags, stored.at) for stored in person.mail("Bills")] == before
    assert len(reported(dovecot, person.user)) == 6


def test_the_hook_is_strict_perl(dovecot):
    checked = subprocess.run(
        ["perl", "-Mstrict", "-wc", dovecot.written.hook], capture_output=True, text=True
    )
    assert checked.stderr == f"{dovecot.written.hook} syntax OK\n"


def test_writing_again_gives_the_same_settings(dovecot):
    before = dovecot.written.settings.read_text()
    result = write(dovecot)
    assert json.loads(result.output)["link"] is None
    assert dovecot.written.settings.read_text() == before
    subprocess.run(["doveconf", "-n", "-c", dovecot.config], check=True, capture_output=True)


def test_a_folder_for_programs_that_is_set_already_is_kept(dovecot):
    assert json.loads(write(dovecot, "second").output)["link"] == str(dovecot.written.hook)


def test_a_path_that_would_break_the_settings_is_refused(dovecot):
    result = write(dovecot, "a;b #c")
    assert (result.exit_code, "cannot hold" in result.output) == (2, True)


@pytest.mark.parametrize(
    ("version", "settings", "separator"),
    [
        ("2.3", "mail_location = maildir:~/Maildir", "."),
        ("2.3", "mail_location = maildir:~/Maildir:LAYOUT=fs", "/"),
        ("2.3", "mail_location = mdbox:~/m", "/"),
        ("2.4", "mail_driver = maildir", "."),
        ("2.4", "mail_driver = maildir\nmailbox_list_layout = fs", "/"),
        ("2.4", "mail_driver = sdbox", "/"),
    ],
)
def test_the_separator_follows_the_store(version, settings, separator):
    assert Site(version, parse_settings(settings)).separator == separator


def test_personal_scripts_that_the_hook_could_not_read_are_refused():
    site = Site("2.3", {"plugin/sieve": "ldap:/etc/dovecot/sieve-ldap.conf"})
    with pytest.raises(FoldwiseError, match="own Sieve scripts"):
        _ = site.active_script
