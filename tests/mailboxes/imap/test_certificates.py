"""What a person is told when a server cannot be reached or trusted."""

import socket
import ssl
import subprocess
from datetime import UTC, datetime

import pytest

from foldwise.mailboxes.imap.credentials import Credentials
from foldwise.mailboxes.imap.location import parse_location
from foldwise.mailboxes.imap.login import log_in
from foldwise.mailboxes.protocol import MailboxError
from tests.support import imap_proxy
from tests.support.servers import PASSWORD, authority, free_port, write_ca_file

NEW_KEY = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"


def connect(location, ca_file):
    connection = log_in(Credentials(parse_location(location), str(ca_file), secret=PASSWORD))
    connection.log_out()
    return connection


@pytest.fixture
def present(monkeypatch):
    """Gives the TLS settings that the proxy will show, for the test to put a certificate in."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    monkeypatch.setattr(imap_proxy, "server_context", lambda: context)
    return context


def test_a_plain_openssl_authority_is_trusted_under_strict_defaults(rig, present, tmp_path, monkeypatch):
    (tmp_path / "names").write_text("subjectAltName=DNS:localhost")
    for command in (
        f"req -x509 {NEW_KEY} -keyout ca.key -out ca.pem -subj /CN=Home",
        f"req {NEW_KEY} -keyout server.key -out server.csr -subj /CN=localhost",
        "x509 -req -in server.csr -CA ca.pem -CAkey ca.key -set_serial 1 -extfile names -out server.pem",
    ):
        subprocess.run(["openssl", *command.split()], cwd=tmp_path, check=True, capture_output=True)
    present.load_cert_chain(tmp_path / "server.pem", tmp_path / "server.key")
    usual = ssl.create_default_context

    def as_python_3_13(**options):
        context = usual(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_python_3_13)
    for trusted in ("ca.pem", "server.pem"):
        assert "MOVE" in connect(rig.location, tmp_path / trusted).capabilities


@pytest.mark.parametrize(
    ("name", "dates", "cause"),
    [
        ("example.org", {}, "another name"),
        ("localhost", {"not_after": datetime(2020, 1, 1, tzinfo=UTC)}, "has expired"),
    ],
)
def test_a_given_authority_excuses_no_other_fault(rig, present, tmp_path, name, dates, cause):
    authority().issue_cert(name, **dates).configure_cert(present)
    with pytest.raises(MailboxError, match=cause) as refusal:
        connect(rig.location, write_ca_file(tmp_path))
    assert "--ca-file" not in str(refusal.value)
    assert rig.proxy.commands == []


def test_network_failures_have_plain_causes(rig, present, tmp_path, monkeypatch):
    def no_such_name(*_):
        raise socket.gaierror(-2, "Name or service not known")

    ca_file = write_ca_file(tmp_path)
    with pytest.raises(MailboxError, match="nothing answers at that port"):
        connect(f"imaps://me@localhost:{free_port()}", ca_file)
    with pytest.raises(MailboxError, match="TLS could not be agreed"):  # It has no certificate.
        connect(rig.location, ca_file)
    monkeypatch.setattr(socket, "getaddrinfo", no_such_name)
    with pytest.raises(MailboxError, match="Check its spelling"):
        connect(rig.location, ca_file)
