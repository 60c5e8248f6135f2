"""One sender's messages vouch for each other's kind."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from foldwise.kinds.kind import MOVE_CONFIDENCE, STAYING_KINDS, Classified, Kind

MIN_WITNESSES = 3
MIN_AGREEMENT = 0.9
_WORD = re.compile(r"\b[^\W\d]+\b")


def vouch(subjects: Sequence[str], classified: Sequence[Classified]) -> list[Classified]:
    """Settles one sender's doubtful messages by its sure ones. The order and every urgent mark are kept.

    One address can send several kinds, so messages whose subjects begin alike are asked first, and the
    whole sender only if they are too few.

    >>> sure, doubtful = Classified(Kind.PARCEL, 0.99, False), Classified(Kind.PURCHASE, 0.5, True)
    >>> vouch(["Parcel 1", "Parcel 2", "Parcel 3", "Parcel 4"], [sure, sure, sure, doubtful])[3]
    Classified(kind=<Kind.PARCEL: 'parcel'>, confidence=0.8, urgent=True)
    """
    openings = [tuple(_WORD.findall(subject.lower())[:2]) for subject in subjects]
    of_series: defaultdict[tuple[str, ...], Counter[Kind]] = defaultdict(Counter)
    of_sender: Counter[Kind] = Counter()
    for opening, one in zip(openings, classified, strict=True):
        if one.confidence >= MOVE_CONFIDENCE:
            of_series[opening][one.kind] += 1
            of_sender[one.kind] += 1
    return [
        _settled(one, of_series[opening], of_sender)
        for opening, one in zip(openings, classified, strict=True)
    ]


def _settled(one: Classified, of_series: Counter[Kind], of_sender: Counter[Kind]) -> Classified:
    if one.kind is not Kind.LIST and one.kind not in STAYING_KINDS and _is_list(of_sender):
        return Classified(Kind.LIST, _succession(of_sender[Kind.LIST], of_sender), one.urgent)
    in_series = of_series.total() >= MIN_WITNESSES
    witnesses = of_series if in_series else of_sender
    if one.confidence >= MOVE_CONFIDENCE or witnesses.total() < MIN_WITNESSES:
        return one
    [(kind, votes)] = witnesses.most_common(1)
    if votes < MIN_AGREEMENT * witnesses.total():
        return one
    if kind != one.kind and not in_series and (one.kind in STAYING_KINDS or one.confidence > 0.5):
        return one  # A shop's one personal answer, or its one receipt, is not its hundredth promotion.
    return Classified(kind, max(_succession(votes, witnesses), one.confidence), one.urgent)


def _is_list(of_sender: Counter[Kind]) -> bool:
    """Then a post that reads like a notice or an offer still belongs with the others."""
    return of_sender[Kind.LIST] >= max(MIN_WITNESSES, MIN_AGREEMENT * of_sender.total())


def _succession(votes: int, witnesses: Counter[Kind]) -> float:
    """Laplace's rule."""
    return (votes + 1) / (witnesses.total() + 2)
