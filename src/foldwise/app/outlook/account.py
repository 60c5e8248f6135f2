"""The outlook of an account and the series and orders that the person has silenced."""

from typing import NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.outlook.wording import awaited_title
from foldwise.durations import DAY
from foldwise.errors import FoldwiseError
from foldwise.outlook.arrival import Arrival
from foldwise.outlook.series import Series
from foldwise.outlook.silences import Silence
from foldwise.outlook.survey import Outlook
from foldwise.store.arrivals import arrivals

SILENCES = "outlook.silences"


class Awaited(NamedTuple):
    """What a code names: a series, or what should follow one order."""

    key: str
    series: Series
    order: Arrival | None = None

    @property
    def title(self) -> str:
        return awaited_title(self.series, self.order)


def account_outlook(account: Account, at: float, window: float = 3 * DAY) -> Outlook:
    """From what the last sync stored; the mailbox is not opened."""
    # An account without a mailbox is told of each message as it is delivered, and has nothing to sync.
    synced_at = (account.store.state.synced_at or 0.0) if account.profile.location else None
    return Outlook(arrivals(account.store.db, at), at, window, None, synced_at, _silences(account))


def snooze_alerts(account: Account, key: str, now: float, until: float | None) -> Awaited:
    """No alert about the series or order before `until`, or ever if that is None."""
    outlook = account_outlook(account, now)
    awaited = _find(outlook, key, account.name)
    named = awaited.order or awaited.series.last
    silence = Silence(named.sender, named.arrived, until, awaited.key if awaited.order else "")
    return _set_silences(account, outlook, awaited, silence)


def end_alerts(account: Account, key: str, now: float) -> Awaited:
    return snooze_alerts(account, key, now, None)


def resume_alerts(account: Account, key: str, now: float) -> Awaited:
    outlook = account_outlook(account, now)
    return _set_silences(account, outlook, _find(outlook, key, account.name))


def _set_silences(account: Account, outlook: Outlook, awaited: Awaited, *silences: Silence) -> Awaited:
    with account.store.db.transaction():
        others = [
            silence
            for silence in _silences(account)
            if silence.order != awaited.key
            and (awaited.order or awaited.series not in outlook.series_meant(silence))
        ]
        account.store.settings.set(SILENCES, [*others, *silences])
    return awaited


def _find(outlook: Outlook, key: str, name: str) -> Awaited:
    code = key.strip().strip("[]").lower()
    for series in outlook.series:
        if series.key == code:
            return Awaited(code, series)
    for follow_up in outlook.follow_ups:
        if pair := follow_up.waiting().get(code):
            return Awaited(code, follow_up.follower, pair.lead.arrival)
    raise FoldwiseError(
        f"{name} has no series or waiting order {key}. `foldwise outlook --series` lists the series."
    )


def _silences(account: Account) -> list[Silence]:
    return [Silence(*silence) for silence in account.store.settings.get(SILENCES, [])]
