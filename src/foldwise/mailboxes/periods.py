"""The parts of a folder's name that say when, as against what its mail is about."""

import re
from functools import lru_cache

from foldwise.mailboxes.folder_words import ARCHIVE_WORDS, FILLER_WORDS, MONTHS, bare_words

Period = tuple[int, int]  # A year, and its month or 0.

_YEAR = r"(?:19[89]\d|20[0-5]\d)"
_TOKEN = re.compile(r"(?i)(?<![a-z])(?:[QTH][1-4]|W\d\d?|FY\d\d)(?!\d)|\d+[年月日년월]?|[^\W\d_]+")
_YEAR_TOKEN = re.compile(rf"({_YEAR})(?:[年년]|(0[1-9]|1[0-2])(?:[0-3]\d)?)?|fy(\d\d)")
_PART_TOKEN = re.compile(r"([qth])([1-4])|(\d\d?)[月월]?|w\d\d?|\d\d?日")
_FIRST_WORD = re.compile(r"(?P<word>[^ _-]+)[ _-]+(?P<rest>.+)")
_LAST_WORD = re.compile(r"(?P<rest>.*[^ _-])[ _-]+(?P<word>[^ _-]+)")
_GAP = " ._-–—,:;'’()[]"


@lru_cache(maxsize=4096)
def without_dates(name: str) -> str:
    """The folder's topic: its name without archive levels and dates. Empty if it only says when.

    >>> [without_dates(name) for name in ("Archive/2025/Clients", "Clients 2024", "Old mail 2018")]
    ['Clients', 'Clients', '']
    """
    topics, dated = [], period_of(name) is not None
    for level in name.split("/"):
        if _is_archive(level):
            dated = True
        elif not _only_says_when(level, dated):
            topics.append(_without_date(level))
    return "/".join(topics)


@lru_cache(maxsize=4096)
def period_of(name: str) -> Period | None:
    """Later periods are greater. Of a span of years, the last.

    >>> [period_of(name) for name in ("Archive/2025/03", "Bills Q2 2024", "Tax 2019-20", "May")]
    [(2025, 3), (2024, 4), (2020, 0), None]
    """
    words = [word for level in name.split("/") for word in _date_words(level)]
    years = [found for word in words if (found := _YEAR_TOKEN.fullmatch(word))]
    if not years:
        return None
    year, month = max((int(found[1] or f"20{found[3]}"), int(found[2] or 0)) for found in years)
    if year % 100 >= 12 and f"{(year + 1) % 100}" in words[words.index(years[-1][0]) :][1:2]:
        return year + 1, 0
    return year, month or next(filter(None, map(_month, words)), 0)


def _words(level: str) -> list[str]:
    return [bare_words(token) for token in _TOKEN.findall(level)]


def _is_part_of_a_date(word: str) -> bool:
    return word in MONTHS or bool(_PART_TOKEN.fullmatch(word) or _YEAR_TOKEN.fullmatch(word))


def _names_no_topic(words: list[str]) -> bool:
    rest = [word for word in words if not _is_part_of_a_date(word)]
    phrase = " ".join(rest)
    return any(phrase in known for known in (ARCHIVE_WORDS, FILLER_WORDS)) or all(
        word in ARCHIVE_WORDS or word in FILLER_WORDS for word in rest
    )


def _is_archive(level: str) -> bool:
    words = _words(level)
    return _names_no_topic(words) and not ARCHIVE_WORDS.isdisjoint([*words, " ".join(words)])


def _only_says_when(level: str, dated: bool) -> bool:
    """With no year or archive about, May is as likely a person and 12 a house."""
    words = _words(level)
    return dated and _names_no_topic(words) and any(map(_is_part_of_a_date, words))


def _date_words(level: str) -> list[str]:
    words = _words(level)
    return words if _names_no_topic(words) else _words(level[slice(*_find_date(level))])


def _without_date(level: str) -> str:
    start, end = _find_date(level)
    if start == end:
        return _without_age(level)
    return f"{level[:start].rstrip(_GAP)} {level[end:].lstrip(_GAP)}".strip()


def _without_age(level: str) -> str:
    """
    >>> [_without_age(level) for level in ("Old Bills", "Bills (archive)", "archive.org")]
    ['Bills', 'Bills', 'archive.org']
    """
    for pattern in (_FIRST_WORD, _LAST_WORD):
        if (found := pattern.fullmatch(level)) and bare_words(found["word"]) in ARCHIVE_WORDS:
            return found["rest"]
    return level


def _find_date(level: str) -> tuple[int, int]:
    """The span of a year and the words around it that belong to it; empty if there is none."""
    tokens = list(_TOKEN.finditer(level))
    words = _words(level)
    first = last = next((at for at, word in enumerate(words) if _YEAR_TOKEN.fullmatch(word)), -1)
    if first < 0:
        return 0, 0

    def belongs(at: int, gap: str) -> bool:
        if words[at].isdigit() and len(words[at]) < 3:
            return " " not in gap  # As in 03-2025, but not in "Flat 12 2025".
        return _is_part_of_a_date(words[at]) or words[at] in ARCHIVE_WORDS or words[at] == "fy"

    while first > 0 and belongs(first - 1, level[tokens[first - 1].end() : tokens[first].start()]):
        first -= 1
    while last + 1 < len(tokens) and belongs(last + 1, level[tokens[last].end() : tokens[last + 1].start()]):
        last += 1
    return tokens[first].start(), tokens[last].end()


def _month(word: str) -> int:
    if not (part := _PART_TOKEN.fullmatch(word)):
        return MONTHS.get(word, 0)
    if part[1]:
        return min(12, (int(part[2]) - 1) * (6 if part[1] == "h" else 3) + 1)
    return int(part[3]) if part[3] and int(part[3]) <= 12 else 0
