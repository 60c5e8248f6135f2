cimport cython
from libc.math cimport INFINITY

from foldwise.sorting.index cimport latest
from foldwise.sorting.lessons cimport Past

cdef struct HabitStruct:
    long seen, agreeing, run, busiest_day
    double last_but_one

cpdef habit(Past past, long key, long folder)
cpdef homes_of(Past past, long key)

@cython.locals(seen=long, run=long)
cdef HabitStruct find_habit(Past past, long key, long folder) noexcept nogil
