"""From what imaplib, sockets and TLS raise to the errors that callers tell apart."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

from imapclient import IMAPClient

from foldwise.durations import HOUR
from foldwise.mailboxes.imap.causes import network_cause
from foldwise.mailboxes.imap.errors import ConnectionLost, Refused, Stalled, Throttled
from foldwise.mailboxes.imap.wire import SLOWED_SECONDS, Wire

DETACHED = "authenticated but not connected"  # From Microsoft; only a new session gets over it.
SUGGESTED_BACKOFF = re.compile(r"Suggested Backoff Time: (\d{1,9}) milliseconds", re.IGNORECASE)
PAUSES = {"exceeded command or bandwidth limits": HOUR, "request is throttled": 300, "[throttled]": 300}


@contextmanager
def translated(host: str, secret: str, wire: Wire) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, IMAPClient.Error) as error:
        text = _without_mail(str(error).replace(secret, "***") if len(secret) > 3 else str(error))
        cause = error.__context__ if isinstance(error.__context__, IMAPClient.AbortError) else error
        lost = isinstance(cause, OSError | ValueError | IMAPClient.AbortError) or DETACHED in text
        # Signing in again and again would only prolong a slowing.
        if pause := _pause_asked(text) or (SLOWED_SECONDS if lost and wire.slowed else 0):
            raise Throttled("The provider has asked Foldwise to slow down.", time.time() + pause) from None
        if not lost:
            raise Refused(f"{host} answered: {text}") from None
        kind = Stalled if DETACHED in text or "timed out" in text else ConnectionLost
        why = network_cause(error) or f"the server ended the session, or answered out of turn ({text})"
        raise kind(f"The connection to {host} was lost: {why}.") from None


def _pause_asked(reply: str) -> float:
    """In seconds. Microsoft says how long to wait; Gmail does not."""
    if suggested := SUGGESTED_BACKOFF.search(reply):
        return max(int(suggested[1]), 1) / 1000
    return next((seconds for words, seconds in PAUSES.items() if words in reply.lower()), 0)


def _without_mail(text: str) -> str:
    """A broken-off line may be part of a message, which must stay out of logs."""
    return re.sub(r"(unterminated line|unexpected response):.*", r"\1", text, flags=re.DOTALL)[:300]
