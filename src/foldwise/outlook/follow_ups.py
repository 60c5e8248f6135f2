"""Which series is followed by which, and how soon: an order, then its shipping notice."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from foldwise.outlook.days import is_weekend, is_year_end
from foldwise.outlook.rhythm import usual_most
from foldwise.outlook.series import Dated, Series, code_for

LONGEST_WAIT = 45  # Days.
MEMORY = 60  # Messages.
FEWEST_PAIRS = 4
FEWEST_STRANGERS = 10  # Fewer pairs between two firms could not be told from chance.
MOST_TIMED = 300  # The largest series. Each is tried against each.
RELIABLE = 0.8
# In nats. Any two strangers can match by chance, so they need more than two series from one firm.
TIMING_EVIDENCE = {True: 7.0, False: 16.0}


class Pair(NamedTuple):
    lead: Dated
    sequel: Dated | None
    reference: str = ""


@dataclass(frozen=True)
class FollowUp:
    leader: Series
    follower: Series
    pairs: list[Pair]  # The leader's latest messages, each with what followed it.
    in_working_days: bool
    latest: int  # The usual longest wait.

    def expected_by(self, lead: Dated) -> int:
        day = int(lead.time)
        for _ in range(self.latest):
            day += 1
            while self.in_working_days and _is_day_off(day):
                day += 1
        return day

    def waiting(self) -> dict[str, Pair]:
        """The orders that nothing has followed, by their codes. A shop may split one into several at once."""
        return {
            code_for(self.leader.firm, arrived, place): pair
            for arrived, twins in groupby(self.pairs, lambda pair: pair.lead.arrival.arrived)
            for place, pair in enumerate(twins)
            if not pair.sequel
        }

    def record(self, now: float) -> tuple[int, int]:
        """How many were followed, out of those that have been or should have been."""
        followed = sum(pair.sequel is not None for pair in self.pairs)
        return followed, followed + sum(
            not p.sequel and self.expected_by(p.lead) < now - 1 for p in self.pairs
        )


def find_follow_ups(mail: Sequence[Dated], series: Sequence[Series], now: float) -> list[FollowUp]:
    """Only for leaders with mail recent enough to be still waiting."""
    series_of = {id(dated): one for one in series for dated in one.mail}
    mentions: dict[str, list[Dated]] = defaultdict(list)
    for dated in mail:
        for reference in dated.arrival.references:
            mentions[reference].append(dated)
    candidates = [one for one in series if len(one.mail) >= FEWEST_PAIRS and one.fixed and not one.unwanted]
    active = [one for one in candidates if one.times[-1] > now - 2 * LONGEST_WAIT]
    found = []
    for leader in active:
        if leader.times[-1] > now - LONGEST_WAIT:
            pairs = list(_by_reference(leader, mentions, series_of))
            found.append((leader, pairs, _follow_up(leader, pairs, series_of, now)))
    # Mail that references have tied to other mail needs no guess from timing.
    tied = {one for _, _, known in found if known for one in (known.leader, known.follower)}
    loose = [one for one in active if not one.rhythm and one not in tied][:MOST_TIMED]
    for leader in loose:
        if leader.times[-1] > now - LONGEST_WAIT:
            pairs = _by_timing(leader, loose)
            found.append((leader, pairs, _follow_up(leader, pairs, series_of, now)))
    return [follow_up for _, _, follow_up in found if follow_up]


def _by_reference(
    leader: Series, mentions: dict[str, list[Dated]], series_of: dict[int, Series]
) -> Iterator[Pair]:
    """Whatever next quotes an order's number answers it, be that a cancellation or the delivery."""
    uses = Counter(reference for _, arrival in leader.mail for reference in arrival.references)
    seen: set[str] = set()
    for lead in leader.mail[-MEMORY:]:
        # A customer number, a postcode or a voucher code recurs; an order's number does not.
        own = [
            ref
            for ref in lead.arrival.references
            if uses[ref] <= 2 and len(mentions[ref]) <= 20 and mentions[ref][0].time > lead.time - 30
        ]
        if not own or seen.issuperset(own):
            continue
        seen.update(own)
        later = [
            Pair(lead, other, reference)
            for reference in own
            for other in mentions[reference]
            if lead < other
            and other.time < lead.time + LONGEST_WAIT
            and series_of.get(id(other)) is not leader
        ]
        yield min(later, default=Pair(lead, None, own[0]))


