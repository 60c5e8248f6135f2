from foldwise.sorting.arrays cimport rows, whole
from foldwise.sorting.groups cimport find_habit
from foldwise.sorting.index cimport count_tokens, field_of, is_known, latest
from foldwise.sorting.lessons cimport Past, live_lessons

cdef long SENDER_PROOF, ROUTINE_RUN, TOPIC_TOKENS
cdef long SETTLED_RUN, SETTLED_SERIES_RUN, SETTLED_LIST_RUN, SELF_PROVING_RUN
cdef double DOMINANT_SHARE

cpdef standing_of(Past past, features, long folder)
cdef bint _is_strange(Past past, long token, long folder) noexcept nogil
