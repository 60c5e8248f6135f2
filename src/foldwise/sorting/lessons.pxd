from foldwise.sorting.arrays cimport rows
from foldwise.sorting.index cimport Index

cdef struct Lesson:
    double time
    float weight, miss
    unsigned int rivals[RIVALS]
    float rival_shares[RIVALS]

cdef packed struct Folder:
    int lessons
    double first, last
    unsigned int name[NAME_WORDS]

cdef struct Tally:
    float score, share, vote, vote_this_week, missed_vote, groups
    float nearest, nearest_this_week, nearest_this_hour
    float name_found[2]
    float name_weight[2]
    int place

cdef class Past(Index):
    cdef readonly object lessons, homes, cosines, folders, tallies, lanes
    cdef Lesson* lesson
    cdef unsigned int* home
    cdef float* cosine
    cdef Folder* folder
    cdef Tally* tally
    cdef long* lane
    cdef long folder_count

cdef long live_lessons(Past past) noexcept nogil
