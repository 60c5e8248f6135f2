cimport cython


@cython.final
cdef class Table:
    cdef long size, width
    cdef unsigned int[::1] keys
    cdef signed char[:, ::1] rows

    @cython.locals(slots="long[::1]")
    cdef _insert(self, const unsigned int[::1] keys)

    cdef long slot(self, long key) noexcept nogil

    @cython.locals(column=long)
    cpdef list total(self, const unsigned int[::1] keys, const float[::1] values)
