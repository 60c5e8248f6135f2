"""The ways in which a server fails, as far as they call for different reactions."""

import time

from foldwise.mailboxes.protocol import MailboxError


class ConnectionLost(MailboxError):
    """No answer came, so the last command may or may not have been carried out."""


class Stalled(ConnectionLost):
    """The server as a whole has stopped answering, whatever it was asked."""


class Refused(MailboxError):
    """The server answered NO or BAD."""

    def says(self, *codes: str) -> bool:
        """Whether the answer carried one of these response codes (RFC 5530)."""
        return any(f"[{code}]" in str(self).upper() for code in codes)

    @property
    def passing(self) -> bool:
        """Whether the server says that the same may work later. Gmail has no code for a crowd."""
        crowded = "too many simultaneous connections" in str(self).lower()
        return crowded or self.says("UNAVAILABLE", "INUSE", "LIMIT", "SERVERBUG")


class SignInFailed(MailboxError):
    """Trying again soon is useless, and could get the account locked."""


class Throttled(MailboxError):
    """The provider must be left alone for a while."""

    def __init__(self, cause: str, until: float) -> None:
        when = time.strftime("%a %H:%M", time.localtime(until))
        super().__init__(f"{cause} Nothing is lost: `sort` or `watch` can carry on from {when}.")
        self.until = until
