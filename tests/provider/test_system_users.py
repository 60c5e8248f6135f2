"""With --system-users everyone can reach the daemon, each for their own account alone."""

import os
import subprocess

import pytest

from foldwise.app.accounts import account_names, open_account
from foldwise.provider.spool import FORMAT, spool_of
from tests.support.imap_client import MailClient
from tests.support.provider import DeliveringDovecot, Served, learn_history, usual_mail


@pytest.mark.skipif(os.geteuid() != 0, reason="The daemon and Dovecot must run as different users")
def test_a_user_speaks_only_for_the_account_of_their_login_name(tmp_path):
    """Dovecot runs the hook as `nobody`, whichever account the mail is for."""
    for user in ("nobody", "alice"):
        learn_history(user, tmp_path / user)
    with (
        DeliveringDovecot(users=["nobody", "alice", "bob"]) as dovecot,
        Served("--socket", dovecot.socket, "--system-users") as served,
    ):
        places = {}
        for user in ("nobody", "alice", "bob"):
            person = MailClient(dovecot, user)
            person.create("Bills")
            dovecot.deliver(user, usual_mail("Bills"))
            places[user] = [stored.folder for stored in person.mail()]
        assert places == {"nobody": ["Bills"], "alice": ["INBOX"], "bob": ["INBOX"]}
        assert served.metric('foldwise_request_seconds_count{path="/classify",status="403"}') == 2

        report = f"{FORMAT} account=carol&folder=Bills\n".encode() + usual_mail("Bills")
        (tmp_path / "roots-own").write_bytes(report)
        for command in (["ln", "-s", tmp_path / "roots-own", "link"], ["mkfifo", "pipe"]):
            subprocess.run(command, cwd=spool_of(dovecot.socket), user=dovecot.owner, check=True)
        dovecot.settle()
    assert account_names() == ["alice", "nobody"]
    with open_account("nobody") as own, open_account("alice") as other:
        assert own.store.messages.count() == other.store.messages.count() + 1
