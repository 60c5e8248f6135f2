"""Spellings of one category: those that differ in case, spacing, width or characters that do not show."""

import re
import unicodedata
from collections.abc import Mapping, Sequence


def plain(name: str) -> str:
    """
    >>> plain("Gas\\u00a0 Bills\\u200b") == plain("GAS BILLS"), plain("7.0")
    (True, '7')
    """
    visible = "".join(each for each in name if unicodedata.category(each) != "Cf")
    words = " ".join(unicodedata.normalize("NFKC", visible).casefold().split())
    return re.sub(r"^(-?\d+)\.0$", r"\1", words)  # A column of codes turns into floats if it once had a gap.


def respellings(counts: Mapping[str, int], vocabulary: Sequence[str] = ()) -> dict[str, str]:
    """For each spelling that must give way, the one to use: a model's own, or else the commonest.

    >>> respellings({"Bills": 9, "bills": 1, "post": 1}, ["Post"])
    {'bills': 'Bills', 'post': 'Post'}
    """
    chosen: dict[str, str] = {}
    for name in (*vocabulary, *sorted(counts, key=lambda name: (-counts[name], name))):
        chosen.setdefault(plain(name), name)
    others = counts.keys() - set(vocabulary)
    return {name: chosen[plain(name)] for name in sorted(others) if chosen[plain(name)] != name}
