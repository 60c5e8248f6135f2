"""One sender's subjects, grouped by the words that stay the same."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

Words = tuple[str, ...]

LONGEST_SUBJECT = 200
SMALLEST_TEMPLATE = 3
# Where more words than this take turns at one place in a subject, it is a blank for a name or a product.
MOST_ALTERNATIVES = 5.5

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han: each character is a word.
TOKEN = re.compile(rf"[^\W{UNSPACED}]+(?:[-./:,'’][^\W{UNSPACED}]+)*|[{UNSPACED}]")
DIGIT = re.compile(r"\d")
REPLY = re.compile(
    r"\s*(?:\[[^\]]*\]\s*)?(?:re|aw|sv|antw|odp|fwd?|wg|tr|rv|回复|转发)\s*[:：]", re.IGNORECASE
)
# English, German, French, Spanish, Italian, Portuguese and Dutch. Others are found to vary, as names are.
DATE_WORDS = frozenset(
    re.findall(
        r"\w+",
        """january february march april may june july august september october november december
        jan feb mar apr jun jul aug sep sept oct nov dec am pm
        monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat sun
        januar februar märz mai juni juli oktober dezember
        montag dienstag mittwoch donnerstag freitag samstag sonntag
        janvier février mars avril juin juillet août septembre octobre novembre décembre
        lundi mardi mercredi jeudi vendredi samedi dimanche
        enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
        lunes martes miércoles jueves viernes sábado domingo
        gennaio febbraio aprile maggio giugno luglio settembre ottobre dicembre
        janeiro fevereiro março maio junho julho setembro outubro novembro dezembro
        januari februari maart mei augustus""",
    )
)


class Template(NamedTuple):
    fixed: Words  # Empty for the subjects that have nothing in common.
    subjects: list[Words]


def is_reply(subject: str) -> bool:
    return bool(REPLY.match(subject[:LONGEST_SUBJECT]))


def words_of(subject: str) -> Words:
    """
    >>> words_of("Your bill for March 2025 (FL-20931): £84.10")
    ('your', 'bill', 'for')
    """
    tokens = TOKEN.findall(subject[:LONGEST_SUBJECT].lower())
    return tuple([t for t in tokens if (t not in DATE_WORDS if t.isalpha() else not DIGIT.search(t))])


def has_number_or_date(subject: str) -> bool:
    return len(TOKEN.findall(subject[:LONGEST_SUBJECT].lower())) > len(words_of(subject))


def mask(subject: str, fixed: Words) -> str:
    """
    >>> mask("Your Desk Lamp (no. 4471) has shipped", ("your", "has", "shipped"))
    'Your … has shipped'
    """
    masked = TOKEN.sub(
        lambda token: token[0] if token[0].lower() in fixed else "…", subject[:LONGEST_SUBJECT]
    )
    return re.sub(r"[^\w\s…]*…(?:\W*…)*[^\w\s]*", "…", masked).strip()


def find_templates(counts: Mapping[Words, int]) -> Iterator[Template]:
    """Fixes words from both ends inwards, for as long as few alternatives stand at the next place.

    >>> goods = "lamp kettle atlas apron flask torch shears".split()
    >>> subjects = {(stage, item): 1 for stage in ("ordered", "shipped") for item in goods}
    >>> sorted(template.fixed for template in find_templates(subjects))
    [('ordered',), ('shipped',)]
    """
    pending = [(list(counts), 0, 0)]
    while pending:
        subjects, front, back = pending.pop()
        first = subjects[0]
        if len(subjects) == 1 and counts[first] >= SMALLEST_TEMPLATE:
            yield Template(first, subjects)
            continue
        from_front, branches = _branch(subjects, counts, front, back)
        pending += [(branch, front + from_front, back + (not from_front)) for branch in branches]
        taken = {subject for branch in branches for subject in branch}
        rest = [subject for subject in subjects if subject not in taken]
        if not branches:
            yield Template(first[:front] + first[len(first) - back :], subjects)
        elif rest:
            pending.append((rest, front, back))


def _branch(
    subjects: list[Words], counts: Mapping[Words, int], front: int, back: int
) -> tuple[bool, list[list[Words]]]:
    """Picks the end at which the subjects agree more, and the groups that share a fixed word there."""
    total = sum(counts[subject] for subject in subjects)
    ends = []
    for from_front in (False, True):
        groups: dict[str, list[Words]] = defaultdict(list)
        for subject in subjects:
            middle = subject[front : len(subject) - back]
            groups[middle[0 if from_front else -1] if middle else ""].append(subject)
        sized = [(sum(counts[subject] for subject in group), group) for group in groups.values()]
        ends.append((sum(size**2 for size, _ in sized) / total**2, from_front, sized))
    agreement, from_front, sized = max(ends)
    if front + back == 0:
        least = 0.0
    elif agreement < 1 / MOST_ALTERNATIVES:
        least = min(0.3 * total, max(20, 0.15 * total))
    else:
        # The agreement may all be one word's. The others are judged again without it, and may be a blank.
        least = 0.5 * max(size for size, _ in sized)
    return from_front, [group for size, group in sized if size >= max(SMALLEST_TEMPLATE, least)]
