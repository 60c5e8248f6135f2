cimport cython

from foldwise.kinds.table cimport Table

cdef long WORD, STEM, TWO_WORDS, IDEA, TWO_IDEAS, BEGINNING, ENDING, OPENING_WORDS, MOST_WORDS
cdef long IN_SENDER, IN_SUBJECT, IN_OPENING, IN_MIDDLE, IN_CLOSING, ANYWHERE
cdef long STEM_LENGTH, SHORTEST_PART, HEDGE, HEDGED, HEDGE_REACH, LONGEST_WORD, KEY_BITS, SORT_BITS, ZERO, SIGN, REACH, MOST_FEATURES
cdef unsigned int[::1] _PLAIN

@cython.locals(reader=_Reader)
cpdef find_features(str sender, str subject, str text, str closing, list marks, Table lexicon)

@cython.locals(reader=_Reader)
cpdef key_of(str entry)

cdef long _key(long sort, long first, long second) noexcept nogil
cdef long _extended(long word, long letter) noexcept nogil


@cython.final
cdef class _Reader:
    cdef Table lexicon
    cdef long found, word, length, words, zone, ideas_found, hedged_until
    cdef bint begins_sentence
    cdef long letters[32]
    cdef long beginnings[32]
    cdef long ideas[8]
    cdef long idea_places[8]
    cdef unsigned int keys[2048]
    cdef float values[2048]
    cdef short places[4096]

    @cython.locals(key_view="unsigned int[::1]", value_view="float[::1]")
    cdef features(self)

    @cython.locals(at=long, previous=long)
    cdef read(self, long zone, str text)

    @cython.locals(end=long, length=long, digits=long, code=long, letter=long)
    cdef long next_word(self, str text, long at) except -1

    @cython.locals(value=double, shared=double)
    cdef void add_word(self, long previous) noexcept nogil

    cdef long idea_of_word(self) noexcept nogil

    @cython.locals(idea=long, ending=long, length=long)
    cdef long idea_of_ending(self) noexcept nogil

    @cython.locals(back=long, slot=long)
    cdef void add_idea(self, long idea, double value) noexcept nogil

    @cython.locals(slot=long)
    cdef void add(self, long key, double value) noexcept nogil
