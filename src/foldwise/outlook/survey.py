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
from foldwise.outlook.expected import Expected, Forecasts, expect
from foldwise.outlook.follow_ups import FollowUp, find_follow_ups
from foldwise.outlook.overdue import Overdue, has_ended, missed_follow_ups, missed_rhythm
from foldwise.outlook.self_test import Score
from foldwise.outlook.series import Dated, Series, find_series, in_local_time, since
from foldwise.outlook.silences import Silence, series_meant
from foldwise.outlook.stand_ins import find_stand_ins

STALE_AFTER = 26 * HOUR  # A daily sync is fresh, even on the night that the clocks change.
SHOWN_DAYS = 14  # For mail in Junk, and mail that was taken for a series'.


class Noticed(NamedTuple):
    """Awaited mail that has come, but not as usual."""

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
        self._seen = local_time(self._seen_at, self.zone)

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
        return {one: silence.until for silence in self._lasting for one in self.series_meant(silence)}

    @cached_property
    def silenced_orders(self) -> dict[Overdue, float | None]:
        """The same, for single orders that would be overdue."""
        until = {silence.order: silence.until for silence in self._lasting}
        return {alert: until[alert.key] for alert in self._missed if alert.key in until}

    def series_meant(self, silence: Silence) -> list[Series]:
        return series_meant(silence, self.series, self._mail)

    @property
    def expected(self) -> list[Expected]:
        """For series and folders; likeliest first."""
        return self._forecasts.series_and_folders

    @property
    def by_kind(self) -> list[Expected]:
        return self._forecasts.kinds

    @property
    def folder_score(self) -> Score:
        return sum((one.score for one in self.expected if not one.series), Score())

    @property
    def series_score(self) -> Score:
        return sum((one.score for one in self.expected if one.series), Score())

    @property
    def kind_score(self) -> Score:
        return sum((one.score for one in self.by_kind), Score())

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
        heard = [
            alert
            for alert in self._missed
            if alert.series not in self.silenced and alert not in self.silenced_orders
        ]
        return sorted(heard, key=lambda alert: alert.expected_by)

    @cached_property
    def in_junk(self) -> list[Noticed]:
        """Awaited mail that has come, but where the person will not see it. A snooze does not hide it."""
        awaited = [(one, dated) for one in self.series if one.rhythm for dated in self._lately(one.mail)]
        awaited += [(one, dated) for one, mail in self._stand_ins.items() for dated in self._lately(mail)]
        for each in self.follow_ups:
            mail = [*each.follower.mail, *(pair.sequel for pair in each.pairs if pair.sequel)]
            awaited += [(each.follower, dated) for dated in self._lately(mail)]
        found = {
            dated: Noticed(one, dated.arrival, f"{_came(dated)}, but it is in Junk.")
            for one, dated in awaited
            if dated.arrival.junk and not dated.arrival.deleted and self._is_awaited(one)
        }
        return list(found.values())

    @cached_property
    def taken_for(self) -> list[Noticed]:
        """Unusual mail that is all that keeps a series from being overdue, so that the person can check."""
        shown = {each.arrival for each in self.in_junk}
        latest = [
            (one, dated)
            for one, stand_ins in self._stand_ins.items()
            for dated in self._lately(stand_ins[-1:] or one.mail[-1:])
            if one.fixed and (stand_ins or not one.is_worded_as_usual(dated.arrival))
        ]
        return [
            Noticed(one, dated.arrival, f"{_came(dated)} from {dated.arrival.sender}, and was taken for it.")
            for one, dated in latest
            if dated.arrival not in shown and self._is_awaited(one)
        ]

    @cached_property
    def _lasting(self) -> list[Silence]:
        return [silence for silence in self.silences if silence.until is None or silence.until > self.at]

    @cached_property
    def _forecasts(self) -> Forecasts:
        running = [one for one in self.series if not self._was_ended(one)]
        return expect(self._mail, running, self.follow_ups, self._now, self.window / DAY)

    @cached_property
    def _stand_ins(self) -> dict[Series, list[Dated]]:
        """For each series whose rhythm runs."""
        running = [one for one in self.series if one.rhythm and not has_ended(one.rhythm, self._seen)]
        return {one: find_stand_ins(one, self._mail) for one in running}

    @cached_property
    def _missed(self) -> list[Overdue]:
        missed = [missed_rhythm(one, mail, self._mail, self._seen) for one, mail in self._stand_ins.items()]
        missed += [alert for each in self.follow_ups for alert in missed_follow_ups(each, self._seen)]
        return list(filter(None, missed))

    def _was_ended(self, series: Series) -> bool:
        return self.silenced.get(series, self.at) is None

    def _is_awaited(self, series: Series) -> bool:
        return not series.unwanted and not self._was_ended(series)

    def _lately(self, mail: Iterable[Dated]) -> list[Dated]:
        return [dated for dated in mail if dated.time >= self._now - SHOWN_DAYS]


def _came(dated: Dated) -> str:
    return f"“{dated.arrival.subject}” came on {spell(date_of(dated.time))}"
