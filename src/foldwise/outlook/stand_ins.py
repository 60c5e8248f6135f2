"""Mail that is taken for a series' message, though it is reworded or from another of the firm's addresses."""

import math
from collections.abc import Sequence

from foldwise.outlook.arrival import Arrival
from foldwise.outlook.outlines import words_of_each
from foldwise.outlook.series import Dated, Series, firm_of, since
from foldwise.outlook.templates import Words, has_number_or_date, is_reply

ALONGSIDE_DAYS = 100
ADVERT = "newsletter"  # The kind that promotions are of.


def find_stand_ins(series: Series, mail: Sequence[Dated]) -> list[Dated]:
    """For the slots since the series' last message; oldest first."""
    rhythm, (time, last) = series.rhythm, series.mail[-1]
    if not rhythm:
        return []
    opens = rhythm.due_days(1)[0] + min(rhythm.earliest, 0) - rhythm.schedule.period / 5
    later = _from_firm(series, since(mail, max(opens, time), math.inf))
    if not later:
        return []
    alongside = _from_firm(series, since(mail, time - ALONGSIDE_DAYS, time))
    usual, *words = words_of_each([last, *(arrival for _, arrival in later + alongside)])
    # Mail that also came alongside the series is something else, however alike: gas is not electricity.
    known = {(one.origin, each) for (_, one), each in zip(alongside, words[len(later) :], strict=True)}
    known.discard((last.origin, usual))
    return [
        dated
        for dated, each in zip(later, words, strict=False)
        if (dated.arrival.origin == last.origin and not series.fixed)
        or ((dated.arrival.origin, each) not in known and _is_alike(series, usual, dated.arrival, each))
    ]


def _from_firm(series: Series, mail: Sequence[Dated]) -> list[Dated]:
    return [
        dated
        for dated in mail
        if firm_of(dated.arrival) == series.firm
        and dated is not series.mail[-1]
        and not is_reply(dated.arrival.subject)
    ]


def _is_alike(series: Series, usual: Words, arrival: Arrival, words: Words) -> bool:
    same_sender = arrival.origin == series.last.origin
    likeness = len(set(usual) & set(words)) / max(len(set(usual)), len(set(words)), 1)
    if likeness >= 0.9 or (same_sender and usual == words):
        return True
    if arrival.kind == ADVERT and series.kind not in ("", ADVERT):
        return False  # "Your plans for May" is not "Your bill for May".
    # A spam filter may tag the subject of what it puts in Junk.
    if (same_sender or arrival.junk) and series.fixed and set(series.fixed) <= set(words):
        return True
    # A bill that is reworded still gives its number or its month, and an advert seldom does.
    bare = arrival.outline is None and has_number_or_date(series.last.subject) > has_number_or_date(
        arrival.subject
    )
    return same_sender and likeness >= 0.5 and (not bare or arrival.kind == series.kind != "")
