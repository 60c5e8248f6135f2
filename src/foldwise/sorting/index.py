"""An inverted index from tokens to the latest lessons that hold them.

Keeping only the latest makes a message cost the same in a mailbox of any size.
"""

import cython
import numpy as np

from foldwise.sorting.arrays import INT, TOKEN, Ints, Rows, Tokens
from foldwise.sorting.constants import (
    COUNT,
    DEPTH,
    EFFORT,
    FIELDS,
    FREE,
    HASH,
    KEYS,
    MAX_TOKENS,
    POSTINGS,
    RARE,
    START,
    TOKENS,
)
from foldwise.sorting.snapshot import Arrays

if not cython.compiled:
    from math import log as logf
    from math import sqrt as sqrtf

    from foldwise.sorting.arrays import clear, prefetch, rows, single, whole

MIXER = 0x9E3779B1
# One of a message's tokens, with the stretch of postings that the message may read for it.
TERM = np.dtype([("token", "<u4"), ("field", "<u4"), ("weight", "<f4"), ("start", "<u4"), ("end", "<u4")])


class Index:
    """Python reads the arrays, whose names are plural. Kernels read their rows, under the singular."""

    def __init__(self, table: Ints, postings: Tokens, sizes: Ints) -> None:
        self.sizes, self.size = sizes, cython.cast("int*", rows(sizes, INT))
        # Each is a lesson's number, then 8 bits of weight.
        self.postings, self.posting = postings, cython.cast("unsigned int*", rows(postings, TOKEN))
        # Those of the message in hand.
        self.terms, self.term_count = np.zeros(MAX_TOKENS, TERM), 0
        self.term = cython.cast("Term*", rows(self.terms, TERM))
        # For each of them, once posted: its token, and the posting that it pushed out, or 0.
        self.receipts = np.zeros(2 * MAX_TOKENS, TOKEN)
        self.receipt = cython.cast("unsigned int*", rows(self.receipts, TOKEN))
        self._set_table(table)

    def _set_table(self, table: Ints) -> None:
        self.table, self.slot, self.slots = table, cython.cast("Slot*", rows(table, INT)), len(table)


def field_of(token: int) -> int:
    return token >> 2 & 3


def _first_slot(index: Index, token: int) -> int:
    return ((whole(token) >> 2) * MIXER >> 24) & (index.slots - 1)


def _find_slot(index: Index, token: int) -> int:
    """The token's slot, or the empty one where it would go."""
    slot = _first_slot(index, token)
    while index.slot[slot][COUNT] and index.slot[slot][HASH] != token >> 2:
        slot = (slot + 1) & (index.slots - 1)
    return slot


def is_known(index: Index, token: int) -> bool:
    return whole(index.slot[_find_slot(index, token)][COUNT]) > 0


def latest(index: Index, token: int, lessons: Rows) -> int:
    """Lists the latest lessons that hold the token, newest first. Gives how many: at most DEPTH."""
    slot = _find_slot(index, token)
    start, count = index.slot[slot][START], index.slot[slot][COUNT]
    for rank in range(min(count, DEPTH)):
        lessons[rank] = index.posting[start + ((count - 1 - rank) & (DEPTH - 1))] >> 8
    return whole(min(count, DEPTH))


def count_tokens(tokens: Tokens) -> int:
    if not KEYS <= len(tokens) <= MAX_TOKENS:
        raise ValueError(f"A message has from {KEYS} to {MAX_TOKENS} tokens, not {len(tokens)}.")
    return len(tokens)


def look_up(index: Index, tokens: Tokens, lessons: int) -> None:
    """Takes a message in hand: its tokens become the index's terms."""
    index.term_count = count_tokens(tokens)
    _weigh(index, cython.cast("unsigned int*", rows(tokens, TOKEN)), lessons)


