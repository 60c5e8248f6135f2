"""Machine-made mail, grouped by sender and template. It needs no folders."""

import hashlib
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from functools import cached_property
from typing import NamedTuple

from foldwise.mail.addresses import organisation
from foldwise.mail.relays import relayed_sender
from foldwise.outlook.arrival import Arrival
from foldwise.outlook.days import local_time
from foldwise.outlook.outlines import words_of_each
from foldwise.outlook.rhythm import Rhythm, find_rhythm
from foldwise.outlook.templates import (
    SMALLEST_TEMPLATE,
    Words,
    find_templates,
    is_reply,
    mask,
    words_of,
)

# Some senders make up an address for each message: no-reply+a81f@, bounce-40213@.
ADDRESS_TAG = re.compile(r"(?:\+[^@]*|[-_.=][a-f0-9]*\d{4}[^@]*)(?=@)")
LONGEST_ADDRESS = 320
ESTABLISHED = 8  # A template with this many messages is no accident.
MOSTLY = 0.6


class Dated(NamedTuple):
    time: float  # Local.
    arrival: Arrival


@dataclass(frozen=True, eq=False)
class Series:
    mail: list[Dated]  # Oldest first.
    fixed: Words  # The words that its subjects share.
    rhythm: Rhythm | None

    @cached_property
    def times(self) -> list[float]:
        return [dated.time for dated in self.mail]

    @property
    def last(self) -> Arrival:
        return self.mail[-1].arrival

    @property
    def key(self) -> str:
        """Names the series to the person, and stays the same as it grows."""
        first = self.mail[0].arrival
        return code_for(first.sender, first.arrived, first.subject, *first.outline or ())

    @cached_property
    def title(self) -> str:
        last, latest = self.last, [dated.arrival for dated in self.mail[-20:]]
        shared = len({one.origin for one in latest}) > 2
        name = last.list_id if shared and last.list_id else last.sender_name or last.sender
        readable = [one for one in reversed(latest) if one.outline is None]
        if not self.fixed or not readable:
            return name
        typical = next(filter(self.is_worded_as_usual, readable), readable[0])
        return f"{name}: {mask(typical.subject, self.fixed)}"

    @cached_property
    def folder(self) -> str:
        """The folder that most of its latest mail is in, if there is one."""
        return _prevailing([dated.arrival.folder for dated in self.mail[-20:]])

    @cached_property
    def kind(self) -> str:
        """The kind that most of its latest mail is of, if there is one."""
        return _prevailing([arrival.kind for _, arrival in self.mail[-20:] if arrival.kind])

    @cached_property
    def firm(self) -> str:
        return firm_of(self.last)

    @cached_property
    def marked(self) -> bool:
        """Its headers say that a machine sends it."""
        return 2 * sum(bool(arrival.automatic or arrival.list_id) for _, arrival in self.mail) > len(
            self.mail
        )

    @cached_property
    def unwanted(self) -> bool:
        """It nearly always lands in Junk, so nobody waits for it."""
        return sum(dated.arrival.junk for dated in self.mail) > 0.7 * len(self.mail)

    def is_worded_as_usual(self, arrival: Arrival) -> bool:
        """Erased mail gets the benefit of the doubt."""
        return arrival.outline is not None or set(self.fixed) <= set(words_of(arrival.subject))


def code_for(*facts: object) -> str:
    """Short enough to type."""
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:6]


def _prevailing(names: list[str]) -> str:
    return next((name for name, count in Counter(names).items() if count >= 0.7 * len(names)), "")


def since(mail: Sequence[Dated], start: float, end: float) -> Sequence[Dated]:
    return mail[bisect_left(mail, (start,)) : bisect_left(mail, (end,))]


def firm_of(arrival: Arrival) -> str:
    behind = relayed_sender(arrival.sender, arrival.sender_name)
    return f"{organisation(behind)} via " * bool(behind) + organisation(arrival.sender)


def in_local_time(arrivals: Iterable[Arrival], zone: tzinfo | None) -> list[Dated]:
    return sorted([Dated(local_time(arrival.arrived, zone), arrival) for arrival in arrivals])


def find_series(mail: Sequence[Dated]) -> list[Series]:
    """Largest first. `mail` is in order."""
    sources: dict[str, list[Dated]] = defaultdict(list)
    repliers = set()
    for dated in mail:
        arrival = dated.arrival
        if arrival.list_id or (arrival.sender and not is_reply(arrival.subject)):
            sources[arrival.list_id or ADDRESS_TAG.sub("", arrival.sender[:LONGEST_ADDRESS])].append(dated)
        else:
            repliers.add(arrival.sender)
    found = [
        series
        for sent in sources.values()
        if len(sent) >= SMALLEST_TEMPLATE
        for series in _series_of(sent)
        if _is_machine_made(series, series.last.sender in repliers)
    ]
    return sorted(found, key=lambda series: -len(series.mail))