def _by_timing(leader: Series, others: Sequence[Series]) -> list[Pair]:
    """Pairs the leader with the series whose mail comes after its own most clearly beyond chance."""
    leads = leader.mail[-MEMORY:]
    best: list[Pair] = []
    most = 0.0
    start = leads[0].time
    for other in others:
        related = leader.firm == other.firm
        if other is leader or not (
            related or (len(leads) >= FEWEST_STRANGERS and leader.marked and other.marked)
        ):
            continue
        first = bisect_right(other.times, start)
        if not max(FEWEST_PAIRS, 0.7 * len(leads)) <= len(other.times) - first <= 1.3 * len(leads):
            continue
        sequels, times = other.mail[first:], other.times[first:]
        waits = sorted(
            times[i] - lead.time for lead in leads if (i := bisect_right(times, lead.time)) < len(times)
        )
        # Mail that comes in one batch, such as a morning's reports, is not waited for.
        if len(waits) < FEWEST_PAIRS or waits[len(waits) // 2] < 0.4:
            continue
        reach = max(1.0, waits[int(0.7 * len(waits))])
        covered = sum(min(reach, after - before) for before, after in pairwise([start, *times]))
        chance = max(covered, 1.0) / max(times[-1] - start, 1.0)
        evidence = _surprise(bisect_left(waits, reach + 1e-9), len(waits), chance) - TIMING_EVIDENCE[related]
        if evidence > most and reach < LONGEST_WAIT / 3:
            best, most = _pair_up(leads, sequels, 1.5 * reach + 2), evidence
    return best


def _surprise(hits: int, tries: int, chance: float) -> float:
    """The log likelihood ratio of the share seen against `chance`; 0 unless it is above chance."""
    share = hits / tries
    if share <= chance:
        return 0.0
    misses = (tries - hits) * math.log((1 - share) / (1 - chance)) if hits < tries else 0.0
    return hits * math.log(share / chance) + misses


def _pair_up(leads: list[Dated], sequels: list[Dated], reach: float) -> list[Pair]:
    """First come, first served; but a sequel that suits the next lead better is that one's."""
    pairs = list(_first_come(leads, sequels, reach))
    usual = median([sequel.time - lead.time for lead, sequel, _ in pairs if sequel] or [1])

    def oddness(lead: Dated, sequel: Dated) -> float:
        return abs(math.log((sequel.time - lead.time) / usual)) if sequel.time > lead.time else math.inf

    for place in range(len(pairs) - 1, 0, -1):
        (before, sequel, _), (lead, own, _) = pairs[place - 1 : place + 1]
        if sequel and not own and oddness(lead, sequel) < oddness(before, sequel):
            pairs[place - 1 : place + 1] = Pair(before, None), Pair(lead, sequel)
    return pairs


def _first_come(leads: list[Dated], sequels: list[Dated], reach: float) -> Iterator[Pair]:
    waiting = 0
    for lead in leads:
        while waiting < len(sequels) and sequels[waiting].time <= lead.time:
            waiting += 1
        if waiting < len(sequels) and sequels[waiting].time <= lead.time + reach:
            yield Pair(lead, sequels[waiting])
            waiting += 1
        else:
            yield Pair(lead, None)


def _follow_up(
    leader: Series, pairs: list[Pair], series_of: dict[int, Series], now: float
) -> FollowUp | None:
    met = sorted((sequel.time - lead.time, lead, sequel) for lead, sequel, _ in pairs if sequel)
    # A receipt for payment may come at once; what the person waits for is the slower mail.
    followers = Counter(
        series_of[id(sequel)] for _, _, sequel in met[len(met) // 3 :] if id(sequel) in series_of
    )
    if len(met) < max(FEWEST_PAIRS, len(leader.mail[-MEMORY:]) / 2) or not followers:
        return None
    follower = followers.most_common(1)[0][0]
    in_working_days = not any(is_weekend(int(time)) for time in follower.times[-MEMORY:])
    waits = [
        sum(not (in_working_days and _is_day_off(day + 1)) for day in range(int(lead.time), int(sequel.time)))
        for _, lead, sequel in met
    ]
    typical = waits[3 * len(waits) // 4]
    latest = usual_most([wait for wait in waits if wait <= 2 * typical + 3])
    follow_up = FollowUp(leader, follower, pairs, in_working_days, latest)
    followed, total = follow_up.record(now)
    # The one that is missing now must not talk itself out of being reported.
    reliable = followed >= min(total - 1, RELIABLE * total)
    return follow_up if reliable and latest <= LONGEST_WAIT / 2 else None


def _is_day_off(day: int) -> bool:
    return is_weekend(day) or is_year_end(day)
