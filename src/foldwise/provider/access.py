"""Who may speak for which account."""

import hmac
import os
import pwd
from typing import NamedTuple


class Access(NamedTuple):
    """With neither a token nor system users, whoever can reach the daemon may speak for every account."""

    token: str | None = None
    group: str | None = None  # May reach the socket and the spool.
    system_users: bool = False  # Everyone may reach them, but only for the account of their login name.

    def accepts(self, authorization: str) -> bool:
        scheme, _, token = authorization.partition(" ")
        return self.token is None or (
            scheme.lower() == "bearer" and hmac.compare_digest(token.encode(), self.token.encode())
        )

    def lets(self, uid: int | None, account: str) -> bool:
        if not self.system_users or uid in (0, os.geteuid()):
            return True
        try:
            return pwd.getpwnam(account).pw_uid == uid
        except (KeyError, ValueError):
            return False
