import io
import logging
import threading
from contextlib import closing

import keyring
import pytest
import requests
import trustme
from keyring.backend import KeyringBackend
from keyring.backends import fail

from foldwise.cli import browser
from foldwise.cli.sign_in import say_where_kept, sign_in
from foldwise.errors import FoldwiseError
from foldwise.mailboxes.imap import mailbox
from foldwise.mailboxes.imap.credentials import FILE_NAME, forget_credentials, save_credentials
from foldwise.mailboxes.imap.errors import SignInFailed, Throttled
from foldwise.mailboxes.imap.location import is_imap, parse_location
from foldwise.mailboxes.imap.mailbox import open_imap
from foldwise.mailboxes.protocol import MailboxError
from tests.support.mailbox_contract import GAS, WATER, contents
from tests.support.servers import PASSWORD, write_ca_file

LOOP = {
    "error": "invalid_grant",
    "error_description": "AADSTS50196: The server terminated an operation because it encountered a loop.",
}


class MemoryKeyring(KeyringBackend):
    priority = -1

    def __init__(self):
        self.secrets = {}

    def get_password(self, service, username):
        return self.secrets.get(username)

    def set_password(self, service, username, password):
        self.secrets[username] = password

    def delete_password(self, service, username):
        del self.secrets[username]


@pytest.fixture
def system_keyring():
    keyring.set_keyring(backend := MemoryKeyring())
    yield backend
    keyring.set_keyring(fail.Keyring())


@pytest.fixture
def directory(tmp_path):
    return tmp_path / "account"


@pytest.fixture
def enter(directory, tmp_path, monkeypatch):
    """Signs in, with what the person types and a browser that consents."""
    monkeypatch.setattr(
        browser, "_open", lambda url: threading.Thread(target=requests.get, args=[url]).start()
    )

    def enter(location, typed="", **options):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        credentials = sign_in(location, **{"ca_file": write_ca_file(tmp_path)} | options)
        save_credentials(directory, credentials)
        say_where_kept(credentials, directory)

    return enter


def can_connect(directory):
    with closing(open_imap(directory)) as opened:
        return "INBOX" in [folder.name for folder in opened.folders()]


@pytest.mark.parametrize(
    ("location", "canonical"),
    [
        (" Me@GMail.com ", "imaps://Me@GMail.com@imap.gmail.com:993"),
        ("me@hotmail.co.uk", "imaps://me@hotmail.co.uk@outlook.office365.com:993"),
        ("imaps://me@example.org@mail.example.org", "imaps://me@example.org@mail.example.org:993"),
        ("imap://domain%5Cme@[::1]:1143/", "imap://domain%5Cme@[::1]:1143"),
    ],
)
def test_locations(location, canonical):
    assert is_imap(location)
    assert str(parse_location(location)) == canonical == str(parse_location(canonical))


def test_an_issuer_names_the_provider_of_an_own_domain():
    assert parse_location("me@example.org", "google").host == "imap.gmail.com"


def test_a_maildir_named_like_an_address_is_a_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "me@gmail.com").mkdir()
    assert not any(map(is_imap, ["me@gmail.com", "Mail/you@gmail.com", "Maildir"]))


@pytest.mark.parametrize(
    "location",
    [
        *("imaps://me:hunter2@example.org", "imaps://me:hunter2/x@example.org", "me:hunter2@gmail.com"),
        *("imaps://example.org", "pop3://me@example.org", "imaps://me@example.org:99999", "me@example.org"),
        *("imaps://me@example.org/INBOX", "imaps://me%0D%0A@example.org", "imaps://me@a..org"),
    ],
)
def test_a_bad_location_is_refused_without_being_quoted(location):
    with pytest.raises(FoldwiseError) as refusal:
        parse_location(location)
    assert "hunter2" not in str(refusal.value)


def test_starttls_and_implicit_tls(dovecot, enter, directory):
    for location in (dovecot.location("alice"), f"imap://alice@localhost:{dovecot.port}"):
        enter(location, password_command=f"printf '{PASSWORD}\\r\\nuser: alice'")
        assert can_connect(directory)
    assert all("TLS" in line for line in dovecot.log().splitlines() if "Login: user=<alice>" in line)


def test_an_untrusted_certificate_is_refused(dovecot, enter, tmp_path, directory):
    trustme.CA().cert_pem.write_to_path(other := tmp_path / "other.pem")
    for location in (dovecot.location("bob"), f"imap://bob@localhost:{dovecot.port}"):
        for ca_file, advice in ((None, "--ca-file"), (other, "other.pem.*must hold")):
            with pytest.raises(MailboxError, match=f"not trusted.*{advice}"):
                enter(location, PASSWORD, ca_file=ca_file)
    assert "user=<bob>" not in dovecot.log()
    assert not directory.exists()


def test_no_password_is_sent_without_tls(pymap, enter):
    with pytest.raises(MailboxError, match="offers no STARTTLS"):
        enter(f"imap://alice@localhost:{pymap.port}", PASSWORD)
    with pytest.raises(MailboxError, match="write imap://"):
        enter(f"imaps://alice@localhost:{pymap.port}", PASSWORD)


def test_without_a_keyring_the_password_is_in_a_private_file(dovecot, enter, directory, capsys):
    enter(dovecot.location("alice"), f"\ufeff{PASSWORD}\r\n")
    assert (directory / FILE_NAME).stat().st_mode & 0o777 == 0o600
    assert "password is stored unencrypted" in capsys.readouterr().err
    assert can_connect(directory)


