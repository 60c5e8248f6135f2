cimport cython
from libc.math cimport sqrt

from foldwise.sorting.arrays cimport clear, rows, whole
from foldwise.sorting.index cimport count_tokens, is_known, latest, look_up
from foldwise.sorting.lessons cimport Past, live_lessons
from foldwise.sorting.neighbours cimport tally_likeness
from foldwise.sorting.signals cimport Choice, squash

cdef double FAST, SLOW, CLEAR
cdef long ONE_SIDED

cpdef long stream_sign(Past filed, Past unfiled, long stream)

@cython.locals(has_lain=bint, run=long, count=long)
cpdef long filed_in_a_row(Past filed, Past unfiled, long stream)

@cython.locals(has_filed=bint, kept=long)
cpdef long times_kept(Past filed, Past unfiled, long stream)

@cython.locals(value=double, sign=long, at=long, seen=long, compares=bint)
cpdef find_keeping_signals(
    Past filed, Past unfiled, long lessons, features, long folder, double confidence, fates, double now
)

cdef bint _is_one_sided(Past filed, Past unfiled, long stream) noexcept nogil
cdef long _newest_first(Past past, long key, double* times, float* weights) noexcept nogil

@cython.locals(is_filed=bint, value=double)
cdef long _group_signals(Past filed, Past unfiled, long key, double* row, long at) noexcept nogil
