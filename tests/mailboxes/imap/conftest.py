import os
import socket
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import pytest

from foldwise.mailboxes.imap import providers
from foldwise.mailboxes.imap.mailbox import ImapMailbox, open_imap
from tests.support import oauth_mock
from tests.support.dovecot import Dovecot
from tests.support.gmail_mock import GmailMock
from tests.support.imap_client import MailClient
from tests.support.imap_proxy import Proxy
from tests.support.servers import Cyrus, Pymap, save_login

SPECIAL_USE = """
namespace inbox {
  mailbox Rubbish {
    special_use = \\Trash
  }
  mailbox Kept {
    special_use = \\Archive
  }
}
"""
DOTTED = """
mail_location = mdbox:~/mail
namespace inbox {
  prefix = INBOX.
  separator = .
}
"""


@dataclass
class Rig:
    """One empty account, as Foldwise sees it through the proxy and as the person's client does."""

    proxy: Proxy
    client: MailClient
    directory: Path
    mailbox: ImapMailbox

    @property
    def location(self):
        return self.proxy.location(self.client.user)


@pytest.fixture(autouse=True)
def nothing_outside(monkeypatch):
    """No test reaches a real provider or the real keyring."""
    resolve = socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        assert host in ("localhost", "127.0.0.1"), f"a test tried to reach {host}"
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")


@pytest.fixture(scope="session")
def oauth_server():
    with oauth_mock.OAuthMock() as mock:
        yield mock


@pytest.fixture
def oauth(oauth_server, monkeypatch):
    oauth_server.reset()
    for name in providers.ISSUERS:
        monkeypatch.setitem(providers.ISSUERS, name, oauth_server.issuer(name))
    return oauth_server


@pytest.fixture(scope="session")
def dovecot(oauth_server):
    """With slashes, and dots allowed in names."""
    server = Dovecot(
        "mail_location = maildir:~/Maildir:LAYOUT=fs" + SPECIAL_USE + oauth_mock.DOVECOT_SETTINGS
    )
    (server.directory / "oauth2.conf").write_text(oauth_server.introspection_settings())
    with server:
        yield server


@pytest.fixture(scope="session")
def dotted_dovecot():
    with Dovecot(DOTTED) as server:
        yield server


@pytest.fixture(scope="session")
def pymap():
    with Pymap() as server:
        yield server


@pytest.fixture(scope="session")
def cyrus():
    with Cyrus(os.environ["FOLDWISE_CYRUS"]) as server:
        yield server


@pytest.fixture
def make_rig(request, tmp_path):
    with ExitStack() as stack:

        def make(server="dovecot", offer=None):
            server = request.getfixturevalue(server) if isinstance(server, str) else server
            client = MailClient(server, server.new_user())
            stack.callback(lambda: client.imap.shutdown())
            proxy = stack.enter_context(Proxy(server, offer))
            directory = save_login(tmp_path / client.user, proxy.location(client.user))
            return Rig(proxy, client, directory, stack.enter_context(closing(open_imap(directory))))

        yield make


SERVERS = {
    "pymap": ("pymap", None),
    "dovecot": ("dovecot", None),
    "dotted-without-move": ("dotted_dovecot", {"UIDPLUS", "NAMESPACE", "IDLE", "CONDSTORE", "ENABLE"}),
}
if "FOLDWISE_CYRUS" in os.environ:
    SERVERS |= {"cyrus": ("cyrus", None), "cyrus-without-move": ("cyrus", {"UIDPLUS", "NAMESPACE", "IDLE"})}


@pytest.fixture(params=SERVERS)
def any_rig(request, make_rig):
    return make_rig(*SERVERS[request.param])


@pytest.fixture
def rig(make_rig):
    return make_rig()


@pytest.fixture
def pose_as(monkeypatch):
    """Makes Foldwise take localhost for a well-known provider's host."""

    def pose(host, **changes):
        provider = providers.provider_at(host)._replace(hosts=("localhost",), **changes)
        monkeypatch.setattr(providers, "PROVIDERS", (provider,))

    return pose


@pytest.fixture
def gmail(pose_as, oauth):
    pose_as("imap.gmail.com")
    with GmailMock(oauth.is_valid) as mock:
        yield mock


@pytest.fixture
def never():
    """A socket that never becomes readable."""
    one, other = socket.socketpair()
    with one, other:
        yield one