def test_with_a_keyring_the_password_is_only_there(dovecot, enter, directory, system_keyring):
    enter(dovecot.location("alice"), PASSWORD)
    assert PASSWORD not in (directory / FILE_NAME).read_text()
    assert can_connect(directory)
    forget_credentials(directory)
    assert system_keyring.secrets == {}


@pytest.mark.parametrize("command", ["echo hunter2; false", "true hunter2"])
def test_a_failing_password_command_is_not_quoted(dovecot, enter, command):
    with pytest.raises(SignInFailed, match="password command") as failure:
        enter(dovecot.location("alice"), password_command=command)
    assert "hunter2" not in str(failure.value)


def test_a_refused_password_says_what_the_provider_needs(gmail, enter, caplog):
    with caplog.at_level(logging.DEBUG), pytest.raises(SignInFailed, match="Gmail needs an app password"):
        enter(gmail.location("me"), "hunter2")
    assert "AUTHENTICATE" not in caplog.text


def test_a_password_that_the_server_echoes_is_hidden(rig, enter):
    rig.proxy.inject("AUTHENTICATE", reply="NO hunter2 is wrong")
    with pytest.raises(SignInFailed, match=r"\*\*\* is wrong"):
        enter(rig.location, "hunter2")


def test_google_in_a_browser(gmail, oauth, enter, directory):
    enter(gmail.location("me"), "my-client\nmy-secret\n", oauth="google")
    assert oauth.authorized.items() >= {"scope": "https://mail.google.com/", "access_type": "offline"}.items()
    assert can_connect(directory)
    assert {(form["client_id"], form["client_secret"]) for form in oauth.requests} == {
        ("my-client", "my-secret")
    }


def test_a_token_that_gmail_refuses_is_a_failed_sign_in(gmail, oauth, enter):
    oauth.lifetime = -1
    with pytest.raises(SignInFailed, match="Invalid credentials"):
        enter(gmail.location("me"), "secret\n", oauth="google", client_id="mine")


def test_refused_consent_saves_nothing(gmail, oauth, enter, directory):
    oauth.consents = False
    with pytest.raises(SignInFailed, match="access_denied"):
        enter(gmail.location("me"), "secret\n", oauth="google", client_id="mine")
    assert not directory.exists()


@pytest.mark.parametrize("device_code", [False, True])
def test_microsoft_needs_no_oauth_option(rig, oauth, pose_as, enter, directory, device_code):
    pose_as("outlook.office365.com")
    oauth.user, oauth.rotates = rig.client.user, True
    enter(rig.location, client_id="mine", device_code=device_code)
    assert "offline_access" in oauth.authorized["scope"]
    for _ in range(2):  # Each needs the refresh token of the last.
        oauth.expiry.clear()
        assert can_connect(directory)


@pytest.mark.parametrize("with_keyring", [False, True])
def test_one_access_token_serves_many_runs(rig, oauth, enter, directory, request, with_keyring):
    backend = with_keyring and request.getfixturevalue("system_keyring")
    oauth.user, oauth.rotates, oauth.lifetime = rig.client.user, True, 3600
    enter(rig.location, oauth="microsoft", client_id="mine", device_code=True)
    oauth.requests.clear()
    assert all(can_connect(directory) for _ in range(3))
    assert oauth.requests == []
    if backend:
        assert not [token for token in oauth.issued if token in (directory / FILE_NAME).read_text()]
        forget_credentials(directory)
        assert backend.secrets == {}


@pytest.mark.parametrize("refusal", [(LOOP, 400), ({"error": "temporarily_unavailable"}, 429)])
def test_a_throttled_token_request_is_a_pause_and_no_revocation(rig, oauth, enter, directory, refusal):
    oauth.user = rig.client.user
    enter(rig.location, oauth="microsoft", client_id="mine", device_code=True)
    oauth.expiry.clear()
    oauth.requests.clear()
    oauth.refusal = refusal
    for _ in range(2):
        with pytest.raises(Throttled):
            can_connect(directory)
    assert len(oauth.requests) == 1


def test_missing_consent_points_to_the_administrator(rig, oauth, enter):
    text = "AADSTS65001: The user or administrator has not consented to use the application."
    oauth.refusal = {"error": "invalid_grant", "error_description": text}, 400
    with pytest.raises(SignInFailed, match="grant admin consent"):
        enter(rig.location, oauth="microsoft", client_id="mine", device_code=True)


def test_oauth_outlives_its_tokens_but_not_its_grant(rig, oauth, enter, directory, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG, "imapclient")
    monkeypatch.setattr(mailbox, "BATCH", 1)
    oauth.user = rig.client.user
    rig.client.add("INBOX", WATER)
    rig.client.add("INBOX", GAS)
    enter(rig.location, oauth="microsoft", client_id="mine", device_code=True)
    fault = rig.proxy.inject("UID FETCH", skip=1, action=oauth.expiry.clear)
    with closing(open_imap(directory)) as opened:
        assert [raw for raw, *_ in contents(opened, "INBOX")] == [GAS, WATER]
    assert fault.struck

    oauth.expiry.clear()
    oauth.down = True
    with pytest.raises(MailboxError) as outage:
        can_connect(directory)
    assert not isinstance(outage.value, SignInFailed)

    oauth.down = False
    oauth.grants.clear()
    with pytest.raises(SignInFailed, match=r"revoked.*foldwise add") as revoked:
        can_connect(directory)
    assert not [token for token in oauth.issued if token in caplog.text + str(revoked.value)]


def test_changing_to_a_password_command_empties_the_keyring(dovecot, enter, system_keyring):
    enter(dovecot.location("alice"), PASSWORD)
    enter(dovecot.location("alice"), password_command=f"echo {PASSWORD}")
    assert system_keyring.secrets == {}
