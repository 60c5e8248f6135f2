"""What stands for a subject once it is erased: enough to match it with its series, too little to read.

Each of the first and last few words becomes one of 64 numbers, which it shares with thousands of others.
"""

from collections.abc import Iterable, Sequence
from zlib import crc32

from foldwise.outlook.arrival import Arrival
from foldwise.outlook.templates import Words, is_reply, words_of

ERASED = "(subject erased)"
CODES = 64
AT_EACH_END = 4


def erase(subject: str) -> tuple[str, Words]:
    """The subject to show instead, and the outline. A reply belongs to no template, so it needs none.

    >>> erase("Your code is 482913"), erase("Re: Lunch")
    (('(subject erased)', ('52', '24', '23')), ('Re: (subject erased)', ()))
    """
    return (f"Re: {ERASED}", ()) if is_reply(subject) else (ERASED, _coded(words_of(subject)))


def words_of_each(arrivals: Sequence[Arrival]) -> list[Words]:
    """Of one sender's subjects. An outline gets the words of the whole subjects that start or end as it does.

    >>> subject, outline = erase("Your order of a kettle has shipped")
    >>> whole = Arrival(2, "", subject="Your order of soap has shipped")
    >>> words_of_each([Arrival(1, "", subject=subject, outline=outline), whole])[0]
    ('your', 'order', 'of', '3', '60', 'has', 'shipped')
    """
    words = [words_of(one.subject) if one.outline is None else one.outline for one in arrivals]
    outlines = {one.outline for one in arrivals if one.outline}
    if not outlines:
        return words
    whole = [each for one, each in zip(arrivals, words, strict=True) if one.outline is None]
    same = {_coded(each): each for each in whole}
    starts, ends = _starts(same.values()), _starts(each[::-1] for each in same.values())
    read = {outline: same.get(outline) or _merged(outline, starts, ends) for outline in outlines}
    return [read[one.outline] if one.outline else each for one, each in zip(arrivals, words, strict=True)]


def _coded(words: Words) -> Words:
    """No subject's word holds a digit, so a code cannot be taken for one."""
    ends = words[:AT_EACH_END] + words[AT_EACH_END:][-AT_EACH_END:]
    return tuple(str(crc32(word.encode(errors="replace")) % CODES) for word in ends)


def _starts(subjects: Iterable[Words]) -> dict[Words, Words]:
    return {_coded(words[:n]): words[:n] for words in subjects for n in range(1, AT_EACH_END + 1)}


def _merged(outline: Words, starts: dict[Words, Words], ends: dict[Words, Words]) -> Words:
    start = _longest_start(outline, starts)
    end = _longest_start(outline[len(start) :][::-1], ends)[::-1]
    return start + outline[len(start) : len(outline) - len(end)] + end


def _longest_start(outline: Words, starts: dict[Words, Words]) -> Words:
    return next((starts[outline[:n]] for n in range(AT_EACH_END, 0, -1) if outline[:n] in starts), ())
