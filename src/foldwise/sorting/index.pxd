cimport cython
from libc.math cimport logf, sqrtf

from foldwise.sorting.arrays cimport clear, prefetch, rows, single, whole

cdef long MIXER

ctypedef int Slot[3]

cdef struct Term:
    unsigned int token, field
    float weight
    unsigned int start, end

cdef class Index:
    cdef readonly object table, postings, sizes, terms, receipts
    cdef Slot* slot
    cdef unsigned int* posting
    cdef int* size
    cdef Term* term
    cdef unsigned int* receipt
    cdef long slots, term_count

cdef long field_of(long token) noexcept nogil
cdef long _first_slot(Index index, long token) noexcept nogil
cdef long _find_slot(Index index, long token) noexcept nogil
cdef bint is_known(Index index, long token) noexcept nogil
cdef long latest(Index index, long token, unsigned int* lessons) noexcept nogil
cdef long count_tokens(tokens) except -1
cdef void look_up(Index index, tokens, long lessons)

@cython.locals(length=long, rarity=float, weight=float)
cdef void _weigh(Index index, unsigned int* tokens, long lessons) noexcept nogil

cdef void post(Index index, long lesson)

@cython.locals(level=long)
cdef void _post_terms(Index index, long lesson) noexcept nogil

@cython.locals(found=long, place=long, turn=long)
cpdef unpost(Index index, long lesson, receipts)

cdef void _close_gap(Index index, long gap) noexcept nogil
cdef long _enlarge(Index index, long start, long count) noexcept nogil

@cython.locals(index=Index, place=long)
cdef _table_for(entries, size)

@cython.locals(place=long)
cdef void _copy_blocks(entries, source, starts, target)
