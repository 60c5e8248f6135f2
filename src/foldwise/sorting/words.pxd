cimport cython

from foldwise.sorting.arrays cimport clear, rows

cdef long STEM_LENGTH, MIXER, LONGEST_HASH

cpdef hash_words(text, long field, long limit)
cdef bint _is_unspaced(long code) noexcept nogil

cdef bint _is_letter(long code) noexcept nogil

@cython.locals(character=Py_UCS4, code=long, word=long, previous=long, hashed=long, token=long, slot=long,
               letters=long, digit=bint, unspaced=bint, wanted=bint)
cdef long _find_words(str text, long field, unsigned int* tokens, long limit) except -1
