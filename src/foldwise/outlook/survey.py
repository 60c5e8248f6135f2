"""The whole outlook at one moment."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, tzinfo
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from foldwise.durations import DAY, HOUR
from foldwise.outlook.arrival import Arrival
from foldwise.outlook.days import date_of, local_time, spell
from foldwise.outlook.expected import Expected, expect
from foldwise.outlook.follow_ups import FollowUp, find_follow_ups
from foldwise.outlook.overdue import Overdue, missed_follow_ups, missed_rhythm, since
from foldwise.outlook.self_test import Score
from foldwise.outlook.series import Series, find_series, in_local_time

STALE_AFTER = 26 * HOUR  # A daily sync is fresh, even on the night that the clocks change.
JUNK_SHOWN_DAYS = 14


class Silence(NamedTuple):
    """A snoozed or ended series, known by one of its messages, since its template may yet change."""

    sender: str
    arrived: float
    until: float | None  # None: ended.

    def covers(self, series: Series) -> bool:
        return any(one.arrived == self.arrived and one.sender == self.sender for _, one in series.mail)


class InJunk(NamedTuple):
    series: Series
    arrival: Arrival
    evidence: str


@dataclass
class Outlook:
    """Each part is worked out when it is first asked for. Nothing that arrived after `at` is used."""

    arrivals: Iterable[Arrival]
    at: float
    window: float = 3 * DAY
    zone: tzinfo | None = None  # None: this machine's.
    synced_at: float | None = None  # When the mailbox was last read. None: just now.
    silences: Sequence[Silence] = ()

    def __post_init__(self) -> None:
        self._mail = in_local_time((one for one in self.arrivals if one.arrived <= self.at), self.zone)
        self._now = local_time(self.at, self.zone)
        self._seen_at = self.at if self.synced_at is None else min(self.at, self.synced_at)

    @property
    def today(self) -> date:
        return date_of(self._now)

    @cached_property
    def series(self) -> list[Series]:
        """Largest first."""
        return find_series(self._mail)

    @cached_property
    def follow_ups(self) -> list[FollowUp]:
        return find_follow_ups(self._mail, self.series, self._now)

    @cached_property
    def silenced(self) -> dict[Series, float | None]:
        """Until when; None for a series that the person has ended."""
        lasting = [silence for silence in self.silences if silence.until is None or silence.until > self.at]
        return {one: silence.until for silence in lasting for one in self.series if silence.covers(one)}

    @cached_property
    def expected(self) -> list[Expected]:
        running = [one for one in self.series if self.silenced.get(one, self.at) is not None]
        return expect(self._mail, running, self.follow_ups, self._now, self.window / DAY)

    @property
    def folder_score(self) -> Score:
        return sum((one.score for one in self.expected if not one.series), Score())

    @property
    def series_score(self) -> Score:
        return sum((one.score for one in self.expected if one.series), Score())

    @cached_property
    def stale(self) -> str | None:
        """Why nothing can be called overdue, if so."""
        if self.at - self._seen_at > STALE_AFTER:
            return "The mailbox has not been synced in the last day, so nothing is called overdue."
        if not self._mail:
            return None
        # An old export has no sync time, but it shows: mail from everyone stops at once.
        last = self._mail[-1].time
        latest = since(self._mail, last - 60, last + 1)
        longest_lull = max((after.time - before.time for before, after in pairwise(latest)), default=0)
        if len({one.sender for _, one in latest}) >= 10 and self._now - last > max(4, 2 * longest_lull):
            return f"No mail at all has come since {spell(date_of(last))}, so nothing is called overdue."
        return None

    @cached_property
    def overdue(self) -> list[Overdue]:
        """Longest overdue first."""
        if self.stale:
            return []
        now = local_time(self._seen_at, self.zone)
        missed = [alert for one in self.series if (alert := missed_rhythm(one, self._mail, now))]
        missed += [alert for follow_up in self.follow_ups for alert in missed_follow_ups(follow_up, now)]
        heard = [alert for alert in missed if alert.series not in self.silenced]
        return sorted(heard, key=lambda alert: alert.expected_by)

    @cached_property
    def in_junk(self) -> list[InJunk]:
        """Awaited mail that has come, but where the person will not see it."""
        followers = {follow_up.follower for follow_up in self.follow_ups}
        return [
            InJunk(one, arrival, f"“{arrival.subject}” came on {spell(date_of(time))}, but it is in Junk.")
            for one in self.series
            if (one.rhythm or one in followers) and not one.unwanted and one not in self.silenced
            for time, arrival in since(one.mail, self._now - JUNK_SHOWN_DAYS, self._now + 1)
            if arrival.junk
        ]
