"""Text to hashed words, in any script."""

import numpy as np

from foldwise.sorting.arrays import TOKEN, Tokens
from foldwise.sorting.native import helper, kernel, scratch

# A token is 28 bits of hash, 2 of field and 2 of frequency (once, twice, up to four times, more).
FIELDS = 4
BODY, SUBJECT, PEOPLE, KEY = range(FIELDS)
STEM_LENGTH = 6  # Cutting words short stems any language well enough.
SLOTS = 1024  # Must stay well above any `limit`.


@helper
def field_of(token: int) -> int:
    return int(token >> 2 & 3)


@helper
def _is_unspaced(code: int) -> bool:
    """Thai, Lao, Myanmar, Khmer, kana and Han."""
    return (
        0x0E00 <= code <= 0x0EFF
        or 0x1000 <= code <= 0x109F
        or 0x1780 <= code <= 0x17FF
        or 0x3040 <= code <= 0x9FFF
        or 0x20000 <= code <= 0x323AF
    )


@helper
def _is_letter(code: int) -> bool:
    return 0x61 <= code <= 0x7A or 0xC0 <= code < 0x2000 or 0xA000 <= code < 0xFE00


@kernel
def _hash_words(codes: Tokens, field: int, tokens: Tokens) -> int:
    counts, places = scratch(SLOTS, np.int32), scratch(SLOTS, np.int16)
    found = length = letters = word = previous = 0
    for raw in codes:
        code = int(raw) & 0x1FFFFF  # The mask also makes it a signed number in compiled code.
        digit = 0x30 <= code <= 0x39
        unspaced = code > 0x7F and _is_unspaced(code)
        if digit or (_is_letter(code) and not unspaced):
            if length < STEM_LENGTH or digit:
                word = (word * 0x01000193 + code) & 0xFFFFFFFFF
            length += 1
            letters += not digit
            previous = 0
            continue
        # Short numbers are dates and counters. In a subject all numbers are; the body keeps the long ones.
        wanted = length > 1 and (letters > 0 or (length > 3 and field == BODY))
        if unspaced and not wanted:  # Without spaces, each pair of characters counts as a word.
            word, wanted = previous * 0x10FFFF + code, True
        previous = code if unspaced else 0
        if wanted:
            hashed = (word * 0x2545F4914F6CDD1D >> 30) & 0xFFFFFFF
            token = hashed << 4 | field << 2
            slot = hashed % SLOTS
            while places[slot] and tokens[places[slot] - 1] != token:
                slot = (slot + 1) % SLOTS
            if not places[slot]:
                if found == len(tokens):
                    break
                tokens[found] = token
                found += 1
                places[slot] = found
            counts[places[slot] - 1] += 1
        length = letters = word = 0
    for place in range(found):
        tokens[place] += int(counts[place] > 1) + (counts[place] > 2) + (counts[place] > 4)
    return found


def hash_words(text: str, field: int, limit: int) -> Tokens:
    """The first `limit` different words of `text`.

    >>> len(hash_words("Invoice, invoices and 請求書", BODY, limit=10))
    5
    """
    codes = np.frombuffer(f"{text} ".lower().encode("utf-32", "replace"), TOKEN)  # Its BOM is no letter.
    tokens = np.empty(limit, TOKEN)
    return tokens[: _hash_words(codes, field, tokens)]
