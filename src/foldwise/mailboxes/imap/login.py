"""Reaching a server over verified TLS, and signing in."""

import ssl
import time
from collections.abc import Callable
from contextlib import suppress

from imapclient import IMAPClient, SocketTimeout

from foldwise.mailboxes.imap.causes import certificate_cause, network_cause
from foldwise.mailboxes.imap.connection import Connection
from foldwise.mailboxes.imap.credentials import Credentials
from foldwise.mailboxes.imap.errors import ConnectionLost, Refused, SignInFailed
from foldwise.mailboxes.imap.location import PORTS
from foldwise.mailboxes.imap.providers import provider_at
from foldwise.mailboxes.imap.transcript import Transcript
from foldwise.mailboxes.protocol import MailboxError

CONNECT_SECONDS = 20
ANSWER_SECONDS = 60
NOT_TLS = ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE", "PACKET_LENGTH_TOO_LONG")  # By OpenSSL's version.


def log_in(
    credentials: Credentials, renewed: Callable[[], None] = lambda: None, transcript: Transcript | None = None
) -> Connection:
    """`renewed` is called when `credentials` has been given new tokens."""
    if not credentials.token_url:
        return _connect(credentials, credentials.password(), transcript)
    # Microsoft stops a client that asks for tokens too often.
    if credentials.access_token and time.time() < credentials.access_expires:
        with suppress(SignInFailed):  # It was withdrawn early.
            return _connect(credentials, credentials.access_token, transcript)

    from foldwise.mailboxes.imap.oauth import refresh

    token = refresh(credentials)
    renewed()
    return _connect(credentials, token, transcript)


def _connect(credentials: Credentials, secret: str, transcript: Transcript | None) -> Connection:
    server = credentials.server
    connection = Connection(_secure_client(credentials), secret, transcript)
    try:
        connection.authenticate(server.user, is_token=bool(credentials.token_url))
    except MailboxError as error:
        connection.drop()
        if not isinstance(error, Refused) or error.passing:
            raise
        advice = provider_at(server.host).needs
        if credentials.token_url:
            advice = f"Check that the grant is {server.user}'s, and that IMAP is switched on for the mailbox."
        raise SignInFailed(f"{server.user} could not sign in. {error}\n{advice}") from None
    return connection


def _tls_context(ca_file: str | None) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=ca_file)
    except OSError:
        raise SignInFailed(f"{ca_file} is not a readable PEM file of certificates.") from None
    if ca_file:
        # The person vouches for these. Python 3.13's stricter checks of form refuse an authority made by
        # plain `openssl req -x509`. Signatures, dates and the server's name are checked all the same.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


def _secure_client(credentials: Credentials) -> IMAPClient:
    server = credentials.server
    context = _tls_context(credentials.ca_file)
    timeout = SocketTimeout(CONNECT_SECONDS, ANSWER_SECONDS)
    client = None
    try:
        client = IMAPClient(
            server.host, server.port, ssl=not server.starttls, ssl_context=context, timeout=timeout
        )
        if server.starttls:
            client.starttls(context)  # Raises unless the server offers it and agrees.
    except (OSError, UnicodeError, IMAPClient.Error) as error:
        if client:
            with suppress(OSError):
                client.shutdown()
        raise _unreachable(credentials, error, greeted=client is not None) from None
    return client


def _unreachable(credentials: Credentials, error: Exception, *, greeted: bool) -> MailboxError:
    server = credentials.server
    where = f"{server.host}:{server.port}"
    if isinstance(error, ssl.SSLCertVerificationError):
        cause = certificate_cause(error, credentials.ca_file)
        return MailboxError(f"The certificate of {where} is not trusted: {cause}.")
    if greeted and not isinstance(error, OSError | IMAPClient.AbortError):
        return MailboxError(
            f"{where} offers no STARTTLS, and Foldwise never signs in without TLS. Try imaps://."
        )
    if isinstance(error, ssl.SSLError) and error.reason in NOT_TLS:
        return MailboxError(f"{where} does not begin with TLS. For STARTTLS, write imap://.")
    why = network_cause(error) or f"it does not greet as a working IMAP server does ({str(error)[:200]})"
    waits_for_tls = server.starttls and server.port == PORTS["imaps"]
    return ConnectionLost(f"Cannot reach {where}: {why}.{' For this port, write imaps://.' * waits_for_tls}")
