cimport cython
from libc.math cimport INFINITY

from foldwise.sorting.arrays cimport rows

cdef long LOWEST, BROAD
cdef double SPARE_ERROR, WORST_RISK

cdef packed struct Guess:
    long message
    float confidence
    int folder
    signed char ease, stranger, verdict, wanted

cdef struct Window:
    long oldest, count
    int[LEVELS] made, wrong

@cython.locals(is_checked=bint)
cdef void _count(Guess* guesses, long place, Window* windows, long ease, long times) noexcept nogil

cdef void _slide(Guess* guesses, Window* windows, long ease) noexcept nogil
cpdef set_verdict(guesses, evidence, long place, long verdict, bint wanted)
cpdef earned_threshold(evidence, long ease, double budget)
cdef double _lowest_threshold(int* made, int* wrong, double budget) noexcept nogil
