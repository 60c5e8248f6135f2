cimport cython

from foldwise.sorting.arrays cimport clear, prefetch, single
from foldwise.sorting.index cimport latest
from foldwise.sorting.lessons cimport Past

@cython.locals(nearest=float, votes=float, promise=float)
cdef long choose_folders(Past past, int* chosen) noexcept nogil

cdef long group_lessons(Past past, long group, unsigned int* lessons) noexcept nogil

@cython.locals(weight=float)
cdef void _tally_groups(Past past) noexcept nogil

cdef void _tally_names(Past past) noexcept nogil
