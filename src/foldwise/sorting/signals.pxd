cimport cython
from libc.math cimport fabs, log, sqrt

from foldwise.sorting.arrays cimport clear, rows, single
from foldwise.sorting.index cimport look_up
from foldwise.sorting.lessons cimport Past
from foldwise.sorting.neighbours cimport tally_likeness
from foldwise.sorting.shortlist cimport choose_folders
from foldwise.sorting.votes cimport GroupVotes, WordVotes, count_groups, count_words

cdef packed struct Choice:
    unsigned int folder
    short signals[SIGNALS]

cpdef find_choices(Past past, long lessons, tokens, bint reply, bint addressed, bint correspondent, double now)
cdef double squash(double value, double half) noexcept nogil

@cython.locals(value=double)
cdef long _folder_signals(
    Past past, long folder, long lessons, bint reply, bint addressed, bint correspondent, double now, float* row
) noexcept nogil

cdef void _total_tallies(Past past) noexcept nogil
cdef void _vote_signals(WordVotes* words, GroupVotes* groups, long place, float* row, long at) noexcept nogil
