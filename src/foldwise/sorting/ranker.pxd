cimport cython
from libc.math cimport expf, fabs

from foldwise.sorting.arrays cimport clear, rows, single, whole
from foldwise.sorting.signals cimport Choice

cdef long RANKED

ctypedef float Units[WIDTH]

cdef struct Pass:
    float[WIDTH] first, second
    float[SIGNALS] signals
    float probability

cpdef rank(weights, choices)
cpdef descend(weights, choices, long right, double rate)
cdef Units* _weight_rows(weights) except NULL

@cython.locals(live=long)
cdef void _layer(Units* weights, long start, float* inputs, long count, float* outputs) noexcept nogil

@cython.locals(score=float)
cdef void _forward(Units* weights, Choice* choices, long count, Pass* passes) noexcept nogil

@cython.locals(value=float, total=float)
cdef void _backward(Units* weights, float* signals, float* first, float* second, float step) noexcept nogil
