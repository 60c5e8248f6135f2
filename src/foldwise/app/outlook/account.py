"""The outlook of an account or of any source of mail, and the series that the person has silenced."""

from foldwise.app.accounts import Account
from foldwise.durations import DAY
from foldwise.errors import FoldwiseError
from foldwise.outlook.series import Series
from foldwise.outlook.survey import Outlook, Silence
from foldwise.store.arrivals import arrivals

SILENCES = "outlook.silences"


def account_outlook(account: Account, at: float, window: float = 3 * DAY) -> Outlook:
    """From what the last sync stored; the mailbox is not opened."""
    # An account without a mailbox is told of each message as it is delivered, and has nothing to sync.
    synced_at = (account.store.state.synced_at or 0.0) if account.profile.location else None
    return Outlook(arrivals(account.store.db, at), at, window, None, synced_at, _silences(account))


def snooze_series(account: Account, key: str, now: float, until: float | None) -> Series:
    """No alert about the series before `until`, or ever if that is None."""
    series = _find(account, key, now)
    return _set_silences(account, series, Silence(series.last.sender, series.last.arrived, until))


def end_series(account: Account, key: str, now: float) -> Series:
    return snooze_series(account, key, now, None)


def resume_series(account: Account, key: str, now: float) -> Series:
    return _set_silences(account, _find(account, key, now))


def _set_silences(account: Account, series: Series, *silences: Silence) -> Series:
    with account.store.db.transaction():
        others = [silence for silence in _silences(account) if not silence.covers(series)]
        account.store.settings.set(SILENCES, [*others, *silences])
    return series


def _find(account: Account, key: str, now: float) -> Series:
    for series in account_outlook(account, now).series:
        if series.key == key.strip().strip("[]").lower():
            return series
    raise FoldwiseError(f"{account.name} has no series {key}. `foldwise outlook --series` lists them.")


def _silences(account: Account) -> list[Silence]:
    return [Silence(*silence) for silence in account.store.settings.get(SILENCES, [])]
