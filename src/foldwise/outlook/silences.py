"""The series and single orders that the person has snoozed or ended."""

from collections.abc import Sequence
from typing import NamedTuple

from foldwise.outlook.arrival import Arrival
from foldwise.outlook.series import Dated, Series, since


class Silence(NamedTuple):
    """A series is known by one of its messages, since its template may yet change."""

    sender: str
    arrived: float
    until: float | None  # None: ended.
    order: str = ""  # The code of the one order that is meant, if the rest of the series is not.

    def names(self, arrival: Arrival) -> bool:
        return arrival.arrived == self.arrived and arrival.sender == self.sender


def series_meant(silence: Silence, series: Sequence[Series], mail: Sequence[Dated]) -> list[Series]:
    """None for an order's silence."""
    named = next((dated for dated in reversed(mail) if silence.names(dated.arrival)), None)
    if silence.order or not named:
        return []
    own = [one for one in series if any(silence.names(arrival) for _, arrival in one.mail)]
    return own or [one for one in series if _once_held(one, named)]


def _once_held(series: Series, stray: Dated) -> bool:
    """Mail is grouped afresh each time, so a message that only filled an empty slot may drop out."""
    if not series.rhythm or series.last.origin != stray.arrival.origin or stray.time < series.times[0]:
        return False
    reach = series.rhythm.schedule.period / 2
    return not since(series.mail, stray.time - reach, stray.time + reach)
