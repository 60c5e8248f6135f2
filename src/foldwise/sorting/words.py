"""Text to hashed words, in any script."""

import cython
import numpy as np

from foldwise.sorting.arrays import TOKEN, Rows, Tokens
from foldwise.sorting.constants import BODY, WORD_SLOTS

if not cython.compiled:
    from foldwise.sorting.arrays import clear, rows

STEM_LENGTH = 6  # Cutting words short stems any language well enough.
MIXER, LONGEST_HASH = 0x2545F4914F6CDD1D, 0xFFFFFFFFF


def hash_words(text: str, field: int, limit: int) -> Tokens:
    """The first `limit` different words of `text`.

    >>> len(hash_words("Invoice, invoices and 請求書", BODY, limit=10))
    5
    """
    if limit >= WORD_SLOTS:
        raise ValueError(f"At most {WORD_SLOTS - 1} words can be taken from a text.")
    tokens = np.empty(limit, TOKEN)
    found = _find_words(f"{text} ".lower(), field, cython.cast("unsigned int*", rows(tokens, TOKEN)), limit)
    return tokens[:found]


def _is_unspaced(code: int) -> bool:
    """Thai, Lao, Myanmar, Khmer, kana and Han."""
    return (
        0x0E00 <= code <= 0x0EFF
        or 0x1000 <= code <= 0x109F
        or 0x1780 <= code <= 0x17FF
        or 0x3040 <= code <= 0x9FFF
        or 0x20000 <= code <= 0x323AF
    )


def _is_letter(code: int) -> bool:
    """Half of a surrogate pair is none."""
    return 0x61 <= code <= 0x7A or 0xC0 <= code < 0x2000 or 0xA000 <= code < 0xD800 or 0xE000 <= code < 0xFE00


def _find_words(text: str, field: int, tokens: Rows, limit: int) -> int:
    counts, places = cython.declare(cython.int[WORD_SLOTS]), cython.declare(cython.short[WORD_SLOTS])
    clear(places, WORD_SLOTS)
    found = length = letters = word = previous = 0
    for character in text:
        code = ord(character)
        digit = 0x30 <= code <= 0x39
        unspaced = code > 0x7F and _is_unspaced(code)
        if digit or (_is_letter(code) and not unspaced):
            if length < STEM_LENGTH or digit:
                word = (word * 0x01000193 + code) & LONGEST_HASH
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
            hashed = (word * MIXER >> 30) & 0xFFFFFFF
            token = hashed << 4 | field << 2
            slot = hashed % WORD_SLOTS
            while places[slot] and tokens[places[slot] - 1] != token:
                slot = (slot + 1) % WORD_SLOTS
            if not places[slot]:
                if found == limit:
                    break
                tokens[found], counts[found] = token, 0
                found += 1
                places[slot] = found
            counts[places[slot] - 1] += 1
        length = letters = word = 0
    for place in range(found):
        tokens[place] += (counts[place] > 1) + (counts[place] > 2) + (counts[place] > 4)
    return found
