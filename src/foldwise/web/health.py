"""How an account is doing, as the page's corner and banner say it."""

import time
from typing import NamedTuple

from foldwise.app.status import Status
from foldwise.durations import HOUR
from foldwise.web.served_account import ServedAccount
from foldwise.web.wording import ago


class Health(NamedTuple):
    level: str  # "good", "warn" or "bad".
    headline: str
    advice: str = ""
    working: bool = False


BROKEN = Health("bad", "needs attention")


def health_of(status: Status, served: ServedAccount) -> Health:
    if trouble := served.unsaved or status.trouble:
        health = BROKEN._replace(advice=trouble)
    elif status.obstacle:
        health = Health("warn", "suggests only", status.obstacle)
    elif not status.location:
        health = Health("good", "sorted at delivery")
    elif status.learning or not status.synced_at:
        health = Health("warn", "still learning")
    else:
        stale = time.time() - status.synced_at > HOUR
        health = Health("warn" if stale else "good", f"checked {ago(status.synced_at)}")
    if served.checking:
        health = health._replace(headline="checking…")
    return health._replace(working=served.checking or bool(served.job))
