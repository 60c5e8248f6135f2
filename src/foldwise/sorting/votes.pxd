cimport cython
from libc.math cimport fabs, sqrtf

from foldwise.sorting.arrays cimport clear, single, whole
from foldwise.sorting.lessons cimport Past, live_lessons
from foldwise.sorting.shortlist cimport group_lessons

cdef struct GroupVotes:
    float[SHORTLIST + 1] seen, fast, slow, lately, freshness
    float missed

cdef struct WordVotes:
    float[SHORTLIST] spread, pure, surest, lift

@cython.locals(
    fast=float, slow=float, seen=float, fasts=float, slows=float, latelies=float, missed=float,
    weight=float, freshness=float, lately=float,
)
cdef void count_groups(Past past, double now, GroupVotes* votes) noexcept nogil

@cython.locals(seen=float, weight=float, share=float, lift=float)
cdef void count_words(Past past, int* chosen, long count, WordVotes* votes) noexcept nogil