def _series_of(sent: list[Dated]) -> Iterator[Series]:
    """Splits one sender's or one list's mail."""
    if 4 * sum(is_reply(dated.arrival.subject) for dated in sent[-200:]) > len(sent[-200:]):
        yield Series(sent, (), None)  # A discussion list: a quiet day on it is no news.
        return
    # Several firms may write through one relay or group.
    origins: dict[str, list[Dated]] = defaultdict(list)
    for dated in sent:
        origins[ADDRESS_TAG.sub("", relayed_sender(dated.arrival.sender, dated.arrival.sender_name))].append(
            dated
        )
    for own in origins.values():
        if len(own) >= SMALLEST_TEMPLATE:
            yield from _by_wording(own)


def _by_wording(sent: list[Dated]) -> Iterator[Series]:
    by_subject: dict[Words, list[Dated]] = defaultdict(list)
    subjects = dict(zip(map(id, sent), words_of_each([dated.arrival for dated in sent]), strict=True))
    for dated in sent:
        by_subject[subjects[id(dated)]].append(dated)
    groups = list(_by_template(by_subject))
    if len(groups) == 1:
        yield groups[0]
        return
    # A newsletter's headlines fall into templates by chance; those fill the slots of one rhythm.
    whole = _series(sent, (), strays=0.5)
    rest: list[Dated] = []
    for group in groups:
        if _is_fragment(group, whole):
            rest += group.mail
        else:
            yield group
    if len(rest) >= SMALLEST_TEMPLATE:
        rest.sort()
        uses = Counter(word for dated in rest[-20:] for word in set(subjects[id(dated)]))
        yield _series(rest, tuple(sorted(word for word in uses if uses[word] > 0.8 * len(rest[-20:]))))


def _by_template(by_subject: dict[Words, list[Dated]]) -> Iterator[Series]:
    for fixed, subjects in find_templates({words: len(mail) for words, mail in by_subject.items()}):
        series = _series(sorted(dated for words in subjects for dated in by_subject[words]), fixed)
        if series.rhythm or len(subjects) == 1:
            yield series
            continue
        # A bill can share its first words with adverts; its rhythm gives it away.
        rest: list[Dated] = []
        for words in subjects:
            if (
                len(by_subject[words]) > SMALLEST_TEMPLATE
                and (exact := _series(by_subject[words], words)).rhythm
            ):
                yield exact
            else:
                rest += by_subject[words]
        if rest:
            yield series if len(rest) == len(series.mail) else _series(sorted(rest), fixed)


def _series(mail: list[Dated], fixed: Words, strays: float = 0.25) -> Series:
    return Series(mail, fixed, find_rhythm([dated.time for dated in mail], strays))


def _is_fragment(part: Series, whole: Series) -> bool:
    """Whether a template is too slight to be a series, or is one wording of the whole."""
    if len(part.mail) >= ESTABLISHED:
        period = whole.rhythm.schedule.period if whole.rhythm else 0
        if part.rhythm and part.rhythm.schedule.period > 1.5 * period:
            return False  # Two monthly bills are not one fortnightly one.
        if not part.rhythm and 0 < period < 5 and _is_numbered(part):
            return False  # Many orders are not a daily newsletter.
    if not part.fixed or len(part.mail) < SMALLEST_TEMPLATE:
        return True
    if part.rhythm and not part.rhythm.schedule.frequent:
        # A greeting in a bill's empty slot is not the bill, unless other wordings often take its turn.
        own = set(map(id, part.mail))
        filling, others = _slots_filled([dated.time for dated in whole.mail if id(dated) not in own], whole)
        if others and filling < max(2, MOSTLY * others):
            return False
    filling, total = _slots_filled(part.times, whole)
    return bool(whole.rhythm) and filling >= MOSTLY * total


def _slots_filled(times: list[float], whole: Series) -> tuple[int, int]:
    """Of the `times` since the whole's rhythm began: how many are on time and alone on their day, and all."""
    rhythm = whole.rhythm
    if not rhythm:
        return 0, len(times)
    on_time = {visit.day for visit in rhythm.visits if rhythm.earliest <= visit.lateness <= rhythm.latest + 1}
    start = rhythm.visits[0].day
    crowd = Counter(map(rhythm.day_for, whole.times[-400:]))
    days = [day for day in map(rhythm.day_for, times) if day >= start]
    return sum(day in on_time and crowd[day] == 1 for day in days), len(days)


def _is_numbered(series: Series) -> bool:
    """Nearly every message has a reference of its own, as orders and invoices do."""
    uses = Counter(reference for _, arrival in series.mail for reference in arrival.references)
    own = sum(any(uses[reference] == 1 for reference in arrival.references) for _, arrival in series.mail)
    return own > 0.8 * len(series.mail)


def _is_machine_made(series: Series, also_replies: bool) -> bool:
    """Many senders do not say so in their headers, but a rhythm or a template gives them away."""
    if series.marked:
        return True
    established = len(series.mail) >= ESTABLISHED
    if series.rhythm:
        # Among all that a correspondent writes, a few messages often keep a rhythm by chance.
        telling = not also_replies and (len(series.fixed) > 1 or len(series.mail) > SMALLEST_TEMPLATE)
        return established or telling or _is_numbered(series)
    return bool(series.fixed) and (established or _is_numbered(series))
