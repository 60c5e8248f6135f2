cimport cython
from libc.math cimport expf, fabs

from foldwise.sorting.arrays cimport prefetch, single
from foldwise.sorting.lessons cimport Past

cdef double BODY_SHARE, LEARNING_RATE
cdef float FAINT
cdef long LINE

@cython.locals(cosine=float, age=float, week=float, hour=float, vote=float)
cdef void tally_likeness(Past past, double now) noexcept nogil

@cython.locals(found=long, kept=long, weight=float)
cdef long _find_alike(Past past, unsigned int* alike, float* cosines) noexcept nogil

cdef void _softmax(Past past) noexcept nogil
cdef void descend_softmax(Past past, long number) noexcept nogil
