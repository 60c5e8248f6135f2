"""OAuth 2: getting a person's grant, and turning it into access tokens."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qs, urlsplit

import requests
from authlib.common.security import generate_token
from authlib.integrations.base_client import OAuthError
from authlib.integrations.requests_client import OAuth2Session

from foldwise.durations import HOUR
from foldwise.mailboxes.imap.causes import network_cause
from foldwise.mailboxes.imap.credentials import SIGN_IN_AGAIN, Credentials
from foldwise.mailboxes.imap.errors import SignInFailed, Throttled
from foldwise.mailboxes.imap.providers import Issuer
from foldwise.mailboxes.protocol import MailboxError

TIMEOUT = 30
DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
PASSING_ERRORS = ("temporarily_unavailable", "server_error")
USED_SHARE = 0.9  # Of a token's life. Providers end a session when its token expires.
PAUSE_SECONDS = 300
ASKED_TOO_OFTEN = "AADSTS50196"  # Microsoft sends it as `invalid_grant`, though the grant is good.
NEEDS_CONSENT = re.compile(r"consent_required|AADSTS(65001|90094|90095)\b")
ASK_AN_ADMINISTRATOR = (
    "Your organisation may let only an administrator allow IMAP. Ask one to grant admin consent "
    "to your app registration, then run `foldwise add` again."
)


def refresh(credentials: Credentials) -> str:
    """Puts a new access token in `credentials`, and gives it. Microsoft also replaces the refresh token."""
    with _session(credentials) as session:
        session.register_compliance_hook("refresh_token_response", _heed_rate_limit)
        try:
            token = session.refresh_token(credentials.token_url, refresh_token=credentials.secret)
        except OAuthError as error:
            if ASKED_TOO_OFTEN in str(error):
                raise _throttled(PAUSE_SECONDS) from None
            if error.error != "invalid_grant" or NEEDS_CONSENT.search(str(error)):
                raise
            reason = f" ({_detail(error)})" if "AADSTS" in str(error) else ""  # Only Microsoft says more.
            raise SignInFailed(
                f"The OAuth grant was revoked or has expired{reason}. {SIGN_IN_AGAIN}"
            ) from None
        credentials.secret = token["refresh_token"]
        credentials.access_token = str(token["access_token"])
        credentials.access_expires = time.time() + USED_SHARE * float(token.get("expires_in") or 0)
        return credentials.access_token


def grant_in_browser(
    credentials: Credentials, issuer: Issuer, redirect_uri: str, visit: Callable[[str], str]
) -> str:
    """The code flow with PKCE (RFC 8252). `visit` gives the address at which the browser ended up."""
    options = {"scope": issuer.scope, "redirect_uri": redirect_uri, "code_challenge_method": "S256"}
    with _session(credentials, **options) as session:
        verifier = generate_token(64)
        url, state = session.create_authorization_url(
            issuer.authorize_url,
            code_verifier=verifier,
            login_hint=credentials.server.user,
            **dict(issuer.extra_parameters),
        )
        answer = {name: values[0] for name, values in parse_qs(urlsplit(visit(url)).query).items()}
        if "error" in answer:
            raise OAuthError(answer["error"], answer.get("error_description"))
        if answer.get("state") != state or "code" not in answer:
            raise SignInFailed("That address is not the answer to this sign-in. Start again.")
        return _grant(session.fetch_token(issuer.token_url, code=answer["code"], code_verifier=verifier))


def grant_on_device(credentials: Credentials, issuer: Issuer, show: Callable[[str, str], None]) -> str:
    """The device flow (RFC 8628). `show` is given an address, and the code to type there."""
    with _session(credentials) as session:
        request = {"client_id": credentials.client_id, "scope": issuer.scope}
        offer = session.post(issuer.device_url, data=request, withhold_token=True).json()
        if "error" in offer:
            raise OAuthError(offer["error"], offer.get("error_description"))
        show(offer["verification_uri"], offer["user_code"])
        interval = float(offer.get("interval", 5))
        deadline = time.monotonic() + float(offer["expires_in"])
        while time.monotonic() < deadline:
            time.sleep(interval)
            try:
                code = offer["device_code"]
                return _grant(
                    session.fetch_token(issuer.token_url, grant_type=DEVICE_GRANT, device_code=code)
                )
            except OAuthError as error:
                if error.error == "slow_down":
                    interval += 5
                elif error.error != "authorization_pending":
                    raise
    raise SignInFailed("The code expired before it was entered.")


def _heed_rate_limit(response: requests.Response) -> requests.Response:
    if response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
        asked = response.headers.get("Retry-After", "")
        raise _throttled(min(int(asked), HOUR) if asked.isdecimal() else PAUSE_SECONDS)
    return response


def _throttled(seconds: float) -> Throttled:
    return Throttled("The provider has asked Foldwise to sign in less often.", time.time() + seconds)


def _detail(error: OAuthError) -> str:
    """Microsoft goes on with trace ids."""
    return str(error.description or "").partition("\n")[0].partition("Trace ID")[0].strip()


def _grant(token: dict[str, Any]) -> str:
    if not token.get("refresh_token"):
        raise SignInFailed("The provider granted no lasting access, so Foldwise could not run unattended.")
    return str(token["refresh_token"])


@contextmanager
def _session(credentials: Credentials, **options: Any) -> Iterator[Any]:
    host = urlsplit(credentials.token_url or "").hostname
    try:
        with OAuth2Session(
            credentials.client_id,
            credentials.client_secret,
            token_endpoint_auth_method="client_secret_post" if credentials.client_secret else "none",
            default_timeout=TIMEOUT,
            **options,
        ) as session:
            yield session
    except OAuthError as error:
        kind = MailboxError if error.error in PASSING_ERRORS else SignInFailed
        refusal = f"{host} refused the sign-in ({error.error}). {_detail(error)}".strip()
        raise kind(
            f"{refusal}\n{ASK_AN_ADMINISTRATOR}" if NEEDS_CONSENT.search(refusal) else refusal
        ) from None
    except (requests.RequestException, ValueError, KeyError) as error:
        why = network_cause(error) or "its answer is not that of a working sign-in service. Try again later"
        raise MailboxError(f"Cannot sign in at {host}: {why}.") from None