def _weigh(index: Index, tokens: Rows, lessons: int) -> None:
    """By TF-IDF that favours early words, with body, subject and people each of unit length."""
    norms = cython.declare(cython.float[FIELDS])
    clear(norms, FIELDS)
    term, read = index.term, 0
    for token in tokens[: index.term_count]:
        prefetch(index.slot, _first_slot(index, token))
    for place in range(index.term_count):
        token = tokens[place]
        slot, field = _find_slot(index, token), field_of(token)
        start, count = index.slot[slot][START], index.slot[slot][COUNT]
        length = min(count, DEPTH)
        if place >= KEYS:
            length *= (read < EFFORT) | (length <= RARE)
            read += length
        prefetch(index.posting, start + (count & (DEPTH - 1)))  # Where `post` will write.
        rarity = logf(single(lessons + 20) / single(count + 2))
        weight = rarity * single(2 + (token & 3)) / single(100 + place)
        term[place].token, term[place].field, term[place].weight = token, field, weight
        term[place].start, term[place].end = start, start + length
        norms[field] += weight * weight
    for field in range(FIELDS):
        norms[field] = 1 / (sqrtf(norms[field]) + 1e-8)
    for place in range(index.term_count):
        term[place].weight *= norms[term[place].field]


def post(index: Index, lesson: int) -> None:
    """The message in hand becomes this lesson."""
    known, used = whole(index.size[TOKENS]), whole(index.size[POSTINGS])
    needed = used + index.term_count * DEPTH
    if needed > len(index.postings):
        index.postings.resize(needed * 9 // 8, refcheck=False)  # In place: it is the largest array.
        index.posting = cython.cast("unsigned int*", rows(index.postings, TOKEN))
    if known + index.term_count > index.slots * 0.7:
        index._set_table(_table_for(index.table, known + index.term_count))
    _post_terms(index, lesson)


def _post_terms(index: Index, lesson: int) -> None:
    for place in range(index.term_count):
        term = index.term[place]
        index.receipt[2 * place], index.receipt[2 * place + 1] = term.token, 0
        if not term.token:
            continue
        slot = _find_slot(index, term.token)
        count = index.slot[slot][COUNT]
        if count < DEPTH and count & (count - 1) == 0:
            index.slot[slot][HASH] = term.token >> 2
            index.slot[slot][START] = _enlarge(index, index.slot[slot][START], count)
            index.size[TOKENS] += count == 0
        level = max(1, cython.cast(cython.long, term.weight * 255.0 + 0.5))
        at = index.slot[slot][START] + (count & (DEPTH - 1))
        if count >= DEPTH:
            index.receipt[2 * place + 1] = index.posting[at]
        index.posting[at], index.slot[slot][COUNT] = lesson << 8 | level, count + 1


def unpost(index: Index, lesson: int, receipts: Tokens) -> None:
    """Takes a lesson's postings out again, and puts back those that they pushed out."""
    receipt, others = (
        cython.cast("unsigned int*", rows(receipts, TOKEN)),
        cython.declare(cython.uint[DEPTH + 1]),
    )
    for place in range(len(receipts) // 2):
        slot, pushed_out = _find_slot(index, receipt[2 * place]), receipt[2 * place + 1]
        start, count, found = index.slot[slot][START], index.slot[slot][COUNT], 0
        for turn in range(max(count - DEPTH, 0), count):
            others[found] = index.posting[start + (turn & (DEPTH - 1))]
            found += whole(others[found] >> 8) != lesson
        if found == min(count, DEPTH) or (count > DEPTH and not pushed_out):
            continue  # Later lessons have pushed it out, or have filled the room that it would leave.
        if count > DEPTH:
            while found and others[found - 1] > pushed_out:  # Postings stand in the order of their lessons.
                others[found] = others[found - 1]
                found -= 1
            others[found] = pushed_out
        oldest = max(count - 1 - DEPTH, 0)
        for turn in range(oldest, count - 1):
            index.posting[start + (turn & (DEPTH - 1))] = others[turn - oldest]
        index.slot[slot][COUNT] = count - 1
        if count == 1:
            _close_gap(index, slot)


def _close_gap(index: Index, gap: int) -> None:
    """A search stops at an empty slot, so the tokens behind a new one are placed again."""
    index.size[TOKENS] -= 1
    slot = (gap + 1) & (index.slots - 1)
    while index.slot[slot][COUNT]:
        count, index.slot[slot][COUNT] = index.slot[slot][COUNT], 0
        new = _find_slot(index, whole(index.slot[slot][HASH] & 0x3FFFFFFF) << 2)
        index.slot[new][HASH], index.slot[new][START] = index.slot[slot][HASH], index.slot[slot][START]
        index.slot[new][COUNT] = count
        slot = (slot + 1) & (index.slots - 1)


def _enlarge(index: Index, start: int, count: int) -> int:
    """Moves a full block to one twice the size, and gives its start."""
    postings, sizes, size = index.posting, index.size, max(1, 2 * count)
    end = sizes[FREE + size]
    if end:
        sizes[FREE + size] = postings[end - 1]
    else:
        sizes[POSTINGS] += size
        end = sizes[POSTINGS]
    for older in range(count):
        postings[end - size + older] = postings[start + older]
    if count:
        postings[start + count - 1] = sizes[FREE + count]
        sizes[FREE + count] = start + count
    return whole(end - size)


def _table_for(entries: Ints, size: int) -> Ints:
    table = np.zeros((1 << max(10, (size * 3 // 2).bit_length()), 3), INT)
    index, entry = Index(table, *empty_index()[1:]), cython.cast("Slot*", rows(entries, INT))
    for place in range(len(entries)):
        if entry[place][COUNT]:
            slot = _find_slot(index, whole(entry[place][HASH] & 0x3FFFFFFF) << 2)
            for column in range(3):
                index.slot[slot][column] = entry[place][column]
    return table


def empty_index() -> tuple[Ints, Tokens, Ints]:
    """The arrays that make one."""
    return np.zeros((1024, 3), INT), np.zeros(0, TOKEN), np.zeros(FREE + DEPTH + 1, INT)


def _copy_blocks(entries: Ints, source: Tokens, starts: Ints, target: Tokens) -> None:
    """Each token's postings, from its start in `entries` to its place in `starts`."""
    entry, start = cython.cast("Slot*", rows(entries, INT)), cython.cast("int*", rows(starts, INT))
    old = cython.cast("unsigned int*", rows(source, TOKEN))
    new = cython.cast("unsigned int*", rows(target, TOKEN))
    for place in range(len(entries)):
        for rank in range(min(entry[place][COUNT], DEPTH)):
            new[start[place] + rank] = old[entry[place][START] + rank]


def _starts(lengths: Ints) -> Ints:
    return np.cumsum(lengths, dtype=INT) - lengths


def pack_index(index: Index) -> Arrays:
    entries = index.table[index.table[:, COUNT] > 0]
    lengths = np.minimum(entries[:, COUNT], DEPTH)
    packed = np.empty(lengths.sum(), TOKEN)
    _copy_blocks(entries, index.postings, _starts(lengths), packed)
    return {"vocabulary": entries[:, :START], "postings": packed}


def unpack_index(arrays: Arrays) -> tuple[Ints, Tokens, Ints]:
    vocabulary, sizes = arrays["vocabulary"], empty_index()[2]
    lengths = np.minimum(vocabulary[:, COUNT], DEPTH)
    blocks = 1 << np.frexp(lengths - 1)[1]
    sizes[:FREE] = len(vocabulary), blocks.sum()
    postings, entries = np.zeros(blocks.sum(), TOKEN), np.column_stack((vocabulary, _starts(lengths)))
    starts = _starts(blocks)
    _copy_blocks(entries, arrays["postings"], starts, postings)
    entries[:, START] = starts
    return _table_for(entries, len(entries)), postings, sizes
