cimport cython
from libc.math cimport INFINITY

from foldwise.sorting.index cimport latest
from foldwise.sorting.lessons cimport Past

cdef struct HabitStruct:
    long seen, agreeing, run, busiest_day, overruled

cpdef habit(Past past, long key, long folder)

@cython.locals(seen=long, run=long, since_correction=long)
cdef HabitStruct find_habit(Past past, long key, long folder) noexcept nogil
