"""An inverted index from tokens to the latest lessons that hold them.

Keeping only the latest makes a message cost the same in a mailbox of any size.
"""

from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foldwise.sorting.arrays import Ints, Tokens
from foldwise.sorting.features import KEYS
from foldwise.sorting.native import Rows, helper, kernel, prefetch, scratch
from foldwise.sorting.snapshot import Arrays
from foldwise.sorting.words import FIELDS, field_of

DEPTH = 64  # Postings kept for a token; a power of two.
EFFORT = 3000  # Postings read for a message, after which only rare tokens count.
RARE = 12
HASH, COUNT, START = range(3)  # Columns of the table. A token's count is 0 only in an empty slot.
# Places in `sizes`: how much of the table and of the postings is in use. At FREE + n is the end of
# the latest spare block of n postings, and each spare block holds the end of the one before.
TOKENS, POSTINGS, FREE = range(3)
Table = Annotated[NDArray[np.int32], Rows(np.int32, (3,))]

# One of a message's tokens, with the stretch of postings that the message may read for it.
TERM = np.dtype([("token", "<u4"), ("weight", "<f4"), ("start", "<u4"), ("end", "<u4")])
Terms = Annotated[NDArray[np.void], Rows(TERM)]


class Index(NamedTuple):
    table: Table
    postings: Tokens  # Each is a lesson's number, then 8 bits of weight.
    sizes: Ints


@helper
def _first_slot(table: Table, token: int) -> np.uint64:
    return np.uint64(((np.int64(token) >> 2) * 0x9E3779B1 >> 24) & (len(table) - 1))


@helper
def find_slot(table: Table, token: int) -> np.uint64:
    """The token's slot, or the empty one where it would go."""
    slot = _first_slot(table, token)
    while table[slot, COUNT] and table[slot, HASH] != np.int64(token) >> 2:
        slot = (slot + np.uint64(1)) & np.uint64(len(table) - 1)
    return slot


@helper
def depth(index: Index, slot: np.uint64) -> int:
    return int(min(index.table[slot, COUNT], DEPTH))


@helper
def latest(index: Index, slot: np.uint64, rank: int) -> np.uint32:
    """The lesson that was posted `rank` places before the newest."""
    place = index.table[slot, START] + ((index.table[slot, COUNT] - 1 - rank) & (DEPTH - 1))
    return np.uint32(index.postings[np.uint64(place)] >> 8)


@helper
def look_up(index: Index, tokens: Tokens, lessons: int, terms: Terms) -> None:
    """Weighs by TF-IDF that favours early words, with body, subject and people each of unit length."""
    table, norms, read = index.table, scratch(FIELDS, np.float32), 0
    for token in tokens:
        prefetch(table, _first_slot(table, token))
    for place in range(len(tokens)):
        token, term = tokens[place], terms[place]
        slot = find_slot(table, token)
        start, length = table[slot, START], depth(index, slot)
        if place >= KEYS:
            length *= read < EFFORT or length <= RARE
            read += length
        prefetch(index.postings, start + (table[slot, COUNT] & (DEPTH - 1)))  # Where `post` will write.
        rarity = np.log(np.float32(lessons + 20) / np.float32(table[slot, COUNT] + 2))
        term["weight"] = rarity * np.float32(2 + (token & 3)) / np.float32(100 + place)
        term["token"], term["start"], term["end"] = token, start, start + length
        norms[field_of(token)] += term["weight"] * term["weight"]
    for field in range(len(norms)):
        norms[field] = 1 / (np.sqrt(norms[field]) + 1e-8)
    for term in terms:
        term["weight"] *= norms[field_of(term["token"])]


@helper
def post(index: Index, terms: Terms, lesson: int) -> None:
    table = index.table
    for term in terms:
        if not term["token"]:
            continue
        slot = find_slot(table, term["token"])
        count = table[slot, COUNT]
        if count < DEPTH and count & (count - 1) == 0:
            table[slot, HASH] = term["token"] >> 2
            table[slot, START] = _enlarge(index, table[slot, START], count)
            index.sizes[TOKENS] += count == 0
        level = max(1, int(term["weight"] * 255 + 0.5))
        index.postings[table[slot, START] + (count & (DEPTH - 1))] = lesson << 8 | level
        table[slot, COUNT] = count + 1


@helper
def _enlarge(index: Index, start: int, count: int) -> int:
    """Moves a full block to one twice the size, and gives its start."""
    postings, sizes, size = index.postings, index.sizes, max(1, 2 * count)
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
    return int(end - size)


def with_room(index: Index, tokens: int) -> Index:
    """One in which so many more tokens can be posted; `index` is not to be used again."""
    known, used = index.sizes[:FREE].tolist()
    if (needed := used + tokens * DEPTH) > len(index.postings):
        index.postings.resize(needed * 9 // 8, refcheck=False)  # In place: it is the largest array.
    if known + tokens > len(index.table) * 0.7:
        return index._replace(table=_table_for(index.table, known + tokens))
    return index


@kernel
def _fill(table: Table, rows: Table) -> None:
    for row in rows:
        if row[COUNT]:
            slot = find_slot(table, (int(row[HASH]) & 0x3FFFFFFF) << 2)
            for column in range(3):
                table[slot, column] = row[column]


def _table_for(rows: Table, size: int) -> Table:
    table = np.zeros((1 << max(10, (size * 3 // 2).bit_length()), 3), np.int32)
    _fill(table, np.ascontiguousarray(rows, np.int32))
    return table


def empty_index() -> Index:
    return Index(np.zeros((1024, 3), np.int32), np.zeros(0, np.uint32), np.zeros(FREE + DEPTH + 1, np.int32))


@kernel
def _copy_blocks(rows: Table, source: Tokens, starts: Ints, target: Tokens) -> None:
    """Each token's postings, from its start in `rows` to its place in `starts`."""
    for place in range(len(rows)):
        for rank in range(min(rows[place, COUNT], DEPTH)):
            target[starts[place] + rank] = source[rows[place, START] + rank]


def _starts(lengths: Ints) -> Ints:
    return np.cumsum(lengths, dtype=np.int32) - lengths


def pack_index(index: Index) -> Arrays:
    rows = index.table[index.table[:, COUNT] > 0]
    lengths = np.minimum(rows[:, COUNT], DEPTH)
    packed = np.empty(lengths.sum(), np.uint32)
    _copy_blocks(rows, index.postings, _starts(lengths), packed)
    return {"vocabulary": rows[:, :START], "postings": packed}


def unpack_index(arrays: Arrays) -> Index:
    vocabulary, sizes = arrays["vocabulary"], empty_index().sizes
    lengths = np.minimum(vocabulary[:, COUNT], DEPTH)
    blocks = 1 << np.frexp(lengths - 1)[1]
    sizes[:FREE] = len(vocabulary), blocks.sum()
    postings, rows = np.zeros(blocks.sum(), np.uint32), np.column_stack((vocabulary, _starts(lengths)))
    _copy_blocks(rows, arrays["postings"], starts := _starts(blocks), postings)
    rows[:, START] = starts
    return Index(_table_for(rows, len(rows)), postings, sizes)
