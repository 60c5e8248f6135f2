cimport cython
from libc.math cimport INFINITY

from foldwise.sorting.arrays cimport rows, whole

cdef long LOWEST, BROAD
cdef double BREAKING

cdef packed struct Guess:
    long message
    float confidence
    int folder
    signed char ease, stranger, settled, barred, doubted, sign, outcome, wanted

cdef struct Window:
    long oldest, count
    int[LEVELS] made, wrong

@cython.locals(is_checked=bint, is_move=bint, bears=bint)
cdef void _count(Guess* guesses, long place, Window* windows, long ease, long times) noexcept nogil

cdef void _slide(Guess* guesses, Window* windows, long ease) noexcept nogil
cpdef set_outcome(guesses, evidence, fates, long place, long outcome, bint wanted)
cdef Window* _windows(evidence) except NULL
cpdef bint kept_budget(evidence, double threshold, double budget)
cpdef long count_evidence(evidence)
cpdef earned_threshold(evidence, long ease, double budget, double worst_risk, double spare_error)
cdef double _lowest_threshold(
    int* made, int* wrong, double budget, double worst_risk, double spare_error
) noexcept nogil
